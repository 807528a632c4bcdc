package uritemplate

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	rfc6570 "github.com/yosida95/uritemplate/v3"
)

// Template is a compiled template.
type Template struct {
	// Variables are in the template's order.
	Variables []Variable
	// Literal is the length of the fixed text. A template with more is more specific.
	Literal int

	pattern *regexp.Regexp
	groups  []int // For each group of pattern, an index into Variables, or queryGroup.
}

// queryGroup marks the one group that matches every {?a,b} and {&c} expression.
const queryGroup = -1

// Parse compiles a template for matching.
func Parse(text string) (*Template, error) {
	// The SDK panics on a template that this library rejects, so the library
	// decides what is valid.
	if _, err := rfc6570.New(text); err != nil {
		return nil, err
	}
	expressions, tail := split(lowerScheme(text))
	tail = normalizeEncoding(tail)
	t := &Template{Literal: len(tail)}
	pattern := `(?s)^`
	for i, e := range expressions {
		before := normalizeEncoding(e.before)
		t.Literal += len(before)
		touchesNext := i+1 < len(expressions) && expressions[i+1].before == ""
		pattern += regexp.QuoteMeta(before) + t.compile(e, touchesNext)
	}
	var err error
	t.pattern, err = regexp.Compile(pattern + regexp.QuoteMeta(tail) + "$")
	return t, err
}

// Shape is the same for templates that match the same URIs, such as a://{id} and a://{name}.
func (t *Template) Shape() string { return t.pattern.String() }

// compile adds the variables of e to t, and returns the pattern that matches e.
func (t *Template) compile(e expression, touchesNext bool) (pattern string) {
	operator, repeat := e.operator, "+"
	if touchesNext {
		repeat = "+?" // A greedy match would leave nothing for an optional expression that follows.
	}
	for i, v := range e.variables {
		t.Variables = append(t.Variables, v)
		if v.isQuery() {
			continue
		}
		t.groups = append(t.groups, len(t.Variables)-1)

		stop := "?#"
		if len(e.variables) > 1 && strings.IndexByte("./;", operator) < 0 {
			stop += ","
		}
		switch {
		case operator == '/' && v.explode:
			pattern += `(?:/([^?#]*))?`
		case operator == '/':
			pattern += `(?:/([^/?#]*))?`
		case operator == '.' && v.explode:
			pattern += `(?:\.([^/?#]*))?`
		case operator == '.':
			pattern += `(?:\.([^/?#.]*))?`
		case operator == ';':
			pattern += `(?:;` + regexp.QuoteMeta(v.Name) + `=?([^/?#;]*))?`
		case i > 0:
			pattern += `(?:,([^` + stop + `]*))?`
		case operator == '#':
			pattern += `(?:#([^` + stop + `]*))?`
		case operator == '+':
			pattern += `([^` + stop + `]` + repeat + `)`
		default:
			pattern += `([^/` + stop + `]` + repeat + `)`
		}
	}
	if (operator == '?' || operator == '&') && !slices.Contains(t.groups, queryGroup) {
		t.groups = append(t.groups, queryGroup)
		pattern = `(?:[` + string(operator) + `]([^#]*))?`
	}
	return pattern
}

// Value is the value of a variable in a URI, percent-decoded once.
type Value struct {
	Name  string
	Text  string   // the value as one string
	Items []string // the value as a list
	Err   error    // why the value must not be used, if anything is wrong
}

// Match returns the values in uri, which has been through [Normalize], and whether it
// matches the template. A query parameter that the template lacks is returned with [ErrUnknown].
func (t *Template) Match(uri string) (values []Value, ok bool) {
	spans := t.pattern.FindStringSubmatchIndex(uri)
	for i, variable := range t.groups {
		if spans == nil || spans[2*i+2] < 0 {
			continue
		}
		raw := uri[spans[2*i+2]:spans[2*i+3]]
		if variable == queryGroup {
			values = append(values, t.matchQuery(raw)...)
			continue
		}
		v, separator := t.Variables[variable], ","
		if v.explode && (v.operator == '/' || v.operator == '.') {
			separator = string(v.operator)
		}
		values = append(values, v.decode(raw, separator))
	}
	return values, spans != nil
}

// matchQuery reads query parameters, which may come in any order.
func (t *Template) matchQuery(raw string) (values []Value) {
	for pair := range strings.SplitSeq(raw, "&") {
		if pair == "" {
			continue
		}
		name, text, _ := strings.Cut(pair, "=")
		i := slices.IndexFunc(t.Variables, func(v Variable) bool { return v.Name == name && v.isQuery() })
		if i < 0 {
			decoded, _ := url.PathUnescape(name) // "" if it is malformed
			values = append(values, Value{Name: cmp.Or(decoded, name), Err: ErrUnknown})
			continue
		}
		value := t.Variables[i].decode(text, ",")
		j := slices.IndexFunc(values, func(v Value) bool { return v.Name == name })
		switch {
		case j < 0:
			values = append(values, value)
		case !t.Variables[i].explode:
			values[j].Err = ErrRepeated
		default:
			values[j] = Value{name, values[j].Text + "," + value.Text, append(values[j].Items, value.Items...), cmp.Or(values[j].Err, value.Err)}
		}
	}
	return values
}

// These errors report a query parameter that the template does not allow.
var (
	ErrUnknown  = errors.New("unknown query parameter")
	ErrRepeated = errors.New("must be given only once")
)

func (v Variable) decode(raw, separator string) Value {
	value := Value{Name: v.Name}
	item := v
	if separator == "/" {
		item.explode = false // One segment of a path must not hold a slash.
	}
	for part := range strings.SplitSeq(raw, separator) {
		text, err := url.PathUnescape(part)
		if err != nil {
			value.Err = errors.New("has a % that two hexadecimal digits do not follow")
			return value
		}
		value.Items = append(value.Items, text)
		value.Err = cmp.Or(value.Err, item.Check(text))
	}
	value.Text = strings.Join(value.Items, separator)
	value.Err = cmp.Or(value.Err, v.Check(value.Text))
	if raw == "" {
		value.Items = []string{}
	}
	return value
}

// Check returns an error if the variable must not hold the decoded text. It
// mainly rejects text that could escape a folder when used in a file name, which
// a query's variables are not meant for.
func (v Variable) Check(text string) error {
	isPath := v.operator == '+' || v.operator == '/' && v.explode
	switch {
	case !utf8.ValidString(text):
		return errors.New("must be valid UTF-8")
	case strings.Contains(text, "\x00"):
		return errors.New("must not hold NUL")
	case v.isQuery():
		return nil
	case strings.Contains(text, `\`):
		return errors.New("must not hold a backslash")
	case slices.Contains(strings.Split(text, "/"), ".."):
		return errors.New(`must not have a ".." segment`)
	case !isPath && !v.HasPattern && strings.Contains(text, "/"):
		return errors.New("must not hold a slash")
	case (v.relative || !isPath) && strings.HasPrefix(text, "/"):
		return errors.New("must not begin with a slash")
	}
	return nil
}
