package importer

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// rewriteNullable replaces OpenAPI's "nullable": true, which validators ignore, with what it means.
func (s *source) rewriteNullable() {
	null, nullType := jsonschema.Value{Type: jsonschema.Null, Text: "null"}, jsonschema.NewString("null")
	arrayOf := func(items ...jsonschema.Value) jsonschema.Value {
		return jsonschema.Value{Type: jsonschema.Array, Items: items}
	}
	var marked []*jsonschema.Schema
	for _, schema := range jsonschema.Reachable(jsonschema.Read(s.tree)) {
		if schema.Get("nullable").Type == jsonschema.Boolean {
			marked = append(marked, schema)
		}
	}
	// The innermost come first, since wrapping a schema changes the pointers inside it.
	slices.SortStableFunc(marked, func(a, b *jsonschema.Schema) int { return len(b.Pointer()) - len(a.Pointer()) })
	for _, schema := range marked {
		pointer := schema.Pointer()
		s.set(pointer+"/nullable", jsonschema.Value{})
		switch {
		case pointer == "" || schema.Get("nullable").IsFalse():
		case schema.Has("$ref", "allOf", "anyOf", "oneOf", "const", "not", "if"):
			s.wrapInUnion(pointer, jsonschema.Value{Type: jsonschema.Object, Members: []jsonschema.Member{{Key: "type", Value: nullType}}})
		default:
			if types := schema.DeclaredTypes(); types&jsonschema.Null == 0 {
				var names []jsonschema.Value
				for _, name := range types.Names() {
					names = append(names, jsonschema.NewString(name))
				}
				s.set(pointer+"/type", arrayOf(append(names, nullType)...))
			}
			if values := schema.Values(); values != nil && !slices.ContainsFunc(values, func(v jsonschema.Value) bool { return v.Type == jsonschema.Null }) {
				s.set(pointer+"/enum", arrayOf(append(slices.Clone(values), null)...))
			}
		}
	}
}

// wrapInUnion makes the schema at a pointer also allow what other does. Its annotations stay outside.
func (s *source) wrapInUnion(pointer string, other jsonschema.Value) {
	schema := s.tree.Find(pointer)
	inner, outer := jsonschema.Value{Type: jsonschema.Object}, jsonschema.Value{Type: jsonschema.Object}
	for _, m := range schema.Members {
		if jsonschema.Keywords[m.Key].AppliesTo != 0 {
			inner.Add(m.Key, m.Value)
		} else {
			outer.Add(m.Key, m.Value)
		}
	}
	outer.Add("anyOf", jsonschema.Value{Type: jsonschema.Array, Items: []jsonschema.Value{inner, other}})
	*schema = outer
}
