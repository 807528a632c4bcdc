package handwritten

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// reader checks one call at a time against its own copy of a schema.
type reader struct {
	validator *validator.Validator
	secrets   map[string]bool // the names of write-only properties
	places    map[string]*place
	root      *place
	start     *codec.Schema
	call
}

// call is the state of one pass.
type call struct {
	d         *codec.Decoder
	other     func(key string) bool // reads a member that the innermost object's rules do not name
	objects   []object              // these get their defaults last, so that no rule mistakes a default for a sent value
	steps     int                   // how many the validator has left
	rereading bool
}

type object struct {
	*place
	members map[string]any
}

// The validator tries every branch of a union, so nested ones can take exponential time.
const (
	baseSteps     = 50_000
	stepsPerValue = 100
)

// These estimate the bytes that a decoded value takes, with spare capacity, and that a small map takes.
const (
	bytesPerValue  = 100
	bytesPerObject = 300
)

func newReader(written, goTypes string) *reader {
	tree, err := jsonschema.Parse([]byte(written))
	typed, typedErr := jsonschema.Parse([]byte(goTypes))
	v, faults := validator.Compile(tree)
	if err != nil || typedErr != nil || faults != nil {
		panic(fmt.Sprint("handwritten: damaged schema; run go generate: ", err, typedErr, faults))
	}
	r := &reader{validator: v, secrets: jsonschema.SecretNames(v.Root), places: map[string]*place{}, start: codec.NewSchema(`{}`)}
	if jsonschema.WriteOnly(jsonschema.Reachable(v.Root)...) {
		r.start = codec.NewSchema(`{"items":{"writeOnly":true}}`) // tells the codec that values may be secret
	}
	v.Step = func() {
		if r.steps--; r.steps < 0 {
			r.d.Stop("must be simpler: they nest too many alternatives to check")
		}
	}
	r.root = r.place(schemas{v.Root}, schemas{jsonschema.Read(typed)})
	return r
}

// decode returns the arguments, repaired and with their defaults.
func (r *reader) decode(args []byte, opts codec.Options) (repaired []byte, problems *codec.Problems) {
	defer func() { r.call = call{} }()
	opts.Other = func(_ *codec.Decoder, key string) bool { return r.other(key) }
	problems = codec.Decode(r.start, args, opts, func(d *codec.Decoder) {
		r.call = call{d: d, steps: baseSteps}
		if value := r.value(r.root); d.Found() == 0 {
			for _, o := range r.objects {
				r.fill(o, nil)
			}
			d.Spend(len(args))
			repaired = marshal(value)
		}
	})
	return repaired, problems
}

// fill adds defaults, and the defaults inside those, unless they lead in a circle.
func (r *reader) fill(o object, filling []*place) {
	for _, name := range o.names {
		member := r.member(o.place, name)
		fallback := jsonschema.First("default", member.certain...)
		if _, sent := o.members[name]; sent || fallback.Missing() || slices.Contains(filling, member) {
			continue
		}
		r.d.Spend(bytesPerValue + len(fallback.JSON()))
		o.members[name] = fallback.Any()
		if inner, ok := o.members[name].(map[string]any); ok {
			r.fill(object{member, inner}, append(filling, member))
		}
	}
}

var typeOfToken = [...]jsonschema.Type{
	jx.String: jsonschema.String, jx.Number: jsonschema.Number, jx.Bool: jsonschema.Boolean,
	jx.Array: jsonschema.Array, jx.Object: jsonschema.Object, jx.Null: jsonschema.Null, jx.Invalid: 0,
}

// nextType returns the type to read the next value as. That is its own type,
// or else the only type that the codec could repair it to, or else none.
func (r *reader) nextType(p *place) jsonschema.Type {
	if typ := p.types & typeOfToken[r.d.PeekType()]; typ != 0 || !isOneType(p.types) {
		return typ
	}
	return p.types &^ jsonschema.Null
}

// value reads the next value. It returns nil if that has a problem, or if nothing needs it.
func (r *reader) value(p *place) (value any) {
	d, before := r.d, r.d.Found()
	d.Spend(bytesPerValue)
	if !r.rereading {
		r.steps += stepsPerValue
	}
	p = r.choose(p)
	typ := r.nextType(p)
	if typ == 0 {
		d.Follow(r.codecRules(p, p.types))
		d.Mistyped()
		return nil
	}
	d.Follow(r.codecRules(p, typ))
	checked := typ&(jsonschema.Object|jsonschema.Array) == 0 || p.unions != nil || anyOf(p.certain, hasRulesOnTheWhole)
	if checked {
		defer d.Passed(d.Mark()) // the checks need all of the value, even after a problem elsewhere
	}
	switch typ {
	case jsonschema.Object:
		value = r.object(p)
	case jsonschema.Array:
		value = r.array(p)
	default:
		codec.Any(d, &value)
	}
	if number, ok := value.(json.Number); ok && d.Found() == before && jsonschema.TooManyDigits(string(number)) {
		d.Reject("invalid", fmt.Sprintf("have at most %d digits", jsonschema.MaxDigits))
	}
	if checked && !d.Absent() {
		r.check(p, value, d.Found() == before)
	}
	if !d.Keeping() {
		return nil
	}
	return value
}

func (r *reader) array(p *place) []any {
	var item *place
	items, same := []any{}, false
	r.d.Items(func(index int) {
		if !same {
			item, same = r.item(p, index)
		}
		if value := r.value(item); r.d.Keeping() {
			items = append(items, value)
		}
	})
	return items
}

// object returns nil if the next value is not one.
func (r *reader) object(p *place) any {
	d, members, outer := r.d, map[string]any{}, r.other
	defer func() { r.other = outer }()
	d.Spend(bytesPerObject)
	isHostKey := func(string) bool { return false }
	if outer == nil && !r.rereading { // the arguments themselves
		isHostKey = d.HostKeys()
	}
	r.other = func(key string) bool {
		if isHostKey(key) || !p.admits(key) || p.loses(key) || p.evadesEdit(key) {
			return false
		}
		if _, again := members[key]; again {
			d.Duplicate()
			return true
		}
		if r.secrets[key] {
			d.Follow(writeOnly)
		}
		d.Spend(len(key))
		members[key] = r.value(r.member(p, key))
		return true
	}
	before, isObject := d.Found(), d.PeekType() == jx.Object
	for d.Object(); d.Next(); {
		name := d.Field
		if value := r.value(r.member(p, name)); !d.Absent() {
			members[name] = value
		}
	}
	if !isObject && len(members) == 0 && (d.Absent() || d.Found() > before) {
		return nil
	}
	if d.Found() == 0 {
		r.objects = append(r.objects, object{p, members})
	}
	return members
}

var writeOnly = codec.NewSchema(`{"writeOnly":true}`)
