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

// mergeParts rewrites each node that extends other schemas as the one schema that a
// Go struct would give. A node whose parts overlap stays as it is.
func (d *document) mergeParts() {
	mergers := map[*node]*merger{}
	for _, n := range d.nodes {
		if isWrapper := n.isOnly("$ref") || n.isOnly("allOf") && len(n.list("allOf")) == 1; n.Has("allOf", "$ref") && !isWrapper {
			m := &merger{rules: map[string]jsonschema.Value{}, annotations: map[string]jsonschema.Value{}, properties: map[string]bool{}, types: jsonschema.Any}
			if m.add(n) && m.otherKeysAgree() {
				mergers[n] = m
			}
		}
	}
	for n, m := range mergers { // only now, since a merged node may be a part of another
		for _, part := range m.parts {
			n.parts = append(n.parts, part.Schema)
		}
		n.Rules, n.annotations, n.target, n.valueTypes = m.rules, m.annotations, nil, 0
		n.readValues()
	}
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
		if m.types &= n.types; m.types != n.types {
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
