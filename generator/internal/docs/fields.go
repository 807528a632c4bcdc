package docs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// fields returns a table's row for each property, at any depth.
func fields(schema json.RawMessage, aliases map[string][]string) [][]string {
	tree, _ := jsonschema.Parse(schema) // it is valid JSON or empty
	t := fieldTable{aliases: aliases, shown: map[*jsonschema.Schema]string{}}
	t.addRows(jsonschema.ReadDraft(tree), "", "")
	return t.rows
}

type fieldTable struct {
	aliases map[string][]string
	shown   map[*jsonschema.Schema]string // the path at which each schema's properties are listed
	rows    [][]string
}

// addRows adds a row for each property of the value at path. If they belong to one variant of a union,
// when names it.
func (t *fieldTable) addRows(s *jsonschema.Schema, path, when string) {
	all := jsonschema.Certain(s)
	all = slices.DeleteFunc(all, func(s *jsonschema.Schema) bool { _, shown := t.shown[s]; return shown })
	for _, s := range all {
		t.shown[s] = path
	}
	for _, name := range jsonschema.PropertyNames(all...) {
		required := jsonschema.Requires(name, all...)
		for _, s := range all {
			if property := s.Property(name); property != nil {
				t.add(property, strings.TrimPrefix(path+"."+name, "."), required, when)
			}
		}
	}
	for _, s := range all {
		for _, item := range s.ItemSchemas() {
			t.addRows(item, path+"[]", when)
		}
		if value := s.Sub("additionalProperties"); value != nil && value.Type == jsonschema.Object {
			t.add(value, strings.TrimPrefix(path+".*", "."), false, when)
		}
		variants := variantsOf(s)
		for i, variant := range variants {
			if len(variants) == 1 {
				t.addRows(variant, path, when)
			} else {
				t.addRows(variant, path, variantName(variant, i))
			}
		}
	}
}

func (t *fieldTable) add(s *jsonschema.Schema, path string, required bool, when string) {
	need := "no"
	if required {
		need = "yes"
	}
	if when != "" {
		need += ", " + when
	}
	rules := rulesOf(s)
	if former := t.aliases[s.Pointer()]; former != nil {
		rules = append(rules, "formerly "+codes(former))
	}
	holding := nonNullSchemas(s)
	description := cmp.Or(jsonschema.First("description", holding...).Text, jsonschema.First("title", holding...).Text)
	t.rows = append(t.rows, []string{code(path), t.typeName(s, nil), need, strings.Join(rules, "; "), text(description)})
	t.addRows(s, path, when)
}

// variantsOf returns the branches of a union other than null.
func variantsOf(s *jsonschema.Schema) []*jsonschema.Schema {
	return slices.DeleteFunc(s.Subs("anyOf", "oneOf"), func(v *jsonschema.Schema) bool { return jsonschema.TypesOf(v) == jsonschema.Null })
}

func variantName(variant *jsonschema.Schema, index int) string {
	all := jsonschema.Certain(variant)
	for _, name := range jsonschema.PropertyNames(all...) {
		for _, property := range jsonschema.Property(name, all...) {
			if values := property.Values(); len(values) == 1 {
				return "if " + code(name) + " is " + code(values[0].JSON())
			}
		}
	}
	return fmt.Sprintf("in form %d", index+1)
}

// nonNullSchemas returns the schemas that hold for a value that is not null.
func nonNullSchemas(s *jsonschema.Schema) []*jsonschema.Schema {
	if variants := variantsOf(s); len(variants) == 1 {
		return jsonschema.Certain(s, variants[0])
	}
	return jsonschema.Certain(s)
}

func itemsOf(s *jsonschema.Schema) *jsonschema.Schema {
	for _, s := range nonNullSchemas(s) {
		if rest := s.Sub("items"); rest != nil {
			return rest
		}
	}
	return nil
}

// typeName describes a value's types. outer holds the items of the enclosing arrays, because an array
// may contain itself.
func (t *fieldTable) typeName(s *jsonschema.Schema, outer []*jsonschema.Schema) string {
	for _, s := range nonNullSchemas(s) {
		if path, shown := t.shown[s]; shown && path == "" {
			return "object, like the whole"
		} else if shown && jsonschema.TypesOf(s)&^jsonschema.Null == jsonschema.Object {
			return "object, like " + code(path)
		}
	}
	kinds := jsonschema.TypesOf(s)
	if kinds == jsonschema.Any {
		return "any"
	}
	names := kinds.Names()
	if i, items := slices.Index(names, "array"), itemsOf(s); i >= 0 && items != nil && !slices.Contains(outer, items) {
		names[i] = "array of " + t.typeName(items, append(outer, items))
	}
	return strings.Join(names, " or ")
}

// phrases has the wording of each rule, in the order shown.
var phrases = [][2]string{
	{"const", "exactly %s"}, {"enum", "one of %s"}, {"format", "format %s"}, {"contentEncoding", "in %s"}, {"pattern", "matches %s"},
	{"minLength", "length at least %s"}, {"maxLength", "length at most %s"},
	{"minimum", "at least %s"}, {"exclusiveMinimum", "above %s"}, {"maximum", "at most %s"}, {"exclusiveMaximum", "below %s"},
	{"multipleOf", "a multiple of %s"},
	{"minItems", "%s or more items"}, {"maxItems", "%s or fewer items"}, {"uniqueItems", "no two items alike"},
	{"minProperties", "%s or more keys"}, {"maxProperties", "%s or fewer keys"}, {"propertyNames", "keys keep %s"},
	{"not", "not %s"}, {"default", "default %s"}, {"examples", "such as %s"},
	{"writeOnly", "write-only"}, {"deprecated", "deprecated"},
}

func rulesOf(s *jsonschema.Schema) []string {
	rules := ownRules(s)
	if items := itemsOf(s); items != nil {
		if each := ownRules(items); each != nil {
			rules = append(rules, "each: "+strings.Join(each, "; "))
		}
	}
	return rules
}

func ownRules(s *jsonschema.Schema) (rules []string) {
	holding := nonNullSchemas(s)
	for _, phrase := range phrases {
		keyword, words := phrase[0], phrase[1]
		v := jsonschema.First(keyword, holding...)
		if v.Missing() || !strings.Contains(words, "%s") && v.Text != "true" {
			continue
		}
		var value string
		switch keyword {
		case "enum", "examples":
			var choices []string
			for _, item := range v.Items {
				choices = append(choices, item.JSON())
			}
			value = codes(choices)
		case "format", "contentEncoding", "pattern":
			value = code(v.Text)
		case "const", "default", "propertyNames":
			value = code(v.JSON())
		case "not":
			value = code(cmp.Or(v.Get("const").JSON(), v.JSON()))
		default:
			value = v.Text
		}
		rules = append(rules, strings.Replace(words, "%s", value, 1))
	}
	return rules
}
