package annotations

import (
	"regexp"
	"strings"
	"unicode"
)

// oddInitialisms matches the initialisms that contain a lower-case letter, and
// those whose plural ends like the word "Is" or "As". SSO is listed so that
// SSOAuth is not read as SS and OAuth.
var oddInitialisms = regexp.MustCompile(`SSO|OAuth|IPv|GraphQL|MySQL|SQLite|GitHub|GitLab|(API|URI|GUI|UI|CLI|KPI|SLA)s`)

// SnakeCase turns GetHTTPStatus into get_http_status, and ListIDs into list_ids.
func SnakeCase(name string) string {
	name = oddInitialisms.ReplaceAllStringFunc(name, func(s string) string { return s[:1] + strings.ToLower(s[1:]) })
	runes := []rune(name)
	at := func(i int) rune {
		if i < len(runes) {
			return runes[i]
		}
		return 0
	}
	var b strings.Builder
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && runes[i-1] != '_' {
			plural := at(i+1) == 's' && !unicode.IsLower(at(i+2)) && r != 'I' && r != 'A'
			if !unicode.IsUpper(runes[i-1]) || unicode.IsLower(at(i+1)) && !plural {
				b.WriteByte('_')
			}
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
