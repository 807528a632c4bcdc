package importer

import (
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// mapper turns one schema into Go types.
type mapper struct {
	*importer
	*source
	entry        string // the Go name of what the schema belongs to
	input        bool
	withoutRules bool                // the types carry no rules, because a schema file or the server has them
	aliases      map[string][]string // former names, by the pointer of a property

	structs map[string]*decl // by identity
	entered map[string]bool  // the lists and maps being mapped
	allowed map[*diag.Rule]bool
	inexact bool // the schema says more than the types and their tags
}

// value is the Go for a schema.
type value struct {
	typ          goType
	description  string
	keywords     annotations.Keywords
	defaultValue jsonschema.Value
	nullable     bool
	hasZero      bool // the type's zero value may be valid
	size         int
}

// label holds the words from which a type gets its name.
type label struct {
	owner, name string
	description string // from a definition, and so shared by all its uses
}

func (l label) decl() *decl {
	return &decl{short: l.name, long: l.owner + l.name, description: l.description}
}

// nodeSize is the approximate size of a schema without its description and keywords.
const nodeSize = 24

// value maps a value that is valid if it satisfies all the schemas in any one of the lists.
func (m *mapper) value(at label, lists ...[]*jsonschema.Schema) value {
	var choices []choice
	var kinds jsonschema.Type
	for _, schemas := range lists {
		more := choicesOf(schemas...)
		// A branch that nothing satisfies still names types, and the generator would report that the Go type
		// cannot hold them.
		hasDeadBranch := slices.ContainsFunc(more, func(c choice) bool { return jsonschema.TypesOf(c...) == 0 })
		if more == nil || hasDeadBranch || len(choices) > maxChoices || len(m.structs) > maxObjects {
			m.inexact = true
			return value{typ: m.untyped()}
		}
		for _, c := range more {
			kinds |= jsonschema.TypesOf(c...)
			if jsonschema.TypesOf(c...)&^jsonschema.Null != 0 && !slices.ContainsFunc(choices, func(other choice) bool { return slices.Equal(c, other) }) {
				choices = append(choices, c)
			}
		}
	}
	if choices == nil {
		m.inexact = true
		return value{typ: m.untyped()}
	}
	common := shared(choices)
	v := value{
		description: jsonschema.First("description", common...).Text, defaultValue: jsonschema.First("default", common...),
		nullable: kinds&jsonschema.Null != 0, hasZero: true, size: nodeSize,
	}
	if name, description := definition(common); name != "" {
		at = label{m.entry, name, description}
	}
	kinds &^= jsonschema.Null
	if len(kinds.Names()) > 1 {
		m.mixed(&v, choices)
	} else {
		m.typed(&v, at, choices, kinds)
	}
	m.annotate(&v, at, choices, kinds)
	v.size += len(v.description)
	if d, ok := v.typ.(*decl); ok && d.description == v.description {
		v.description = "" // a field inherits the description of its type
	}
	for _, k := range v.keywords {
		v.size += len(k.String()) + len(`"":,`)
	}
	return v
}

func (m *mapper) untyped() goType {
	if m.forwards {
		return rawType // an any cannot tell null from absent
	}
	if !m.input && m.hasSecrets && !m.client {
		return rawType // an any could carry a write-only field out
	}
	return anyType
}

// mixed maps a value that can have several types, which Go must leave untyped.
func (m *mapper) mixed(v *value, choices []choice) {
	m.inexact = m.inexact || len(choices) > 1 || jsonschema.TypesOf(choices[0]...) != jsonschema.Any || hasRules(choices[0])
	v.typ, v.nullable = m.untyped(), false
}

func (m *mapper) typed(v *value, at label, choices []choice, kind jsonschema.Type) {
	for _, c := range choices {
		m.inexact = m.inexact || slices.ContainsFunc(c, isConditional)
	}
	values := m.values(choices)
	switch {
	case values != nil && kind == jsonschema.String:
		d := at.decl()
		for _, value := range values {
			d.values, v.size = append(d.values, value.Text), v.size+len(value.Text)+len(`"",`)
		}
		v.typ, v.hasZero = m.share(d), slices.Contains(d.values, "")
		return
	case values != nil && kind&jsonschema.Number != 0:
		for _, value := range values {
			m.add(v, "enum", value.Text)
		}
		v.typ = m.number(choices, kind)
		return
	case values != nil, !jsonschema.First("enum", choices[0]...).Missing(), !jsonschema.First("const", choices[0]...).Missing():
		m.inexact = true
	}
	switch kind {
	case jsonschema.Object:
		m.object(v, at, choices)
	case jsonschema.Array:
		m.list(v, at, choices)
	case jsonschema.String:
		v.typ = m.text(choices)
	case jsonschema.Boolean:
		v.typ = known{name: "bool"}
	default:
		v.typ = m.number(choices, kind)
	}
	if len(choices) == 1 {
		m.addAssertions(v, choices[0], kind)
	} else if d, _ := v.typ.(*decl); d == nil || d.tag == "" {
		m.inexact = true
	}
}

func isConditional(s *jsonschema.Schema) bool {
	return s.Has("not", "if", "contains", "unevaluatedItems") || s.Dependencies() != nil
}

func (m *mapper) list(v *value, at label, choices []choice) {
	var lists [][]*jsonschema.Schema
	for _, c := range choices {
		var items []*jsonschema.Schema
		for _, s := range c {
			if s.Has("prefixItems", "contains", "unevaluatedItems") {
				m.inexact, v.typ = true, sliceOf{m.untyped()}
				return
			}
			items = append(items, s.Sub("items"))
		}
		lists = append(lists, items)
	}
	v.typ = sliceOf{m.element(v, at, choices, lists, true)}
}

// element maps the items of a list or the values of a map. Rules that the field's tag cannot express
// go on a named type.
func (m *mapper) element(container *value, at label, choices []choice, lists [][]*jsonschema.Schema, inList bool) goType {
	id := identity(choices)
	if m.entered[id] {
		m.inexact = true
		return m.untyped()
	}
	m.entered[id] = true
	defer delete(m.entered, id)

	at.name, at.description = singular(at.name), ""
	item := m.value(at, lists...)
	container.size += item.size
	if item.nullable {
		m.addNullable(&item)
	}
	var own annotations.Keywords
	for _, k := range item.keywords {
		if inList && k.Suits&annotations.Array == 0 {
			container.keywords = append(container.keywords, k)
		} else {
			own = append(own, k)
		}
	}
	d, isNamed := item.typ.(*decl)
	switch tagText, ok := own.Spell(); {
	case !ok || sanitize(tagText) != tagText || strings.Contains(tagText, "\n"):
		m.inexact = true
	case isNamed && own == nil && item.description != "" && d.description == "" && !d.recursive && d.tag == "" && !d.building:
		described := *d
		described.description = item.description
		item.typ = m.share(&described)
	case own != nil || item.description != "" && !m.withoutRules:
		alias := at.decl()
		alias.alias, alias.description, alias.keywords = item.typ, item.description, own
		if isNamed {
			alias.short, alias.long = alias.short+"Item", alias.long+"Item"
		}
		item.typ = m.share(alias)
	}
	if item.nullable && !canBeNil(item.typ) {
		return pointerTo{item.typ}
	}
	return item.typ
}

// share returns an earlier declaration that is interchangeable with d, or else d.
func (m *mapper) share(d *decl) *decl {
	if m.client || d.recursive {
		return d
	}
	signature := d.signature()
	if m.shared[signature] == nil {
		m.shared[signature] = d
	}
	return m.shared[signature]
}
