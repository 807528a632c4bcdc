package codec

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/go-faster/jx"
)

// Slice reads an array into a slice. Each item is read where it will stay: a
// Validate method or an unmarshaler may keep a pointer into its receiver.
//
//go:noinline
func Slice[S ~[]E, E any](d *Decoder, v *S, read func(*Decoder, *E)) {
	var zero E
	d.container(jx.Array, func() {
		count := d.countItems()
		d.spend(count * int(unsafe.Sizeof(zero)))
		items := make(S, count)
		d.items(func(i int) { read(d, &items[i]) })
		*v = items
	})
}

// countItems returns how many items of the next array will be read.
func (d *Decoder) countItems() (count int) {
	ahead := d.in
	for items := wellFormed(ahead.ArrIter()); count-maxSurplus < d.node.count.max && items.Next(); count++ {
		wellFormed(0, ahead.Skip())
	}
	return count
}

// Array reads an array into a Go array, given as a slice of it.
func Array[E any](d *Decoder, v []E, read func(*Decoder, *E)) {
	d.array(func(i int) {
		if i < len(v) {
			read(d, &v[i])
		} else {
			read(d, New[E](d))
		}
	})
}

// array reads each item, if there is an array.
func (d *Decoder) array(read func(index int)) {
	d.container(jx.Array, func() { d.items(read) })
}

const (
	hashEntrySize = 40   // about what remembering one item of a unique array takes
	maxSurplus    = 1000 // items past maxItems that are still read, for their own problems
)

func (d *Decoder) items(read func(index int)) {
	n, count := d.node, 0
	var seen repeats
	d.push()
	if n.unique {
		d.hashing++
	}
	items := wellFormed(d.in.ArrIter())
	for ; items.Next(); count++ {
		if count-maxSurplus >= n.count.max {
			d.skip()
			continue
		}
		before := d.found.total
		d.at(step{rank: count, isIndex: true}, cmp.Or(n.items, anyValue), false)
		read(count)
		d.hashMember()
		if n.unique && d.found.total == before && seen.again == 0 {
			d.spend(hashEntrySize)
			seen.add(count, d.got)
		}
	}
	wellFormed(0, items.Err())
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

// anyKey rules the keys of a map whose schema says nothing of them.
var anyKey = newNode(stringKind)

// What even a small map takes.
const (
	mapSize     = 48
	minMapSlots = 8
)

// Map reads an object into a map.
func Map[M ~map[K]V, K comparable, V any](d *Decoder, v *M, readKey func(*Decoder, *K), read func(*Decoder, *V)) {
	n := d.node
	d.container(jx.Object, func() {
		m, count := M{}, 0
		// The readers' pointers escape, so one entry serves for all.
		var entry, zero struct {
			key   K
			value V
		}
		d.spend(mapSize)
		d.push()
		keys := wellFormed(d.in.ObjIter())
		for ; keys.Next(); count++ {
			entry = zero
			slots := 2 // a map keeps room to spare
			if count == 0 {
				slots = minMapSlots
			}
			d.spend(slots * int(unsafe.Sizeof(entry)))
			valid := d.key(n, keys.Key(), func() { readKey(d, &entry.key) })
			if _, again := m[entry.key]; valid && again {
				d.duplicate()
				count--
				continue
			}
			read(d, &entry.value)
			d.hashMember()
			if valid {
				m[entry.key] = entry.value
			}
		}
		wellFormed(0, keys.Err())
		d.pop(n, jx.Object)
		if !n.count.holds(count) {
			d.miscounted(count, "property", "Properties")
		}
		*v = m
	})
}

// key has read take a map's key as if it were the next value, reports whether
// it is valid, and moves on to the member's value.
func (d *Decoder) key(n *node, key []byte, read func()) bool {
	before := d.found.total
	d.at(step{key: string(key), rank: unranked, hidden: d.top().secret}, cmp.Or(n.keys, anyKey), false)
	d.got, d.preset, d.top().atKey = token{typ: jx.String, text: key}, true, true
	read()
	d.node, d.top().atKey = cmp.Or(n.items, anyValue), false
	return d.found.total == before
}
