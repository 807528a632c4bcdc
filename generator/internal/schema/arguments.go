package schema

import (
	"encoding/json"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Arguments lists the properties of a generated input schema, in its order.
func Arguments(raw json.RawMessage) (list []bind.Argument) {
	tree, _ := jsonschema.Parse(raw) // a schema that could not be made is missing, and has none
	root := jsonschema.Read(tree)
	for _, p := range root.Subs("properties") {
		list = append(list, bind.Argument{
			Name: p.Key, Title: p.Get("title").Text, Description: p.Get("description").Text,
			Required: jsonschema.Requires(p.Key, root), IsList: p.Get("type").Text == "array", HasPattern: hasPattern(p),
		})
	}
	return list
}

// hasPattern reports whether a schema says which strings a value, or each of its items, may be.
func hasPattern(s *jsonschema.Schema) bool {
	isLimited := !s.Get("pattern").Missing() || s.Get("type").Text == "string" && !s.Get("enum").Missing()
	return isLimited || slices.ContainsFunc(s.Subs("items", "allOf"), hasPattern)
}
