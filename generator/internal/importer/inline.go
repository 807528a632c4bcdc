package importer

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// inlineReferences replaces each $ref with its target, since some hosts mishandle a $ref. It changes
// nothing if the schema contains itself or would be enormous.
func (s *source) inlineReferences() {
	in := inliner{open: map[*jsonschema.Schema]bool{}, budget: enormous / nodeSize}
	if tree := in.inline(jsonschema.Read(s.tree)); in.budget >= 0 {
		s.tree = tree
	}
}

type inliner struct {
	open   map[*jsonschema.Schema]bool
	budget int // of subschemas; negative once inlining has failed
}

func (in *inliner) inline(s *jsonschema.Schema) jsonschema.Value {
	if in.budget--; in.open[s] {
		in.budget = -1
	}
	if in.budget < 0 || s.Type != jsonschema.Object {
		return s.Value
	}
	in.open[s] = true
	defer delete(in.open, s)

	v := jsonschema.Value{Type: jsonschema.Object}
	for _, m := range s.Members {
		switch keyword, isKnown := jsonschema.Keywords[m.Key]; {
		case m.Key == "$defs", m.Key == "$ref":
			continue
		case !isKnown:
		case keyword.Form == jsonschema.OneSchema:
			m.Value = in.inline(s.Sub(m.Key))
		case keyword.Form == jsonschema.SchemaList:
			m.Value.Items = nil
			for _, sub := range s.Subs(m.Key) {
				m.Value.Items = append(m.Value.Items, in.inline(sub))
			}
		case keyword.Form == jsonschema.SchemaMap:
			m.Value.Members = nil
			for _, sub := range s.Subs(m.Key) {
				m.Value.Add(sub.Key, in.inline(sub))
			}
		}
		v.Add(m.Key, m.Value)
	}
	if s.Ref == nil {
		return v
	}
	target := in.inline(s.Ref)
	hasRules := slices.ContainsFunc(v.Members, func(m jsonschema.Member) bool { return jsonschema.Keywords[m.Key].AppliesTo != 0 })
	if hasRules || target.Type != jsonschema.Object {
		return v.With("allOf", jsonschema.Value{Type: jsonschema.Array, Items: append(v.Get("allOf").Items, target)})
	}
	for _, m := range v.Members {
		target = target.With(m.Key, m.Value)
	}
	return target
}
