package handwritten

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/mcpgen/mcpgen/internal/jsontree"
	"github.com/mcpgen/mcpgen/internal/schemafile"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// place is all that the schema asks of one value.
type place struct {
	certain  schemafile.Schemas
	possible schemafile.Schemas
	settled  schemafile.Schemas // the first branch of each union that certain has a branch of
	kinds    schemafile.Kinds
	unions   []union
	names    []string // of an object's properties
	fallback jsontree.Value
	own      schemafile.Schemas // for each of certain, what is left to the validator
	wording  bool               // its unions are being put into words

	// Made when first needed, since a schema may be recursive.
	guides  map[schemafile.Kinds]*codec.Schema
	members map[string]*place
}

// union is an anyOf or a oneOf of which no branch is yet known to be the one.
type union struct {
	keyword  string
	branches schemafile.Schemas
	narrowed []*place // the place under each branch
}

func (r *reader) place(schemas ...*jsonschema.Schema) *place {
	return r.narrowed(schemafile.Certain(schemas...), nil)
}

// narrowed returns the place for some schemas, where the unions that begin
// with the settled schemas need no more checking.
func (r *reader) narrowed(certain, settled schemafile.Schemas) *place {
	var key strings.Builder
	for _, s := range slices.Concat(certain, schemafile.Schemas{schemafile.Never}, settled) {
		key.WriteString(s.Location + " ")
	}
	if p := r.places[key.String()]; p != nil {
		return p
	}
	p := &place{
		certain: certain, settled: settled, kinds: r.file.Kinds(certain...),
		guides: map[schemafile.Kinds]*codec.Schema{}, members: map[string]*place{},
	}
	r.places[key.String()] = p
	var open schemafile.Schemas
	for _, s := range certain {
		rest := *s
		for _, u := range []struct {
			keyword  string
			branches *schemafile.Schemas
		}{{"anyOf", &rest.AnyOf}, {"oneOf", &rest.OneOf}} {
			if branches := *u.branches; len(branches) > 0 && !slices.Contains(settled, branches[0]) {
				p.unions = append(p.unions, union{u.keyword, branches, make([]*place, len(branches))})
			} else {
				*u.branches = nil
			}
		}
		rest.Ref, rest.AllOf = nil, nil
		open = append(open, &rest)
		p.own = append(p.own, ownRules(s, rest))
		if p.fallback.Missing() {
			p.fallback = r.file.Source(s).Get("default")
		}
	}
	p.possible = schemafile.Possible(open...)
	names := r.file.Names(p.possible...)
	for _, s := range certain {
		names = append(names, s.Required...)
	}
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && (p.admits(name) || p.requires(name)) {
			seen[name], p.names = true, append(p.names, name)
		}
	}
	return p
}

// ownRules leaves the validator only what reading a value's insides has not checked.
func ownRules(s *jsonschema.Schema, rest jsonschema.Schema) *jsonschema.Schema {
	if s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil {
		return s // these depend on all the others
	}
	rest.Properties, rest.PatternProperties, rest.AdditionalProperties = nil, nil, nil
	rest.Items, rest.AdditionalItems, rest.PrefixItems, rest.Items2020 = nil, nil, nil, nil
	return &rest
}

func (p *place) requires(name string) bool {
	return slices.ContainsFunc(p.certain, func(s *jsonschema.Schema) bool { return slices.Contains(s.Required, name) })
}

// admits reports whether an object might be valid with a key.
func (p *place) admits(key string) bool {
	if slices.ContainsFunc(schemafile.Member(key, p.certain...), schemafile.IsNever) {
		return false
	}
	return !slices.ContainsFunc(p.certain, func(s *jsonschema.Schema) bool {
		return schemafile.IsNever(s.UnevaluatedProperties) && !slices.ContainsFunc(schemafile.Possible(s), func(inner *jsonschema.Schema) bool {
			return schemafile.Member(key, inner) != nil || inner.AdditionalProperties == true ||
				inner.UnevaluatedProperties != nil && !schemafile.IsNever(inner.UnevaluatedProperties)
		})
	})
}

// member returns the place of one of p.names.
func (r *reader) member(p *place, name string) *place {
	if p.members[name] == nil {
		p.members[name] = r.place(schemafile.Member(name, p.certain...)...)
	}
	return p.members[name]
}

// item returns the place of an array's item, and whether later ones have the same.
func (r *reader) item(p *place, index int) (_ *place, last bool) {
	var schemas schemafile.Schemas
	last = true
	for _, s := range p.certain {
		first, schema := schemafile.Tuple(s)
		if index < len(first) {
			schema, last = first[index], false
		}
		schemas = append(schemas, schema)
	}
	return r.place(schemas...), last
}

func (r *reader) branch(p *place, u union, i int) *place {
	if u.narrowed[i] == nil {
		certain := schemafile.Certain(append(slices.Clip(p.certain), u.branches[i])...)
		u.narrowed[i] = r.narrowed(certain, append(slices.Clip(p.settled), u.branches[0]))
	}
	return u.narrowed[i]
}

// narrow settles each union of which the value at hand can only mean one
// branch, by its type and its constant properties. Repairs, defaults and
// problems then come from that branch alone.
func (r *reader) narrow(p *place) *place {
	if p.unions == nil {
		return p
	}
	kind := kindOfType[r.d.PeekType()]
	if p.kinds&kind == 0 && isOneKind(p.kinds) {
		kind = p.kinds &^ schemafile.Null // to be repaired, or else refused
	}
	var members map[string][]byte
	if kind == schemafile.Object {
		members = r.d.PeekMembers()
	}
	for _, u := range p.unions {
		var fitting []*place
		for i := range u.branches {
			if b := r.branch(p, u, i); b.kinds&kind != 0 && r.mayFit(b, members) {
				fitting = append(fitting, b)
			}
		}
		if len(fitting) == 1 {
			return r.narrow(fitting[0])
		}
	}
	return p
}

// mayFit reports whether no member is a string that the branch's constants rule out.
func (r *reader) mayFit(b *place, members map[string][]byte) bool {
	return !slices.ContainsFunc(b.names, func(name string) bool {
		if members[name] == nil {
			return false
		}
		sent := string(members[name])
		values := r.values(r.member(b, name))
		// The codec would repair another letter case, or a number in quotes.
		return values != nil && !slices.ContainsFunc(values, func(v jsontree.Value) bool { return strings.EqualFold(v.Text, sent) })
	})
}

// values returns the only ones that a place allows, or nil.
func (r *reader) values(p *place) []jsontree.Value {
	for _, s := range p.certain {
		if values := r.file.Values(s); values != nil {
			return values
		}
	}
	return nil
}

var kindOfType = [...]schemafile.Kinds{
	jx.String: schemafile.String, jx.Number: schemafile.Number, jx.Bool: schemafile.Boolean,
	jx.Array: schemafile.Array, jx.Object: schemafile.Object, jx.Null: schemafile.Null, jx.Invalid: 0,
}

func isOneKind(kinds schemafile.Kinds) bool { return len((kinds &^ schemafile.Null).Names()) == 1 }
