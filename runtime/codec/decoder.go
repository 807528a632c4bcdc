package codec

import (
	"bytes"
	"cmp"
	"fmt"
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

// Repair says how far to go in correcting values that hosts send wrongly. No level changes a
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

	// MaxProblems is how many problems are listed. The rest are only counted.
	MaxProblems int

	// Client, if set, is asked whether a large integer may have been rounded.
	Client Client

	// Budget, if set, is asked for memory before the decoded values take it.
	Budget Budget

	// Other is offered each key that a struct's rules do not list. It reads the
	// value and returns true, or else leaves the key to be reported.
	Other func(d *Decoder, key string) bool

	// Probe, if set, holds the keys that lead to the only value that is to be checked.
	// Any key stands for an item of an array.
	Probe []string

	// Added points to where a reader stores the arguments that are not the function's own.
	Added any
}

// Decoder is the state of one pass over a call's arguments.
type Decoder struct {
	// Field is the name of the field that [Decoder.Next] has moved to.
	Field string

	in    scanner
	outer []scanner // set aside while in reads a default, or JSON text from within a string
	opts  Options
	rules *rules

	node     *node      // the rules for the value at hand
	got      token      // the value last read
	number   decimal    // got, if it is a number
	top      *frame     // the last of frames
	frames   []frame    // the containers around the value at hand
	presence []presence // for each field of each struct in frames
	strays   []string   // the unknown keys of each struct in frames

	preset      bool // got stands in for the next value: a map key, or the inside of a quoted number
	absent      bool // got was a blank that stands for a field left out
	filling     bool // nothing was sent for this struct; only defaults apply
	textual     bool // the protocol sends every argument as a string
	notObject   bool // Object found a value of another type, so Next has no fields to give
	unionInText bool // Union has entered a string, which its variant's struct is to leave
	trying      bool // an array is being checked before it is given memory; no user code runs
	tried       bool // the value at hand is inside an array that passed that check
	nested      int  // levels of JSON text being read from within strings
	defaults    int  // levels of defaults being read
	hashing     int  // enclosing arrays whose items must be unique
	validating  int  // enclosing values that have a Validate method
	tolerated   int  // the problems found before the innermost value with a Validate method began
	exposures   int  // how often user code has been given an address
	guesses     int  // unknown keys whose meaning has been sought
	guess       guess

	memory  account
	found   findings
	secrets []string // write-only values so far, to keep them out of the user's own messages
}

// token is a scalar as sent, or the mere type of an array or object.
type token struct {
	typ   jx.Type
	text  []byte // a string's contents; otherwise JSON
	owned bool   // text is a copy that never changes, rather than a part of the input
	hash  uint64 // kept only while hashing
}

// frame is an array or object being read, and the place in it.
type frame struct {
	step
	secret   bool // the container is write-only or inside something that is
	optional bool // the member at hand may be left out
	atKey    bool // the value at hand is the member's key
	hash     uint64
	object   objectState
}

// User code never sees a Decoder or any memory that it reuses.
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
	d.opts, d.textual, d.rules = opts, textual, s.rules()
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
	d.in.data = args
	read(d)
	if d.in.pos < len(args) {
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
	*d = Decoder{frames: frames, presence: d.presence[:0], number: decimal{digits: digits}}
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

// Added returns [Options.Added].
func (d *Decoder) Added() any { return d.opts.Added }

func (d *Decoder) repairs() bool { return d.opts.Repair != Strict }

// unquotes reports whether a string may hold a value of another type.
func (d *Decoder) unquotes() bool { return d.repairs() || d.textual }

// next consumes one value into d.got.
func (d *Decoder) next() {
	if d.preset {
		d.preset = false
	} else if d.got.typ = d.in.nextType(); d.got.typ == jx.String {
		d.got.text, d.got.owned = d.unquote()
	} else {
		d.got.text, d.got.owned = d.in.raw(), false
	}
	d.remember(d.got.text)
}

// unquote consumes the string at hand. Only one with escapes is copied.
func (d *Decoder) unquote() (text []byte, copied bool) {
	quoted, plain := d.in.quoted()
	if plain {
		return quoted[1 : len(quoted)-1], false
	}
	d.spend(len(quoted))
	var in jx.Decoder
	in.ResetBytes(quoted)
	return wellFormed(in.StrAppend(make([]byte, 0, len(quoted)))), true
}

// nextKey consumes a member's key and colon.
func (d *Decoder) nextKey() []byte {
	if d.in.peek() != '"' {
		panic(malformed)
	}
	level := d.spent()
	key, _ := d.unquote()
	d.refund(level) // whatever keeps the key copies it
	d.in.expect(':')
	return key
}

func (d *Decoder) skip() { d.in.raw() }

// stored reports whether the reader just called had a value to store.
func (d *Decoder) stored() bool { return !d.absent && d.got.typ != jx.Null }

func (d *Decoder) secret() bool {
	return d.node.secret || len(d.frames) > 0 && d.top.secret
}

// enter starts to read other JSON than what was sent, until leave is called.
func (d *Decoder) enter(json []byte) {
	d.outer = append(d.outer, d.in)
	d.in = scanner{data: json}
	d.in.peek()
}

func (d *Decoder) leave() {
	last := len(d.outer) - 1
	d.in, d.outer = d.outer[last], d.outer[:last]
}

// maxNestedText bounds JSON text within JSON text, as each level is scanned anew.
const maxNestedText = 4

// open moves to the opening bracket of an array or object, which may have been
// sent as JSON text in a string. If it was, closeText must follow the container.
// A value of another type is consumed and rejected.
func (d *Decoder) open(want jx.Type) (ok, inText bool) {
	if d.in.nextType() == want {
		return true, false
	}
	d.next()
	text := d.got.text
	if d.got.typ != jx.String || !d.unquotes() || d.nested == maxNestedText || jx.Raw(text).Type() != want || !isJSON(text) {
		d.mistyped()
		return false, false
	}
	d.nested++
	d.enter(text)
	return true, true
}

func (d *Decoder) closeText() {
	d.nested--
	d.leave()
}

// container runs read if an array or object is next, or one sent as JSON text.
func (d *Decoder) container(want jx.Type, read func()) {
	ok, inText := d.open(want)
	if ok {
		read()
	}
	if inText {
		d.closeText()
	}
}

// isJSON avoids jx.Valid, which would leave text in a pool that others share.
func isJSON(text []byte) bool { return jx.DecodeBytes(text).Validate() == nil }

// push enters a container.
func (d *Decoder) push() *frame {
	if len(d.frames) == d.opts.MaxDepth {
		d.tooDeep()
	}
	secret := d.secret()
	d.frames = append(d.frames, frame{})
	d.top = &d.frames[len(d.frames)-1]
	d.top.secret = secret
	return d.top
}

func (d *Decoder) tooDeep() {
	panic(refusal(fmt.Sprintf("must be nested at most %d levels deep", d.opts.MaxDepth)))
}

// pop leaves a container, which becomes the value at hand again.
func (d *Decoder) pop(n *node, typ jx.Type) {
	d.node, d.absent = n, false
	d.got = token{typ: typ}
	if d.hashing > 0 {
		d.got.hash = combine(uint64(typ), d.top.hash)
	}
	d.frames, d.top = d.frames[:len(d.frames)-1], nil
	if len(d.frames) > 0 {
		d.top = &d.frames[len(d.frames)-1]
	}
}

// at moves to a member of the innermost container.
func (d *Decoder) at(s step, n *node, optional bool) {
	f := d.top
	f.step, f.optional = s, optional
	d.node, d.absent = n, false
}
