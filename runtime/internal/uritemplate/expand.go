package uritemplate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// operator is a row of the table in RFC 6570, appendix A.
type operator struct {
	first, separator string
	named            bool
	ifEmpty          string
	keeps            string // characters that are not encoded, besides the unreserved ones
}

// reserved differs from the RFC's set in that ?, # and % are always encoded, so
// that a file named "100%25?" reaches the server under that name.
const reserved = ":/[]@!$&'()*+,;="

var operators = map[byte]operator{
	0:   {separator: ","},
	'+': {separator: ",", keeps: reserved},
	'#': {first: "#", separator: ",", keeps: reserved},
	'.': {first: ".", separator: "."},
	'/': {first: "/", separator: "/"},
	';': {first: ";", separator: ";", named: true},
	'?': {first: "?", separator: "&", named: true, ifEmpty: "="},
	'&': {first: "&", separator: "&", named: true, ifEmpty: "="},
}

// Expand fills in a template with values that were decoded from JSON.
// yosida95/uritemplate is not used, because it encodes "é" as %E9, which is not UTF-8.
func Expand(template string, values map[string]any) (string, error) {
	var uri strings.Builder
	unused := maps.Clone(values)
	expressions, tail := split(template)
	for _, e := range expressions {
		op := operators[e.operator]
		var parts []string
		for _, v := range e.variables {
			delete(unused, v.Name)
			parts = append(parts, op.expand(v, values[v.Name])...)
		}
		uri.WriteString(e.before)
		if parts != nil {
			uri.WriteString(op.first + strings.Join(parts, op.separator))
		}
	}
	if len(unused) > 0 {
		return "", fmt.Errorf("%s has no variable %q", template, slices.Sorted(maps.Keys(unused))[0])
	}
	return uri.String() + tail, nil
}

// Text returns a value that was decoded from JSON in the form that a URI or a
// prompt's argument carries: a string as it is, and anything else as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	data, _ := json.Marshal(value) // It came from JSON, so it cannot fail.
	return string(data)
}

// expand returns the parts that one variable adds to an expression.
func (op operator) expand(v Variable, value any) (parts []string) {
	if v.maxLength > 0 && value != nil {
		value = fmt.Sprintf("%.*s", v.maxLength, Text(value))
	}
	var items []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			items = append(items, strings.ReplaceAll(op.escape(Text(item)), ",", "%2C"))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if pair := []string{op.escape(key), op.escape(Text(value[key]))}; v.explode {
				parts = append(parts, strings.Join(pair, "="))
			} else {
				items = append(items, pair...)
			}
		}
	default:
		if v.explode && op.first == "/" {
			op.keeps = "/" // The string is a whole path.
		}
		items = []string{op.escape(Text(value))}
	}
	if !v.explode && items != nil {
		items = []string{strings.Join(items, ",")}
	}
	for _, item := range items {
		switch {
		case op.named && item == "":
			item = v.Name + op.ifEmpty
		case op.named:
			item = v.Name + "=" + item
		}
		parts = append(parts, item)
	}
	return parts
}

func (op operator) escape(text string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		escaped = appendEscaped(escaped, c, op.keeps)
	}
	return string(escaped)
}
