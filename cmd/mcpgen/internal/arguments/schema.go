package arguments

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Schema is all the subschemas that describe one value in a tool's arguments,
// nearest first. It is only used to convert text to JSON; the server validates.
type Schema []*jsonschema.Schema

// NewSchema returns the schema of all the arguments. A missing or malformed
// schema says nothing about them.
func NewSchema(input []byte) Schema {
	root, _ := jsonschema.Parse(input)
	return expand(jsonschema.Read(root))
}

// expand follows references and combinators.
func expand(schemas ...*jsonschema.Schema) Schema {
	return jsonschema.Walk(schemas, func(s *jsonschema.Schema) []*jsonschema.Schema {
		return append([]*jsonschema.Schema{s.Ref}, s.Subs("anyOf", "oneOf", "allOf")...)
	})
}

// Keyword returns the value of a keyword in the nearest subschema that has it.
func (s Schema) Keyword(name string) jsonschema.Value { return jsonschema.First(name, s...) }

// Property returns the schema of an object's key.
func (s Schema) Property(key string) Schema {
	var named, others []*jsonschema.Schema
	for _, sub := range s {
		if property := sub.Property(key); property != nil {
			named = append(named, property)
		}
		others = append(others, sub.Sub("additionalProperties"))
	}
	if named == nil {
		return expand(others...)
	}
	return expand(named...)
}

// Field is a property of an object.
type Field struct {
	Name     string
	Required bool
	Schema
}

// Fields returns the properties of an object, in the order written.
func (s Schema) Fields() (fields []Field) {
	required := s.Keyword("required").Texts()
	for _, m := range s.Keyword("properties").Members {
		fields = append(fields, Field{m.Key, slices.Contains(required, m.Key), s.Property(m.Key)})
	}
	return fields
}

// Items returns the schema of an array's items.
func (s Schema) Items() Schema {
	var items []*jsonschema.Schema
	for _, sub := range s {
		items = append(items, sub.Sub("items"))
	}
	return expand(items...)
}

// Choices returns the values that const and enum list.
func (s Schema) Choices() (choices []jsonschema.Value) {
	for _, sub := range s {
		choices = append(choices, sub.Values()...)
	}
	return choices
}

// Allows reports whether a subschema names a type, or names none and lists a value of that type.
func (s Schema) Allows(t jsonschema.Type) bool {
	return slices.ContainsFunc(s, func(sub *jsonschema.Schema) bool {
		if sub.Has("type") {
			return sub.DeclaredTypes()&t != 0
		}
		return slices.ContainsFunc(sub.Values(), func(v jsonschema.Value) bool { return v.Type == t })
	})
}

// allowsString reports whether a subschema allows strings and, if it lists its values, lists this one.
func (s Schema) allowsString(text string) bool {
	isText := func(v jsonschema.Value) bool { return v.Type == jsonschema.String && v.Text == text }
	return slices.ContainsFunc(s, func(sub *jsonschema.Schema) bool {
		return Schema{sub}.Allows(jsonschema.String) && (sub.Values() == nil || slices.ContainsFunc(sub.Values(), isText))
	})
}
