package narrow

import (
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Enforced returns the edited schema for the decoder, which needs the hidden properties for their defaults.
func (s *Schema) Enforced() string { return s.root.write(true).JSON() }

// Visible returns the edited schema without a trace of what is hidden.
func (s *Schema) Visible() string {
	root := s.root.write(false)
	for _, keyword := range []string{"$defs", "definitions"} {
		root = withoutUnused(root, keyword)
	}
	return root.JSON()
}

func withoutUnused(root value, keyword string) value {
	definitions, used := root.Get(keyword), map[string]bool{}
	for _, s := range jsonschema.Reachable(jsonschema.Read(root)) {
		if strings.HasPrefix(s.Pointer(), "/"+keyword+"/") {
			used[jsonschema.Split(s.Pointer())[1]] = true
		}
	}
	if len(used) == 0 {
		return root.With(keyword, value{})
	}
	definitions.Members = slices.DeleteFunc(slices.Clone(definitions.Members), func(m jsonschema.Member) bool { return !used[m.Key] })
	return root.With(keyword, definitions)
}

func (n *Node) write(keepsHidden bool) value {
	schema := n.written
	if !n.rules.Missing() {
		schema = n.writeValues(n.withNull(n.writeRules(keepsHidden)), keepsHidden)
	}
	for _, m := range [][2]string{{"title", n.Title}, {"description", n.Description}} {
		if keyword, text := m[0], m[1]; text != n.annotation(keyword).Text {
			if schema.Type != jsonschema.Object {
				schema, _ = n.schema.inline(schema) // true has no room for a keyword
			}
			schema = schema.With(keyword, jsonschema.NewString(text))
		}
	}
	return schema
}

func (n *Node) writeRules(keepsHidden bool) value {
	rules := n.rules
	if n.checks != nil && n.has("enum") {
		rules = rules.With("enum", n.enum())
	}
	if n.item != nil {
		rules = rules.With(n.itemKeyword(), n.item.write(keepsHidden))
	}
	if n.fields == nil {
		return rules
	}
	properties := value{Type: jsonschema.Object}
	required := rules.Get("required").Texts()
	var hidden, edited []string
	for _, f := range n.fields {
		schema := f.write(keepsHidden)
		if f.IsNarrowed() {
			edited = append(edited, f.Name)
		}
		if f.isHidden {
			hidden = append(hidden, f.Name)
		} else if f.IsRequired() && !f.isRequiredBySource() {
			required, schema = append(required, f.Name), schema.With("default", value{})
		}
		if keepsHidden || !f.isHidden {
			properties.Add(f.Name, schema)
		}
	}
	rules = rules.With("properties", properties)
	if required != nil {
		rules = rules.With("required", jsonschema.NewStrings(required))
	}
	if keepsHidden && edited != nil {
		rules = rules.With(codec.HiddenKeyword, jsonschema.NewStrings(hidden)).With(codec.EditedKeyword, jsonschema.NewStrings(edited))
	}
	return rules
}

// withNull returns the node's whole schema. It goes on allowing null only if that passes the edit.
func (n *Node) withNull(rules value) value {
	keepsNull := n.allowsZero() && !n.hasEnum
	switch {
	case !keepsNull && !n.outer.Missing():
		for _, m := range n.outer.With("anyOf", value{}).Members {
			rules = rules.With(m.Key, m.Value)
		}
	case !keepsNull && len(n.typ.Names()) == 1:
		rules = rules.With("type", jsonschema.NewString(n.typ.String()))
	case !n.outer.Missing():
		choices := n.outer.Get("anyOf")
		choices.Items = []value{rules, choices.Items[slices.IndexFunc(choices.Items, isNull)]}
		return n.outer.With("anyOf", choices)
	}
	if !keepsNull && rules.Get("default").Type == jsonschema.Null {
		return rules.With("default", value{})
	}
	return rules
}

// writeValues takes out of the default and the examples what the edit refuses or hides.
func (n *Node) writeValues(schema value, keepsHidden bool) value {
	if fallback := schema.Get("default"); !fallback.Missing() && !keepsHidden {
		schema = schema.With("default", n.withoutHidden(fallback))
	}
	examples := value{}
	for _, v := range schema.Get("examples").Items {
		if n.Allows(v) {
			examples.Type, examples.Items = jsonschema.Array, append(examples.Items, n.withoutHidden(v))
		}
	}
	return schema.With("examples", examples)
}

func (n *Node) withoutHidden(v value) value {
	if n.item != nil {
		v.Items, v.Members = slices.Clone(v.Items), slices.Clone(v.Members)
		for i, item := range v.Items {
			v.Items[i] = n.item.withoutHidden(item)
		}
		for i, m := range v.Members {
			v.Members[i].Value = n.item.withoutHidden(m.Value)
		}
	}
	for _, f := range n.fields {
		if f.isHidden {
			v = v.With(f.Name, value{})
		} else {
			v = v.With(f.Name, f.withoutHidden(v.Get(f.Name)))
		}
	}
	return v
}
