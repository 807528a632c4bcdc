package arguments

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsontree"
)

// Schema is what a tool's input schema says about one place in the arguments.
// It is a guide to spelling values, not a validator: the server has the last word.
type Schema struct {
	root jsontree.Value
	// nodes are all the subschemas that speak of this place, with references
	// and combinators followed.
	nodes []jsontree.Value
}

// NewSchema returns the schema of a whole set of arguments. A missing or
// malformed schema says nothing about them.
func NewSchema(input []byte) Schema {
	root, _ := jsontree.Parse(input)
	return Schema{root: root}.with(root)
}

func (s Schema) with(nodes ...jsontree.Value) Schema {
	next := Schema{root: s.root}
	followed := map[string]bool{}
	for i := 0; i < len(nodes); i++ {
		node := nodes[i]
		if node.Kind != jsontree.Object {
			continue
		}
		next.nodes = append(next.nodes, node)
		if ref := node.Get("$ref").Text; !followed[ref] {
			followed[ref] = true
			nodes = append(nodes, s.resolve(ref))
		}
		nodes = append(nodes, slices.Concat(node.Get("anyOf").Items, node.Get("oneOf").Items, node.Get("allOf").Items)...)
	}
	return next
}

// resolve follows a reference within the schema. Nothing is ever fetched.
func (s Schema) resolve(ref string) jsontree.Value {
	ref, _ = url.PathUnescape(ref)
	if base, _, _ := strings.Cut(ref, "/"); base == "#" {
		if node := s.root.Find(ref[1:]); node != nil {
			return *node
		}
	}
	return jsontree.Value{}
}

// Keyword returns the value of a keyword, from the nearest subschema that has it.
func (s Schema) Keyword(name string) jsontree.Value {
	for _, node := range s.nodes {
		if v := node.Get(name); !v.Missing() {
			return v
		}
	}
	return jsontree.Value{}
}

// Property returns the schema of an object's key.
func (s Schema) Property(key string) Schema {
	var named, others []jsontree.Value
	for _, node := range s.nodes {
		if v := node.Get("properties").Get(key); !v.Missing() {
			named = append(named, v)
		}
		others = append(others, node.Get("additionalProperties"))
	}
	if named == nil {
		return s.with(others...)
	}
	return s.with(named...)
}

// Items returns the schema of an array's items.
func (s Schema) Items() Schema {
	var items []jsontree.Value
	for _, node := range s.nodes {
		items = append(items, node.Get("items"))
	}
	return s.with(items...)
}

// Types returns the types that are named for this place.
func (s Schema) Types() []string {
	var types []string
	for _, node := range s.nodes {
		for _, name := range typesOf(node) {
			if !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	return types
}

func typesOf(node jsontree.Value) []string {
	named := node.Get("type")
	if named.Kind == jsontree.String {
		return []string{named.Text}
	}
	var types []string
	for _, name := range named.Items {
		types = append(types, name.Text)
	}
	if types == nil {
		for _, choice := range choicesOf(node) {
			types = append(types, string(choice.Kind))
		}
	}
	return types
}

// Choices returns the only values that this place takes, if it lists them.
func (s Schema) Choices() (choices []jsontree.Value) {
	for _, node := range s.nodes {
		choices = append(choices, choicesOf(node)...)
	}
	return choices
}

func choicesOf(node jsontree.Value) []jsontree.Value {
	if only := node.Get("const"); !only.Missing() {
		return []jsontree.Value{only}
	}
	return node.Get("enum").Items
}

func (s Schema) allows(kind jsontree.Kind) bool {
	types := s.Types()
	return slices.Contains(types, string(kind)) || kind == jsontree.Number && slices.Contains(types, "integer")
}

// allowsString reports whether a subschema takes strings and, if it lists its
// values, takes this one.
func (s Schema) allowsString(text string) bool {
	return slices.ContainsFunc(s.nodes, func(node jsontree.Value) bool {
		choices := choicesOf(node)
		return slices.Contains(typesOf(node), "string") && (choices == nil ||
			slices.ContainsFunc(choices, func(v jsontree.Value) bool { return v.Kind == jsontree.String && v.Text == text }))
	})
}
