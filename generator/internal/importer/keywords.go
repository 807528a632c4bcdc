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

// add gives a value a keyword that bears on what is valid.
func (m *mapper) add(v *value, name, text string) {
	if !m.tryAdd(v, name, text) {
		m.inexact = true
	}
}

// tryAdd reports false if no tag can spell the keyword.
func (m *mapper) tryAdd(v *value, name, text string) bool {
	if m.bare || !m.input && !slices.Contains([]string{"title", "format", "deprecated", "enum"}, name) {
		return true
	}
	k := keyword(name, text)
	ok := spells(k)
	if ok {
		v.keywords = append(v.keywords, k)
	}
	return ok
}

// spells tries k with a flag after it, since what ends a tag can be read otherwise inside one.
func spells(k annotations.Keyword) bool {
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

// asserts reports whether a choice that names no type has rules for some.
func asserts(c choice) bool {
	for _, names := range assertionsByKind {
		if slices.ContainsFunc(names, func(name string) bool { return !jsonschema.First(name, c...).Missing() }) {
			return true
		}
	}
	return slices.ContainsFunc(c, hasInsides) || slices.ContainsFunc(c, isConditional)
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
		case spells(k):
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
		case strings.HasPrefix(k.Name, "exclusive") && kind == jsonschema.Number:
			m.allowed[diag.ExclusiveBound] = m.allowed[diag.ExclusiveBound] || m.input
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
	// Python's libraries give everything its own name for a title.
	if title := jsonschema.First("title", c...).Text; title != "" && !strings.EqualFold(camel(title), at.name) {
		m.tryAdd(v, "title", title)
	}
	// A literal suits the schema that it stands in, but perhaps not those that hold beside it.
	suits := func(l jsonschema.Value) bool {
		return slices.ContainsFunc(choices, func(c choice) bool { return m.accepts(l, c...) })
	}
	switch {
	case v.fallback.Missing() || v.fallback.Type == jsonschema.Null:
	case suits(v.fallback):
		m.add(v, "default", literal(v.fallback))
	default:
		m.inexact, v.fallback = true, jsonschema.Value{}
	}
	for _, example := range jsonschema.First("examples", c...).Items {
		if example.Type != jsonschema.Null && suits(example) {
			m.tryAdd(v, "example", literal(example))
		}
	}
	for _, flag := range []string{"writeOnly", "deprecated"} {
		if jsonschema.First(flag, c...).Text == "true" {
			m.add(v, flag, "true")
		}
	}
	if header := jsonschema.First("x-mcp-header", c...).Text; header != "" {
		// A tag would hold for each use of its struct, and a header only for one place.
		m.inexact = m.inexact || strings.Contains(m.tree.JSON(), `"$ref":`)
		m.add(v, "header", header)
	}
}
