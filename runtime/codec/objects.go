package codec

import (
	"github.com/go-faster/jx"
)

// Alias is a field's former name, or its name in a .proto file. It is accepted but not published.
type Alias struct{ Old, New string }

// presence is what an object has said about one field.
type presence uint8

const (
	unsent   presence = iota
	misspelt          // an unknown key seems meant for it
	blank             // sent, but meaning that it was left out
	sent
)

// stage is how far a struct has been read.
type stage uint8

const (
	atStart     stage = iota
	inSent            // the field at hand was sent
	inDefault         // the field at hand is being read from its default
	amongUnsent       // all that was sent has been read
)

// objectState is what [Decoder.Next] needs to go on with a struct.
type objectState struct {
	node      *node
	aliases   []Alias
	stage     stage
	inText    bool // the object was sent in a string
	filling   bool // nothing was sent for the struct
	isMessage bool // a protobuf message, in which null means that a field is not set
	next      int  // the field that is likely to come next
	count     int  // the members so far that count as properties
	fields    int  // where the struct's part of Decoder.presence begins
	strays    int  // where its part of Decoder.strays begins
}

// Object starts to read a struct. [Decoder.Next] must then be called until it returns false.
//
//go:noinline
func (d *Decoder) Object(aliases ...Alias) {
	inText, stage := d.unionInText, amongUnsent
	d.unionInText = false
	if !d.filling {
		ok, entered := d.open(jx.Object)
		if !ok {
			d.notObject = true
			return
		}
		inText, stage = inText || entered, atStart
	}
	o := &d.push().object
	o.node, o.aliases, o.stage, o.inText, o.filling = d.node, aliases, stage, inText, d.filling
	o.fields, o.strays = len(d.presence), len(d.strays)
	d.presence = append(d.presence, make([]presence, len(d.node.fields))...)
}

// Next moves to the struct's next field that has a value to read, whether sent
// or default. It deals with every other key itself.
func (d *Decoder) Next() bool {
	if d.notObject {
		d.notObject = false
		return false
	}
	f := d.top
	o := &f.object
	switch o.stage {
	case inSent:
		d.hashMember()
		if d.absent {
			d.presence[o.fields+f.rank] = blank
		} else {
			o.count++
		}
		fallthrough
	case atStart:
		if d.nextSent(f) {
			return true
		}
	case inDefault:
		d.defaults--
		d.leave()
	}
	return d.nextUnsent()
}

// NoArguments reads the arguments of a function that has none.
func NoArguments(d *Decoder, _ any) {
	d.Object()
	d.Next()
}

// nextSent moves to the next field that was sent, or else past the end of the object.
func (d *Decoder) nextSent(f *frame) bool {
	o := &f.object
	n := o.node
	for d.in.more(o.stage == atStart, '}') {
		o.stage = inSent
		i := o.next
		// Models mostly keep the schema's order, which saves parsing the key and looking it up.
		if i >= n.shown || !d.in.consume(n.fields[i].prefix) {
			key := d.nextKey()
			var known bool
			if i, known = n.field(key, o.aliases); !known || i >= n.shown && d.defaults == 0 {
				d.stray(view(key))
				f = d.top // reading the value may have moved the frames
				o = &f.object
				continue
			}
		}
		field := &n.fields[i]
		f.key, f.rank, f.hidden, f.optional = field.name, i, false, !field.required
		d.Field, d.node, d.absent = field.name, field.node, false
		if d.presence[o.fields+i] >= blank {
			d.duplicate(otherNames(field.name, o.aliases)...)
			continue
		}
		d.presence[o.fields+i], o.next = sent, i+1
		return true
	}
	if len(d.strays) > o.strays {
		d.reportStrays()
	}
	o.next = 0
	return false
}

// nextUnsent moves to the next field that was not sent and has a default, or
// else leaves the struct. It reports required fields on the way.
func (d *Decoder) nextUnsent() bool {
	o := &d.top.object
	n, fields := o.node, d.presence[o.fields:]
	o.stage, d.filling = amongUnsent, o.filling
	for i := o.next; i < len(fields); i++ {
		if fields[i] == sent || fields[i] == misspelt {
			continue
		}
		f := &n.fields[i]
		if f.required && !o.filling {
			d.at(step{key: f.name, rank: i}, f.node, false)
			d.missing()
		} else if f.fills {
			d.at(step{key: f.name, rank: i}, f.node, false)
			d.Field, o.next, d.filling = f.name, i+1, f.fallback == nil
			if !d.filling {
				o.stage = inDefault
				d.defaults++
				d.enter(f.fallback)
			}
			return true
		}
	}
	d.presence = d.presence[:o.fields]
	d.pop(n, jx.Object)
	if !o.filling && !n.count.holds(o.count) {
		d.miscounted(o.count, "property", "Properties")
	}
	if o.inText {
		d.closeText()
	}
	return false
}

func (d *Decoder) missing() {
	d.report("required", func() string { return "missing; must be " + d.node.wanted() })
}

// field finds a field by its name, or by an alias.
func (n *node) field(key []byte, aliases []Alias) (index int, ok bool) {
	for _, alias := range aliases {
		if alias.Old == string(key) {
			key = []byte(alias.New)
		}
	}
	index, ok = n.byName[string(key)]
	return index, ok
}

func otherNames(name string, aliases []Alias) (names []string) {
	for _, alias := range aliases {
		if alias.New == name {
			names = append(names, alias.Old)
		}
	}
	return names
}

func (d *Decoder) duplicate(otherNames ...string) {
	d.skip()
	d.report("duplicate", func() string {
		if otherNames == nil {
			return "must be given only once"
		}
		return "must be given only once, and not also under its other name " + listed(otherNames, quote)
	})
}
