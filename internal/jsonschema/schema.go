package jsonschema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/pattern"
)

// Schema is a schema or a subschema. Each has one address, so pointers can be
// compared and used as map keys. Some answers are cached on first use, so a
// Schema is not safe for concurrent use.
type Schema struct {
	// Value is the schema as it was written. Read annotations with Get.
	Value
	// Key is the last key of its pointer, such as the name of a property.
	Key string
	// Rules holds the keywords that decide which values are valid.
	Rules map[string]Value
	// Malformed holds the keywords whose value has the wrong [Form]. They are not in Rules.
	Malformed map[string]Value
	// Ref is the target of $ref. It is nil if there is no $ref, or if that leads outside the document or nowhere.
	Ref *Schema

	parent     *Schema
	resource   *Schema // what "#" means here: the nearest schema with an $id, or the root
	children   []*Schema
	byKey      map[string]*Schema
	subschemas map[string][]*Schema // by keyword

	types      *Type
	keyPattern *regexp.Regexp // Key compiled, in patternProperties
}

// Pointer returns the JSON Pointer of s in its document.
func (s *Schema) Pointer() string {
	var tokens []string
	for ; s.parent != nil; s = s.parent {
		tokens = append(tokens, Join("", s.Key))
	}
	slices.Reverse(tokens)
	return strings.Join(tokens, "")
}

// At returns the subschema of s at a JSON Pointer, or nil.
func (s *Schema) At(pointer string) *Schema {
	if s = s.descend(pointer); s == nil || s.Rules == nil {
		return nil
	}
	return s
}

// Has reports whether any of the keywords is among the rules of s.
func (s *Schema) Has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return !s.Rules[keyword].Missing() })
}

// Sub returns the subschema of a keyword that holds one, such as "items", or nil.
func (s *Schema) Sub(keyword string) *Schema {
	if all := s.subschemas[keyword]; len(all) > 0 {
		return all[0]
	}
	return nil
}

// Subs returns the subschemas of each keyword in turn, in the order written.
// Of a malformed keyword it returns the members that are schemas.
func (s *Schema) Subs(keywords ...string) (all []*Schema) {
	for _, keyword := range keywords {
		all = append(all, s.subschemas[keyword]...)
	}
	return all
}

// Property returns the subschema that the properties keyword has for a name, or nil.
func (s *Schema) Property(name string) *Schema {
	if len(s.subschemas["properties"]) == 0 {
		return nil
	}
	if property := s.byKey["properties"].byKey[name]; property != nil && property.Rules != nil {
		return property
	}
	return nil
}

// Required returns the keys that the required keyword lists.
func (s *Schema) Required() []string { return s.Rules["required"].Texts() }

// DeclaredTypes returns the types that the type keyword names, or Any if there is none.
func (s *Schema) DeclaredTypes() Type {
	names, ok := s.Rules["type"]
	if !ok {
		return Any
	}
	types := TypeNamed(names.Text)
	for _, name := range names.Items {
		types |= TypeNamed(name.Text)
	}
	return types
}

// Values returns the value of const, or else the values of enum, or else nil.
func (s *Schema) Values() []Value {
	if only, ok := s.Rules["const"]; ok {
		return []Value{only}
	}
	return s.Rules["enum"].Items
}

// ItemSchemas returns every subschema that an item of an array may be checked against.
func (s *Schema) ItemSchemas() []*Schema {
	return s.Subs("prefixItems", "items", "contains", "unevaluatedItems")
}

// OtherProperties returns the subschemas for the keys that properties does not
// name. It leaves out an additionalProperties that is only true or false.
func (s *Schema) OtherProperties() []*Schema {
	all := s.patternProperties()
	if rest := s.Sub("additionalProperties"); rest != nil && rest.Type != Boolean {
		all = append(all, rest)
	}
	return append(all, s.Subs("unevaluatedProperties")...)
}

func (s *Schema) patternProperties() []*Schema {
	all := s.Subs("patternProperties")
	slices.SortFunc(all, CompareKeys)
	return all
}

// CompareKeys orders subschemas by Key.
func CompareKeys(a, b *Schema) int { return strings.Compare(a.Key, b.Key) }

// matchesKey reports whether a member of patternProperties applies to a key.
// A pattern that Go cannot run matches nothing.
func (s *Schema) matchesKey(key string) bool {
	if s.keyPattern == nil {
		if re2, err := pattern.RE2(s.Key); err == nil {
			s.keyPattern, _ = regexp.Compile(re2)
		}
	}
	return s.keyPattern != nil && s.keyPattern.MatchString(key)
}

// Dependency is what an object must satisfy if it has a key: more keys, or a schema.
type Dependency struct {
	Key      string
	Required []string
	Schema   *Schema
}

// Dependencies returns the dependencies of s, however its draft spells them, sorted by key.
func (s *Schema) Dependencies() (all []Dependency) {
	for _, m := range slices.Concat(s.Rules["dependentRequired"].Members, s.Rules["dependencies"].Members) {
		if m.Value.Type == Array {
			all = append(all, Dependency{Key: m.Key, Required: m.Value.Texts()})
		}
	}
	for _, schema := range s.Subs("dependentSchemas", "dependencies") {
		all = append(all, Dependency{Key: schema.Key, Schema: schema})
	}
	slices.SortStableFunc(all, func(a, b Dependency) int { return strings.Compare(a.Key, b.Key) })
	return all
}
