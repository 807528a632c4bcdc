package hosts

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// tomlDocument is a TOML file. The library reads its values, and [scanTOML] finds where they stand.
type tomlDocument struct {
	text       string
	root       map[string]any
	statements []statement
}

func (d *tomlDocument) parse(text string) error {
	tokens, err := tokenizeTOML(text)
	if err != nil {
		return err
	}
	var root map[string]any
	if _, err := toml.Decode(text, &root); err != nil {
		return fmt.Errorf("it is not TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	d.text, d.root, d.statements = text, root, scanTOML(text, tokens)
	return nil
}

func (d *tomlDocument) String() string { return d.text }

// get returns the value at path, or nil.
func (d *tomlDocument) get(path []string) (any, error) {
	var value any = d.root
	for i, key := range path {
		table, ok := value.(map[string]any)
		if value != nil && !ok {
			return nil, fmt.Errorf("%s must be a table", tomlKey(path[:i]))
		}
		value = table[key]
	}
	return value, nil
}

func (d *tomlDocument) members(path ...string) (members []member, err error) {
	value, err := d.get(path)
	table, _ := value.(map[string]any)
	seen := map[string]bool{}
	for _, s := range d.statements {
		if len(s.path) == len(path) || !hasPrefix(s.path, path) {
			continue
		}
		if key := s.path[len(path)]; table[key] != nil && !seen[key] {
			seen[key] = true
			members = append(members, member{key, json.RawMessage(encode(table[key], "", "")), s.start})
		}
	}
	return members, err
}

// entryDepth is the length of the path of a server's entry. Each new entry gets a table of its own.
const entryDepth = 2

func (d *tomlDocument) set(value any, path ...string) error {
	have, err := d.get(path)
	if err != nil || encode(have, "", "") == encode(value, "", "") {
		return err
	}
	assignment := func(table []string) string { return tomlKey(path[len(table):]) + " = " + tomlValue(value) }
	var inline, neighbor *statement
	for i, s := range d.statements {
		switch {
		case !s.isHeader && slices.Equal(s.path, path):
			return d.parse(d.text[:s.value] + tomlValue(value) + d.text[s.end:])
		case !s.isHeader && hasPrefix(path, s.path):
			inline = &d.statements[i]
		case hasPrefix(s.path, path[:entryDepth]) && hasPrefix(path, s.table) && !s.isInline && (neighbor == nil || len(s.table) >= len(neighbor.table)):
			neighbor = &d.statements[i]
		}
	}
	newline := newlineOf(d.text)
	switch {
	case inline != nil: // the new key goes first, where no comment or trailing comma is in the way
		inside := inline.value + 1
		separator := ","
		if table, _ := d.get(inline.path); len(table.(map[string]any)) == 0 {
			separator = " "
		}
		return d.parse(d.text[:inside] + " " + assignment(inline.path) + separator + d.text[inside:])
	case neighbor != nil:
		end := d.endOfLine(neighbor.end)
		return d.parse(d.text[:end] + newline + indentAt(d.text, neighbor.start) + assignment(neighbor.table) + d.text[end:])
	}
	table := "[" + tomlKey(path[:entryDepth]) + "]" + newline + assignment(path[:entryDepth])
	if d.text == "" {
		return d.parse(table + newline)
	}
	body := trimNewline(d.text)
	return d.parse(body + newline + newline + table + d.text[len(body):])
}

func (d *tomlDocument) remove(path ...string) error {
	text := d.text
	for _, s := range slices.Backward(d.statements) {
		if !hasPrefix(s.path, path) || s.isInline && hasPrefix(s.table, path) { // the latter goes with its inline table
			continue
		}
		before, after := strings.TrimRight(text[:s.start], " \t"), strings.TrimLeft(text[s.end:], " \t")
		switch {
		case s.isInline && strings.HasPrefix(after, ","):
			after = after[1:]
		case s.isInline:
			before, after = strings.TrimSuffix(before, ","), text[s.end:]
		case strings.HasPrefix(after, "#"):
			before = text[:s.start]
		case before == "":
			_, after, _ = strings.Cut(after, "\n")
		case s.isHeader: // with the blank line above it
			before = trimNewline(trimNewline(before))
		default:
			before = trimNewline(before)
		}
		text = before + after
	}
	if err := d.parse(text); err != nil {
		return errors.New("the entry cannot be taken out of this layout; delete it in an editor")
	}
	return nil
}

// endOfLine returns the offset of the line break that follows offset.
func (d *tomlDocument) endOfLine(offset int) int {
	if i := strings.IndexAny(d.text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(d.text)
}

func trimNewline(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r") }

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func tomlKey(path []string) string {
	keys := slices.Clone(path)
	for i, key := range keys {
		if !bareKey.MatchString(key) {
			keys[i] = tomlValue(key)
		}
	}
	return strings.Join(keys, ".")
}

// tomlValue returns a string or a list of strings as TOML.
func tomlValue(value any) string {
	var b strings.Builder
	_ = toml.NewEncoder(&b).Encode(map[string]any{"v": value}) // it cannot fail on strings
	return strings.TrimSpace(strings.TrimPrefix(b.String(), "v ="))
}
