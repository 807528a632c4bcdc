package handwritten

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/go-faster/jx"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/mcpgen/mcpgen/internal/schemafile"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// reader checks one call at a time against its own copy of a schema.
type reader struct {
	file   *schemafile.File
	places map[string]*place
	root   *place
	start  *codec.Schema
	call
}

// call is the state of one pass.
type call struct {
	d       *codec.Decoder
	other   func(key string) bool // reads a member that the innermost object's rules do not name
	objects []object              // to get their defaults, once no rule can mistake those for something sent
	steps   int                   // that the validator has left

	rereading bool
}

type object struct {
	*place
	members map[string]any
}

// The validator tries every branch of a union, so nested ones can take
// exponential time, and it keeps an error for each value that fails.
const (
	baseSteps     = 50_000
	stepsPerValue = 100
	bytesPerValue = 100
)

func (r *reader) meter() map[string]jsonschema.ExtSchema {
	return map[string]jsonschema.ExtSchema{"steps": r}
}

// Validate is called by the validator for each schema that it applies.
func (r *reader) Validate(jsonschema.ValidationContext, any) error {
	if r.steps--; r.steps < 0 {
		r.d.Stop("must be simpler: they nest too many alternatives to check")
	}
	return nil
}

// decode returns the arguments, repaired and with their defaults.
func (r *reader) decode(args []byte, opts codec.Options) (value any, problems *codec.Problems) {
	defer func() { r.call = call{} }()
	opts.Other = func(_ *codec.Decoder, key string) bool { return r.other(key) }
	problems = codec.Decode(r.start, args, opts, func(d *codec.Decoder) {
		r.call = call{d: d, steps: baseSteps}
		value = r.value(r.root)
		for _, o := range r.objects {
			r.fill(o, nil)
		}
	})
	return value, problems
}

// fill adds defaults, and the defaults inside those, short of a circle.
func (r *reader) fill(o object, filling []*place) {
	for _, name := range o.names {
		member := r.member(o.place, name)
		if _, sent := o.members[name]; sent || member.fallback.Missing() || slices.Contains(filling, member) {
			continue
		}
		r.d.Spend(bytesPerValue + len(member.fallback.JSON()))
		o.members[name] = schemafile.Instance(member.fallback)
		if inner, ok := o.members[name].(map[string]any); ok {
			r.fill(object{member, inner}, append(filling, member))
		}
	}
}

// value reads the value at hand. What it returns counts only if there is no problem.
func (r *reader) value(p *place) (value any) {
	d, before := r.d, r.d.Found()
	d.Spend(bytesPerValue)
	if !r.rereading {
		r.steps += stepsPerValue
	}
	p = r.narrow(p)
	kind := p.kinds & kindOfType[d.PeekType()]
	if kind == 0 && isOneKind(p.kinds) {
		kind = p.kinds &^ schemafile.Null // the codec may yet repair it
	}
	if kind == 0 {
		d.Follow(r.guide(p, p.kinds))
		d.Mistyped()
		return nil
	}
	d.Follow(r.guide(p, kind))
	switch kind {
	case schemafile.Object:
		value = r.object(p)
	case schemafile.Array:
		value = r.array(p)
	default:
		codec.Any(d, &value)
	}
	if number, ok := value.(json.Number); ok && d.Found() == before && !schemafile.IsModest(string(number)) {
		d.Reject("invalid", fmt.Sprintf("have at most %d digits", schemafile.MaxDigits))
		return nil
	}
	if members, _ := value.(map[string]any); d.Found() > before {
		r.checkKeys(p, members)
		return nil
	}
	if !d.Absent() {
		r.check(p, value)
	}
	return value
}

func (r *reader) array(p *place) (items []any) {
	var item *place
	index, same := 0, false
	codec.Slice(r.d, &items, func(_ *codec.Decoder, v any) {
		if !same {
			item, same = r.item(p, index)
		}
		index++
		*v.(*any) = r.value(item)
	})
	return items
}

// object returns nil if the value is none.
func (r *reader) object(p *place) any {
	d, members := r.d, map[string]any{}
	var injected map[string]bool
	if r.other == nil { // the arguments themselves
		injected = d.HostKeys(slices.Collect(maps.Keys(d.PeekMembers())))
	}
	outer, isObject := r.other, d.PeekType() == jx.Object
	defer func() { r.other = outer }()
	r.other = func(key string) bool {
		switch _, again := members[key]; {
		case injected[key] || !p.admits(key):
			return false
		case again:
			d.Duplicate()
		case r.file.IsSecret(key):
			d.Follow(writeOnly)
			fallthrough
		default:
			d.Spend(len(key))
			members[key] = r.value(r.place(schemafile.Member(key, p.certain...)...))
		}
		return true
	}
	before := d.Found()
	for d.Object(); d.Next(); {
		name := d.Field()
		if value := r.value(r.member(p, name)); !d.Absent() {
			members[name] = value
		}
	}
	if !isObject && len(members) == 0 && (d.Absent() || d.Found() > before) {
		return nil
	}
	r.objects = append(r.objects, object{p, members})
	return members
}

var writeOnly = codec.NewSchema(`{"writeOnly":true}`)
