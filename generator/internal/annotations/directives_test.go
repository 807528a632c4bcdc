package annotations

import (
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// directiveCases maps a comment to "NAME|ARGS", to part of its error, or to "" for prose.
var directiveCases = map[string]string{
	"//mcp:tool":                 "tool|",
	"//mcp:tool\tfind ":          "tool|find",
	"//mcp:title  Two  words":    "title|Two  words",
	`//mcp:title "A \"b\" c"`:    `title|A "b" c`,
	`//mcp:title "A" or "B"`:     `title|"A" or "B"`,
	`//mcp:union "kind"`:         "union|kind",
	`//mcp:description "Quoth"`:  `description|"Quoth"`,
	"//mcp:title Globs like **/": "title|Globs like **/",

	"//mcp:":                     "unknown directive",
	"//mcp:tool=find":            "needs a space",
	"//mcp:tool\u00a0a":          "needs a space",
	"//mcp:title":                "write //mcp:title TEXT",
	"//mcp:tools":                "did you mean //mcp:tool?",
	"// mcp:tool find it":        "did you mean //mcp:tool?",
	"// mcp: tool":               "did you mean //mcp:tool?",
	"//mcp :tool":                "did you mean //mcp:tool?",
	"//MCP:tool":                 "did you mean //mcp:tool?",
	"///mcp:tool":                "did you mean //mcp:tool?",
	"// @mcp:tool":               "did you mean //mcp:tool?",
	"//mcpgen:tool":              "did you mean //mcp:tool?",
	"//mcp.tool":                 "did you mean //mcp:tool?",
	"//mcp tool":                 "did you mean //mcp:tool?",
	"//\u00a0mcp:tool":           "did you mean //mcp:tool?",
	"// Finds. //mcp:tool":       "give it a line of its own",
	"/*\nFinds.\n//mcp:tool\n*/": "give it a line of its own",
	"/*mcp:enum*/":               "did you mean //mcp:enum?",

	"// MCP tool":                       "",
	"// mcp.Tool is the SDK's.":         "",
	"//mcp.Tool{}":                      "",
	"//mcp.AddTool(s, t, h)":            "",
	"// mcp: error reading a frame":     "",
	"// MCP: server side":               "",
	"// mcp:tool marks a function here": "",
	"// mcp:tool, as above":             "",
	"// mcp:read is a scope":            "",
	"// mcp://host/path":                "",
	"//\tmcp:tool":                      "",
	"/*\n//mcp:tool\nfunc Old() {}\n*/": "",
	"// Mark it with //mcp:tool":        "",
	"// //mcp:tool":                     "",
}

// parsedText returns the value of a directive whose arguments are text.
func parsedText(d Directive) string {
	return parseDirectives(Directives{d}, d.On, new(diag.List))[0].value.(string)
}

func TestParseDirective(t *testing.T) {
	for comment, want := range directiveCases {
		switch d, err := readComment(comment); {
		case err != nil && (want == "" || !strings.Contains(err.Error(), want)):
			t.Errorf("%q gives the error %q, want %q", comment, err, want)
		case d != nil && d.Name+"|"+parsedText(*d) != want:
			t.Errorf("%q gives %s %q, want %q", comment, d, parsedText(*d), want)
		case d == nil && err == nil && want != "":
			t.Errorf("%q is taken for prose, want %q", comment, want)
		}
	}
}

// A comment that begins with the prefix is never prose, and no other comment is a directive.
func FuzzParseDirective(f *testing.F) {
	for comment := range directiveCases {
		f.Add(comment)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		d, err := readComment(comment)
		rest, prefixed := strings.CutPrefix(comment, prefix)
		if prefixed && d == nil && err == nil || !prefixed && d != nil {
			t.Fatalf("got %v, %v", d, err)
		}
		if d == nil {
			return
		}
		first, others := (&arguments{Directive: d}).cut()
		if got := strings.Fields(d.Name + " " + first + " " + others); strings.Join(got, " ") != strings.Join(strings.Fields(rest), " ") {
			t.Fatalf("reads as %q", got)
		}
	})
}
