package main

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/runtime"
)

// member is a person in a team.
type member struct{ team, person string }

// newMember normalizes the names, so that "Acme " and "acme" are one team.
func newMember(team, person string) (member, error) {
	m := member{team, person}
	for _, name := range []*string{&m.team, &m.person} {
		*name = strings.ToLower(strings.Join(strings.Fields(*name), " "))
		if *name == "" || len(*name) > 100 || strings.ContainsFunc(*name, func(r rune) bool { return r == '/' || !unicode.IsPrint(r) }) {
			return member{}, fmt.Errorf("the name of a team or user is 1 to 100 bytes of printable text without a slash; got %.100q", *name)
		}
	}
	return m, nil
}

// callerID is the ID by which the runtime limits and audits m's calls. All of a
// person's keys share it.
func (m member) callerID() string { return m.team + "/" + m.person }

// caller returns who is calling. No argument names a team, so no caller can choose one.
func (s *Store) caller(ctx context.Context) member {
	c := runtime.CallerFrom(ctx)
	if c.Local {
		return s.local
	}
	team, person, _ := strings.Cut(c.ID, "/")
	return member{team, person}
}
