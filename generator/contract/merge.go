package contract

import (
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// maxParts is the most schemas that are merged into one. It keeps a long chain of references linear.
const maxParts = 32

// merger is a node's rules together with those of the schemas that its allOf and $ref lead to.
type merger struct {
	parts       []*node // the node itself comes first
	rules       map[string]jsonschema.Value
	annotations map[string]jsonschema.Value
	properties  map[string]bool
	types       jsonschema.Type
}

// merge returns a node that extends other schemas as the one schema that a Go struct
// would give. It returns nil for any other node, and for one whose parts overlap.
func (n *node) merge() *node {
	if !n.Has("allOf", "$ref") || n.isOnly("$ref") || n.isOnly("allOf") && len(n.list("allOf")) == 1 {
		return nil
	}
	m := &merger{rules: map[string]jsonschema.Value{}, annotations: map[string]jsonschema.Value{}, properties: map[string]bool{}, types: jsonschema.Any}
	if !m.add(n) || !m.otherKeysAgree() {
		return nil
	}
	schema := *n.Schema
	schema.Rules = m.rules
	merged := &node{Schema: &schema, doc: n.doc, annotations: m.annotations}
	for _, part := range m.parts {
		merged.parts, merged.size = append(merged.parts, part.Schema), merged.size+part.size
	}
	merged.readValues()
	merged.separateNull()
	return merged
}

// flat returns the view with its parts merged, if they can be.
func (v view) flat() view {
	if v.merged == nil {
		return v
	}
	flat := view{node: v.merged, orNull: v.orNull || v.merged.orNull}
	if v.annotations != nil {
		flat.annotations = maps.Clone(v.merged.annotations)
		maps.Copy(flat.annotations, v.annotations)
	}
	return flat
}

// add takes in a node and its own parts. It reports false if one schema cannot say the same.
func (m *merger) add(n *node) bool {
	if n == nil || len(m.parts) == maxParts || n.IsFalse() || len(n.Malformed) > 0 || m.parts != nil && n.isMarkedNullable() {
		return false
	}
	m.parts = append(m.parts, n)
	for key, value := range n.annotations {
		if m.annotations[key].Missing() {
			m.annotations[key] = value
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(n.Rules)) {
		if keyword != "allOf" && keyword != "$ref" && !m.addRule(n, keyword) {
			return false
		}
	}
	return (!n.Has("$ref") || m.add(n.target)) && !slices.ContainsFunc(n.list("allOf"), func(part *node) bool { return !m.add(part) })
}

func (m *merger) addRule(n *node, keyword string) bool {
	value, earlier := n.Rules[keyword], m.rules[keyword]
	switch keyword {
	case "type":
		if m.types&n.types != n.types && m.types&n.types != m.types {
			return false
		}
		m.types &= n.types
		if m.types != n.types {
			value = earlier
		}
	case "required":
		value.Items = slices.Concat(earlier.Items, value.Items)
	case "properties":
		for _, name := range n.keys(keyword) {
			if m.properties[name] {
				return false
			}
			m.properties[name] = true
		}
	default:
		if !simpleRules[keyword] || !earlier.Missing() && !jsonschema.Equal(earlier, value) {
			return false
		}
	}
	m.rules[keyword] = value
	return true
}

// otherKeysAgree reports whether additionalProperties, which sees only the properties beside it, means the same after merging.
func (m *merger) otherKeysAgree() bool {
	return !slices.ContainsFunc(m.parts, func(n *node) bool {
		return n.Has("additionalProperties") && len(n.keys("properties")) != len(m.properties)
	})
}

// subs returns the subschemas of a keyword, from all the parts of a merged node.
func (n *node) subs(keyword string) (all []*jsonschema.Schema) {
	if n.parts == nil {
		return n.Subs(keyword)
	}
	for _, part := range n.parts {
		all = append(all, part.Subs(keyword)...)
	}
	return all
}

// property returns the node for a property, or nil.
func (n *node) property(name string) *node {
	for _, s := range append([]*jsonschema.Schema{n.Schema}, n.parts...) {
		if property := s.Property(name); property != nil {
			return n.doc.nodes[property]
		}
	}
	return nil
}
