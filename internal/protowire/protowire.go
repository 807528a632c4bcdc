// Package protowire reads enough of protobuf's binary format to read descriptors.
// With it, the root module need not require the protobuf module.
package protowire

import (
	"encoding/binary"
	"slices"
)

// Message is the fields of an encoded message, in their order.
type Message []Field

// Field is one encoded value. It is in Bytes if it has a length, and otherwise in Bits.
type Field struct {
	Number int
	Bits   uint64
	Bytes  []byte
}

// The wire types. Descriptors have no groups.
const (
	varint    = 0
	fixed64   = 1
	delimited = 2
	fixed32   = 5
)

// Parse splits a message into its fields. It reports false if data is not a message.
func Parse(data []byte) (m Message, ok bool) {
	for len(data) > 0 {
		key, n := binary.Uvarint(data)
		if n <= 0 {
			return m, false
		}
		f := Field{Number: int(key >> 3)}
		if f, data, ok = readValue(f, key&7, data[n:]); !ok {
			return m, false
		}
		m = append(m, f)
	}
	return m, true
}

func readValue(f Field, wireType uint64, data []byte) (_ Field, rest []byte, ok bool) {
	value, n := binary.Uvarint(data)
	switch {
	case wireType == fixed64 && len(data) >= 8:
		f.Bits, n = binary.LittleEndian.Uint64(data), 8
	case wireType == fixed32 && len(data) >= 4:
		f.Bits, n = uint64(binary.LittleEndian.Uint32(data)), 4
	case wireType == varint && n > 0:
		f.Bits = value
	case wireType == delimited && n > 0 && value <= uint64(len(data)-n):
		f.Bytes = data[n : n+int(value)]
		n += int(value)
	default:
		return f, nil, false
	}
	return f, data[n:], true
}

// All returns every value of a field.
func (m Message) All(number int) []Field {
	return slices.DeleteFunc(slices.Clone(m), func(f Field) bool { return f.Number != number })
}

// Has reports whether a field is set.
func (m Message) Has(number int) bool { return m.last(number).Number != 0 }

// Int returns the value of an integer, enum or boolean field, or 0.
func (m Message) Int(number int) int { return int(int32(m.last(number).Bits)) }

// Text returns the value of a string field, or "".
func (m Message) Text(number int) string { return string(m.last(number).Bytes) }

// Message returns the value of a message field. The format lets it come in several parts.
func (m Message) Message(number int) (merged Message) {
	for _, part := range m.Messages(number) {
		merged = append(merged, part...)
	}
	return merged
}

// Messages returns the values of a repeated message field.
func (m Message) Messages(number int) (all []Message) {
	for _, f := range m.All(number) {
		inner, _ := Parse(f.Bytes) // a compiler wrote it, and the message around it is whole
		all = append(all, inner)
	}
	return all
}

func (m Message) last(number int) Field {
	for _, f := range slices.Backward(m) {
		if f.Number == number {
			return f
		}
	}
	return Field{}
}

// Behavior is a value of Google's field option google.api.field_behavior.
type Behavior byte

// The behaviors that change a schema.
const (
	Required   Behavior = 2
	OutputOnly Behavior = 3
	InputOnly  Behavior = 4
)

const fieldBehavior = 1052

// In reports whether a field's options have the behavior, in packed form or not.
func (b Behavior) In(options Message) bool {
	return slices.ContainsFunc(options.All(fieldBehavior), func(f Field) bool {
		return f.Bits == uint64(b) || slices.Contains(f.Bytes, byte(b))
	})
}
