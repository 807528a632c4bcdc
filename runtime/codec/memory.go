package codec

import (
	"fmt"
	"reflect"
)

// account is the memory that one call's decoded arguments take.
type account struct {
	used     int // by values that may still be needed
	forGood  int // the part of used that lasts until the end of the pass
	reserved int // what Options.Budget has granted, which is never given back
}

// A Budget grants memory for decoded values, in steps of at least a few KiB.
type Budget interface {
	// Reserve may wait. If it returns false, the pass ends at once with a
	// problem that the caller of [Decode] is to replace.
	Reserve(bytes int) bool
}

// reserveStep is how far spending may run ahead of [Options.Budget], or behind it.
const reserveStep = 8 << 10

// mapEntrySize is about what an entry takes in one of the decoder's own maps.
const mapEntrySize = 56

// spend accounts for memory that is about to be allocated: a few bytes of JSON
// can stand for a large struct. The allocator rounds sizes up by at most an eighth.
func (d *Decoder) spend(size int) {
	d.memory.used += (size + min(size/8, 8<<10) + 7) &^ 7
	if d.memory.used > min(d.memory.reserved+reserveStep, d.opts.MaxDecoded) {
		d.reserve()
	}
}

// spendForGood is [Decoder.spend] for the decoder's own notes, which outlive a value that is thrown away.
func (d *Decoder) spendForGood(size int) {
	before := d.memory.used
	d.spend(size)
	d.memory.forGood += d.memory.used - before
}

func (d *Decoder) reserve() {
	m := &d.memory
	if m.used > d.opts.MaxDecoded {
		panic(refusal(fmt.Sprintf("must take at most %d bytes once decoded; send less at a time", d.opts.MaxDecoded)))
	}
	more := m.used + reserveStep - m.reserved
	if d.opts.Budget != nil && !d.opts.Budget.Reserve(more) {
		panic(refusal("cannot be read, since the server has no room for them"))
	}
	m.reserved += more
}

// spent returns a level of spending, for [Decoder.refund].
func (d *Decoder) spent() int { return d.memory.used - d.memory.forGood }

// refund notes that the values read since spending was at a level have been thrown away.
func (d *Decoder) refund(level int) { d.memory.used = level + d.memory.forGood }

// Keeping reports whether anything can still use the value at hand. Once there
// is a problem the function will not run, so only the Validate method of an
// enclosing value that is faultless so far can.
func (d *Decoder) Keeping() bool { return d.found.total == d.tolerated && !d.trying }

// scratch is a variable for values that are then copied or thrown away.
type scratch struct {
	typ       reflect.Type
	pointer   reflect.Value
	exposures int // the decoder's count when the variable was last handed out
}

// next returns a pointer to a zero value. It is a new one if user code may have seen the last.
func (s *scratch) next(d *Decoder) reflect.Value {
	if s.pointer.IsValid() && s.exposures == d.exposures {
		s.pointer.Elem().SetZero()
	} else {
		s.pointer, s.exposures = d.allocate(s.typ), d.exposures
	}
	return s.pointer
}

// discard reads a value only to find its problems.
func (d *Decoder) discard(s *scratch, read Reader) {
	level := d.spent()
	read(d, s.next(d).Interface())
	d.refund(level)
}
