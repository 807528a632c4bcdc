package annotations

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcpgen/mcpgen/internal/suggest"
)

var (
	// directiveLike matches a directive, and the usual ways to mistype its prefix.
	directiveLike = regexp.MustCompile(`(?is)^/[/*]+[\s\pZ@+]*mcp(?:gen)?(\s*[:;.]\s*|\s+|[-_])([\w-]*)(.*)`)
	// trailingDirective matches a directive that ends another comment: after a sentence, or as the last line of a block.
	trailingDirective = regexp.MustCompile(`(?s)^(?://[^\t].*\. +(//mcp:\w+)|/\*.*\n\s*((?://)?mcp:\w+)[^\n]*\s*\*/)$`)
)

// readComment returns the directive in a comment, with its arguments not yet
// parsed. It returns an error for a mistyped directive, and nil for prose.
func readComment(comment string) (*Directive, error) {
	m := directiveLike.FindStringSubmatch(comment)
	if m == nil {
		if m = trailingDirective.FindStringSubmatch(comment); m != nil {
			return nil, fmt.Errorf("%s is inside another comment; give it a line of its own that begins with %s", m[1]+m[2], prefix)
		}
		return nil, nil
	}
	separator, name, rest := m[1], m[2], m[3]
	if strings.HasPrefix(comment, "/*") {
		rest = strings.TrimSuffix(rest, "*/")
	}
	args := strings.TrimSpace(rest)
	spec := directiveSpecs[name]
	if !strings.HasPrefix(comment, prefix+name) || spec == nil || args != "" && !strings.ContainsAny(rest[:1], " \t") {
		return nil, typoError(comment, separator, name, args)
	}
	if n := len(strings.Fields(args)); n < spec.Words.min || n > spec.Words.max {
		return nil, fmt.Errorf("%s%s has the wrong arguments; write %s", prefix, name, spec.Synopsis())
	}
	return &Directive{DirectiveSpec: spec, text: args}, nil
}

// typoError explains a comment that was probably meant as a directive. It
// returns nil if the comment reads as prose, as "MCP tool calls…" does.
func typoError(comment, separator, name, args string) error {
	meant, near := suggest.Closest(name, directiveNames())
	switch hasPrefix := strings.HasPrefix(comment, prefix); {
	case hasPrefix && !near:
		return fmt.Errorf("unknown directive %s%s; see mcpgen help directives", prefix, name)
	case hasPrefix && strings.HasPrefix(comment, prefix+meant) && name == meant:
		return fmt.Errorf("%s%s needs a space before its arguments; write %s", prefix, meant, directiveSpecs[meant].Synopsis())
	case hasPrefix || near && hasMistypedPrefix(comment, separator, name, args, directiveSpecs[meant]):
		written := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(comment), args))
		return fmt.Errorf("%q is not a directive; did you mean %s%s?", written, prefix, meant)
	}
	return nil
}

// hasMistypedPrefix reports whether a comment is a directive with a typo in its
// prefix, rather than a sentence about one or code such as mcp.Tool{…}. The
// further the prefix is from //mcp:, the more exactly the rest must match.
func hasMistypedPrefix(comment, separator, name, args string, spec *DirectiveSpec) bool {
	args, _, _ = strings.Cut(args, "//")
	extraWords := len(strings.Fields(args)) - spec.Words.max
	switch {
	case strings.HasPrefix(comment, "//\t"): // a code block in a doc comment
		return false
	case separator == ":":
		return extraWords < 2 && !strings.ContainsAny(args[:min(1, len(args))], ",.;)")
	case strings.Contains(separator, ":"):
		return extraWords <= 0 && strings.EqualFold(name, spec.Name) && (args == "" || strings.Contains(comment, "mcp"))
	}
	return extraWords <= 0 && name == spec.Name && strings.HasPrefix(comment, "//mcp")
}
