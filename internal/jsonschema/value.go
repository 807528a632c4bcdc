// Package jsonschema reads JSON Schemas that come from a file, a contract or
// another server.
//
// A [Value] is any JSON, with its key order and its digits preserved. A [Schema]
// is a Value whose subschemas have been found and whose references have been
// resolved. [Certain], [Possible], [Property] and [TypesOf] work out what a
// schema says about each part of an instance.
//
// The package validates nothing and needs no third-party module, so any server
// may link it. Validation is in package validator.
package jsonschema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

// Value is a JSON value. The zero Value is missing, which is different from null.
type Value struct {
	Type    Type     // one type; every number has the type Number
	Text    string   // the contents of a string, or another scalar as it was written
	Items   []Value  // the items of an array
	Members []Member // the members of an object

	// Offset is where the value, or the key before it, starts in the parsed text.
	Offset int
}

// Member is a key of an object and its value.
type Member struct {
	Key   string
	Value Value
}

// NewString returns a JSON string.
func NewString(s string) Value { return Value{Type: String, Text: s} }

// NewStrings returns a JSON array of strings.
func NewStrings(texts []string) Value {
	v := Value{Type: Array}
	for _, text := range texts {
		v.Items = append(v.Items, NewString(text))
	}
	return v
}

// NewBoolean returns true or false as JSON.
func NewBoolean(b bool) Value { return Value{Type: Boolean, Text: strconv.FormatBool(b)} }

// Parse reads exactly one JSON value. On an error it returns a missing value.
func Parse(data []byte) (Value, error) {
	// Unmarshal limits the nesting and refuses trailing text, and Decoder.Token does neither.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return Value{}, err
	}
	p := parser{json.NewDecoder(bytes.NewReader(data)), data}
	p.UseNumber()
	return p.value(), nil
}

// parser reads text that is known to be valid JSON.
type parser struct {
	*json.Decoder
	data []byte
}

func (p parser) value() Value {
	v := Value{Type: Null, Text: "null", Offset: len(p.data) - len(bytes.TrimLeft(p.data[p.InputOffset():], ", \t\r\n"))}
	token, _ := p.Token()
	switch token := token.(type) {
	case string:
		v.Type, v.Text = String, token
	case json.Number:
		v.Type, v.Text = Number, token.String()
	case bool:
		v.Type, v.Text = Boolean, strconv.FormatBool(token)
	case json.Delim:
		v.Type, v.Text = Array, ""
		if token == '{' {
			v.Type = Object
		}
		for p.More() {
			if v.Type == Array {
				v.Items = append(v.Items, p.value())
				continue
			}
			key, value := p.value(), p.value()
			value.Offset = key.Offset
			v.Members = append(v.Members, Member{key.Text, value})
		}
		_, _ = p.Token() // the closing bracket
	}
	return v
}

// Missing reports whether v is the zero Value.
func (v Value) Missing() bool { return v.Type == 0 }

// IsTrue reports whether v is the JSON value true.
func (v Value) IsTrue() bool { return v.Type == Boolean && v.Text == "true" }

// IsFalse reports whether v is the JSON value false. As a schema, false allows nothing.
func (v Value) IsFalse() bool { return v.Type == Boolean && v.Text == "false" }

// Get returns the value of a key, or a missing value. If the key is repeated,
// the last one counts, as in encoding/json.
func (v Value) Get(key string) Value {
	if i := v.index(key); i >= 0 {
		return v.Members[i].Value
	}
	return Value{}
}

func (v Value) index(key string) int {
	for i := range slices.Backward(v.Members) {
		if v.Members[i].Key == key {
			return i
		}
	}
	return -1
}

// Add appends a member to an object.
func (v *Value) Add(key string, value Value) { v.Members = append(v.Members, Member{key, value}) }

// With returns an object in which key has the value, or is left out if the value is missing. It does not change v.
func (v Value) With(key string, value Value) Value {
	i := v.index(key)
	v.Members = slices.Clone(v.Members)
	switch {
	case value.Missing():
		v.Members = slices.DeleteFunc(v.Members, func(m Member) bool { return m.Key == key })
	case i < 0:
		v.Add(key, value)
	default:
		v.Members[i].Value = value
	}
	return v
}

// Texts returns the Text of each item of an array.
func (v Value) Texts() (texts []string) {
	for _, item := range v.Items {
		texts = append(texts, item.Text)
	}
	return texts
}

// Any returns v as encoding/json would decode it with UseNumber.
func (v Value) Any() (decoded any) {
	dec := json.NewDecoder(bytes.NewBufferString(v.JSON()))
	dec.UseNumber()
	_ = dec.Decode(&decoded) // fails only if v is missing
	return decoded
}

// JSON returns v as compact JSON, or "" if v is missing.
func (v Value) JSON() string {
	var b bytes.Buffer
	v.write(&b)
	return b.String()
}

func (v Value) write(b *bytes.Buffer) {
	switch v.Type {
	case String:
		enc := json.NewEncoder(b)
		enc.SetEscapeHTML(false)
		_ = enc.Encode(v.Text)  // every string can be encoded
		b.Truncate(b.Len() - 1) // Encode ends with a newline
	case Array:
		b.WriteByte('[')
		for i, item := range v.Items {
			if i > 0 {
				b.WriteByte(',')
			}
			item.write(b)
		}
		b.WriteByte(']')
	case Object:
		b.WriteByte('{')
		for i, m := range v.Members {
			if i > 0 {
				b.WriteByte(',')
			}
			NewString(m.Key).write(b)
			b.WriteByte(':')
			m.Value.write(b)
		}
		b.WriteByte('}')
	default:
		b.WriteString(v.Text)
	}
}
