package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// isUnion reports whether anyOf or oneOf is the node's only rule.
func (n *node) isUnion() bool { return n.isOnly("anyOf") || n.isOnly("oneOf") }

func (s *schemaComparison) combinators(at location, before, now *node) {
	inner, outer := sides(s, before, now)
	oneSided := func(keyword string) {
		v := undecided(keyword + " has no counterpart to compare it with").unless(cannotRefuse(inner, outer, keyword))
		at.compare(v, keyword, before.Rules[keyword], now.Rules[keyword])
	}

	switch {
	case before.target != nil && now.target != nil:
		s.schema(at, before.target, now.target)
	case before.Has("$ref") && before.target == nil || now.Has("$ref") && now.target == nil:
		v := undecided("a $ref that leads out of the schema is never fetched").unless(cannotRefuse(inner, outer, "$ref"))
		at.compare(v, "$ref", before.Rules["$ref"], now.Rules["$ref"])
	default:
		oneSided("$ref")
	}

	was, is := before.list("allOf"), now.list("allOf")
	if len(was) != len(is) {
		oneSided("allOf")
	} else {
		for _, p := range pairVariants(unwrapAll(was), unwrapAll(is), true) {
			s.views(at, *p.before, *p.now, false)
		}
	}

	if before.variants != nil && now.variants != nil {
		s.union(at, before, now)
	} else if before.variants != nil || now.variants != nil {
		oneSided("anyOf")
		oneSided("oneOf")
		return
	}
	if before.hasTwoUnions() || now.hasTwoUnions() {
		s.secondUnion(at.undecidable("oneOf stands beside anyOf"), before, now)
	}
}

func (n *node) hasTwoUnions() bool { return n.Has("anyOf") && n.Has("oneOf") }

func (s *schemaComparison) secondUnion(at location, before, now *node) {
	was, is := before.list("oneOf"), now.list("oneOf")
	if len(was) != len(is) || before.hasTwoUnions() != now.hasTwoUnions() {
		at.changed(undecided(at.whyUndecidable), "oneOf", before.Rules["oneOf"], now.Rules["oneOf"])
		return
	}
	for i := range was {
		s.schema(at, was[i], is[i])
	}
}

func unwrapAll(nodes []*node) []view {
	views := make([]view, len(nodes))
	for i, n := range nodes {
		views[i] = n.unwrap()
	}
	return views
}

// choices returns a union's variants. Any other schema is a union of one.
func (n *node) choices() []view {
	if n.variants == nil {
		return []view{{node: n}}
	}
	return unwrapAll(n.variants)
}

// union checks that each inner variant fits within some outer variant. The pairing is a guess, but
// each pair is then compared, so a bad guess can only report a safe change as breaking.
func (s *schemaComparison) union(at location, before, now *node) {
	was, is := before.choices(), now.choices()
	inner, outer := sides(s, before, now)
	_, outerChoices := sides(s, was, is)
	if outer.variants != nil && outer.unionKeyword() == "oneOf" && !disjoint(outerChoices) {
		at = at.undecidable("a value that fits two variants of a oneOf is invalid")
	}
	if inner.variants != nil && outer.variants != nil && before.unionKeyword() != now.unionKeyword() {
		at.recordMessage(safe, now.unionKeyword(), before.unionKeyword()+" changed to "+now.unionKeyword())
	}
	catchAll := map[jsonschema.Type]*view{}
	for i, v := range outerChoices {
		if v.describe().tag == "" && v.values == nil {
			catchAll[v.family()] = &outerChoices[i]
		}
	}
	for _, p := range pairVariants(was, is, false) {
		at := at.to("(" + cmp.Or(p.now, p.before).describe().label + ")")
		if p.before != nil && p.now != nil {
			s.views(at, *p.before, *p.now, false)
			continue
		}
		v := safe
		if unpaired, _ := sides(s, p.before, p.now); unpaired != nil {
			if fallback := cmp.Or(catchAll[unpaired.family()], catchAll[jsonschema.Any]); fallback == nil {
				v = s.incompatible()
			} else {
				a, b := sides(s, view{node: unpaired.node, orNull: unpaired.orNull}, *fallback) // swaps them back for an output
				s.views(at, a, b, false)
			}
		}
		if p.now == nil {
			at.record(v, "anyOf", "variant removed", p.before.Value, jsonschema.Value{})
		} else {
			at.record(v, "anyOf", "variant added", jsonschema.Value{}, p.now.Value)
		}
	}
}

// pairVariants pairs the most similar variants first. If all is set, it pairs the rest in order.
func pairVariants(before, now []view, all bool) []pair[view] {
	keyFuncs := []func(view) string{
		func(v view) string { return v.describe().outline },
		func(v view) string { return v.describe().tag },
		func(v view) string { return v.describe().keys },
		func(v view) string {
			if v.describe().tag != "" {
				return ""
			}
			return fmt.Sprint(uint8(v.family()))
		},
	}
	if all {
		keyFuncs = append(keyFuncs, func(view) string { return "any" })
	}
	pairs := make([]pair[view], len(before))
	taken := map[*view]bool{}
	for _, keyOf := range keyFuncs {
		waiting := map[string][]*view{}
		for i := range now {
			if key := keyOf(now[i]); key != "" && !taken[&now[i]] {
				waiting[key] = append(waiting[key], &now[i])
			}
		}
		for i := range before {
			pairs[i].before = &before[i]
			if key := keyOf(before[i]); pairs[i].now == nil && len(waiting[key]) > 0 {
				pairs[i].now, waiting[key] = waiting[key][0], waiting[key][1:]
				taken[pairs[i].now] = true
			}
		}
	}
	for i := range now {
		if !taken[&now[i]] {
			pairs = append(pairs, pair[view]{now: &now[i]})
		}
	}
	return pairs
}

// family returns the node's types, counting integers as numbers.
func (n *node) family() jsonschema.Type {
	types := n.possibleTypes()
	if types&jsonschema.Number != 0 {
		types |= jsonschema.Number
	}
	return types
}

// disjoint reports whether types, constants or one tag keep any value from fitting two variants.
func disjoint(variants []view) bool {
	var whole, partly jsonschema.Type // the types that some variant takes
	var tagKey string
	seen := map[string]bool{}
	for _, v := range variants {
		types, t := v.possibleTypes(), v.describe()
		if v.orNull {
			types |= jsonschema.Null
		}
		var mark string
		switch {
		case types == jsonschema.Object && t.tag != "" && (tagKey == "" || tagKey == t.tagKey):
			tagKey, mark = t.tagKey, t.tag
		case types&(jsonschema.Object|jsonschema.Null) == 0 && len(v.values) == 1:
			mark = v.values[0].Canonical()
		}
		if types&whole != 0 || seen[mark] || mark == "" && types&partly != 0 {
			return false
		}
		if mark == "" {
			whole |= types
		} else {
			partly, seen[mark] = partly|types, true
		}
	}
	return true
}

// traits identify a variant across versions.
type traits struct {
	outline     string // its top levels of JSON
	tagKey, tag string // the name of a required property that has one value, and that name with the value
	keys        string // its properties, if it has no tag
	label       string // its name in paths
	valueTypes  jsonschema.Type
}

func (n *node) describe() *traits {
	if n.traits != nil {
		return n.traits
	}
	const depth = 8 // enough to tell variants apart, and keeps nested unions linear
	t := &traits{outline: n.Outline(depth)}
	n.traits = t
	for _, v := range n.values {
		switch {
		case v.Type != jsonschema.Number:
			t.valueTypes |= v.Type
		case jsonschema.ParseDecimal(v.Text).IsInteger():
			t.valueTypes |= jsonschema.Integer
		default:
			t.valueTypes |= jsonschema.Fraction
		}
	}
	t.label = cmp.Or(n.Rules["type"].Text, "variant")
	if len(n.values) == 1 {
		t.label, _ = excerpts(strings.Trim(n.values[0].JSON(), `"`), "")
	}
	for _, f := range n.fields() {
		if f.schema == nil || !f.required {
			continue
		}
		if v := f.schema.unwrap(); len(v.values) == 1 && !v.orNull {
			t.tagKey, t.tag = f.name, fmt.Sprintf("%q=%s", f.name, v.values[0].Canonical())
			t.label, _ = excerpts(f.name+"="+strings.Trim(v.values[0].JSON(), `"`), "")
			return t
		}
	}
	t.keys = strings.Join(slices.Sorted(slices.Values(n.keys("properties"))), ",")
	return t
}
