package jsonschema

import (
	"slices"
	"strings"
)

// Walk returns the schemas in start and all that next leads to from them,
// breadth first. It returns each schema once, so cycles end, and it skips nil.
func Walk(start []*Schema, next func(*Schema) []*Schema) (all []*Schema) {
	seen := map[*Schema]bool{nil: true}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s] = true
			all = append(all, s)
			queue = append(queue, next(s)...)
		}
	}
	return all
}

// Certain returns the schemas and all that apply whenever they do, through $ref and allOf.
func Certain(schemas ...*Schema) []*Schema { return Walk(schemas, implied) }

// Possible returns the schemas and all that may apply to the same value. Beyond
// [Certain], those are the branches of unions, conditions and dependencies.
func Possible(schemas ...*Schema) []*Schema { return Walk(schemas, sameValue) }

// Reachable returns the roots and every schema that validating a value against them may use.
func Reachable(roots ...*Schema) []*Schema {
	return Walk(roots, func(s *Schema) []*Schema {
		return slices.Concat(sameValue(s), s.ItemSchemas(), s.OtherProperties(), s.Subs("not", "propertyNames", "properties"))
	})
}

func implied(s *Schema) []*Schema { return append([]*Schema{s.Ref}, s.Subs("allOf")...) }

func sameValue(s *Schema) []*Schema {
	all := append(implied(s), s.Subs("anyOf", "oneOf", "if", "then", "else")...)
	for _, d := range s.Dependencies() {
		all = append(all, d.Schema)
	}
	return all
}

// First returns the value of a keyword in the first of the schemas that has it.
func First(keyword string, schemas ...*Schema) Value {
	for _, s := range schemas {
		if v := s.Get(keyword); !v.Missing() {
			return v
		}
	}
	return Value{}
}

// PropertyNames returns the names under properties in any of the schemas, in the order written.
func PropertyNames(schemas ...*Schema) (names []string) {
	seen := map[string]bool{}
	for _, s := range schemas {
		for _, property := range s.subschemas["properties"] {
			if !seen[property.Key] {
				seen[property.Key] = true
				names = append(names, property.Key)
			}
		}
	}
	return names
}

// Requires reports whether any of the schemas requires a key.
func Requires(key string, schemas ...*Schema) bool {
	return slices.ContainsFunc(schemas, func(s *Schema) bool {
		return slices.ContainsFunc(s.Rules["required"].Items, func(v Value) bool { return v.Text == key })
	})
}

// Property returns the subschemas that the schemas apply to the value of a key,
// from properties, patternProperties and additionalProperties.
func Property(key string, schemas ...*Schema) (all []*Schema) {
	for _, s := range schemas {
		before := len(all)
		if named := s.Property(key); named != nil {
			all = append(all, named)
		}
		for _, patterned := range s.patternProperties() {
			if patterned.matchesKey(key) {
				all = append(all, patterned)
			}
		}
		if rest := s.Sub("additionalProperties"); len(all) == before && rest != nil && !rest.IsTrue() {
			all = append(all, rest)
		}
	}
	return all
}

// WriteOnly reports whether a value of the schemas may be write-only, or may
// hold a write-only value as an item or under a key that properties does not name.
func WriteOnly(schemas ...*Schema) bool {
	reached := Walk(schemas, func(s *Schema) []*Schema { return slices.Concat(sameValue(s), s.ItemSchemas(), s.OtherProperties()) })
	return slices.ContainsFunc(reached, func(s *Schema) bool { return s.Get("writeOnly").Text == "true" })
}

// SecretNames returns the names of the properties that are write-only anywhere
// under root. A wrong call can put such a key where no schema marks it.
func SecretNames(root *Schema) map[string]bool {
	names := map[string]bool{}
	for _, s := range Reachable(root) {
		for _, property := range s.subschemas["properties"] {
			if !names[property.Key] && WriteOnly(property) {
				names[property.Key] = true
			}
		}
	}
	return names
}

// TypesOf returns the types that a value can have if it satisfies all the schemas.
func TypesOf(schemas ...*Schema) Type {
	types := Any
	for _, s := range Certain(schemas...) {
		if s.types == nil {
			s.types = new(Any) // the answer for a union that leads back here
			*s.types = s.ownTypes()
		}
		types &= *s.types
	}
	return types
}

func (s *Schema) ownTypes() Type {
	if s.IsFalse() {
		return 0
	}
	ofValue := func(v Value) Type {
		if v.Type == Number && !strings.ContainsAny(v.Text, ".eE") {
			return Integer
		}
		return v.Type
	}
	ofBranch := func(branch *Schema) Type { return TypesOf(branch) }
	return s.DeclaredTypes() & unionOf(s.Values(), ofValue) & unionOf(s.subschemas["anyOf"], ofBranch) & unionOf(s.subschemas["oneOf"], ofBranch)
}

// unionOf returns the types of all the choices together, or Any if there are none.
func unionOf[T any](choices []T, typesOf func(T) Type) (types Type) {
	if len(choices) == 0 {
		return Any
	}
	for _, choice := range choices {
		types |= typesOf(choice)
	}
	return types
}
