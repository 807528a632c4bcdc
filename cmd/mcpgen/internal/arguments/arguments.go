// Package arguments turns a command line's key=value pairs into the JSON that
// a tool's schema asks for.
package arguments

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Arguments holds the arguments of a command line, before a schema gives them types.
type Arguments struct {
	base   []jsonschema.Member
	keys   []string
	values map[string][]string
}

// Parse reads a JSON object, which may be "", and key=value pairs that add or replace its keys.
func Parse(object string, pairs []string) (*Arguments, error) {
	if !utf8.ValidString(object + " " + strings.Join(pairs, " ")) {
		return nil, errors.New("the arguments are not UTF-8, so JSON cannot carry them")
	}
	base, err := jsonschema.Parse([]byte(cmp.Or(strings.TrimPrefix(object, "\ufeff"), "{}")))
	if err != nil {
		return nil, fmt.Errorf("--args is not JSON: %w", err)
	}
	if base.Type != jsonschema.Object {
		return nil, fmt.Errorf("--args must be a JSON object; got %s", base.Type)
	}
	a := &Arguments{values: map[string][]string{}}
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("%q is not key=value; quote a value that has spaces, and give a JSON object to --args", pair)
		}
		if a.values[key] == nil {
			a.keys = append(a.keys, key)
		}
		a.values[key] = append(a.values[key], text)
	}
	a.base = slices.DeleteFunc(base.Members, func(m jsonschema.Member) bool { return a.values[m.Key] != nil })
	return a, nil
}

// JSON returns the arguments with the types that the schema gives them. A value that does not fit is
// sent anyway, because the server can best explain what is wrong with it.
func (a *Arguments) JSON(schema Schema) json.RawMessage {
	object := jsonschema.Value{Type: jsonschema.Object, Members: slices.Clone(a.base)}
	for _, key := range a.keys {
		object.Add(key, schema.Property(key).Value(a.values[key]...))
	}
	return json.RawMessage(object.JSON())
}

// Value converts the texts given for one key to JSON.
func (s Schema) Value(texts ...string) jsonschema.Value {
	if len(texts) == 1 {
		v := s.scalar(texts[0])
		// Text that starts with a bracket is a malformed array, not the only item of one.
		if s.Allows(v.Type) || !s.Allows(jsonschema.Array) || strings.HasPrefix(strings.TrimSpace(texts[0]), "[") {
			return v
		}
	}
	list, items := jsonschema.Value{Type: jsonschema.Array}, s.Items()
	for _, text := range texts {
		list.Items = append(list.Items, items.scalar(text))
	}
	return list
}

// scalar converts one text to JSON.
func (s Schema) scalar(text string) jsonschema.Value {
	asString := jsonschema.NewString(text)
	if s.allowsString(text) && (text != "null" || !s.Allows(jsonschema.Null)) {
		return asString
	}
	spelling := strings.TrimSpace(text)
	if lower := strings.ToLower(spelling); s.Allows(jsonschema.Boolean) && (lower == "true" || lower == "false") {
		spelling = lower
	}
	if digits, signed := strings.CutPrefix(spelling, "+"); signed && s.Allows(jsonschema.Number) && !strings.HasPrefix(digits, "-") {
		spelling = digits
	}
	v, err := jsonschema.Parse([]byte(spelling))
	if err != nil || s.Allows(jsonschema.String) && !s.Allows(v.Type) {
		return asString
	}
	return v
}
