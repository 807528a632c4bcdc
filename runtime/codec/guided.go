package codec

import (
	"strings"

	"github.com/go-faster/jx"
)

// The methods in this file are for package handwritten. A schema that a person wrote can say
// more than a [Schema] can, and what it asks of a value can depend on the
// value. So that package picks the rules place by place, and adds the problems
// that only it can find.

// Follow makes s the rules for the value at hand.
func (d *Decoder) Follow(s *Schema) {
	secret := d.node.secret
	if d.node = s.rules().root; secret {
		d.node = d.node.asSecret()
	}
}

// Wanted says what a schema asks for, as in "an integer, at least 1".
func (s *Schema) Wanted() string { return s.rules().root.wanted() }

// PeekMembers returns the members of the object at hand, which may have been
// sent as JSON text, without reading it. A value that is not a string is nil.
func (d *Decoder) PeekMembers() map[string][]byte {
	defer d.refund(d.spent()) // the caller keeps the map only for a moment
	members := map[string][]byte{}
	typ := d.in.nextType()
	start := d.in.pos
	defer func() { d.in.pos = start }()
	if typ == jx.String {
		text, _ := d.unquote()
		if typ = jx.Raw(text).Type(); !isJSON(text) {
			return nil
		}
		d.enter(text)
		defer d.leave()
	}
	for first := true; typ == jx.Object && d.in.more(first, '}'); first = false {
		key := string(d.nextKey())
		d.spend(mapEntrySize + len(key))
		if members[key] = nil; d.in.nextType() == jx.String {
			members[key], _ = d.unquote()
		} else {
			d.passOver()
		}
	}
	return members
}

// PeekType returns the type of the value at hand.
func (d *Decoder) PeekType() jx.Type { return d.in.nextType() }

// Skip passes over the value at hand.
func (d *Decoder) Skip() { d.skip() }

// Items calls read to read each item of the array at hand.
func (d *Decoder) Items(read func(index int)) {
	d.array(func(i int) {
		level := d.spent()
		read(i)
		if !d.Keeping() {
			d.refund(level)
		}
	})
}

// Spend counts bytes against the limit on decoded size.
func (d *Decoder) Spend(size int) { d.spend(size) }

// Stop ends the pass with a single problem.
func (d *Decoder) Stop(message string) { panic(refusal(message)) }

// Found returns the number of problems so far.
func (d *Decoder) Found() int { return d.found.total }

// Absent reports whether the value just read stood for a field left out.
func (d *Decoder) Absent() bool { return d.absent }

// Hides reports whether the value just read must not be shown.
func (d *Decoder) Hides() bool { return d.mayHoldSecret() }

// Mistyped passes over the value at hand, and rejects it for its type.
func (d *Decoder) Mistyped() {
	d.next()
	d.mistyped()
}

// Duplicate passes over the value at hand, and rejects it for its repeated key.
func (d *Decoder) Duplicate() { d.duplicate() }

// Reject records that the value just read must keep a rule, such as "be even".
func (d *Decoder) Reject(code, rule string) {
	if d.got.text == nil && d.got.typ != jx.String && d.got.typ != jx.Null {
		d.reject(code, func() string { return "must " + rule }) // the type of a container tells nothing new
	} else {
		d.reject(code, func() string { return d.broken(rule) })
	}
}

// RejectKey records a problem with one key of the object just read.
func (d *Decoder) RejectKey(key, code, message string) {
	n := d.node
	rank, known := n.byName[key]
	if !known {
		rank = unranked
	}
	d.push()
	d.at(step{key: key, rank: rank, hidden: !known && d.top.secret}, anyValue, false)
	d.report(code, func() string { return message })
	d.pop(n, jx.Object)
}

// Reread has read go over the value just read again, given as JSON, without repair.
func (d *Decoder) Reread(json []byte, read func()) {
	n, repair := d.node, d.opts.Repair
	d.opts.Repair = Strict
	d.enter(json)
	read()
	d.leave()
	d.node, d.opts.Repair = n, repair
}

// HostKeys returns a test for those keys of the arguments, which are at hand,
// that are to be dropped unless the tool declares them.
func (d *Decoder) HostKeys() func(key string) bool {
	_, n8n := d.PeekMembers()[n8nKey]
	return func(key string) bool { return d.isHostKey(key, n8n) }
}

// other offers the value of a key that the rules do not list to [Options.Other].
func (d *Decoder) other(key string) bool {
	d.at(step{key: key, rank: unranked, hidden: d.top.secret}, anyValue, false)
	if !d.opts.Other(d, strings.Clone(key)) {
		return false
	}
	d.hashMember()
	return true
}
