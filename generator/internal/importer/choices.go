package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// choice is one way for a value to be valid: by satisfying all these schemas, which include one branch
// of each of their unions.
type choice = []*jsonschema.Schema

// Nested unions multiply the number of choices and of objects. Past these limits a value is left untyped.
const (
	maxChoices = 256
	maxObjects = 2000
)

// choicesOf returns the ways to satisfy all the schemas, or nil if there are too many.
func choicesOf(schemas ...*jsonschema.Schema) (all []choice) {
	queue := []choice{jsonschema.Certain(schemas...)}
	for tried := 0; len(queue) > 0; tried++ {
		c := queue[0]
		branches := undecidedUnion(c)
		queue = queue[1:]
		if branches == nil {
			all = append(all, c)
		}
		var narrowed []choice
		for _, branch := range branches {
			narrowed = append(narrowed, jsonschema.Certain(append(slices.Clip(c), branch)...))
		}
		queue = append(narrowed, queue...)
		if tried > maxChoices {
			return nil
		}
	}
	return all
}

func undecidedUnion(c choice) []*jsonschema.Schema {
	for _, s := range c {
		for _, branches := range [][]*jsonschema.Schema{s.Subs("anyOf"), s.Subs("oneOf")} {
			if len(branches) > 0 && !slices.ContainsFunc(branches, func(b *jsonschema.Schema) bool { return slices.Contains(c, b) }) {
				return branches
			}
		}
	}
	return nil
}

// shared returns the schemas that all choices have.
func shared(choices []choice) choice {
	return slices.DeleteFunc(slices.Clone(choices[0]), func(s *jsonschema.Schema) bool {
		return slices.ContainsFunc(choices, func(c choice) bool { return !slices.Contains(c, s) })
	})
}

// values returns the values other than null that the choices list and allow. It returns nil if a
// choice lists none.
func (s *source) values(choices []choice) (all []jsonschema.Value) {
	seen := map[string]bool{}
	for _, c := range choices {
		i := slices.IndexFunc(c, func(schema *jsonschema.Schema) bool { return schema.Values() != nil })
		if i < 0 {
			return nil
		}
		for _, v := range c[i].Values() {
			if v.Type != jsonschema.Null && !seen[v.JSON()] && s.Allows(v, c...) {
				seen[v.JSON()], all = true, append(all, v)
			}
		}
	}
	return all
}

// propertiesOf returns the names that a choice describes or requires.
func propertiesOf(c choice) []string {
	names := jsonschema.PropertyNames(c...)
	for _, schema := range c {
		for _, name := range schema.Required() {
			if !describes(c, name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func describes(c choice, name string) bool {
	return slices.ContainsFunc(c, func(s *jsonschema.Schema) bool { return s.Property(name) != nil })
}

// identity returns a key that is equal for choices with the same properties and items, however they
// are reached or described.
func identity(choices []choice) string {
	var b strings.Builder
	for _, c := range choices {
		for _, s := range c {
			if describesContents(s) {
				fmt.Fprintf(&b, "%p ", s)
			}
		}
		b.WriteByte('|')
	}
	return b.String()
}

func describesContents(s *jsonschema.Schema) bool {
	return s.Has("properties", "required") || len(s.ItemSchemas())+len(s.OtherProperties()) > 0
}

// conditions returns the schemas that a choice applies to only some of its values.
func conditions(c choice) (all []*jsonschema.Schema) {
	for _, s := range c {
		all = append(all, s.Subs("if", "then", "else")...)
		for _, d := range s.Dependencies() {
			all = append(all, d.Schema)
		}
	}
	return jsonschema.Possible(all...)
}

// definition returns the Go name and the description of the member of $defs that a choice refers to, if any.
func definition(c choice) (name, description string) {
	for _, schema := range slices.Backward(c) {
		if tokens := strings.Split(schema.Pointer(), "/"); len(tokens) == 3 && (tokens[1] == "$defs" || tokens[1] == "definitions") {
			return exportedName(tokens[2]), schema.Get("description").Text
		}
	}
	return "", ""
}
