package annotations

import (
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// The importer writes annotations, and uses the functions in this file to check how they will be read.

// Describe returns the description that a declaration of name would get from the lines of a doc comment.
func Describe(lines []string, name string) string {
	return describe(strings.Join(lines, "\n")+"\n", name)
}

// IsProse reports whether a comment is neither a directive nor a mistyped one.
func IsProse(comment string) bool {
	d, err := readComment(comment)
	return d == nil && err == nil
}

// SpellArgument quotes text if a directive such as //mcp:title would otherwise remove quotes from it.
func SpellArgument(text string) string {
	if unquote(text) != text {
		return strconv.Quote(text)
	}
	return text
}

// CanName reports whether a json tag can give a field this name.
func CanName(name string) bool { return name != "" && isJSONName(name) }

// Spell returns text that parses as ks, both in a tag and in a directive.
// It reports false if there is no such text.
func (ks Keywords) Spell() (text string, ok bool) {
	for _, comma := range []string{",", `\,`} {
		var parts []string
		for _, k := range ks {
			parts = append(parts, strings.ReplaceAll(k.String(), ",", comma))
		}
		var diags diag.List
		text = strings.Join(parts, ",")
		read := parseKeywords(text, inDirective, token.Position{}, &diags)
		if diags.Errors() == 0 && slices.Equal(read, ks) {
			return text, true
		}
	}
	return "", false
}
