package settings

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"strings"
)

// unexpanded matches a reference that a host has passed on as it was written,
// which hosts do when they have no value for it.
var unexpanded = regexp.MustCompile(`^\$\{[^{}]*\}$`)

// lookUp returns the value of the first of these variables that is set, or "". It trims
// spaces, such as the carriage return that an env file from Windows leaves.
func lookUp(names []string) string {
	for _, name := range names {
		if text := strings.TrimSpace(os.Getenv(name)); text != "" && !unexpanded.MatchString(text) {
			return text
		}
	}
	return ""
}

// property is the part of a variable's schema that says how its text is laid out.
type property struct {
	Type  string
	Items *property
}

// looseNumber matches numbers such as +1, .5 and 5., which JSON does not allow.
var looseNumber = regexp.MustCompile(`^([+-]?)([0-9]*)(?:\.([0-9]*))?$`)

// asArgument rewrites the usual ways to put a boolean, a number or a list in a variable as the JSON that the decoder reads.
func (p property) asArgument(text string) string {
	switch p.Type {
	case "boolean":
		switch strings.ToLower(text) {
		case "1", "yes", "on":
			return "true"
		case "0", "no", "off":
			return "false"
		}
	case "integer", "number":
		if m := looseNumber.FindStringSubmatch(text); m != nil && m[2]+m[3] != "" {
			return strings.TrimPrefix(m[1], "+") + cmp.Or(m[2], "0") + strings.TrimSuffix("."+m[3], ".")
		}
	case "array":
		if !startsJSONArray(text) {
			return p.splitAtCommas(text)
		}
	}
	return text
}

// startsJSONArray is false for a list such as [::1]:80,[::1]:81. It is true for
// a broken array of strings, which should be reported and not split.
func startsJSONArray(text string) bool {
	rest, ok := strings.CutPrefix(text, "[")
	return ok && (json.Valid([]byte(text)) || strings.HasPrefix(strings.TrimSpace(rest), `"`))
}

func (p property) splitAtCommas(text string) string {
	items := []string{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, p.Items.asArgument(item))
		}
	}
	array, _ := json.Marshal(items) // strings always can be
	return string(array)
}
