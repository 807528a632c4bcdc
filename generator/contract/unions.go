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
	for _, p := range pairVariants(was, is, false) {
		at := at.to("(" + cmp.Or(p.now, p.before).describe().label + ")")
		if p.before != nil && p.now != nil {
			s.views(at, *p.before, *p.now, false)
			continue
		}
		unpaired, _ := sides(s, p.before, p.now)
		v := s.incompatible().unless(unpaired == nil || s.fitsAnother(*unpaired, outerChoices))
		if p.now == nil {
			at.record(v, "anyOf", "variant removed", p.before.Value, jsonschema.Value{})
		} else {
			at.record(v, "anyOf", "variant added", jsonschema.Value{}, p.now.Value)
		}
	}
}

// fitsAnother reports whether an inner variant that has no counterpart lies within one of the outer variants.
func (s *schemaComparison) fitsAnother(inner view, outer []view) bool {
	inner.annotations = nil // they are not the other variant's
	return slices.ContainsFunc(outer, func(candidate view) bool {
		s.budget--
		if s.budget < 0 || !mayOverlap(inner, candidate) {
			return false
		}
		before, now := sides(s, inner, candidate) // swaps them back for an output
		return s.fits(before, now)
	})
}

// mayOverlap reports false if the types of two variants, or the values of a property that both require, have nothing in common.
func mayOverlap(a, b view) bool {
	if a.family()&b.family() == 0 {
		return false
	}
	for name, values := range a.describe().enums {
		others, isListed := b.describe().enums[name]
		if isListed && !slices.ContainsFunc(values, func(v string) bool { _, found := slices.BinarySearch(others, v); return found }) {
			return false
		}
	}
	return true
}

// pairing matches the variants of two versions of a union.
type pairing struct {
	now   []view
	pairs []pair[view] // one for each old variant
	taken map[*view]bool
}

// pairVariants pairs the most similar variants first. If all is set, it pairs the rest in order.
func pairVariants(before, now []view, all bool) []pair[view] {
	p := pairing{now: now, pairs: make([]pair[view], len(before)), taken: map[*view]bool{}}
	for i := range before {
		p.pairs[i].before = &before[i]
	}
	p.byKey(func(v view) string { return v.describe().outline })
	p.byKey(func(v view) string { return v.describe().tag })
	p.bySharedProperties()
	p.byKey(func(v view) string {
		if v.flat().Has("properties") {
			return ""
		}
		return fmt.Sprint(uint8(v.family()))
	})
	if all {
		p.byKey(func(view) string { return "any" })
	}
	for i := range now {
		if !p.taken[&now[i]] {
			p.pairs = append(p.pairs, pair[view]{now: &now[i]})
		}
	}
	return p.pairs
}

// byKey pairs variants that are still free and have the same key, unless that is "".
func (p *pairing) byKey(keyOf func(view) string) {
	waiting := map[string][]*view{}
	for i := range p.now {
		if key := keyOf(p.now[i]); key != "" && !p.taken[&p.now[i]] {
			waiting[key] = append(waiting[key], &p.now[i])
		}
	}
	for i := range p.pairs {
		if key := keyOf(*p.pairs[i].before); p.pairs[i].now == nil && len(waiting[key]) > 0 {
			p.pairs[i].now, waiting[key] = waiting[key][0], waiting[key][1:]
			p.taken[p.pairs[i].now] = true
		}
	}
}

// bySharedProperties pairs objects that are still free, beginning with those that
// have the largest part of their properties in common.
func (p *pairing) bySharedProperties() {
	const maxCandidates = 10_000 // past this, only objects with the same properties are paired
	if paired := len(p.taken); (len(p.pairs)-paired)*(len(p.now)-paired) > maxCandidates {
		p.byKey(func(v view) string { return v.describe().keys })
		return
	}
	type candidate struct {
		pair       *pair[view]
		now        *view
		similarity float64
	}
	var candidates []candidate
	for i := range p.pairs {
		for j := 0; j < len(p.now) && p.pairs[i].now == nil; j++ {
			before, now := p.pairs[i].before, &p.now[j]
			if p.taken[now] || !mayOverlap(*before, *now) {
				continue
			}
			was, is := before.flat().keys("properties"), now.flat().keys("properties")
			shared := len(was) - len(without(was, is))
			if shared > 0 || (was == nil) != (is == nil) && before.family() == now.family() {
				candidates = append(candidates, candidate{&p.pairs[i], now, float64(shared) / float64(len(was)+len(is))})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, c := range candidates {
		if c.pair.now == nil && !p.taken[c.now] {
			c.pair.now, p.taken[c.now] = c.now, true
		}
	}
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
		v = v.flat()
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
	outline     string              // its top levels of JSON
	tagKey, tag string              // the name of a required property that has one value, and that name with the value
	keys        string              // its properties, if it has no tag
	enums       map[string][]string // the sorted values of each required property that lists them
	label       string              // its name in paths
}

func (n *node) describe() *traits {
	if n.traits != nil {
		return n.traits
	}
	const depth = 8 // enough to tell variants apart, and keeps nested unions linear
	t := &traits{outline: n.Outline(depth), label: cmp.Or(n.Rules["type"].Text, "variant"), enums: map[string][]string{}}
	n.traits = t
	if len(n.values) == 1 {
		t.label = labelOf(n.values[0])
	}
	for _, f := range cmp.Or(n.merged, n).fields() {
		if f.schema == nil || !f.required || f.schema.unwrap().orNull {
			continue
		}
		values := f.schema.unwrap().values
		for _, v := range values {
			t.enums[f.name] = append(t.enums[f.name], v.Canonical())
		}
		slices.Sort(t.enums[f.name])
		if len(values) == 1 && t.tag == "" {
			t.tagKey, t.tag = f.name, fmt.Sprintf("%q=%s", f.name, values[0].Canonical())
			t.label, _ = excerpts(f.name+"="+labelOf(values[0]), "")
		}
	}
	if t.tag == "" {
		t.keys = strings.Join(slices.Sorted(slices.Values(n.keys("properties"))), ",")
	}
	return t
}

// labelOf returns a short form of a value, for a path.
func labelOf(v jsonschema.Value) string {
	label, _ := excerpts(strings.Trim(v.JSON(), `"`), "")
	return label
}
