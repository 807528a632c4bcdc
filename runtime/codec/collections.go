package codec

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/go-faster/jx"
)

// An array is checked before it is given memory if its items would take more
// than maxUnchecked bytes, and more than maxExpansion times their text.
const (
	maxUnchecked = 64 << 10
	maxExpansion = 2
)

// Slice reads an array into a slice. It counts the items first, so that each is
// read where it will stay: a Validate method or an unmarshaler may keep a
// pointer into its receiver.
//
//go:noinline
func Slice(d *Decoder, v any, read Reader) {
	slice := target(v)
	d.container(jx.Array, func() {
		if !d.Keeping() {
			d.fillSlice(slice, 0, read)
			return
		}
		count, length := d.countItems()
		size := count * int(slice.Type().Elem().Size())
		switch {
		case count == 0:
			slice.Set(reflect.MakeSlice(slice.Type(), 0, 0))
			d.items(nil)
		case count > d.node.count.max:
			d.fillSlice(slice, 0, read)
		case size <= max(maxUnchecked, maxExpansion*length) || d.tried:
			d.fillSlice(slice, count, read)
		default:
			d.checkAndFillSlice(slice, count, read)
		}
	})
}

// checkAndFillSlice reads an array twice, so that a few bytes for each item
// cannot take much memory for a call that fails.
func (d *Decoder) checkAndFillSlice(slice reflect.Value, count int, read Reader) {
	start, level := d.in.pos, d.spent()
	d.trying = true
	d.fillSlice(slice, 0, read)
	d.trying = false
	d.refund(level)
	if d.Keeping() {
		d.in.pos, d.tried = start, true
		d.fillSlice(slice, count, read)
		d.tried = false
	}
}

// fillSlice stores count items. If count is 0, or from the first problem on, it
// stores none, and reads the items only to find their problems.
func (d *Decoder) fillSlice(slice reflect.Value, count int, read Reader) {
	unwanted, level := scratch{typ: slice.Type().Elem()}, d.spent()
	d.spend(count * int(unwanted.typ.Size()))
	slice.SetZero()
	slice.Grow(count)
	slice.SetLen(count)
	d.items(func(i int) {
		if count > 0 && !d.Keeping() {
			count = 0
			slice.SetZero()
			d.refund(level)
		}
		if count > 0 {
			read(d, address(slice.Index(i)))
		} else {
			d.discard(&unwanted, read)
		}
	})
}

// Array reads an array into a Go array.
func Array(d *Decoder, v any, read Reader) {
	array := target(v)
	surplus := scratch{typ: array.Type().Elem()}
	d.array(func(i int) {
		if i < array.Len() {
			read(d, address(array.Index(i)))
		} else {
			d.discard(&surplus, read)
		}
	})
}

// array reads each item, if there is an array.
func (d *Decoder) array(read func(index int)) {
	d.container(jx.Array, func() { d.items(read) })
}

// maxSurplus is how many members of a container that is known to be refused are
// still compared with each other, and how many past maxItems are still read.
const maxSurplus = 1000

func (d *Decoder) items(read func(index int)) {
	n, count := d.node, 0
	var seen repeats
	d.push()
	if n.unique {
		d.hashing++
	}
	for ; d.in.more(count == 0, ']'); count++ {
		if count-maxSurplus >= n.count.max {
			d.skip()
			continue
		}
		before := d.found.total
		d.at(step{rank: count, isIndex: true}, cmp.Or(n.items, anyValue), false)
		read(count)
		d.hashMember()
		if n.unique && d.found.total == before && seen.again == 0 && (count < maxSurplus || d.Keeping()) {
			d.spend(mapEntrySize)
			seen.add(count, d.got)
		}
	}
	d.pop(n, jx.Array)
	if n.unique {
		d.hashing--
	}
	if !n.count.holds(count) {
		d.miscounted(count, "item", "Items")
	}
	if seen.again > 0 {
		d.repeated(seen)
	}
}

func (d *Decoder) repeated(r repeats) {
	d.report("uniqueItems", func() string {
		d.got = r.item
		return fmt.Sprintf("must not repeat an item; got %s at [%d] and [%d]", d.echo(), r.first, r.again)
	})
}

// anyKey is the rules for the keys of a map whose schema says nothing about them.
var anyKey = newNode(stringKind)

// The size of a map's header, and the slots that it has once it is not empty.
const (
	mapSize     = 48
	minMapSlots = 8
)

// Map reads an object into a map. Go gives no address for a map's key or value,
// so each is read elsewhere and copied.
func Map(d *Decoder, v any, readKey, read Reader) {
	n, result := d.node, target(v)
	d.container(jx.Object, func() {
		keys, values := scratch{typ: result.Type().Key()}, scratch{typ: result.Type().Elem()}
		size, count := int(keys.typ.Size()+values.typ.Size()), 0
		d.spend(mapSize)
		m := reflect.MakeMap(result.Type())
		d.push()
		for first := true; d.in.more(first, '}'); first = false {
			start := d.spent()
			key, value := keys.next(d), values.next(d)
			valid := d.key(n, d.nextKey(), key.Interface(), readKey)
			if valid && m.MapIndex(key.Elem()).IsValid() {
				d.duplicate()
				d.refund(start)
				continue
			}
			count++
			level := d.spent()
			read(d, value.Interface())
			d.hashMember()
			switch {
			case d.Keeping():
				d.spend(mapGrowth(m.Len(), size))
				m.SetMapIndex(key.Elem(), value.Elem())
			case valid && m.Len() < maxSurplus: // only to notice a repeated key
				d.refund(level)
				d.spend(mapGrowth(m.Len(), size))
				m.SetMapIndex(key.Elem(), reflect.Zero(values.typ))
			default:
				d.refund(start)
			}
		}
		d.pop(n, jx.Object)
		if !n.count.holds(count) {
			d.miscounted(count, "property", "Properties")
		}
		result.Set(m)
	})
}

// mapGrowth is about how much a map of some length grows with one more entry.
// A map starts with eight slots, and doubles when seven in eight are taken.
func mapGrowth(length, entrySize int) int {
	if length == 0 {
		return minMapSlots * (entrySize + 1)
	}
	return (entrySize + 1) * 16 / 7
}

// key has read take a map's key as if it were the next value, reports whether
// it is valid, and moves on to the member's value.
func (d *Decoder) key(n *node, key []byte, v any, read Reader) bool {
	before := d.found.total
	d.at(step{key: view(key), rank: unranked, hidden: d.top.secret}, cmp.Or(n.keys, anyKey), false)
	d.got, d.preset, d.top.atKey = token{typ: jx.String, text: key}, true, true
	read(d, v)
	d.node, d.top.atKey = cmp.Or(n.items, anyValue), false
	return d.found.total == before
}
