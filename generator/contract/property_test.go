package contract

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Flags on the command line are read later, and win.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type object = map[string]any

// Schemas and values use the same few names and numbers, so that a rule often applies to a value.
var (
	plainRules = map[string][]any{
		"type": {"string", "integer", "number", "object", "array", "null", []any{"string", "null"}, []any{"integer", "object"}},
		"enum": {[]any{"a"}, []any{"a", "b"}, []any{1, 2, nil}, []any{"a", 1.5}}, "const": {"a", "b", 0, nil},
		"minimum": {0, 1, 1.5}, "maximum": {0, 1, 2}, "exclusiveMinimum": {0, 1, 0.5}, "exclusiveMaximum": {1, 2}, "multipleOf": {0.5, 1, 2},
		"minLength": {0, 1, 2}, "maxLength": {0, 1}, "pattern": {"^a", "b"}, "format": {"date", "email"},
		"minItems": {0, 1, 2}, "maxItems": {0, 1}, "uniqueItems": {true, false}, "minContains": {0, 2},
		"minProperties": {0, 1, 2}, "maxProperties": {0, 1}, "required": {[]any{"a"}, []any{"b"}, []any{"a", "b"}},
		"dependentRequired": {object{"a": []any{"b"}}}, "description": {"x", "y"},
	}
	nestingRules = []string{
		"properties", "properties", "properties", "additionalProperties", "additionalProperties", "items", "anyOf", "anyOf", "oneOf", "oneOf", "allOf",
		"$ref", "not", "propertyNames", "patternProperties", "prefixItems", "contains", "if", "then", "unevaluatedProperties",
	}
	ruleNames    = append(slices.Sorted(maps.Keys(plainRules)), "type", "type", "type", "required")
	sampleValues = func() []any {
		var scalars, all []any
		_ = json.Unmarshal([]byte(`[null,true,-1,0,0.5,1,1.5,2,3,"","a","b","ab","2027-01-02",{},[]]`), &scalars)
		for _, v := range scalars {
			all = append(all, v, []any{v}, []any{v, v}, []any{"a", v}, object{"a": v}, object{"b": v}, object{"cc": v},
				object{"a": "a", "b": v}, object{"a": "b", "b": v}, object{"a": object{"a": v}}, object{"b": []any{v}}, []any{object{"a": v}})
		}
		return all
	}()
)

// schemaGenerator draws random schemas. It remembers their objects, so that one can be edited later.
type schemaGenerator struct {
	*rapid.T
	objects []object
	inDef   bool // the definition may not lead straight back to itself
}

func pick[T any](d *schemaGenerator, from ...T) T { return rapid.SampledFrom(from).Draw(d.T, "") }

func (d *schemaGenerator) schema(depth int) any {
	s := object{}
	switch pick(d, "rules", "rules", "rules", "rules", "tagged", "nullable", "boolean") {
	case "boolean":
		return pick(d, false, true)
	case "nullable":
		s["anyOf"] = []any{d.schema(depth - 1), object{"type": "null"}}
	case "tagged":
		tag := object{"const": pick(d, "a", "b")}
		s = object{"type": "object", "required": []any{"a"}, "properties": object{"a": tag, "b": d.schema(depth - 1)}}
		d.objects = append(d.objects, tag)
	default:
		for range pick(d, 1, 1, 2, 3) {
			d.setRule(s, depth)
		}
	}
	d.objects = append(d.objects, s)
	return s
}

func (d *schemaGenerator) setRule(s object, depth int) {
	if depth <= 0 || pick(d, true, false) {
		name := pick(d, ruleNames...)
		s[name] = pick(d, plainRules[name]...)
		return
	}
	switch name := pick(d, nestingRules...); name {
	case "$ref":
		if s[name] = "#/$defs/d"; d.inDef {
			delete(s, name)
			s["items"] = object{name: "#/$defs/d"}
		}
	case "properties", "patternProperties":
		members, _ := s[name].(object)
		s[name] = object{pick(d, "a", "b"): d.schema(depth - 1)}
		maps.Copy(s[name].(object), members)
	case "anyOf", "oneOf", "allOf", "prefixItems":
		list, _ := s[name].([]any)
		for range pick(d, 1, 2) {
			list = append(list, d.schema(depth-1))
		}
		s[name] = list
	default:
		s[name] = d.schema(depth - 1)
	}
}

func (d *schemaGenerator) edit() {
	s := pick(d, d.objects...)
	name := pick(d, append(slices.Sorted(maps.Keys(s)), "")...)
	switch how := pick(d, "change", "change", "drop", "add", "wrap"); {
	case name == "$defs":
	case how == "change" && plainRules[name] != nil:
		s[name] = pick(d, plainRules[name]...)
	case how == "drop":
		delete(s, name)
	case how == "wrap" && s["$defs"] == nil:
		inner := maps.Clone(s)
		clear(s)
		s[pick(d, "anyOf", "oneOf", "allOf")] = []any{inner, d.schema(0)}
	default:
		d.setRule(s, 1)
	}
}

func compile(t rapid.TB, schema string) *jsonschema.Schema {
	c := jsonschema.NewCompiler()
	c.Draft, c.AssertFormat = jsonschema.Draft2020, true
	if err := c.AddResource("mem:schema", strings.NewReader(schema)); err != nil {
		t.Fatal(err)
	}
	return c.MustCompile("mem:schema")
}

// sendsAddedKey reports whether v has a key that an open object has only now declared. Such a call is promised nothing.
func sendsAddedKey(v any, changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool {
		return c.Message == "added" && strings.Contains(valueOf(v).JSON(), `"`+c.Path[len(c.Path)-1:]+`":`)
	})
}

func TestSafeChangesKeepValuesValid(t *testing.T) {
	var witnessed int
	rapid.Check(t, func(t *rapid.T) {
		d := &schemaGenerator{T: t, inDef: true}
		root := object{"$defs": object{"d": d.schema(1)}}
		d.inDef = false
		for range pick(d, 1, 2, 3) {
			d.setRule(root, 2)
		}
		d.objects, d.inDef = append(d.objects, root), true
		before := valueOf(root).JSON()
		for range pick(d, 1, 1, 2, 3) {
			d.edit()
		}
		now := valueOf(root).JSON()

		if changes := Compare(withInput(now), withInput(now)); changes != nil {
			t.Fatalf("%s differs from itself: %v", now, changes)
		}
		for _, c := range [][2]string{{before, now}, {now, before}} {
			inner, outer := c[0], c[1]
			asInput, asOutput := Compare(withInput(inner), withInput(outer)), Compare(withOutput(outer), withOutput(inner))
			if worst(asInput) == Breaking && worst(asOutput) == Breaking || inner == outer {
				continue
			}
			narrow, wide := compile(t, inner), compile(t, outer)
			for _, v := range sampleValues {
				if narrow.Validate(v) != nil || worst(asOutput) == Breaking && sendsAddedKey(v, asInput) {
					continue
				}
				if witnessed++; wide.Validate(v) != nil {
					t.Fatalf("%s is valid by\n%s\nbut not by\n%s\nas an input: %s\nas an output: %s", valueOf(v).JSON(), inner, outer, sentences(asInput), sentences(asOutput))
				}
			}
		}
	})
	if t.Logf("%d valid values stayed valid", witnessed); witnessed == 0 {
		t.Error("no change was called safe")
	}
}

// Random edits seldom put one bound exactly where another was, so every pair of plain rules is tried.
func TestSafeSwapsOfOneRuleKeepValuesValid(t *testing.T) {
	for _, base := range []object{{}, {"type": "integer"}} {
		valid := map[string][]bool{}
		for name, values := range plainRules {
			for _, value := range values {
				s := maps.Clone(base)
				s[name] = value
				text := valueOf(s).JSON()
				schema := compile(t, text)
				valid[text] = nil
				for _, v := range sampleValues {
					valid[text] = append(valid[text], schema.Validate(v) == nil)
				}
			}
		}
		for inner := range valid {
			for outer := range valid {
				for i, v := range sampleValues {
					if !valid[inner][i] || valid[outer][i] {
						continue
					}
					if worst(Compare(withInput(inner), withInput(outer))) != Breaking || worst(Compare(withOutput(outer), withOutput(inner))) != Breaking {
						t.Errorf("%s is valid by %s but not by %s, which was called safe", valueOf(v).JSON(), inner, outer)
					}
					break
				}
			}
		}
	}
}
