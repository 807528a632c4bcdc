package jsonschema

import (
	"strconv"
	"strings"
)

var (
	pointerEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Join appends keys to a JSON Pointer.
func Join(pointer string, keys ...string) string {
	for _, key := range keys {
		pointer += "/" + pointerEscaper.Replace(key)
	}
	return pointer
}

// Split returns the keys of a JSON Pointer.
func Split(pointer string) []string {
	keys := strings.Split(pointer, "/")[1:]
	for i, token := range keys {
		keys[i] = pointerUnescaper.Replace(token)
	}
	return keys
}

// Find returns the value at a JSON Pointer, or nil.
func (v *Value) Find(pointer string) *Value {
	for _, key := range Split(pointer) {
		if i := v.index(key); i >= 0 {
			v = &v.Members[i].Value
		} else if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(v.Items) {
			v = &v.Items[i]
		} else {
			return nil
		}
	}
	return v
}

// Walk calls visit for v and then for every value inside it, with its JSON Pointer.
func (v Value) Walk(visit func(v Value, pointer string)) { v.walk("", visit) }

func (v Value) walk(pointer string, visit func(Value, string)) {
	visit(v, pointer)
	for i, item := range v.Items {
		item.walk(Join(pointer, strconv.Itoa(i)), visit)
	}
	for _, m := range v.Members {
		m.Value.walk(Join(pointer, m.Key), visit)
	}
}
