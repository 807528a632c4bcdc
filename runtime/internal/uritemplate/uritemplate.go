// Package uritemplate expands RFC 6570 URI templates for clients, and matches
// URIs against them for servers. The RFC defines only expansion.
package uritemplate

import (
	"regexp"
	"strconv"
	"strings"
)

// Variable is one of a template's variables.
type Variable struct {
	Name string
	// HasPattern says that the value is checked against a pattern or a list of
	// choices later, so it may hold a slash.
	HasPattern bool

	operator  byte // 0 for a simple variable
	explode   bool
	maxLength int  // from a prefix modifier such as {name:3}, or 0
	relative  bool // It follows a slash, so its value must not begin with one.
}

func (v Variable) isQuery() bool { return v.operator == '?' || v.operator == '&' }

// expression is a part of a template in braces.
type expression struct {
	before    string // the fixed text since the previous expression
	operator  byte
	variables []Variable
}

var expressionSyntax = regexp.MustCompile(`\{([+#./;?&]?)([^{}]*)\}`)

// split returns a template's expressions and the fixed text after the last one.
// It does not validate the template.
func split(template string) (expressions []expression, tail string) {
	end := 0
	for _, at := range expressionSyntax.FindAllStringSubmatchIndex(template, -1) {
		e := expression{before: template[end:at[0]]}
		if at[2] < at[3] {
			e.operator = template[at[2]]
		}
		relative := e.operator == '/' || strings.HasSuffix(e.before, "/") && !strings.HasSuffix(e.before, "://")
		for spec := range strings.SplitSeq(template[at[4]:at[5]], ",") {
			spec, explode := strings.CutSuffix(spec, "*")
			name, prefix, _ := strings.Cut(spec, ":")
			maxLength, _ := strconv.Atoi(prefix) // 0 without a prefix modifier
			e.variables = append(e.variables, Variable{Name: name, operator: e.operator, explode: explode, maxLength: maxLength, relative: relative})
		}
		expressions, end = append(expressions, e), at[1]
	}
	return expressions, template[end:]
}
