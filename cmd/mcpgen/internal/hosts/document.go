package hosts

import (
	"bytes"
	"encoding/json"
	"strings"
)

// document is the text of a configuration, in JSON or TOML. An edit changes only the bytes that it
// must, so every other byte stays as the user wrote it.
type document interface {
	String() string
	// members returns the members of the object at path, in order, or nil if there is no such object.
	members(path ...string) ([]member, error)
	// set puts a string or a list of strings at path, and creates any objects that are missing along it.
	set(value any, path ...string) error
	// remove removes the member at path, which exists, and keeps the comments around it.
	remove(path ...string) error
}

// member is a key of an object, with its value as plain JSON.
type member struct {
	key   string
	value json.RawMessage
	start int // its offset in the text
}

// find returns the value of a key, or nil.
func find(members []member, key string) json.RawMessage {
	for _, m := range members {
		if m.key == key {
			return m.value
		}
	}
	return nil
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func encode(value any, indent, unit string) string {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent(indent, unit)
	_ = enc.Encode(value) // the result is empty for what JSON cannot hold, such as TOML's nan
	return strings.TrimSuffix(b.String(), "\n")
}
