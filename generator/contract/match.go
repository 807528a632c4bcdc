package contract

import (
	"fmt"
	"slices"
)

// names holds the name of an entry or a field, and its aliases.
type names struct {
	name    string
	aliases []string
}

// pair holds the old and the new version of something. One is nil if it was added or removed.
type pair[T any] struct{ before, now *T }

// match pairs each old item with the new item that has its name, as a name or as an alias. The new
// items that are left over come last.
func match[T any](before, now []T, namesOf func(*T) names) []pair[T] {
	byName := map[string]*T{}
	for i := range now {
		for _, alias := range namesOf(&now[i]).aliases {
			byName[alias] = &now[i]
		}
	}
	for i := range now {
		byName[namesOf(&now[i]).name] = &now[i]
	}
	var pairs []pair[T]
	taken := map[*T]bool{}
	for i := range before {
		successor := byName[namesOf(&before[i]).name]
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

// names records a rename. If both contracts show their aliases, it also records those added and removed.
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
		if at.kind == "setting" {
			v.reason = "it will be ignored where it is set under this former name"
		}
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
