package hosts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is JSON with comments and trailing commas. Edits change the text at the parser's offsets,
// so every other byte stays as the user wrote it.
type document struct {
	text string
	root hujson.Value
}

func (d *document) parse(text string) error {
	root, err := hujson.Parse([]byte(text + "\n")) // in case the text ends in a comment
	if err != nil {
		return fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d.text, d.root = text, root
	return nil
}

// member is a key with its value, or an element of an array.
type member struct {
	key   string
	start int
	value *hujson.Value
}

func membersOf(v *hujson.Value) (members []member) {
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			members = append(members, member{m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, &m.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			members = append(members, member{start: container.Elements[i].StartOffset, value: &container.Elements[i]})
		}
	}
	return members
}

// walk follows path as far as the document has it, and returns the keys that remain.
func (d *document) walk(path ...string) (v *hujson.Value, missing []string, err error) {
	v = &d.root
	parent := "the whole"
	for i, key := range path {
		if v.Value.Kind() != '{' {
			return nil, nil, fmt.Errorf("line %d: %s must be an object", d.line(v.StartOffset), parent)
		}
		found := slices.DeleteFunc(membersOf(v), func(m member) bool { return m.key != key })
		switch {
		case len(found) == 0:
			return v, path[i:], nil
		case len(found) > 1:
			return nil, nil, fmt.Errorf("line %d: %q stands twice; merge the two", d.line(found[1].start), key)
		}
		v, parent = found[0].value, fmt.Sprintf("%q", key)
	}
	return v, nil, nil
}

// get returns the value at path, or nil.
func (d *document) get(path ...string) (*hujson.Value, error) {
	v, missing, err := d.walk(path...)
	if missing != nil {
		v = nil
	}
	return v, err
}

func decode(v *hujson.Value, into any) error {
	plain := v.Clone()
	plain.Minimize()
	return json.Unmarshal(plain.Pack(), into)
}

// set puts value at path, and creates any objects that are missing along it.
func (d *document) set(value any, path ...string) error {
	v, missing, err := d.walk(path...)
	if err != nil {
		return err
	}
	if missing == nil {
		var have json.RawMessage
		if decode(v, &have) == nil && string(have) == encode(value, "", "") {
			return nil
		}
		return d.parse(d.text[:v.StartOffset] + d.format(value, d.indentAt(v.StartOffset)) + d.text[v.EndOffset:])
	}
	for _, key := range slices.Backward(missing[1:]) {
		value = map[string]any{key: value}
	}
	return d.add(v, encode(missing[0], "", "")+": ", value)
}

// add appends a member to an object or an array, after any comments there.
func (d *document) add(container *hujson.Value, label string, value any) error {
	closing := container.EndOffset - 1
	before := strings.TrimRight(d.text[:closing], " \t\r\n")
	outer := d.indentAt(container.StartOffset)
	indent, comma, after := outer+d.indentUnit(), "", d.text[len(before):]
	if !strings.Contains(d.text[len(before):closing], "\n") {
		after = d.newline() + outer + d.text[closing:]
	}
	if members := membersOf(container); len(members) > 0 {
		last := members[len(members)-1]
		if !strings.Contains(d.text[container.StartOffset:closing], "\n") { // it stays on one line
			end := last.value.EndOffset
			return d.parse(d.text[:end] + "," + strings.TrimSpace(label) + encode(value, "", "") + d.text[end:])
		}
		if d.line(last.start) != d.line(container.StartOffset) {
			indent = d.indentAt(last.start)
		}
		if last.value.AfterExtra != nil { // the parser sets this only before a trailing comma
			comma = ","
		} else {
			before = before[:last.value.EndOffset] + "," + before[last.value.EndOffset:]
		}
	}
	return d.parse(before + d.newline() + indent + label + d.format(value, indent) + comma + after)
}

// remove removes a container's i-th member, and keeps the comments around it.
func (d *document) remove(container *hujson.Value, i int) error {
	members := membersOf(container)
	commaOf := func(m member) int { return m.value.EndOffset + len(m.value.AfterExtra) }
	m := members[i]
	before, after := d.text[:m.start], d.text[m.value.EndOffset:]
	switch {
	case i < len(members)-1 || m.value.AfterExtra != nil:
		after = string(m.value.AfterExtra) + d.text[commaOf(m)+1:]
	case i > 0:
		comma := commaOf(members[i-1])
		before = before[:comma] + before[comma+1:]
	}
	const space = " \t\r\n"
	restOfLine, nextLines, _ := strings.Cut(after, "\n")
	switch left, right := strings.TrimRight(before, space), strings.TrimLeft(after, space); {
	case len(left) == container.StartOffset+1 && strings.ContainsAny(right[:1], "}]"):
		before, after = left, right
	case strings.Trim(restOfLine, space) == "" && strings.HasSuffix(strings.TrimRight(before, " \t"), "\n"):
		before, after = strings.TrimRight(before, " \t"), nextLines
	}
	return d.parse(before + after)
}

func (d *document) line(offset int) int { return 1 + strings.Count(d.text[:offset], "\n") }

func (d *document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

var indentedKey = regexp.MustCompile(`\n([ \t]+)"`)

func (d *document) indentUnit() string {
	if match := indentedKey.FindStringSubmatch(d.text); match != nil {
		return match[1]
	}
	return "  "
}

func (d *document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *document) format(value any, indent string) string {
	return strings.ReplaceAll(encode(value, indent, d.indentUnit()), "\n", d.newline())
}

func encode(value any, indent, unit string) string {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent(indent, unit)
	_ = enc.Encode(value) // it holds only strings and booleans
	return strings.TrimSuffix(b.String(), "\n")
}
