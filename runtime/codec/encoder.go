package codec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/formats"
)

// ErrTooLarge is the cause of a result that is past the size limit.
var ErrTooLarge = errors.New("the result is too large")

// Encoder is the state of one pass over a result.
type Encoder struct {
	out      []byte
	limit    int // on the length of out, until more is claimed
	maxBytes int
	claimer  Claimer // may be nil
	maxDepth int
	path     []step
	empty    bool // the innermost container has no member yet
	start    int  // where the value at hand begins in out

	client Client // nil unless large integers may need quotes
	bare   bool   // the value at hand must not get such quotes

	selected map[string]bool // the fields that the caller chose; nil for all

	keepsNulls bool // see [KeepingNulls]
}

var encoders = sync.Pool{New: func() any { return new(Encoder) }}

// Encode appends what a generated encoder writes to dst. A limit of zero is
// none for size, and [DefaultMaxDepth] for nesting. The error's text is fit
// for a model; a marshaler's own error is only wrapped.
func Encode(dst []byte, maxBytes, maxDepth int, write func(*Encoder)) ([]byte, error) {
	return EncodeWithin(dst, maxBytes, maxDepth, nil, write)
}

// unclaimed is how much is written before the first claim.
const unclaimed = 32 << 10

// A Claimer is told before a large result grows to a size.
type Claimer interface{ ClaimResult(size int) }

// EncodeWithin is [Encode] that tells claimer of the memory that it takes.
func EncodeWithin(dst []byte, maxBytes, maxDepth int, claimer Claimer, write func(*Encoder)) (out []byte, err error) {
	e := encoders.Get().(*Encoder)
	e.maxBytes, e.maxDepth = cmp.Or(maxBytes, math.MaxInt), cmp.Or(maxDepth, DefaultMaxDepth)
	e.limit, e.claimer = min(e.maxBytes, unclaimed), claimer
	defer func() {
		e.release()
		switch r := recover().(type) {
		case nil:
		case *encodeError:
			out, err = dst, r
		default:
			panic(r)
		}
	}()
	write(e)
	e.reserve(0)
	if dst == nil && cap(e.out) > maxPooled {
		return e.out, nil
	}
	return append(dst, e.out...), nil
}

// maxPooled keeps one huge message from holding on to its memory.
const maxPooled = 2 << 20

// release returns e to the pool with its buffer, so that the next result need not grow one.
func (e *Encoder) release() {
	if cap(e.out) <= maxPooled {
		clear(e.path[:cap(e.path)])
		*e = Encoder{out: e.out[:0], path: e.path[:0]}
		encoders.Put(e)
	}
}

// encodeError, as a panic, ends the pass at once: a cyclic result has no end.
type encodeError struct {
	text  string
	cause error
}

func (e *encodeError) Error() string { return e.text }
func (e *encodeError) Unwrap() error { return e.cause }

func (e *Encoder) fail(cause error, format string, args ...any) {
	where := cmp.Or(place(e.path), "the result")
	panic(&encodeError{where + " " + fmt.Sprintf(format, args...), cause})
}

// Refuse ends the pass because the value at hand is what JSON cannot hold, such as "nil".
func (e *Encoder) Refuse(what string) { e.fail(nil, "is %s", what) }

func (e *Encoder) reserve(size int) {
	if size > e.limit-len(e.out) {
		e.raiseLimit(len(e.out) + size)
	}
}

func (e *Encoder) raiseLimit(size int) {
	if size > e.maxBytes {
		panic(&encodeError{ErrTooLarge.Error(), ErrTooLarge})
	}
	e.limit = min(size+size/4, e.maxBytes)
	if e.claimer != nil {
		e.claimer.ClaimResult(e.limit)
	}
}

func (e *Encoder) open(bracket byte) {
	if len(e.path) == e.maxDepth {
		e.path = e.path[:min(len(e.path), 4)]
		e.fail(nil, "has a cycle, or is nested over %d levels deep", e.maxDepth)
	}
	e.path = append(e.path, step{})
	e.out = append(e.out, bracket)
	e.empty = true
}

func (e *Encoder) close(bracket byte) {
	e.path = e.path[:len(e.path)-1]
	e.out = append(e.out, bracket)
	e.empty = false
	e.reserve(0)
}

// separate writes a comma, unless the innermost container is still empty.
func (e *Encoder) separate() {
	if !e.empty {
		e.out = append(e.out, ',')
	}
	e.empty = false
}

// Open begins a struct.
//
//go:noinline
func (e *Encoder) Open() { e.open('{') }

// Close ends a struct.
//
//go:noinline
func (e *Encoder) Close() { e.close('}') }

// Key begins a field and returns e, for writing its value. The name must
// need no escaping.
//
//go:noinline
func (e *Encoder) Key(name string) *Encoder {
	e.path[len(e.path)-1].key = name
	e.separate()
	e.out = append(e.out, '"')
	e.out = append(e.out, name...)
	e.out = append(e.out, '"', ':')
	e.start = len(e.out)
	return e
}

// Literal writes JSON that the generator made.
func (e *Encoder) Literal(json string) { e.out = append(e.out, json...) }

// WriteIf writes a field that may be left out.
//
//go:noinline
func WriteIf(e *Encoder, present bool, name string, v any, write Writer) {
	if present {
		write(e.Key(name), v)
	}
}

// WriteOrNull is [WriteIf] for a pointer field that encoding/json would not leave out.
//
//go:noinline
func WriteOrNull(e *Encoder, present bool, name string, v any, write Writer) {
	if present {
		write(e.Key(name), v)
	} else if e.keepsNulls {
		e.Key(name).Literal("null")
	}
}

// KeepingNulls returns a writer like write that sends a nil pointer as null, as encoding/json
// does. It is for a result that is sent as text, where no schema forbids that.
//
//go:noinline
func KeepingNulls(write Writer) Writer {
	return func(e *Encoder, v any) {
		e.keepsNulls = true
		write(e, v)
		e.keepsNulls = false
	}
}

// WritePointer writes what a pointer that cannot be left out points to.
func WritePointer(e *Encoder, v any, write Writer) {
	pointer := target(v)
	switch {
	case !pointer.IsNil():
		write(e, address(pointer.Elem()))
	case e.keepsNulls:
		e.Literal("null")
	default:
		e.Refuse("nil")
	}
}

// WriteFlagged writes the value of a type such as sql.NullString where it cannot be left out.
func WriteFlagged(e *Encoder, v any, valid bool, write Writer) {
	if !valid {
		e.Refuse("nil")
	}
	write(e, v)
}

// WriteNullable writes what [Nullable] reads.
func WriteNullable(e *Encoder, v any, write Writer) {
	if value, present, null := nullableFields(v); (!present.IsValid() || present.Bool()) && !null.Bool() {
		write(e, address(value))
	} else {
		e.Literal("null")
	}
}

// WriteNullableMap writes what [NullableMap] reads.
func WriteNullableMap(e *Encoder, v any, write Writer) {
	value := target(v).MapIndex(reflect.ValueOf(true))
	if !value.IsValid() {
		e.Literal("null")
		return
	}
	variable := reflect.New(value.Type()) // a map's value has no address
	variable.Elem().Set(value)
	write(e, variable.Interface())
}

// WriteSlice writes a slice or a Go array. A nil slice is empty.
func WriteSlice(e *Encoder, v any, write Writer) {
	items := target(v)
	e.open('[')
	e.path[len(e.path)-1].isIndex = true
	for i := range items.Len() {
		e.path[len(e.path)-1].rank = i
		e.separate()
		e.start = len(e.out)
		write(e, address(items.Index(i)))
		e.reserve(0)
	}
	e.close(']')
}

// WriteMap writes a map in the order of its keys' text. A nil map is empty.
func WriteMap(e *Encoder, v any, writeKey, write Writer) {
	type entry struct {
		key   string // as JSON, without the quotes
		index int
	}
	m := target(v)
	e.reserve(m.Len())
	entries := make([]entry, 0, m.Len())
	// Each key and value has a copy of its own, since a marshaler may keep its address.
	keys := reflect.MakeSlice(reflect.SliceOf(m.Type().Key()), m.Len(), m.Len())
	values := reflect.MakeSlice(reflect.SliceOf(m.Type().Elem()), m.Len(), m.Len())
	for iter := m.MapRange(); iter.Next(); {
		i := len(entries)
		keys.Index(i).SetIterKey(iter)
		values.Index(i).SetIterValue(iter)
		e.start = len(e.out)
		writeKey(e, address(keys.Index(i)))
		entries = append(entries, entry{string(e.out[e.start+1 : len(e.out)-1]), i})
		e.out = e.out[:e.start]
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	e.open('{')
	for i, entry := range entries {
		e.Key(entry.key)
		if i > 0 && entry.key == entries[i-1].key {
			e.Refuse("the text of two different keys")
		}
		write(e, address(values.Index(entry.index)))
		e.reserve(0)
	}
	e.close('}')
}

// written is the scalar just written.
func (e *Encoder) written() []byte { return e.out[e.start:] }

// OneOf checks that the scalar just written is one of the given JSON values.
func (e *Encoder) OneOf(values ...string) {
	for _, v := range values {
		if v == string(e.written()) {
			return
		}
	}
	if slices.Contains(values, string(e.writtenBare())) {
		return
	}
	e.fail(nil, "is %s, not one of %s", cut(head(e.written())), listed(values, cut))
}

// Format checks that the string just written has a format that mcpgen knows.
func (e *Encoder) Format(name string) {
	if !formats.Lookup(name).Valid(plain(e.written())) {
		e.fail(nil, "is %s, not a valid %s", cut(head(e.written())), name)
	}
}
