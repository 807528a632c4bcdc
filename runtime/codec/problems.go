package codec

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

// defaultMaxProblems keeps a reply short enough for a model to act on.
const defaultMaxProblems = 20

// Problem is one thing wrong with a call's arguments.
type Problem struct {
	Path    string `json:"path"` // a JSON Pointer
	Code    string `json:"code"` // the keyword that failed, or unknown, duplicate or invalid
	Message string `json:"message"`

	place string // Path as a person writes it
}

// Problems is all that is wrong with a call's arguments, in the order of the
// schema's properties, whatever the order in which they were sent.
type Problems struct {
	List []Problem
	More int // how many did not fit in List
}

// Invalid returns a single problem with a top-level argument, for a check that follows decoding.
func Invalid(argument, message string) *Problems {
	path := []step{{key: argument}}
	return &Problems{List: []Problem{{pointer(path), "invalid", message, place(path)}}}
}

// Text returns the message for a model that called name.
func (p *Problems) Text(name string) string {
	parts := make([]string, 0, 6+4*len(p.List))
	parts = append(parts, "Invalid arguments for ", name, ": ", counted(len(p.List)+p.More, "problem"), ".")
	for _, problem := range p.List {
		parts = append(parts, "\n- ", problem.place, ": ", problem.Message)
	}
	if p.More > 0 {
		parts = append(parts, "\n- and "+strconv.Itoa(p.More)+" more")
	}
	return strings.Join(parts, "")
}

// step is the way from a container to one of its members.
type step struct {
	key     string
	rank    int // an item's index or a field's position; other keys come first, by name
	isIndex bool
	hidden  bool // the key is part of a write-only map
}

const unranked = -1

// compareSteps looks at no more of a key than can be shown, so that a long one
// is not read again for each problem below it.
func compareSteps(a, b step) int {
	if a.rank != b.rank {
		return a.rank - b.rank
	}
	return cmp.Or(strings.Compare(a.key[:min(len(a.key), headSize)], b.key[:min(len(b.key), headSize)]), len(a.key)-len(b.key))
}

const wholeArguments = "arguments"

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// pointer writes a path as a JSON Pointer, which ends before a hidden key.
func pointer(path []step) string {
	b := make([]byte, 0, 64)
	for _, s := range path {
		switch {
		case s.hidden:
			return string(b)
		case s.isIndex:
			b = strconv.AppendInt(append(b, '/'), int64(s.rank), 10)
		default:
			b = append(append(b, '/'), pointerEscaper.Replace(cut(s.key))...)
		}
	}
	return string(b)
}

// place writes a path as in lines[0].quantity or labels["a b"].
func place(path []step) string {
	b := make([]byte, 0, 64)
	for i, s := range path {
		switch key := cut(s.key); {
		case s.hidden:
			b = append(b, hidden...)
		case s.isIndex:
			b = append(strconv.AppendInt(append(b, '['), int64(s.rank), 10), ']')
		case isWord(key):
			if i > 0 {
				b = append(b, '.')
			}
			b = append(b, key...)
		case i == 0:
			b = append(b, quote(key)...)
		default:
			b = append(b, "["+quote(key)+"]"...)
		}
	}
	return string(b)
}

// findings keeps the first problems in path order, and counts the rest.
type findings struct {
	kept    []finding
	total   int
	repeats int    // how many of total only said again what is kept
	path    []step // scratch
}

// finding is a problem that is not yet worded. That waits until it is known
// to be among the first, so that a million bad items cost little more than
// good ones, in whatever order they come.
type finding struct {
	path    []step
	code    string
	message func() string

	// What was at hand, for message to see again.
	node   *node
	got    token
	secret bool
}

// report records a problem at the current place.
func (d *Decoder) report(code string, message func() string) {
	if d.isOutsideProbe() {
		return
	}
	f, maxProblems := &d.found, cmp.Or(d.opts.MaxProblems, defaultMaxProblems)
	f.total++
	f.path = slices.Grow(f.path[:0], len(d.frames))
	for i := range d.frames {
		f.path = append(f.path, d.frames[i].step)
	}
	order := func(i int) int { return slices.CompareFunc(f.kept[i].path, f.path, compareSteps) }
	i := len(f.kept)
	if i > 0 && order(i-1) >= 0 { // most problems are found in order
		i = sort.Search(i, func(i int) bool { return order(i) >= 0 })
	} else if i == maxProblems {
		return
	}
	for ; i < len(f.kept) && order(i) == 0; i++ {
		if f.kept[i].code == code && code != "invalid" {
			f.repeats++ // the same key was sent again
			return
		}
	}
	f.kept = slices.Insert(slices.Grow(f.kept, maxProblems+1-len(f.kept)), i, finding{f.path, code, message, d.node, d.got, d.secret()})
	if f.path = nil; len(f.kept) > maxProblems {
		f.path, f.kept = f.kept[maxProblems].path, f.kept[:maxProblems]
	}
}

// problems words what was found, once the pass is over.
func (d *Decoder) problems() *Problems {
	f := &d.found
	if f.total == 0 {
		return nil
	}
	p := &Problems{List: make([]Problem, 0, len(f.kept)), More: f.total - f.repeats - len(f.kept)}
	for _, k := range f.kept {
		d.node, d.got, d.frames = k.node, k.got, append(d.frames[:0], frame{secret: k.secret})
		d.top = &d.frames[0]
		p.List = append(p.List, Problem{pointer(k.path), k.code, k.message(), cmp.Or(place(k.path), wholeArguments)})
	}
	return p
}

// reject records that the value at hand breaks a rule, unless it is a blank
// that may be taken for a field left out.
func (d *Decoder) reject(code string, message func() string) {
	switch {
	case len(d.frames) > 0 && d.top.atKey:
		d.report("propertyNames", func() string { return "bad key: " + message() })
	case len(d.frames) == 0 || !d.top.optional || !d.got.isBlank():
		d.report(code, message)
	case d.opts.Repair == RepairBlanks, d.top.object.isMessage && d.got.typ == jx.Null:
		d.absent = true
	case d.node.nullable:
		d.report(code, func() string { return message() + "; send null, without quotes, or leave it out" })
	default:
		d.report(code, func() string { return message() + "; to give no value, leave it out" })
	}
}
