package rest

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// secrets holds the credentials of one request, which an API may repeat in its response.
type secrets []string

// secretsIn returns the secret parts of a value such as that of an Authorization header.
func secretsIn(value string) secrets {
	scheme, token, ok := strings.Cut(value, " ")
	if !ok {
		return secrets{value}
	}
	if login, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(login), ":")
		// Some APIs take their key as the user name, with a password such as "", "X" or "api_token".
		const shortestKey = 20
		switch {
		case len(password) <= 1:
			return secrets{token, user}
		case len(user) >= shortestKey && !strings.Contains(user, "@"):
			return secrets{token, user, password}
		}
		return secrets{token, password}
	}
	return secrets{token}
}

var secretName = regexp.MustCompile(`(?i)authorization|auth$|token|api.?key|[-_]key$|^key$|secret|password|signature|jwt`)

// A cookie may have any name. One that is shorter than this is taken for a preference, such as lang=en.
const shortestSession = 16

// addedSecrets returns the credentials that an HTTP client's transport or cookie jar added to a request, as oauth2's does.
func addedSecrets(built, sent *http.Request) (added secrets) {
	if sent == nil {
		return nil
	}
	collect := func(before, after map[string][]string) {
		for name, values := range after {
			if !slices.Equal(values, before[name]) && secretName.MatchString(name) {
				for _, value := range values {
					added = append(added, secretsIn(value)...)
				}
			}
		}
	}
	collect(built.Header, sent.Header)
	for _, c := range sent.Cookies() {
		if len(c.Value) >= shortestSession || secretName.MatchString(c.Name) {
			added = append(added, c.Value)
		}
	}
	if sent.Response == nil { // after a redirect, the query is the API's own
		collect(built.URL.Query(), sent.URL.Query())
	}
	return added
}

// redact replaces each secret in text, whether it is written plainly or escaped for JSON, a URL or HTML.
func (s secrets) redact(text string) string {
	for _, secret := range slices.SortedFunc(slices.Values(s), longestFirst) { // one may hold another
		// No encoding changes letters and digits, so this saves most responses the cost of a pattern.
		words := strings.FieldsFunc(secret, func(r rune) bool { return !isAlphanumeric(r) })
		if secret != "" && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			text = spellings(secret).ReplaceAllLiteralString(text, "[redacted]")
		}
	}
	return text
}

// redactedError has the text of an error without its secrets.
type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string        { return e.text }
func (e redactedError) Is(target error) bool { return errors.Is(e.cause, target) }
func (e redactedError) As(target any) bool   { return errors.As(e.cause, target) }

// redactError hides the secrets in an error, which may quote a URL or a malformed response.
func (s secrets) redactError(err error) error {
	if text := s.redact(err.Error()); text != err.Error() {
		return redactedError{text, err}
	}
	return err
}

func longestFirst(a, b string) int { return cmp.Compare(len(b), len(a)) }

// spellings returns a pattern for a secret in which any character but a letter or a digit may be escaped.
func spellings(secret string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range secret {
		if isAlphanumeric(r) {
			pattern.WriteRune(r)
			continue
		}
		fmt.Fprintf(&pattern, `(?i:&#0*%d;|&#x0*%x;|&[a-z]+;|`, r, r)
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&pattern, `%%(?:25)*%02x`, b)
		}
		pattern.WriteByte('|')
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&pattern, `\\+u%04x`, unit)
		}
		fmt.Fprintf(&pattern, `|\\*%s)`, regexp.QuoteMeta(string(r)))
	}
	return regexp.MustCompile(pattern.String())
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
