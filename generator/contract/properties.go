package contract

import (
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// field is a key that an object describes, requires or both.
type field struct {
	name     string
	schema   *node // nil if the key is only required
	required bool
}

func (f *field) names() names {
	if f.schema == nil {
		return names{name: f.name}
	}
	return names{f.name, f.schema.aliases}
}

func (n *node) fields() []field {
	var fields []field
	required := setOf(n.Required())
	for _, key := range union(n.keys("properties"), slices.Compact(slices.Sorted(slices.Values(n.Required())))) {
		fields = append(fields, field{key, n.property(key), required[key]})
	}
	return fields
}

func (s *schemaComparison) properties(object location, before, now *node) {
	oldNames := map[*field]string{}
	for _, p := range match(before.fields(), now.fields(), (*field).names) {
		was, is := p.before, p.now
		switch {
		case was == nil:
			was = &field{name: is.name}
		case is == nil:
			is = &field{name: was.name}
		}
		at := object.to("." + is.name)
		if other, ok := oldNames[is]; ok && other != was.name {
			v := breaks("a call that sends both will be refused", "keep them as two fields")
			at.recordMessage(v, "aliases", fmt.Sprintf("now stands for both %q and %q", other, was.name))
		}
		oldNames[is] = was.name
		s.field(at, before, was, is)
	}
}

func (s *schemaComparison) field(at location, oldObject *node, before, now *field) {
	switch {
	case before.schema != nil && now.schema == nil:
		v := s.removed("calls that send it will be refused, or it will be ignored", "alias="+before.name)
		if s.output {
			v = breaks("clients may read it", "keep returning it, beside any field that replaces it")
		}
		at.record(v, "properties", "removed", before.schema.Value, jsonschema.Value{})
		return
	case before.schema == nil && now.schema != nil:
		if now.required && !before.required && !s.output {
			at.record(mustSend, "properties", "added, and required", jsonschema.Value{}, now.schema.Value)
			return
		}
		s.added(at, oldObject, now.schema)
		if !before.required {
			return
		}
	case before.schema != nil:
		at.names(before.names(), now.names(), s.extrasKnown)
		s.views(at, before.schema.unwrap(), now.schema.unwrap(), before.required || s.output && now.required)
	}
	switch was, is := valueOf(before.required), valueOf(now.required); {
	case now.required && !before.required:
		at.record(mustSend.unless(s.output), "required", "now required", was, is)
	case before.required && !now.required:
		v := breaks("clients count on it being there", "keep returning it in every result")
		at.record(v.unless(!s.output), "required", "now optional", was, is)
	}
}

var mustSend = breaks("calls that leave it out will be refused", "make it optional, or give it a default")

// added records a new property. The verdict depends on what the old object allowed for keys that it did not name.
func (s *schemaComparison) added(at location, oldObject, property *node) {
	v := safe
	rest := oldObject.child("additionalProperties")
	switch open := rest == nil || rest.unwrap().allowsAnything(); {
	case oldObject.Has("patternProperties"):
		v = undecided("the key may have been subject to patternProperties")
	case open:
		// Only calls that send declared keys are promised to stay valid, even though the object took others too.
		isDeclared := slices.Contains(oldObject.Required(), property.Key) || oldObject.doc.declaresInCombination(property.Key)
		v = s.incompatible().unless(!isDeclared || s.output || property.unwrap().allowsAnything() || oldObject.possibleTypes()&jsonschema.Object == 0)
	case rest.unwrap().IsFalse() && !rest.unwrap().orNull:
		v = breaks("the old schema was closed, so clients that check results will refuse it", "return it from a new tool").unless(!s.output)
	default:
		defer s.schema(at, rest, property)
	}
	at.record(v, "properties", "added", jsonschema.Value{}, property.Value)
}

// declaresInCombination reports whether a key is declared where several schemas apply
// to one object, as under allOf. A key that is new to one of them may then be an old argument.
func (d *document) declaresInCombination(key string) bool {
	if d.combinedKeys == nil {
		var combining []*jsonschema.Schema
		for s, n := range d.nodes {
			appliesOthers := n.hasRule(func(keyword string) bool { return !simpleRules[keyword] })
			if appliesOthers && len(n.Rules) > 1 || len(n.list("allOf")) > 1 {
				combining = append(combining, s)
			}
		}
		d.combinedKeys = map[string]bool{}
		for _, s := range jsonschema.Reachable(combining...) {
			for _, name := range append(jsonschema.PropertyNames(s), s.Required()...) {
				d.combinedKeys[name] = true
			}
		}
	}
	return d.combinedKeys[key]
}
