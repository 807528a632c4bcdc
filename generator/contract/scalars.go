package contract

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// values compares enum and const as sets.
func (s *schemaComparison) values(at location, before, now *node) {
	was, is := jsonschema.Value{Type: jsonschema.Array, Items: before.values}, jsonschema.Value{Type: jsonschema.Array, Items: now.values}
	switch {
	case before.values == nil && now.values == nil:
	case before.values == nil:
		at.changed(s.incompatible().unless(s.output), "enum", jsonschema.Value{}, is)
	case now.values == nil:
		at.changed(s.incompatible().unless(!s.output), "enum", was, jsonschema.Value{})
	default:
		if lost := onlyIn(before.values, now.values); lost != "" {
			at.record(s.incompatible().unless(s.output), "enum", "enum lost "+lost, was, is)
		}
		if gained := onlyIn(now.values, before.values); gained != "" {
			at.record(s.incompatible().unless(!s.output), "enum", "enum gained "+gained, was, is)
		}
		compareLabels(at, before, now)
	}
}

// compareLabels compares the titles and descriptions of the values that both versions have.
func compareLabels(at location, before, now *node) {
	if before.labels == nil && now.labels == nil {
		return
	}
	kept := map[string]bool{}
	for _, v := range now.values {
		kept[v.Canonical()] = true
	}
	for _, v := range before.values {
		if key := v.Canonical(); kept[key] {
			was, is := cmp.Or(before.labels[key], new(node)).annotations, cmp.Or(now.labels[key], new(node)).annotations
			for _, name := range sortedKeys(was, is) {
				at.to("("+labelOf(v)+")").compare(wording, name, was[name], is[name])
			}
		}
	}
}

// onlyIn lists the first few values that are not among others.
func onlyIn(values, others []jsonschema.Value) string {
	const shown = 5
	known := map[string]bool{}
	for _, v := range others {
		known[v.Canonical()] = true
	}
	var list []string
	for _, v := range values {
		if !known[v.Canonical()] {
			text, _ := excerpts(v.JSON(), "")
			list = append(list, text)
		}
	}
	if len(list) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:shown], ", "), len(list)-shown)
	}
	return strings.Join(list, ", ")
}

// limit is a pair of keywords that bound a quantity from one side.
type limit struct {
	inclusive, exclusive string
	direction            int // 1 if a larger number is stricter, and -1 if a smaller one is
}

var limits = []limit{
	{"minimum", "exclusiveMinimum", 1}, {"maximum", "exclusiveMaximum", -1},
	{"minLength", "", 1}, {"maxLength", "", -1},
	{"minItems", "", 1}, {"maxItems", "", -1},
	{"minProperties", "", 1}, {"maxProperties", "", -1},
}

// scalars compares the keywords that hold no subschema.
func (s *schemaComparison) scalars(at location, before, now *node) {
	inner, outer := sides(s, before, now)
	judge := func(keyword string, v verdict, fits bool) {
		at.compare(v.unless(fits || cannotRefuse(inner, outer, keyword)), keyword, before.Rules[keyword], now.Rules[keyword])
	}
	for _, l := range limits {
		for _, keyword := range []string{l.inclusive, l.exclusive} {
			judge(keyword, s.incompatible(), l.holds(inner, outer, keyword))
		}
	}
	judge("multipleOf", s.incompatible(), outer.Has("multipleOf") && inner.allowsOnlyMultiplesOf(jsonschema.ParseDecimal(outer.Rules["multipleOf"].Text)))
	judge("uniqueItems", s.incompatible(), outer.Rules["uniqueItems"].Text != "true")
	for _, keyword := range []string{"pattern", "format", "syntax"} {
		if before.Has(keyword) && now.Has(keyword) {
			judge(keyword, undecided("one "+keyword+" cannot be shown to allow all that another does"), false)
		} else if keyword != "format" || !s.output || !s.mayWithhold(before.Rules[keyword].Text) {
			judge(keyword, s.incompatible(), false)
		}
	}
	v := breaks("the same text now stands for other contents", "keep the encoding, and add a new field for the other")
	at.compare(v.unless(inner.possibleTypes()&jsonschema.String == 0), "contentEncoding", before.Rules["contentEncoding"], now.Rules["contentEncoding"])
}

// holds reports whether the bounds of inner lie within the bound that outer sets with a keyword.
func (l limit) holds(inner, outer *node, keyword string) bool {
	if !outer.Has(keyword) {
		return true
	}
	outerBound := jsonschema.ParseDecimal(outer.Rules[keyword].Text)
	within := func(text string, reached bool) bool {
		margin := jsonschema.ParseDecimal(text).Compare(outerBound) * l.direction
		return margin > 0 || margin == 0 && (!reached || keyword == l.inclusive)
	}
	if bound, ok := inner.Rules[l.exclusive]; ok {
		whole, isWhole := new(big.Int).SetString(bound.Text, 10)
		stepsByOne := isWhole && inner.possibleTypes()&jsonschema.Fraction == 0
		if within(bound.Text, false) || stepsByOne && within(whole.Add(whole, big.NewInt(int64(l.direction))).String(), true) {
			return true
		}
	}
	isLeastCount := l.exclusive == "" && l.direction > 0
	return inner.Has(l.inclusive) && within(inner.Rules[l.inclusive].Text, true) || isLeastCount && within("0", true)
}

// allowsOnlyMultiplesOf reports whether each number that the node allows is a multiple of step.
func (n *node) allowsOnlyMultiplesOf(step jsonschema.Decimal) bool {
	return n.Has("multipleOf") && jsonschema.ParseDecimal(n.Rules["multipleOf"].Text).IsMultipleOf(step) ||
		n.possibleTypes()&jsonschema.Fraction == 0 && jsonschema.ParseDecimal("1").IsMultipleOf(step)
}
