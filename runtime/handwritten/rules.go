package handwritten

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// codecRules returns the part of a place's rules that the codec can enforce on a
// value of one type. For several types or none, the rules serve only to describe what is expected.
func (r *reader) codecRules(p *place, types jsonschema.Type) *codec.Schema {
	// A message may describe an object, a missing member of it, and that member's items.
	const levels = 2
	if p.rules[types] == nil {
		p.rules[types] = codec.NewSchema(r.translate(p, types, levels).JSON())
	}
	return p.rules[types]
}

func isOneType(types jsonschema.Type) bool { return len((types &^ jsonschema.Null).Names()) == 1 }

// translate writes a place's rules in the codec's dialect, with those of its members down to some depth.
func (r *reader) translate(p *place, types jsonschema.Type, levels int) jsonschema.Value {
	rules, single := jsonschema.Value{Type: jsonschema.Object}, isOneType(types)
	if jsonschema.WriteOnly(p.certain...) {
		rules.Add("writeOnly", jsonschema.NewBoolean(true))
	}
	if levels >= 0 && (p.unions != nil || !single || types == jsonschema.Boolean) {
		rules.Add("x-wanted", jsonschema.NewString(r.wanted(p, types)))
	}
	if !single {
		return rules
	}
	types &^= jsonschema.Null
	// Where any value will do, the codec must not take a number for a float, which it would let be rounded.
	if types != jsonschema.Number || p.types != jsonschema.Any {
		rules.Add("type", jsonschema.NewString(types.Names()[0]))
	}
	if levels < 0 {
		return rules
	}
	addAssertions(&rules, p, types)
	switch types {
	case jsonschema.Array:
		if item, uniform := r.item(p, 0); uniform {
			rules.Add("items", r.translate(item, item.types, levels-1))
		}
	case jsonschema.Object:
		properties, required := jsonschema.Value{Type: jsonschema.Object}, jsonschema.Value{Type: jsonschema.Array}
		for _, name := range p.names {
			member := r.member(p, name)
			property := r.translate(member, member.types, levels-1)
			if r.secrets[name] {
				property.Add("writeOnly", jsonschema.NewBoolean(true))
			}
			properties.Add(name, property)
			if p.requires(name) {
				required.Items = append(required.Items, jsonschema.NewString(name))
			}
		}
		rules.Add("properties", properties)
		rules.Add("required", required)
		rules.Add(codec.HiddenKeyword, jsonschema.NewStrings(p.hidden))
	}
	return rules
}

// maxStepDigits is the longest multipleOf that the codec can take.
const maxStepDigits = 18

// addAssertions adds the keywords that the codec shares with JSON Schema. Of
// several counts it takes the strictest, and of any other keyword the first.
func addAssertions(rules *jsonschema.Value, p *place, typ jsonschema.Type) {
	for _, keyword := range []string{
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "uniqueItems",
		"pattern", "format", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf",
	} {
		var all []jsonschema.Value
		for _, s := range p.certain {
			if v := s.Rules[keyword]; !v.Missing() && !v.IsFalse() && jsonschema.Keywords[keyword].AppliesTo&typ != 0 {
				all = append(all, v)
			}
		}
		switch {
		case all == nil, keyword == "format" && typ != jsonschema.String, keyword == "multipleOf" && len(all[0].Text) > maxStepDigits:
		case all[0].Type == jsonschema.Number && typ&jsonschema.Number == 0:
			slices.SortFunc(all, func(a, b jsonschema.Value) int { return count(a) - count(b) })
			if strings.HasPrefix(keyword, "min") {
				slices.Reverse(all)
			}
			rules.Add(keyword, jsonschema.Value{Type: jsonschema.Number, Text: strconv.Itoa(count(all[0]))})
		default:
			rules.Add(keyword, all[0])
		}
	}
	addList := func(keyword string, values []jsonschema.Value) {
		if kept := ofType(values, typ&(jsonschema.String|jsonschema.Number)); len(kept) > 0 {
			rules.Add(keyword, jsonschema.Value{Type: jsonschema.Array, Items: kept})
		}
	}
	addList("enum", p.values())
	addList("examples", jsonschema.First("examples", p.certain...).Items)
}

// count reads the value of a keyword such as maxItems, which may be written as 1.0 or 1e99.
func count(v jsonschema.Value) int {
	f, _ := strconv.ParseFloat(v.Text, 64) // out of range, it is infinite
	return int(min(f, math.MaxInt32))
}

func ofType(values []jsonschema.Value, types jsonschema.Type) []jsonschema.Value {
	return slices.DeleteFunc(slices.Clone(values), func(v jsonschema.Value) bool { return v.Type&types == 0 })
}

// wanted says what belongs in a place, as in "a string, or an array of strings".
func (r *reader) wanted(p *place, types jsonschema.Type) string {
	var choices []string
	switch values := ofType(p.values(), types); {
	case len(values) == 1:
		return values[0].JSON()
	case len(values) > 1:
		return "one of " + join(values, jsonschema.Value.JSON, ", ")
	case p.unions != nil && !p.wording:
		p.wording = true // a branch may hold the same union
		defer func() { p.wording = false }()
		for _, s := range p.unions[0].branches {
			if b := r.branch(p, s); b.types&types != 0 {
				choices = append(choices, r.describe(b, b.types&types))
			}
		}
	case types == jsonschema.Any:
		return "any JSON value"
	default:
		for _, name := range types.Names() {
			choices = append(choices, r.describe(p, jsonschema.TypeNamed(name)))
		}
	}
	return cmp.Or(join(slices.Compact(choices), strings.Clone, ", or "), "left out")
}

// describe is like [reader.wanted], but uses the codec's description if there is one.
func (r *reader) describe(p *place, types jsonschema.Type) string {
	switch {
	case !isOneType(types) && types != jsonschema.Null, p.unions != nil && !p.wording:
		return r.wanted(p, types)
	case types == jsonschema.Null:
		return "null"
	case types == jsonschema.Boolean && p.values() == nil:
		return "true or false"
	case p.unions != nil:
		return "another " + types.Names()[0]
	}
	return codec.NewSchema(r.translate(p, types, 0).JSON()).Wanted()
}

// rule describes a schema by listing its values, or else by quoting it.
func (r *reader) rule(s *jsonschema.Schema, types jsonschema.Type) string {
	const maxShown = 200
	if p := r.place(schemas{s}, nil); p.values() != nil {
		return r.wanted(p, p.types&types)
	}
	text := []rune(s.JSON())
	if len(text) > maxShown {
		text = append(text[:maxShown], '…')
	}
	return "valid under " + string(text)
}

// join lists as many items as keep a message short enough to read.
func join[T any](items []T, show func(T) string, separator string) string {
	const maxShown = 20
	var shown []string
	for _, item := range items[:min(len(items), maxShown)] {
		shown = append(shown, show(item))
	}
	if more := len(items) - maxShown; more > 0 {
		shown = append(shown, strconv.Itoa(more)+" more")
	}
	return strings.Join(shown, separator)
}

func quoted(text string) string { return jsonschema.NewString(text).JSON() }
