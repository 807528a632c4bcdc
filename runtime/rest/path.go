package rest

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime"
)

var placeholder = regexp.MustCompile(`\{[^{}/]*\}`)

// path fills in the operation's path, and refuses values that would lead to another route.
func (op Operation) path(values jsonschema.Value) (string, error) {
	if !strings.HasPrefix(op.Path, "/") {
		return "", fmt.Errorf("rest: the path %q does not start with a slash", op.Path)
	}
	var errs []error
	segments := strings.Split(op.Path, "/")
	for i, template := range segments {
		var err error
		segments[i], err = op.segment(template, values)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return "", err
	}
	path := strings.Join(segments, "/")
	decoded, err := url.PathUnescape(path)
	isRival := func(other string) bool { return matches(other, decoded) || matches(other, asRouted(decoded)) }
	if err == nil && slices.ContainsFunc(op.Except, isRival) {
		return "", runtime.Errorf("these arguments make the path %s, which belongs to another operation", path)
	}
	return path, err
}

func (op Operation) segment(template string, values jsonschema.Value) (string, error) {
	var segment strings.Builder
	var p Param
	end := 0
	for _, at := range placeholder.FindAllStringIndex(template, -1) {
		name := template[at[0]+1 : at[1]-1]
		i := slices.IndexFunc(op.Params, func(p Param) bool { return p.In == Path && p.Name == name })
		if i < 0 {
			return "", fmt.Errorf("rest: %s %s has no parameter for {%s}", op.Method, op.Path, name)
		}
		p = op.Params[i]
		text, err := p.inPath(values.Get(p.arg()))
		if err != nil {
			return "", err
		}
		segment.WriteString(escapeLiteral(template[end:at[0]]) + text)
		end = at[1]
	}
	segment.WriteString(escapeLiteral(template[end:]))
	// Servers and proxies resolve dots in a path, some of them after they decode it or drop what follows a semicolon.
	decoded, _ := url.PathUnescape(segment.String()) // it was just escaped
	for part := range strings.SplitSeq(decoded, "/") {
		if p.Style != Matrix {
			part, _, _ = strings.Cut(part, ";")
		}
		if part = strings.TrimSpace(part); end > 0 && (part == "" || part == "." || part == "..") {
			return "", p.refusef(`must not be blank, "." or "..", since it is part of a path`)
		}
	}
	return segment.String(), nil
}

// inPath returns a path parameter's text, escaped.
func (p Param) inPath(v jsonschema.Value) (string, error) {
	if v.Text == "" && len(v.Items)+len(v.Members) == 0 {
		return "", p.refusef("must not be empty, since it is part of a path")
	}
	text, err := p.expand(v, escape)
	switch decoded, _ := url.PathUnescape(text); { // it was just escaped
	case strings.Contains(decoded, `\`), strings.Contains(decoded, "/") && !p.Slashes:
		return "", p.refusef("must not contain a slash, since it is part of a path")
	case hasControl(decoded):
		return "", p.refusef("must not contain a line break or another control character")
	}
	return text, err
}

// escapeLiteral escapes the fixed part of a path, unless it is escaped already. One character that
// is not would make net/url encode the whole path anew, and lose the escapes of the values.
func escapeLiteral(text string) string {
	decoded, err := url.PathUnescape(text)
	if err != nil {
		decoded = text
	}
	return (&url.URL{Path: decoded, RawPath: text}).EscapedPath()
}

// asRouted returns a path as some servers route it, without the spaces around a segment or what follows its semicolon.
func asRouted(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segment, _, _ = strings.Cut(segment, ";")
		segments[i] = strings.TrimSpace(segment)
	}
	return strings.Join(segments, "/")
}

// matches reports whether a path fits a template. It ignores letter case and a final slash, as many routers do.
func matches(template, path string) bool {
	template, path = strings.TrimSuffix(template, "/"), strings.TrimSuffix(path, "/")
	literals := placeholder.Split(strings.ToLower(template), -1)
	rest, ok := strings.CutPrefix(strings.ToLower(path), literals[0])
	if !ok {
		return false // without the cost of a pattern
	}
	pattern := "^"
	for _, literal := range literals[1:] {
		pattern += "[^/]+" + regexp.QuoteMeta(literal)
	}
	return regexp.MustCompile(pattern + "$").MatchString(rest)
}
