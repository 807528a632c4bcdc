// Package shellwords splits and joins command lines. It follows a shell's quoting but expands nothing.
package shellwords

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"
)

// Split returns the words of line. Quotes group words. A backslash escapes the next character, except
// on systems where it separates the parts of a path.
func Split(line string) ([]string, error) {
	var (
		words   []string
		word    strings.Builder
		started bool
		quote   rune
		escaped bool
	)
	for _, r := range line + " " {
		switch {
		case escaped:
			if quote == '"' && !strings.ContainsRune("\"\\$`", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'' && os.PathSeparator != '\\':
			escaped, started = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote, started = r, true
		case quote == 0 && unicode.IsSpace(r):
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
		default:
			word.WriteRune(r)
			started = true
		}
	}
	if started {
		return nil, fmt.Errorf("%q ends in the middle of a quote or an escape", line)
	}
	return words, nil
}

var plain = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// Join returns a line that a POSIX shell splits into the given words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if !plain.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
