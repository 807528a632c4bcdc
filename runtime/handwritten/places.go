package handwritten

import (
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

type schemas = []*jsonschema.Schema

// place holds the subschemas and rules for one position in the arguments, such as a property or an item.
type place struct {
	certain  schemas // the subschemas that apply to any value here
	possible schemas // certain, and the subschemas that apply only to some values
	chosen   schemas // the union branches that choose has selected
	goTypes  schemas // what the function's Go type takes here, if that is known
	types    jsonschema.Type
	unions   []union  // the unions that have no chosen branch
	names    []string // the names of an object's properties
	hidden   []string // the names that an edit has hidden
	edited   []string // those, and the names that it has narrowed
	wording  bool     // set while its unions are being described, to stop recursion

	// These are filled when first needed, since a schema may be recursive.
	rules   map[jsonschema.Type]*codec.Schema
	members map[string]*place
	narrow  map[*jsonschema.Schema]*place
}

// union is an anyOf or a oneOf.
type union struct {
	keyword  string
	branches schemas
}

// place returns the place for some schemas, and for all that they imply.
func (r *reader) place(start, goTypes schemas) *place {
	return r.placeOf(jsonschema.Certain(start...), nil, jsonschema.Possible(goTypes...))
}

func (r *reader) placeOf(certain, chosen, goTypes schemas) *place {
	var key strings.Builder
	for _, list := range []schemas{certain, chosen, goTypes} {
		for _, s := range list {
			key.WriteString(s.Pointer() + "\x00")
		}
		key.WriteString("\x01")
	}
	if p := r.places[key.String()]; p != nil {
		return p
	}
	p := &place{
		certain: certain, chosen: chosen, goTypes: goTypes, types: jsonschema.TypesOf(certain...),
		rules: map[jsonschema.Type]*codec.Schema{}, members: map[string]*place{}, narrow: map[*jsonschema.Schema]*place{},
	}
	r.places[key.String()] = p
	var optional schemas
	var required []string
	for _, s := range certain {
		for _, keyword := range []string{"anyOf", "oneOf"} {
			if branches := s.Subs(keyword); len(branches) > 0 && !anyOf(branches, func(b *jsonschema.Schema) bool { return slices.Contains(chosen, b) }) {
				p.unions, optional = append(p.unions, union{keyword, branches}), append(optional, branches...)
			}
		}
		p.hidden = append(p.hidden, s.Get(codec.HiddenKeyword).Texts()...)
		p.edited = append(p.edited, s.Get(codec.EditedKeyword).Texts()...)
		for _, d := range s.Dependencies() {
			optional = append(optional, d.Schema)
		}
		optional, required = append(optional, s.Subs("if", "then", "else")...), append(required, s.Required()...)
	}
	p.possible = slices.Concat(certain, jsonschema.Possible(optional...))
	for _, name := range append(jsonschema.PropertyNames(p.possible...), required...) {
		if !slices.Contains(p.names, name) && (p.admits(name) || p.requires(name)) {
			p.names = append(p.names, name)
		}
	}
	return p
}

func anyOf(list schemas, holds func(*jsonschema.Schema) bool) bool {
	return slices.ContainsFunc(list, holds)
}

func isFalse(s *jsonschema.Schema) bool { return s != nil && s.IsFalse() }

func (p *place) requires(name string) bool { return jsonschema.Requires(name, p.certain...) }

// values returns the values that enum or const allows here, or nil if there is no such list.
func (p *place) values() []jsonschema.Value {
	for _, s := range p.certain {
		if values := s.Values(); values != nil {
			return values
		}
	}
	return nil
}

// mentions reports whether any of the schemas describes a key, or says that it allows others.
func mentions(list schemas, key string) bool {
	return anyOf(list, func(s *jsonschema.Schema) bool {
		described := slices.Concat(jsonschema.Property(key, s), s.Subs("additionalProperties", "unevaluatedProperties"))
		return anyOf(described, func(s *jsonschema.Schema) bool { return !s.IsFalse() })
	})
}

// admits reports whether an object might be valid with a key.
func (p *place) admits(key string) bool {
	return !anyOf(jsonschema.Property(key, p.certain...), isFalse) && !anyOf(p.certain, func(s *jsonschema.Schema) bool {
		return isFalse(s.Sub("unevaluatedProperties")) && !mentions(jsonschema.Possible(s), key)
	})
}

// evadesEdit reports whether a key is an edited property's name, in any letter case. A
// function that is given JSON may pass it to encoding/json, which ignores the case.
func (p *place) evadesEdit(key string) bool {
	return slices.ContainsFunc(p.edited, func(name string) bool { return strings.EqualFold(name, key) })
}

// loses reports whether a key would go to a struct that has no field for it,
// though the schema does not say that such keys are allowed.
func (p *place) loses(key string) bool {
	lacksField := func(s *jsonschema.Schema) bool { return s.Has("properties") && !mentions(schemas{s}, key) }
	return anyOf(p.goTypes, lacksField) && !mentions(p.possible, key)
}

// member returns the place of a key's value.
func (r *reader) member(p *place, key string) *place {
	member := p.members[key]
	if member == nil {
		member = r.place(jsonschema.Property(key, p.certain...), jsonschema.Property(key, p.goTypes...))
		if slices.Contains(p.names, key) { // other keys are not cached, since a caller can send any number
			p.members[key] = member
		}
	}
	return member
}

// item returns the place of an array's item, and whether all later items have the same place.
func (r *reader) item(p *place, index int) (_ *place, last bool) {
	last = true
	at := func(list schemas) (items schemas) {
		for _, s := range list {
			if first := s.Subs("prefixItems"); index < len(first) {
				items, last = append(items, first[index]), false
			} else {
				items = append(items, s.Sub("items"))
			}
		}
		return items
	}
	item := r.place(at(p.certain), at(p.goTypes))
	return item, last
}

// branch returns the place under one branch of one of its unions.
func (r *reader) branch(p *place, s *jsonschema.Schema) *place {
	if p.narrow[s] == nil {
		p.narrow[s] = r.placeOf(jsonschema.Certain(append(slices.Clip(p.certain), s)...), append(slices.Clip(p.chosen), s), p.goTypes)
	}
	return p.narrow[s]
}

// choose selects a branch of each union, if the next value's type and constant
// properties fit only one. Repairs, defaults and problems then come from that
// branch alone.
func (r *reader) choose(p *place) *place {
	if p.unions == nil {
		return p
	}
	var texts map[string][]byte
	typ := r.nextType(p)
	if typ == jsonschema.Object {
		texts = r.d.PeekMembers()
	}
	for _, u := range p.unions {
		fitting := slices.DeleteFunc(slices.Clone(u.branches), func(s *jsonschema.Schema) bool {
			b := r.branch(p, s)
			return b.types&typ == 0 || slices.ContainsFunc(b.names, func(name string) bool { return rulesOut(r.member(b, name), texts[name]) })
		})
		if len(fitting) == 1 {
			return r.choose(r.branch(p, fitting[0]))
		}
	}
	return p
}

// rulesOut reports whether a string is none of a place's constants, even after
// the codec has repaired its letter case or taken a number out of quotes.
func rulesOut(p *place, text []byte) bool {
	values := p.values()
	return text != nil && values != nil && !slices.ContainsFunc(values, func(v jsonschema.Value) bool { return strings.EqualFold(v.Text, string(text)) })
}
