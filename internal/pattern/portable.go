package pattern

import (
	"regexp"
	"strings"
)

// Portable reports whether Python's re and Rust's regex take expr too. Model
// APIs check a tool's patterns with these, and fail the whole request on one
// that they refuse.
func Portable(expr string) bool {
	t := translator{rest: expr, groupNames: map[string]bool{}}
	hasWordClass := false
	for t.rest != "" {
		start := t.rest
		if _, err := t.token(); err != nil {
			return false
		}
		// Escaped backslashes are taken out, so that each one left starts an escape.
		token := strings.ReplaceAll(start[:len(start)-len(t.rest)], `\\`, "_")
		if unportableToken.MatchString(token) {
			return false
		}
		hasWordClass = hasWordClass || strings.Contains(token, `\w`) || strings.Contains(token, `\W`)
	}
	return !hasWordClass || !largeCount.MatchString(expr)
}

var (
	// Python has no \p{…} and spells named groups differently. Rust has no \0,
	// and inside a class it reads [, &&, -- and ~~ as operations on sets.
	unportableToken = regexp.MustCompile(`(?s)\\[pP0]|^\(\?<|^\[(.*[^\\])?(\[|&&|--|~~)`)
	// Rust's \w covers all of Unicode, and about 200 copies of it pass the limit on a compiled pattern's size.
	largeCount = regexp.MustCompile(`[{,]([2-9][0-9]{2}|1000),?\}`)
)
