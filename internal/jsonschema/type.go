package jsonschema

import "strings"

// Type is a set of JSON types.
type Type uint8

// The types. Every number is either an Integer or a Fraction.
const (
	String Type = 1 << iota
	Integer
	Fraction
	Boolean
	Array
	Object
	Null

	Number = Integer | Fraction
	Any    = String | Number | Boolean | Array | Object | Null
)

// typeNames lists number before integer, so that [Type.Names] prefers it.
var typeNames = []struct {
	name string
	typ  Type
}{{"string", String}, {"number", Number}, {"integer", Integer}, {"boolean", Boolean}, {"array", Array}, {"object", Object}, {"null", Null}}

// TypeNamed returns the type that a name in the type keyword stands for, or 0.
func TypeNamed(name string) Type {
	for _, t := range typeNames {
		if t.name == name {
			return t.typ
		}
	}
	return 0
}

// Names returns t as the type keyword would list it.
func (t Type) Names() (names []string) {
	for _, named := range typeNames {
		if t&named.typ == named.typ {
			names = append(names, named.name)
			t &^= named.typ
		}
	}
	return names
}

func (t Type) String() string { return strings.Join(t.Names(), " or ") }
