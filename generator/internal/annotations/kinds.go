package annotations

import (
	"slices"
	"strings"
)

// Kinds is a set of JSON types.
type Kinds uint

// The JSON types. Any is a value whose type is left open.
const (
	String Kinds = 1 << iota
	Integer
	Number
	Boolean
	Array
	Object
	Any

	Numeric = Integer | Number
	All     = String | Numeric | Boolean | Array | Object | Any
)

// KindNames maps each value of the type keyword to its kind.
var KindNames = map[string]Kinds{
	"string": String, "integer": Integer, "number": Number, "boolean": Boolean, "array": Array, "object": Object, "any": Any,
}

// String returns the name of a single kind, or a list of names.
func (k Kinds) String() string {
	if k == All {
		return "all"
	}
	var names []string
	for name, kind := range KindNames {
		if k&kind != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
