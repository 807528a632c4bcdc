package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// The limits that apply where [Options] gives none.
const (
	DefaultMaxDepth   = 100
	DefaultMaxDecoded = 64 << 20
)

// Repair says how far to go in mending what hosts mangle. No level touches a
// value that is valid as sent.
type Repair int

const (
	// Strict accepts exactly what the schema does.
	Strict Repair = iota
	// RepairValues takes a value's only possible meaning, such as 7 for "7",
	// and drops the keys that hosts are known to add.
	RepairValues
	// RepairBlanks also takes null, "" and "null" to mean that an optional
	// field was left out. It suits calls that cannot overwrite or delete.
	RepairBlanks
)

// Options adjusts [Decode].
type Options struct {
	Repair     Repair
	IgnoreKeys []string // more top-level keys to drop, unless Repair is Strict
	MaxDepth   int      // levels of nesting
	MaxDecoded int      // bytes of memory for the decoded values

	// Reserve, if set, is told of memory before the decoded values take it, in
	// steps of at least a few KiB. It may wait. If it returns false, the pass ends
	// at once with a problem that the caller of Decode is to replace.
	Reserve func(bytes int) bool

	// Other is offered each key that a struct's rules do not list. It reads the
	// value and returns true, or else leaves the key to be reported.
	Other func(d *Decoder, key string) bool
}

// Decoder is the state of one pass over a call's arguments.
type Decoder struct {
	in    jx.Decoder
	opts  Options
	rules *rules

	node   *node   // the rules for the value at hand
	got    token   // the value last read
	number decimal // got, if it is a number
	frames []frame // the containers around the value at hand
	texts  []byte  // the strings so far, unescaped; it only grows, as tokens refer to it

	preset  bool // got stands in for the next value: a map key, or the inside of a quoted number
	absent  bool // got was a blank that stands for a field left out
	filling bool // nothing was sent for this struct; only defaults apply
	textual bool // the protocol sends every argument as a string
	nested  int  // levels of JSON text being read from within strings
	hashing int  // enclosing arrays whose items must be unique
	budget  int  // bytes left of MaxDecoded
	spare   int  // bytes that are reserved and not yet spent
	guesses int  // unknown keys whose meaning has been sought
	guess   guess

	found   findings
	secrets []string // write-only values so far, to keep them out of the user's own messages
}

// token is a scalar as sent, or the mere type of an array or object.
type token struct {
	typ  jx.Type
	text []byte // a string's contents; otherwise JSON
	hash uint64 // kept only while hashing
}

// frame is an array or object being read, and the place in it.
type frame struct {
	step
	secret   bool // the container is write-only or inside something that is
	optional bool // the member at hand may be left out
	atKey    bool // the value at hand is the member's key
	hash     uint64
}

var decoders = sync.Pool{New: func() any { return new(Decoder) }}

// Decode runs a generated decoder over a call's arguments, which may be empty
// or null. It returns nil if they are valid, and keeps no reference to them.
func Decode(s *Schema, args []byte, opts Options, read func(*Decoder)) *Problems {
	return decode(s, args, opts, false, read)
}

// DecodeStrings is [Decode] for prompts and resources, whose arguments arrive
// as strings whatever their type.
func DecodeStrings(s *Schema, args map[string]string, opts Options, read func(*Decoder)) *Problems {
	var object jx.Encoder
	object.ObjStart()
	for _, key := range slices.Sorted(maps.Keys(args)) {
		object.FieldStart(key)
		object.Str(args[key])
	}
	object.ObjEnd()
	return decode(s, object.Bytes(), opts, true, read)
}

func decode(s *Schema, args []byte, opts Options, textual bool, read func(*Decoder)) (problems *Problems) {
	opts.MaxDepth = cmp.Or(opts.MaxDepth, DefaultMaxDepth)
	opts.MaxDecoded = cmp.Or(opts.MaxDecoded, DefaultMaxDecoded)
	d := decoders.Get().(*Decoder)
	d.opts, d.textual, d.budget, d.rules = opts, textual, opts.MaxDecoded, s.rules()
	d.node = d.rules.root
	defer func() {
		d.release()
		switch r := recover().(type) {
		case nil:
		case refusal:
			problems = r.problems()
		default:
			panic(r)
		}
	}()

	args = bytes.TrimSpace(args)
	if len(args) == 0 || string(args) == "null" || string(args) == `""` && d.repairs() {
		args = []byte("{}")
	}
	if !utf8.Valid(args) {
		panic(refusal("must be UTF-8 text"))
	}
	d.in.ResetBytes(args)
	d.texts = slices.Grow(d.texts, len(args))
	read(d)
	if !errors.Is(d.in.Skip(), io.EOF) {
		panic(malformed)
	}
	return d.problems()
}

// release returns d to the pool with its small buffers and nothing that was sent.
func (d *Decoder) release() {
	frames, digits := d.frames[:0], d.number.digits[:0]
	clear(frames[:cap(frames)])
	if cap(digits) > 64 {
		digits = nil
	}
	texts := d.texts[:0]
	if clear(d.texts); cap(texts) > maxPooled {
		texts = nil
	}
	*d = Decoder{frames: frames, texts: texts, number: decimal{digits: digits}}
	decoders.Put(d)
}

// refusal, as a panic, ends the pass at once with a single problem.
type refusal string

const malformed refusal = "must be well-formed JSON"

func (r refusal) problems() *Problems {
	return &Problems{List: []Problem{{Code: "invalid", Message: string(r), place: wholeArguments}}}
}

func wellFormed[T any](v T, err error) T {
	if err != nil {
		panic(malformed)
	}
	return v
}

func (d *Decoder) repairs() bool { return d.opts.Repair != Strict }

// unquotes reports whether a string may hold a value of another type.
func (d *Decoder) unquotes() bool { return d.repairs() || d.textual }

// spend accounts for memory: a few bytes of JSON can stand for a large struct.
func (d *Decoder) spend(size int) {
	if d.budget -= size; d.budget < 0 {
		panic(refusal(fmt.Sprintf("must take at most %d bytes once decoded; send less at a time", d.opts.MaxDecoded)))
	}
	if d.spare -= size; d.spare < -reserveStep && d.opts.Reserve != nil {
		if !d.opts.Reserve(reserveStep - d.spare) {
			panic(refusal("cannot be read, since the server has no room for them"))
		}
		d.spare = reserveStep
	}
}

// reserveStep is how far spending may run ahead of [Options.Reserve], or behind it.
const reserveStep = 8 << 10

// next consumes one value into d.got.
func (d *Decoder) next() {
	if d.preset {
		d.preset = false
	} else if d.got.typ = d.in.Next(); d.got.typ == jx.String {
		start := len(d.texts)
		d.texts = wellFormed(d.in.StrAppend(d.texts))
		d.got.text = slices.Clip(d.texts[start:])
	} else {
		d.got.text = wellFormed(d.in.Raw())
	}
	d.remember(d.got.text)
}

func (d *Decoder) skip() { wellFormed(d.in.Raw()) }

// stored reports whether the reader just called had a value to store.
func (d *Decoder) stored() bool { return !d.absent && d.got.typ != jx.Null }

func (d *Decoder) secret() bool {
	return d.node.secret || len(d.frames) > 0 && d.top().secret
}

func (d *Decoder) top() *frame { return &d.frames[len(d.frames)-1] }

// reading runs read on other JSON than what was sent.
func (d *Decoder) reading(json []byte, read func()) {
	sent := d.in
	d.in.ResetBytes(json)
	read()
	d.in = sent
}

// maxNestedText bounds JSON text within JSON text, as each level is scanned anew.
const maxNestedText = 4

// container runs read if an array or object is next, or one sent as JSON text.
func (d *Decoder) container(want jx.Type, read func()) {
	if d.in.Next() == want {
		read()
		return
	}
	d.next()
	text := d.got.text
	if d.got.typ != jx.String || !d.unquotes() || d.nested == maxNestedText || jx.Raw(text).Type() != want || !isJSON(text) {
		d.mistyped()
		return
	}
	d.nested++
	d.reading(text, read)
	d.nested--
}

// isJSON avoids jx.Valid, which would leave text in a pool that others share.
func isJSON(text []byte) bool { return jx.DecodeBytes(text).Validate() == nil }

func (d *Decoder) push() {
	if len(d.frames) == d.opts.MaxDepth {
		panic(refusal(fmt.Sprintf("must be nested at most %d levels deep", d.opts.MaxDepth)))
	}
	d.frames = append(d.frames, frame{secret: d.secret()})
}

// pop leaves a container, which becomes the value at hand again.
func (d *Decoder) pop(n *node, typ jx.Type) {
	d.node, d.absent = n, false
	d.got = token{typ: typ}
	if d.hashing > 0 {
		d.got.hash = combine(uint64(typ), d.top().hash)
	}
	d.frames = d.frames[:len(d.frames)-1]
}

// at moves to a member of the innermost container.
func (d *Decoder) at(s step, n *node, optional bool) {
	f := d.top()
	f.step, f.optional = s, optional
	d.node, d.absent = n, false
}
