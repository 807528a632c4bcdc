package importer

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/formats"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

func keyword(name, text string) annotations.Keyword {
	return annotations.NewKeyword(name, text, token.Position{})
}

// add gives a value a keyword that affects what is valid. If no tag can express it, the mapping is inexact.
func (m *mapper) add(v *value, name, text string) {
	if !m.tryAdd(v, name, text) {
		m.inexact = true
	}
}

// tryAdd reports false if no tag can express the keyword.
func (m *mapper) tryAdd(v *value, name, text string) bool {
	if m.withoutRules {
		return true
	} else if !m.input && !slices.Contains([]string{"title", "format", "deprecated", "enum"}, name) {
		return name == "nullable" // a result's tags give it no rules, but one that is never null keeps the promise
	}
	k := keyword(name, text)
	ok := fitsInTag(k)
	if ok {
		v.keywords = append(v.keywords, k)
	}
	return ok
}

// fitsInTag reports whether a tag can hold k. It puts a flag after k, because text may parse at the end
// of a tag but not in the middle.
func fitsInTag(k annotations.Keyword) bool {
	_, ok := annotations.Keywords{k, keyword("readOnly", "true")}.Spell()
	return ok
}

func (m *mapper) addNullable(v *value) {
	m.add(v, "nullable", "true")
	m.allowed[diag.Nullable] = m.allowed[diag.Nullable] || m.input
}

var (
	numberAssertions = []string{"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"}
	assertionsByKind = map[jsonschema.Type][]string{
		jsonschema.String:  {"format", "minLength", "maxLength", "pattern"},
		jsonschema.Integer: numberAssertions,
		jsonschema.Number:  numberAssertions,
		jsonschema.Array:   {"minItems", "maxItems", "uniqueItems"},
		jsonschema.Object:  {"minProperties", "maxProperties"},
	}
)

// hasRules reports whether a choice has rules that apply to some type.
func hasRules(c choice) bool {
	for _, names := range assertionsByKind {
		if slices.ContainsFunc(names, func(name string) bool { return !jsonschema.First(name, c...).Missing() }) {
			return true
		}
	}
	return slices.ContainsFunc(c, describesContents) || slices.ContainsFunc(c, isConditional)
}

// assertions returns the rules that a choice has for values of a kind.
func (m *mapper) assertions(c choice, kind jsonschema.Type) (keywords annotations.Keywords) {
	for _, name := range assertionsByKind[kind] {
		given := jsonschema.First(name, c...)
		for _, s := range c {
			if other := s.Get(name); !other.Missing() && other.Text != given.Text {
				m.inexact = true
			}
		}
		switch k := keyword(name, given.Text); {
		case given.Text == "", given.IsFalse():
		case fitsInTag(k):
			keywords = append(keywords, k)
		default:
			m.inexact = true
		}
	}
	return keywords
}

var zeroValues = map[jsonschema.Type]jsonschema.Value{
	jsonschema.String:  jsonschema.NewString(""),
	jsonschema.Integer: {Type: jsonschema.Number, Text: "0"},
	jsonschema.Number:  {Type: jsonschema.Number, Text: "0"},
}

func (m *mapper) addAssertions(v *value, c choice, kind jsonschema.Type) {
	keywords := m.assertions(c, kind)
	if !model.Takes(types.Float64, keywords) {
		m.inexact, keywords = true, nil
	}
	for _, k := range keywords {
		switch {
		case k.Name == "format" && v.typ != stringType:
			continue
		case k.Name == "format" && formats.Lookup(k.Text) == nil:
			m.allowed[diag.UnknownFormat] = true
		}
		m.add(v, k.Name, k.Text)
	}
	if zero, ok := zeroValues[kind]; ok {
		v.hasZero = m.Allows(zero, c...)
	}
}

// annotate adds the keywords that any type can have.
func (m *mapper) annotate(v *value, at label, choices []choice, kind jsonschema.Type) {
	c := shared(choices)
	literal := func(l jsonschema.Value) string {
		if kind == jsonschema.String {
			return l.Text
		}
		return l.JSON()
	}
	// Python's libraries use every name as a title too, which adds nothing.
	if title := jsonschema.First("title", c...).Text; title != "" && !strings.EqualFold(camel(title), at.name) {
		m.tryAdd(v, "title", title)
	}
	// A literal is valid under its own schema, but may not be under the others in its choice.
	isValid := func(l jsonschema.Value) bool {
		return slices.ContainsFunc(choices, func(c choice) bool { return m.accepts(l, c...) })
	}
	switch {
	case v.defaultValue.Missing() || v.defaultValue.Type == jsonschema.Null:
	case isValid(v.defaultValue):
		m.add(v, "default", literal(v.defaultValue))
	default:
		m.inexact, v.defaultValue = true, jsonschema.Value{}
	}
	for _, example := range jsonschema.First("examples", c...).Items {
		if example.Type != jsonschema.Null && isValid(example) {
			m.tryAdd(v, "example", literal(example))
		}
	}
	for _, flag := range []string{"writeOnly", "deprecated"} {
		if jsonschema.First(flag, c...).Text == "true" {
			m.add(v, flag, "true")
		}
	}
	if header := jsonschema.First("x-mcp-header", c...).Text; header != "" {
		// A tag applies to every use of its struct, but a header applies to only one property.
		m.inexact = m.inexact || strings.Contains(m.tree.JSON(), `"$ref":`)
		m.add(v, "header", header)
	}
}
