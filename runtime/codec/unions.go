package codec

import (
	"reflect"

	"github.com/go-faster/jx"
)

// Union starts to read one of several structs. It looks ahead for the property
// that names the variant and returns that name, so that problems come from the
// variant alone. The variant's struct must be read next. If there is none,
// Union consumes the value and returns "".
func (d *Decoder) Union() string {
	n := d.node
	ok, inText := d.open(jx.Object)
	if !ok {
		return ""
	}
	start := d.in.pos
	name, ok := d.findVariant(n)
	d.in.pos = start
	if !ok {
		d.skip()
		if inText {
			d.closeText()
		}
		return ""
	}
	d.node, d.unionInText = n.variants[n.tag().enum.exact[name]], inText
	if n.secret {
		d.node = d.node.asSecret()
	}
	return name
}

// Variant reads a union's struct into v, which has just been allocated.
//
//go:noinline
func Variant(d *Decoder, v any, read Reader) {
	d.spend(int(reflect.TypeOf(v).Elem().Size()))
	read(d, v)
}

func (d *Decoder) findVariant(n *node) (string, bool) {
	tag := n.tag()
	found := d.seek(tag.name)
	d.push()
	defer d.pop(n, jx.Object)
	d.at(step{key: tag.name}, tag.node, false)
	if !found {
		d.missing()
		return "", false
	}
	return d.text()
}

// seek moves to the value of one key of the object at hand, if it has that key.
func (d *Decoder) seek(key string) bool {
	for first := true; d.in.more(first, '}'); first = false {
		if string(d.nextKey()) == key {
			return true
		}
		d.passOver()
	}
	return false
}

// findTag merges the variants' first fields, where the generator puts the
// property that names each.
func (n *node) findTag() field {
	tag := field{node: newNode(stringKind)}
	tag.enum = newEnum(nil)
	for _, v := range n.variants {
		tag.name = v.fields[0].name
		tag.enum.add(v.fields[0].enum.values[0])
	}
	return tag
}
