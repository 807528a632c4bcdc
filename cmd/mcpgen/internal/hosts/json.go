package hosts

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonDocument is JSON with comments and trailing commas.
type jsonDocument struct {
	text string
	root hujson.Value
}

func (d *jsonDocument) parse(text string) error {
	root, err := hujson.Parse([]byte(text + "\n")) // in case the text ends in a comment
	if err != nil {
		return fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d.text, d.root = text, root
	return nil
}

func (d *jsonDocument) String() string { return d.text }

func nodesOf(object *hujson.Value) []hujson.ObjectMember {
	return object.Value.(*hujson.Object).Members
}

func keyOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// walk follows path as far as the document has it, and returns the keys that remain.
func (d *jsonDocument) walk(path ...string) (v *hujson.Value, missing []string, err error) {
	v = &d.root
	parent := "the whole"
	for i, key := range path {
		if v.Value.Kind() != '{' {
			return nil, nil, fmt.Errorf("line %d: %s must be an object", lineAt(d.text, v.StartOffset), parent)
		}
		nodes, hasKey := nodesOf(v), func(m hujson.ObjectMember) bool { return keyOf(m) == key }
		first := slices.IndexFunc(nodes, hasKey)
		if first < 0 {
			return v, path[i:], nil
		}
		if others := nodes[first+1:]; slices.ContainsFunc(others, hasKey) {
			second := others[slices.IndexFunc(others, hasKey)]
			return nil, nil, fmt.Errorf("line %d: %q stands twice; merge the two", lineAt(d.text, second.Name.StartOffset), key)
		}
		v, parent = &nodes[first].Value, fmt.Sprintf("%q", key)
	}
	return v, nil, nil
}

func (d *jsonDocument) members(path ...string) (members []member, err error) {
	v, missing, err := d.walk(path...)
	if err != nil || missing != nil || v.Value.Kind() != '{' {
		return nil, err
	}
	for _, m := range nodesOf(v) {
		members = append(members, member{keyOf(m), plain(m.Value), m.Name.StartOffset})
	}
	return members, nil
}

func plain(v hujson.Value) json.RawMessage {
	v = v.Clone()
	v.Minimize()
	return v.Pack()
}

func (d *jsonDocument) set(value any, path ...string) error {
	v, missing, err := d.walk(path...)
	if err != nil {
		return err
	}
	if missing == nil {
		if string(plain(*v)) == encode(value, "", "") {
			return nil
		}
		return d.parse(d.text[:v.StartOffset] + d.format(value, indentAt(d.text, v.StartOffset)) + d.text[v.EndOffset:])
	}
	for _, key := range slices.Backward(missing[1:]) {
		value = map[string]any{key: value}
	}
	return d.add(v, encode(missing[0], "", "")+": ", value)
}

// add appends a member to an object, after any comments there.
func (d *jsonDocument) add(container *hujson.Value, label string, value any) error {
	closing := container.EndOffset - 1
	before := strings.TrimRight(d.text[:closing], " \t\r\n")
	outer := indentAt(d.text, container.StartOffset)
	indent, comma, after := outer+d.indentUnit(), "", d.text[len(before):]
	if !strings.Contains(d.text[len(before):closing], "\n") {
		after = newlineOf(d.text) + outer + d.text[closing:]
	}
	if nodes := nodesOf(container); len(nodes) > 0 {
		last := nodes[len(nodes)-1]
		if !strings.Contains(d.text[container.StartOffset:closing], "\n") { // it stays on one line
			end := last.Value.EndOffset
			return d.parse(d.text[:end] + "," + strings.TrimSpace(label) + encode(value, "", "") + d.text[end:])
		}
		if lineAt(d.text, last.Name.StartOffset) != lineAt(d.text, container.StartOffset) {
			indent = indentAt(d.text, last.Name.StartOffset)
		}
		if last.Value.AfterExtra != nil { // the parser sets this only before a trailing comma
			comma = ","
		} else {
			before = before[:last.Value.EndOffset] + "," + before[last.Value.EndOffset:]
		}
	}
	return d.parse(before + newlineOf(d.text) + indent + label + d.format(value, indent) + comma + after)
}

func (d *jsonDocument) remove(path ...string) error {
	if _, _, err := d.walk(path...); err != nil { // the key may stand twice
		return err
	}
	container, _, _ := d.walk(path[:len(path)-1]...)
	nodes := nodesOf(container)
	i := slices.IndexFunc(nodes, func(m hujson.ObjectMember) bool { return keyOf(m) == path[len(path)-1] })
	commaOf := func(m hujson.ObjectMember) int { return m.Value.EndOffset + len(m.Value.AfterExtra) }
	m := nodes[i]
	before, after := d.text[:m.Name.StartOffset], d.text[m.Value.EndOffset:]
	switch {
	case i < len(nodes)-1 || m.Value.AfterExtra != nil:
		after = string(m.Value.AfterExtra) + d.text[commaOf(m)+1:]
	case i > 0:
		comma := commaOf(nodes[i-1])
		before = before[:comma] + before[comma+1:]
	}
	const space = " \t\r\n"
	restOfLine, nextLines, _ := strings.Cut(after, "\n")
	switch left, right := strings.TrimRight(before, space), strings.TrimLeft(after, space); {
	case len(left) == container.StartOffset+1 && right[0] == '}':
		before, after = left, right
	case strings.Trim(restOfLine, space) == "" && strings.HasSuffix(strings.TrimRight(before, " \t"), "\n"):
		before, after = strings.TrimRight(before, " \t"), nextLines
	}
	return d.parse(before + after)
}

var indentedKey = regexp.MustCompile(`\n([ \t]+)"`)

func (d *jsonDocument) indentUnit() string {
	if match := indentedKey.FindStringSubmatch(d.text); match != nil {
		return match[1]
	}
	return "  "
}

func (d *jsonDocument) format(value any, indent string) string {
	return strings.ReplaceAll(encode(value, indent, d.indentUnit()), "\n", newlineOf(d.text))
}

// checkSyntax fails if the text has a comment or a trailing comma that a host with this syntax cannot read.
func (d *jsonDocument) checkSyntax(s syntax) error {
	if s == jsonWithCommas {
		return nil
	}
	// Standardize blanks out both, so the first difference is the first of them.
	standard := d.root.Clone()
	standard.Standardize()
	blanked := standard.Pack()
	for i := 0; i < len(d.text); i++ {
		switch {
		case d.text[i] == blanked[i]:
		case d.text[i] == ',':
			return fmt.Errorf("line %d: the host cannot read a file with a trailing comma; remove it", lineAt(d.text, i))
		case s == plainJSON:
			return fmt.Errorf("line %d: the host cannot read a file with a comment; remove it", lineAt(d.text, i))
		default:
			i += len(comment.FindString(d.text[i:])) - 1
		}
	}
	return nil
}

var comment = regexp.MustCompile(`^(?://.*|/\*(?s:.*?)\*/)`)
