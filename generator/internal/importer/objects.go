package importer

import (
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

func (m *mapper) object(v *value, at label, choices []choice) {
	id := identity(choices)
	d := m.structs[id]
	if d == nil {
		d = m.union(at, choices)
		if d == nil {
			d = m.structType(at, choices)
		}
	}
	switch {
	case d == nil:
		v.typ = m.mapType(v, at, choices)
		return
	case d.building:
		d.recursive, m.allowed[diag.Recursion] = true, m.allowed[diag.Recursion] || m.input
	}
	v.typ, v.size = d, v.size+d.size
}

func isClosed(c choice) bool {
	return slices.ContainsFunc(c, func(s *jsonschema.Schema) bool {
		return s.Rules["additionalProperties"].IsFalse() || s.Rules["unevaluatedProperties"].IsFalse()
	})
}

// fitsStruct reports whether a struct can hold all that a choice describes.
func (s *source) fitsStruct(c choice) bool {
	names := propertiesOf(c)
	return s.namesAllKeys(c) && (names != nil || isClosed(c)) && !slices.ContainsFunc(names, func(name string) bool { return !annotations.CanName(name) })
}

// structType returns a struct with the fields of all the choices, or nil if a choice needs a map.
func (m *mapper) structType(at label, choices []choice) *decl {
	var keys []string
	for _, c := range choices {
		if !m.fitsStruct(c) {
			return nil
		}
		keys = append(keys, propertiesOf(c)...)
	}
	d, id := at.decl(), identity(choices)
	m.structs[id], d.building = d, true
	m.addFields(d, choices, keys)
	d.building = false
	m.structs[id] = m.share(d)
	return m.structs[id]
}

func (m *mapper) addFields(d *decl, choices []choice, keys []string) {
	for _, s := range choices[0] {
		// A struct has a single list of keys, and cannot express a rule about their names.
		closedEarly := s.Rules["additionalProperties"].IsFalse() && len(s.Subs("properties")) != len(propertiesOf(choices[0]))
		m.inexact = m.inexact || closedEarly || m.limitsKeys(s)
	}
	names, seen := scope{}, map[string]bool{}
	owner := strings.TrimSuffix(d.long, "Input")
	for _, key := range keys {
		if seen[key] {
			continue
		}
		seen[key] = true
		var lists [][]*jsonschema.Schema
		required := true
		for _, c := range choices {
			isRequired := jsonschema.Requires(key, c...)
			required = required && isRequired
			if isRequired || describes(c, key) {
				lists = append(lists, jsonschema.Property(key, c...))
			}
		}
		lists = append(lists, conditional(key, choices)...)
		name := names.claim(exportedName(key))
		at := label{owner: owner, name: name}
		if key == "result" && len(keys) == 1 && !m.input && d.long == m.entry+"Result" {
			at = label{name: d.long} // the struct is only a wrapper
		}
		v := m.value(at, lists...)
		if len(lists[0]) > 0 {
			for _, alias := range m.aliases[lists[0][0].Pointer()] {
				m.add(&v, "alias", alias)
			}
		}
		f := m.newField(v, required)
		f.name, f.key = name, key
		if _, ok := f.keywords.Spell(); !ok {
			m.inexact = true
		}
		d.fields, d.size = append(d.fields, f), min(d.size+v.size+2*len(key)+len(`"":,"",`), 2*enormous)
	}
}

// conditional returns the schemas that conditions apply to a property. Its field must be able to hold
// those types too.
func conditional(key string, choices []choice) (lists [][]*jsonschema.Schema) {
	for _, c := range choices {
		for _, s := range conditions(c) {
			if property := s.Property(key); property != nil && jsonschema.TypesOf(property) != 0 && (jsonschema.TypesOf(property) != jsonschema.Any || describesContents(property)) {
				lists = append(lists, []*jsonschema.Schema{property})
			}
		}
	}
	return lists
}

// newField wraps a value's type so that absent, null and zero stay distinct wherever the schema treats
// them differently.
func (m *mapper) newField(v value, required bool) field {
	f := field{typ: v.typ, description: v.description}
	hasDefault := !v.defaultValue.Missing() && v.defaultValue.Type != jsonschema.Null
	if hasDefault && m.input && !required {
		f.defaultValue = v.defaultValue.JSON()
	}
	d, _ := v.typ.(*decl)
	isStruct := d != nil && d.values == nil && d.tag == ""
	var pointer bool
	switch {
	case v.nullable && m.needsNullable(v, required):
		f.typ = (nullable{v.typ})
		if isStruct && d.building {
			f.typ = nullable{pointerTo{d}}
		}
	case v.nullable:
		m.addNullable(&v)
		pointer = true
	case required:
		pointer = isStruct && d.building
	case m.client || isStruct:
		pointer = true
	default:
		pointer = v.hasZero && (!hasDefault || !m.input)
	}
	if pointer && !canBeNil(f.typ) {
		f.typ = pointerTo{f.typ}
	}
	_, isPointer := f.typ.(pointerTo)
	_, isNullable := f.typ.(nullable)
	_, isKnown := f.typ.(known)
	switch {
	case required && m.input && (isPointer || hasDefault):
		m.add(&v, "required", "true")
	case required && m.client && m.input && canBeNil(f.typ) && !v.nullable && f.typ != anyType:
		f.omit = "omitzero" // nil would be sent as null
	case required, hasDefault && m.input && !m.withoutRules && !isPointer:
	case isNullable, !isPointer && (canBeNil(f.typ) || isKnown && f.typ.(known).pkg != ""):
		f.omit = "omitzero"
	default:
		f.omit = "omitempty"
	}
	m.allowed[diag.Untyped] = m.allowed[diag.Untyped] || m.input && (f.typ == anyType || f.typ == rawType)
	f.keywords = v.keywords
	return f
}

// needsNullable reports whether a field that may be null needs more than a pointer.
func (m *mapper) needsNullable(v value, required bool) bool {
	if !m.input {
		return !m.client // only a Nullable is written as null
	}
	return !required && v.defaultValue.Type != jsonschema.Null && (m.client || v.defaultValue.Missing())
}

func (m *mapper) limitsKeys(s *jsonschema.Schema) bool {
	keys := jsonschema.Certain(s.Sub("propertyNames"))
	return hasRules(keys) || m.values([]choice{keys}) != nil || undecidedUnion(keys) != nil
}

// mapType maps an object whose keys are not all known.
func (m *mapper) mapType(v *value, at label, choices []choice) goType {
	var lists [][]*jsonschema.Schema
	for _, c := range choices {
		var values []*jsonschema.Schema
		for _, s := range c {
			m.inexact = m.inexact || m.limitsKeys(s)
			if len(s.Subs("properties", "patternProperties", "unevaluatedProperties"))+len(s.Required()) > 0 || isConditional(s) {
				m.inexact = true
				return mapOf{m.untyped()}
			}
			values = append(values, jsonschema.Property("", s)...)
		}
		lists = append(lists, values)
	}
	return mapOf{m.element(v, at, choices, lists, false)}
}

// union returns an interface for choices that one property tells apart. It returns nil unless each
// variant's struct can be named after its value of that property.
func (m *mapper) union(at label, choices []choice) *decl {
	if len(choices) < 2 || m.withoutRules || m.forwards || propertiesOf(shared(choices)) != nil {
		return nil
	}
	var written strings.Builder
	for _, s := range slices.Concat(choices...) {
		written.WriteString(s.JSON())
	}
	if strings.Contains(written.String(), `"$ref"`) {
		written.WriteString(m.tree.Get("$defs").JSON() + m.tree.Get("definitions").JSON())
	}
	key := unionKey{written.String(), m.input}
	if known := m.unions[key]; known.decl != nil {
		m.inexact = m.inexact || known.inexact
		for rule, allowed := range known.allowed {
			m.allowed[rule] = m.allowed[rule] || allowed
		}
		return known.decl
	}
	for _, tag := range propertiesOf(choices[0]) {
		if names := m.variantNames(tag, choices); names != nil {
			d := at.decl()
			m.structs[identity(choices)], d.tag, d.building = d, tag, true
			for _, name := range names {
				d.variants = append(d.variants, &decl{name: m.names.claim(name)})
			}
			for i, c := range choices {
				variant := d.variants[i]
				variant.long, variant.description = variant.name, jsonschema.First("description", c[len(shared(choices)):]...).Text
				m.addFields(variant, []choice{c}, slices.DeleteFunc(propertiesOf(c), func(key string) bool { return key == tag }))
				d.size += variant.size + 4*nodeSize
			}
			d.building, m.unions[key] = false, knownUnion{d, m.inexact, m.allowed}
			return d
		}
	}
	return nil
}

// A union is declared once for all tools, because the names of its variants can be declared only once.
type (
	unionKey struct {
		schemas string
		input   bool
	}
	knownUnion struct {
		decl    *decl
		inexact bool
		allowed map[*diag.Rule]bool
	}
)

// variantNames returns the struct name for each choice, or nil if the tag property does not give each
// a usable one.
func (m *mapper) variantNames(tag string, choices []choice) (names []string) {
	for _, c := range choices {
		values := m.values([]choice{jsonschema.Certain(jsonschema.Property(tag, c...)...)})
		counted := !jsonschema.First("minProperties", c...).Missing() || !jsonschema.First("maxProperties", c...).Missing()
		if len(values) != 1 || values[0].Type != jsonschema.String || !jsonschema.Requires(tag, c...) || !m.fitsStruct(c) || !isWord(tag) || counted {
			return nil
		}
		name := exportedName(values[0].Text)
		if annotations.SnakeCase(name) != values[0].Text || m.names[name] != 0 || slices.Contains(names, name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}
