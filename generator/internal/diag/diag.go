// Package diag collects the errors and warnings of the generator's stages.
package diag

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// Diagnostic is one error or warning. Its message ends by saying how to fix the problem.
type Diagnostic struct {
	Pos     token.Position // Filename is absolute
	Rule    string
	Message string
	Warning bool // it does not stop the output from being written
}

// String formats d as file:line:column: message [rule].
func (d Diagnostic) String() string {
	severity := ""
	if d.Warning {
		severity = "warning: "
	}
	return fmt.Sprintf("%s: %s%s [%s]", d.Pos, severity, d.Message, d.Rule)
}

// Chain is the path from an annotated function to one of its fields, such as
// "tool place → Order.Lines → Line.Done". A nil chain is empty.
type Chain struct {
	parent *Chain
	link   string
}

// To returns a new chain that is c followed by link.
func (c *Chain) To(link string) *Chain { return &Chain{c, link} }

func (c *Chain) String() string {
	var links []string
	for ; c != nil; c = c.parent {
		links = append(links, c.link)
	}
	slices.Reverse(links)
	return strings.Join(links, " → ")
}

// Finding is a problem that has not been reported yet, since //mcp:allow may silence it.
type Finding struct {
	Pos     token.Position
	Rule    *Rule
	Message string
}

// List gathers diagnostics. The zero value is empty.
type List struct {
	all      []Diagnostic
	findings []Finding // in the order found
	seen     map[Finding]bool
	errors   int
}

// Addf adds a finding that has no chain.
func (l *List) Addf(pos token.Position, rule *Rule, format string, args ...any) {
	l.Add(Finding{pos, rule, fmt.Sprintf(format, args...)}, nil)
}

// Add adds f. If several chains lead to the same finding, only the first is reported.
func (l *List) Add(f Finding, chain *Chain) {
	if f.Rule.Severity != Warning {
		l.errors++
	}
	if l.seen[f] {
		return
	}
	if l.seen == nil {
		l.seen = map[Finding]bool{}
	}
	l.seen[f], l.findings = true, append(l.findings, f)
	message := f.Message
	if chain != nil {
		message += " (" + chain.String() + ")"
	}
	l.all = append(l.all, Diagnostic{f.Pos, f.Rule.Name, message, f.Rule.Severity == Warning})
}

// AddErrors adds each error of another list for which keep returns true.
func (l *List) AddErrors(from *List, keep func(Finding) bool) {
	for _, f := range from.findings {
		if f.Rule.Severity == Error && keep(f) {
			l.Add(f, nil)
		}
	}
}

// Errors returns how many findings that stop generation have been added, including repeats.
func (l *List) Errors() int { return l.errors }

// Sorted returns the diagnostics in source order.
func (l *List) Sorted() []Diagnostic {
	slices.SortStableFunc(l.all, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return l.all
}
