package codec

import (
	"hash/maphash"

	"github.com/go-faster/jx"
)

// Items are compared by a hash of their JSON value, built up as they are read:
// linear in time, blind to key order and to the spelling of numbers, and made
// after repair. The seed is random, so a collision cannot be arranged; by
// chance, a thousand items have one in 10^13 calls.
var seed = maphash.MakeSeed()

func combine(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// hashText notes the string, boolean or null just read.
func (d *Decoder) hashText(typ jx.Type, text []byte) {
	if d.hashing > 0 {
		d.got.hash = combine(uint64(typ), maphash.Bytes(seed, text))
	}
}

func (d *Decoder) hashNumber() {
	if x := &d.number; d.hashing > 0 {
		d.got.hash = combine(maphash.Comparable(seed, [2]int{x.sign(), x.exp}), maphash.Bytes(seed, x.digits))
	}
}

// hashMember adds the value just read to its container. A sum ignores order.
func (d *Decoder) hashMember() {
	if d.hashing > 0 && !d.absent {
		d.top.addMember(d.got.hash)
	}
}

func (f *frame) addMember(hash uint64) { f.hash += combine(maphash.Comparable(seed, f.step), hash) }

// repeats finds the first item of an array that equals an earlier one.
type repeats struct {
	seen         map[uint64]int
	first, again int // again is 0 until one is found
	item         token
}

func (r *repeats) add(index int, item token) {
	if first, ok := r.seen[item.hash]; ok {
		r.first, r.again, r.item = first, index, item
		return
	}
	if r.seen == nil {
		r.seen = map[uint64]int{}
	}
	r.seen[item.hash] = index
}
