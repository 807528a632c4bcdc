package contract

import (
	"fmt"
	"slices"
)

// names are those by which an entry or a field can be called.
type names struct {
	name    string
	aliases []string
}

// pair is a thing in both its versions. One is nil if it was added or removed.
type pair[T any] struct{ before, now *T }

// match pairs each old thing with the new one that answers to its name, and
// then lists the new ones that are left.
func match[T any](before, now []T, namesOf func(*T) names) []pair[T] {
	answers := map[string]*T{}
	for i := range now {
		for _, alias := range namesOf(&now[i]).aliases {
			answers[alias] = &now[i]
		}
	}
	for i := range now {
		answers[namesOf(&now[i]).name] = &now[i]
	}
	var pairs []pair[T]
	taken := map[*T]bool{}
	for i := range before {
		successor := answers[namesOf(&before[i]).name]
		taken[successor] = true
		pairs = append(pairs, pair[T]{&before[i], successor})
	}
	for i := range now {
		if !taken[&now[i]] {
			pairs = append(pairs, pair[T]{now: &now[i]})
		}
	}
	return pairs
}

// names reports a rename and, if both sides show their aliases, those that came and went.
func (at location) names(before, now names, aliasesKnown bool) {
	if before.name != now.name {
		message := fmt.Sprintf("renamed from %q, which still works", before.name)
		at.record(safe, "name", message, valueOf(before.name), valueOf(now.name))
	}
	if !aliasesKnown {
		return
	}
	was, is := append(slices.Clip(before.aliases), before.name), append(slices.Clip(now.aliases), now.name)
	for _, alias := range without(before.aliases, is) {
		v := breaks("calls that use this former name will fail, or reach something else", "keep the alias")
		at.record(v, "aliases", fmt.Sprintf("alias %q withdrawn", alias), valueOf(before.aliases), valueOf(now.aliases))
	}
	for _, alias := range without(now.aliases, was) {
		at.record(safe, "aliases", fmt.Sprintf("alias %q added", alias), valueOf(before.aliases), valueOf(now.aliases))
	}
}

// without returns the members of list that are not among others.
func without(list, others []string) []string {
	drop := setOf(others)
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return drop[s] })
}

func setOf(list []string) map[string]bool {
	set := make(map[string]bool, len(list))
	for _, s := range list {
		set[s] = true
	}
	return set
}

// union returns the members of a, then the other members of b.
func union(a, b []string) []string { return slices.Concat(a, without(b, a)) }
