package codec

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/go-faster/jx"
)

// Any reads any JSON value. Numbers become [json.Number], to keep their digits.
func Any(d *Decoder, v any) {
	var value any
	switch d.shape() {
	case stringKind:
		value = typed[string](d, String)
	case integerKind, numberKind:
		value = typed[json.Number](d, Number)
	case booleanKind:
		value = typed[bool](d, Bool)
	case arrayKind:
		value = typed[[]any](d, func(d *Decoder, v any) { Slice(d, v, Any) })
	case objectKind:
		value = typed[map[string]any](d, func(d *Decoder, v any) { Map(d, v, String, Any) })
	default:
		d.null()
	}
	if d.stored() {
		target(v).Set(reflect.ValueOf(value)) // the type may be any under another name
	}
}

// boxSize is about what holding a value in an interface takes.
const boxSize = 24

func typed[T any](d *Decoder, read Reader) T {
	var v T
	d.spend(boxSize)
	read(d, &v)
	return v
}

func (d *Decoder) null() {
	d.next()
	d.hashText(jx.Null, nil)
}

var kindOfType = [...]kind{
	jx.String: stringKind, jx.Number: numberKind, jx.Bool: booleanKind,
	jx.Array: arrayKind, jx.Object: objectKind, jx.Null: nullKind, jx.Invalid: nullKind,
}

// shape is the kind that the schema asks for or, if it takes any, the kind that is next.
func (d *Decoder) shape() kind {
	if d.node.kind != anyKind {
		return d.node.kind
	}
	return kindOfType[d.in.nextType()]
}

// Check validates a value that has no place to go, such as a variant's name.
func (d *Decoder) Check() {
	level := d.spent()
	switch d.shape() {
	case stringKind:
		d.text()
	case integerKind, numberKind:
		d.numeric(true)
	case booleanKind:
		Bool(d, new(bool))
	case arrayKind:
		d.array(func(int) { d.Check() })
	case objectKind:
		Map(d, new(map[string]struct{}), String, func(d *Decoder, _ any) { d.Check() })
	default:
		d.null()
	}
	d.refund(level)
}

// Raw reads any JSON value as text.
func Raw(d *Decoder, v any) {
	if raw, ok := d.raw(); ok {
		*as[json.RawMessage](v) = raw
	}
}

// raw returns a copy of the next value, repaired, and whether it keeps the rules.
func (d *Decoder) raw() (raw []byte, ok bool) {
	before := d.found.total
	switch shape := d.shape(); {
	case d.node.kind == anyKind:
		raw = d.verbatim()
	case shape == arrayKind:
		d.container(jx.Array, func() { raw = d.verbatim() })
	case shape == objectKind:
		d.container(jx.Object, func() { raw = d.verbatim() })
	case shape == stringKind:
		raw = []byte(quote(typed[string](d, String)))
	case shape == booleanKind:
		raw = strconv.AppendBool(nil, typed[bool](d, Bool))
	default:
		raw = []byte(typed[json.Number](d, Number))
	}
	return raw, d.found.total == before && (d.stored() || d.node.kind == anyKind)
}

func (d *Decoder) verbatim() []byte {
	d.in.peek()
	start := d.in.pos
	d.Check()
	d.spend(d.in.pos - start)
	return bytes.Clone(d.in.data[start:d.in.pos])
}
