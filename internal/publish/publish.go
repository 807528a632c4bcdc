// Package publish derives the schemas that hosts are sent from the ones that a
// server enforces and its contract records.
//
// A published schema accepts at least what the enforced one does. It lacks the
// rules that a known host refuses or misjudges, and its descriptions repeat the
// rules that some hosts drop. Publishing a schema twice changes nothing more.
//
// The functions take schemas in the form that the generator writes. In any
// other, they leave alone what is under keywords such as not and oneOf.
package publish

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// schema is a JSON Schema that is being edited.
type schema = jsonschema.Value

// rewrite calls edit for each subschema of raw, outermost first, and returns the result.
// It returns raw itself if that is not an object.
func rewrite(raw json.RawMessage, edit func(s *schema, pointer string)) json.RawMessage {
	root, _ := jsonschema.Parse(raw) // one that does not parse is missing
	if root.Type != jsonschema.Object {
		return raw
	}
	visit(&root, "", edit)
	return json.RawMessage(root.JSON())
}

func visit(s *schema, pointer string, edit func(s *schema, pointer string)) {
	if s.Type != jsonschema.Object {
		return
	}
	edit(s, pointer)
	for i := range s.Members {
		keyword, value := s.Members[i].Key, &s.Members[i].Value
		switch keyword {
		case "items", "additionalProperties", "propertyNames":
			visit(value, jsonschema.Join(pointer, keyword), edit)
		case "properties", "$defs":
			for j := range value.Members {
				visit(&value.Members[j].Value, jsonschema.Join(pointer, keyword, value.Members[j].Key), edit)
			}
		case "anyOf":
			for j := range value.Items {
				visit(&value.Items[j], jsonschema.Join(pointer, keyword, strconv.Itoa(j)), edit)
			}
		}
	}
}

func remove(s *schema, keywords ...string) {
	s.Members = slices.DeleteFunc(s.Members, func(m jsonschema.Member) bool { return slices.Contains(keywords, m.Key) })
}

// describe sets the description. A new one goes after the type and title.
func describe(s *schema, text string) {
	if existing := s.Find("/description"); existing != nil {
		*existing = jsonschema.NewString(text)
		return
	}
	i := 0
	for i < len(s.Members) && (s.Members[i].Key == "type" || s.Members[i].Key == "title") {
		i++
	}
	s.Members = slices.Insert(s.Members, i, jsonschema.Member{Key: "description", Value: jsonschema.NewString(text)})
}

func object(key string, value schema) schema {
	return schema{Type: jsonschema.Object, Members: []jsonschema.Member{{Key: key, Value: value}}}
}

var (
	maxSafeInteger = jsonschema.ParseDecimal("9007199254740991")
	minSafeInteger = jsonschema.ParseDecimal("-9007199254740991")
)

// isLarge reports whether v is, or holds, a number in the range where JavaScript rounds integers.
func isLarge(v jsonschema.Value) bool {
	if v.Type == jsonschema.Number {
		n := jsonschema.ParseDecimal(v.Text)
		return n.Compare(maxSafeInteger) > 0 || n.Compare(minSafeInteger) < 0
	}
	return slices.ContainsFunc(v.Items, isLarge) ||
		slices.ContainsFunc(v.Members, func(m jsonschema.Member) bool { return isLarge(m.Value) })
}
