package contract

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Libraries write the same schema in different ways. The functions in this file
// bring a node to one form, so that a server that changes its library has not changed.

// readValues sets the node's types and values from its type, enum and const keywords.
func (n *node) readValues() {
	n.types, n.values = n.DeclaredTypes(), n.Values()
	if enum, ok := n.Rules["enum"]; ok {
		only := n.Rules["const"]
		n.values = slices.DeleteFunc(append([]jsonschema.Value{}, enum.Items...), func(v jsonschema.Value) bool {
			return !only.Missing() && !jsonschema.Equal(v, only)
		})
	}
	n.values = slices.DeleteFunc(n.values, func(v jsonschema.Value) bool { return typeOf(v)&n.types == 0 })
	for _, v := range n.values {
		n.valueTypes |= typeOf(v)
	}
}

func typeOf(v jsonschema.Value) jsonschema.Type {
	switch {
	case v.Type != jsonschema.Number:
		return v.Type
	case jsonschema.ParseDecimal(v.Text).IsInteger():
		return jsonschema.Integer
	}
	return jsonschema.Fraction
}

// mayBe reports false if the node's types or values rule out v.
func (n *node) mayBe(v jsonschema.Value) bool {
	return typeOf(v)&n.types != 0 && (n.values == nil || slices.ContainsFunc(n.values, func(other jsonschema.Value) bool { return jsonschema.Equal(v, other) }))
}

// foldConstants turns a union of constants into an enum. The variants are kept as
// labels, since they are how a schema gives each value a title.
func (n *node) foldConstants() {
	keyword := n.unionKeyword()
	if !n.Has(keyword) || n.hasTwoUnions() || n.values != nil {
		return
	}
	values, labels := []jsonschema.Value{}, map[string]*node{}
	for _, variant := range n.list(keyword) {
		own := variant.values
		if variant.isJustNull() {
			own = []jsonschema.Value{{Type: jsonschema.Null, Text: "null"}}
		}
		if own == nil || !variant.onlyListsValues() {
			return
		}
		for _, v := range own {
			if labels[v.Canonical()] != nil && keyword == "oneOf" {
				return // a value that fits two variants is invalid
			}
			labels[v.Canonical()], values = variant, append(values, v)
		}
	}
	if len(n.list(keyword)) == 1 || len(n.list(keyword)) == 2 && slices.ContainsFunc(values, isNull) {
		return // a wrapper, whose inner schema keeps its annotations
	}
	delete(n.Rules, keyword)
	n.Rules["enum"], n.labels = jsonschema.Value{Type: jsonschema.Array, Items: values}, labels
	n.readValues()
}

// onlyListsValues reports whether the node has nothing but its type, its values and words about them.
func (n *node) onlyListsValues() bool {
	for key := range n.annotations {
		if !IsWording(key) {
			return false
		}
	}
	return len(n.Malformed) == 0 && !n.hasRule(func(keyword string) bool { return keyword != "type" && keyword != "enum" && keyword != "const" })
}

// dropImpliedType removes a type keyword that only repeats what a union, a
// reference or an allOf beside it says, as the root of a tool's schema must.
func (n *node) dropImpliedType() {
	if !n.Has("type") || len(n.Rules) != 2 {
		return
	}
	var implied jsonschema.Type
	switch {
	case n.Has("anyOf", "oneOf"):
		for _, variant := range n.Subs(n.unionKeyword()) {
			implied |= jsonschema.TypesOf(variant)
		}
	case n.Has("allOf"):
		implied = jsonschema.TypesOf(n.Subs("allOf")...)
	case n.Ref != nil:
		implied = jsonschema.TypesOf(n.Ref)
	default:
		return
	}
	if implied&^n.types == 0 {
		delete(n.Rules, "type")
		n.types = jsonschema.Any
	}
}

// separateNull sets orNull, and takes null out of the node's types, values and variants.
func (n *node) separateNull() {
	n.variants = n.list(n.unionKeyword())
	others := slices.DeleteFunc(slices.Clone(n.variants), (*node).isJustNull)
	mayBeNull := func(v *node) bool { return v.isMarkedNullable() || jsonschema.TypesOf(v.Schema)&jsonschema.Null != 0 }
	if len(others) > 0 && (n.isOnly("anyOf") || n.isOnly("oneOf") && len(others) == len(n.variants)-1 && !slices.ContainsFunc(others, mayBeNull)) {
		n.orNull, n.variants = len(others) < len(n.variants), others
	}
	switch types := n.possibleTypes(); {
	case types == jsonschema.Null, n.values == nil && types == jsonschema.Any && n.takesNull():
	case n.takesNull():
		n.orNull, n.values, n.valueTypes = true, slices.DeleteFunc(slices.Clone(n.values), isNull), n.valueTypes&^jsonschema.Null
		if n.types != jsonschema.Any {
			n.types &^= jsonschema.Null
		}
	case n.isMarkedNullable():
		n.orNull = true
	}
}

func (n *node) isJustNull() bool {
	return !n.orNull && n.possibleTypes() == jsonschema.Null && n.onlyListsValues()
}

// isMarkedNullable reports whether the node has OpenAPI's way to allow null.
func (n *node) isMarkedNullable() bool { return n.Get("nullable").IsTrue() }

// saysNothing reports whether an annotation means the same as leaving it out, or has been read as a rule.
func saysNothing(key string, v jsonschema.Value) bool {
	switch key {
	case "default":
		return isNull(v) // Python's libraries write it for every optional argument
	case "nullable":
		return v.Type == jsonschema.Boolean
	case "readOnly", "writeOnly", "deprecated":
		return v.IsFalse()
	}
	return false
}
