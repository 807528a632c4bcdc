package codec

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// This file reads and writes the fields of protobuf messages as protojson does. Generated code
// passes in whatever is needed of the protobuf module, so that this module need not require it.

// Message is [Decoder.Object] for a protobuf message, in which null means that a field is not set.
// The aliases are the fields' names in the .proto file.
//
//go:noinline
func (d *Decoder) Message(aliases ...Alias) {
	if d.Object(aliases...); !d.notObject {
		d.top.object.isMessage, d.in.wholePairs = true, true
	}
}

// hasHalfPair reports whether the text of a JSON string escapes half of a surrogate pair without the other.
func hasHalfPair(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return false
		}
		first, rest := escapedUnit(text[i:])
		if utf16.IsSurrogate(first) {
			var second rune
			if second, rest = escapedUnit(rest); utf16.DecodeRune(first, second) == utf8.RuneError {
				return true
			}
		}
		text = rest
	}
}

// escapedUnit cuts an escape from the start of text. The unit is 0 unless that is \uXXXX.
func escapedUnit(text []byte) (unit rune, rest []byte) {
	const length = len(`\u0000`)
	if len(text) < length || string(text[:2]) != `\u` {
		return 0, text[min(2, len(text)):]
	}
	n, _ := strconv.ParseUint(view(text[2:length]), 16, 16) // the syntax is checked later
	return rune(n), text[length:]
}

// Set reads a field that has a setter, or that belongs to a oneof.
//
//go:noinline
func Set[T any](d *Decoder, set func(T), read Reader) {
	if d.filling {
		return
	}
	var value T
	d.spend(int(reflect.TypeFor[T]().Size()))
	if read(d, &value); d.stored() {
		set(value)
	}
}

// Oneof tracks which field of a oneof has been sent.
type Oneof struct{ chosen string }

// Choose takes note of the field just read, and reports it if it is not the first.
//
//go:noinline
func (o *Oneof) Choose(d *Decoder) {
	switch first := o.chosen; {
	case d.filling || !d.stored():
	case first == "":
		o.chosen = d.top.key
	default:
		d.report("oneOf", func() string { return "must not be given with " + quote(first) + "; send only one of them" })
	}
}

// Require reports the message just read if it had none of the oneof's fields.
func (o *Oneof) Require(d *Decoder, names ...string) {
	if o.chosen == "" && !d.filling && d.got.typ == jx.Object {
		names := slices.Clone(names) // so that the caller's can stay on the stack
		d.report("oneOf", func() string { return "must have one of " + listed(names, quote) })
	}
}

// WriteMessage writes the message that a pointer points to. A nil one is empty.
func WriteMessage(e *Encoder, v any, write Writer) {
	pointer := target(v)
	if pointer.IsNil() {
		pointer = reflect.New(pointer.Type().Elem())
	}
	write(e, pointer.Interface())
}

// ProtoEnum reads the name of an enum's value.
func ProtoEnum(d *Decoder, v any, numbers map[string]int32) {
	if name, ok := d.text(); ok {
		target(v).SetInt(int64(numbers[name]))
	}
}

// WriteProtoEnum writes the name of an enum's value, or its number if it has none.
func WriteProtoEnum(e *Encoder, v any) {
	if text := v.(fmt.Stringer).String(); text[0] <= '9' { // a name begins with a letter or an underscore
		e.Literal(text)
	} else {
		e.string(text)
	}
}

// ProtoNull reads a google.protobuf.NullValue, which is null or the name of its one value.
func ProtoNull(d *Decoder, _ any) {
	if d.in.nextType() != jx.Null {
		d.text()
		return
	}
	d.null()
	d.keepNull()
}

// keepNull makes a null that has just been read count as a value, for [Decoder.stored].
func (d *Decoder) keepNull() {
	if d.got.typ == jx.Null {
		d.got.typ = jx.Object
	}
}

// WriteProtoNull writes a google.protobuf.NullValue.
func WriteProtoNull(e *Encoder, _ any) { e.Literal("null") }

// ProtoBytes reads base64 in either alphabet, with or without padding.
func ProtoBytes(d *Decoder, v any) {
	d.base64(v, func(s string) *base64.Encoding {
		switch isURL, isPadded := strings.ContainsAny(s, "-_"), len(s)%4 == 0; {
		case isURL && isPadded:
			return base64.URLEncoding
		case isURL:
			return base64.RawURLEncoding
		case isPadded:
			return base64.StdEncoding
		}
		return base64.RawStdEncoding
	})
}

// WriteProtoBytes writes standard base64.
func WriteProtoBytes(e *Encoder, v any) { WriteBytes(e, v) }

// WriteProtoFloat writes a floating-point number, or the name of one that JSON lacks.
func WriteProtoFloat(e *Encoder, v any) {
	switch f := target(v).Float(); {
	case math.IsNaN(f):
		e.Literal(`"NaN"`)
	case math.IsInf(f, 1):
		e.Literal(`"Infinity"`)
	case math.IsInf(f, -1):
		e.Literal(`"-Infinity"`)
	default:
		WriteFloat(e, v)
	}
}

// Holds reports whether a oneof of the open API holds the field whose wrapper is W.
func Holds[W any](oneof any) bool {
	wrapper, _ := oneof.(*W)
	return wrapper != nil
}
