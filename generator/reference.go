package generator

import (
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Reference returns a Markdown page of the directives, keywords and rules. It is
// made from the same tables that the generator uses.
func Reference() string {
	var b strings.Builder
	row := func(cells ...string) {
		for _, cell := range cells {
			fmt.Fprintf(&b, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
		}
		b.WriteString("|\n")
	}
	table := func(title, intro string, columns ...string) {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n\n", title, intro)
		row(columns...)
		b.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
	}

	b.WriteString("# Directives, keywords and rules\n")
	table("Directives", "Write each directive on its own line in a doc comment, with no space after the slashes.", "Directive", "On", "Meaning")
	for _, d := range annotations.DirectiveSpecs() {
		row("`"+d.Synopsis()+"`", d.On.String(), d.Help)
	}

	table("Keywords", "Keywords go in the `jsonschema` tag, `//mcp:schema` and `//mcp:param`. A comma is a separator only before a keyword,\n"+
		"so `pattern=^a{1,3}$` stays whole; `\\,` is always a plain comma. A tag that does not begin with a\n"+
		"keyword is a description. On a slice, keywords that suit only its items apply to them.", "Keyword", "Suits", "Meaning")
	for _, k := range annotations.KeywordSpecs {
		row("`"+strings.TrimSuffix(k.Name+"="+k.Value.Usage, "=")+"`", k.Suits.String(), k.Help)
	}

	table("Rules", "A diagnostic ends with its rule. Errors and safeguards stop generation; `//mcp:allow RULE` silences\n"+
		"a safeguard or a warning.", "Rule", "Kind", "Finds")
	severities := map[diag.Severity]string{diag.Error: "error", diag.Safeguard: "safeguard", diag.Warning: "warning"}
	for _, r := range diag.Rules {
		row("`"+r.Name+"`", severities[r.Severity], r.Help)
	}
	return b.String()
}
