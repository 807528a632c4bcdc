// Package narrow edits an input schema, generated or hand-written, for runtime.WithEdit.
// The result is another schema, so an edited tool is decoded like any other.
package narrow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

type value = jsonschema.Value

// Schema is an input schema that is being edited.
type Schema struct {
	root          *Node
	source        *jsonschema.Schema
	isHandWritten bool
	probe         Probe
}

// Probe decodes arguments under the unedited schema. It returns what is wrong with the
// value that the keys of path lead to, or "".
type Probe func(args string, path []string) (problem string)

// Node is the schema of the arguments, or of a value inside them.
type Node struct {
	Name               string
	Title, Description string

	schema  *Schema
	parent  *Node
	pointer string // where the source has it, unless that is through a $ref
	written value

	// These are set by open. A value that may be null has its annotations in outer and its
	// rules in the first choice of outer's anyOf. For any other, outer is missing.
	outer, rules value
	typ          jsonschema.Type // without null
	fields       []*Node
	item         *Node // of a list, or the values of a map

	checks                 []func(value) bool // the rules that edits have added
	hasEnum                bool               // one of them is an enum
	isHidden, mustBeStated bool
}

// Open reads a schema that the generator has checked.
func Open(text string, isHandWritten bool, probe Probe) (*Schema, error) {
	tree, err := jsonschema.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	s := &Schema{source: jsonschema.Read(tree), isHandWritten: isHandWritten, probe: probe}
	s.root = s.newNode(nil, "", "", tree)
	return s, s.root.open()
}

func (s *Schema) newNode(parent *Node, name, pointer string, written value) *Node {
	n := &Node{Name: name, schema: s, parent: parent, pointer: pointer, written: written}
	n.Title, n.Description = n.annotation("title").Text, n.annotation("description").Text
	return n
}

// Arguments returns the top-level properties.
func (s *Schema) Arguments() []*Node { return s.root.fields }

// Find returns the property at a path such as "lines.sku", whose dots go through objects, lists and maps.
func (s *Schema) Find(path string) (*Node, error) { return s.root.find(path) }

func (n *Node) find(path string) (*Node, error) {
	n, err := n.element()
	if err != nil {
		return nil, err
	}
	if f := n.field(path); f != nil {
		return f, nil
	}
	name, rest, _ := strings.Cut(path, ".")
	if f := n.field(name); f != nil {
		return f.find(rest)
	}
	var names []string
	for _, f := range n.fields {
		names = append(names, f.Name)
	}
	switch {
	case n.has("anyOf", "oneOf", "allOf") && (n.parent != nil || slices.Contains(jsonschema.PropertyNames(jsonschema.Possible(n.schema.source)...), name)):
		return nil, errors.New("an edit cannot reach into a union or an allOf")
	case names == nil:
		return nil, errors.New("there is no such argument")
	}
	return nil, fmt.Errorf("there is no such argument (the known ones are %s)%s", strings.Join(names, ", "), suggest.Clause(name, names))
}

func (n *Node) field(name string) *Node {
	if i := slices.IndexFunc(n.fields, func(f *Node) bool { return f.Name == name }); i >= 0 {
		return n.fields[i]
	}
	return nil
}

// element opens and returns the node itself or, for a list or a map, what it holds.
func (n *Node) element() (*Node, error) {
	for range maxNesting {
		if err := n.open(); err != nil || n.item == nil {
			return n, err
		}
		n = n.item
	}
	return nil, errors.New("it holds nothing but lists or maps")
}

// maxNesting ends the descent into a type that contains only itself.
const maxNesting = 100

// open separates the node's rules from null and from the definitions that other places share.
func (n *Node) open() (err error) {
	if !n.rules.Missing() {
		return nil
	}
	rules, err := n.schema.inline(n.written)
	if choices := rules.Get("anyOf").Items; err == nil && len(choices) == 2 && n.parent != nil {
		if i := slices.IndexFunc(choices, isNull); i >= 0 && !hasRules(rules.With("anyOf", value{})) {
			n.outer = rules
			rules, err = n.schema.inline(choices[1-i])
		}
	}
	if err != nil {
		return err
	}
	n.rules, n.typ = rules, jsonschema.TypesOf(jsonschema.Read(rules))&^jsonschema.Null
	for _, m := range rules.Get("properties").Members {
		n.fields = append(n.fields, n.schema.newNode(n, m.Key, jsonschema.Join(n.pointer, "properties", m.Key), m.Value))
	}
	if item := rules.Get(n.itemKeyword()); item.Type == jsonschema.Object && n.fields == nil && !n.has("prefixItems", "patternProperties") && n.parent != nil {
		n.item = n.schema.newNode(n, "", jsonschema.Join(n.pointer, n.itemKeyword()), item)
	}
	return nil
}

func (n *Node) itemKeyword() string {
	if n.typ == jsonschema.Array {
		return "items"
	}
	return "additionalProperties"
}

func (n *Node) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return !n.rules.Get(keyword).Missing() })
}

func isNull(schema value) bool { return schema.Get("type").Text == "null" }

func hasRules(schema value) bool {
	return slices.ContainsFunc(schema.Members, func(m jsonschema.Member) bool { return jsonschema.Keywords[m.Key].AppliesTo != 0 })
}

// inline returns a schema with the keywords of what it refers to, in place of its $ref.
func (s *Schema) inline(schema value) (value, error) {
	if schema.IsTrue() {
		return value{Type: jsonschema.Object}, nil
	}
	for range maxNesting {
		ref := schema.Get("$ref")
		if ref.Missing() {
			return schema, nil
		}
		pointer, isPointer := strings.CutPrefix(ref.Text, "#/")
		target := s.source.Find("/" + pointer)
		if !isPointer || target == nil {
			return schema, fmt.Errorf("an edit cannot follow the $ref %q", ref.Text)
		}
		own := schema.With("$ref", value{})
		schema = target.With("$anchor", value{})
		for _, m := range own.Members {
			// In a generated schema, a keyword beside $ref replaces the definition's. In others, both hold.
			if other := schema.Get(m.Key); s.isHandWritten && jsonschema.Keywords[m.Key].AppliesTo != 0 && !other.Missing() && !jsonschema.Equal(other, m.Value) {
				return schema, fmt.Errorf("an edit cannot merge %s with the one in %q", m.Key, ref.Text)
			}
			schema = schema.With(m.Key, m.Value)
		}
	}
	return schema, errors.New("its $ref leads in a circle")
}

// withDefinitions reads a part of the source as a schema of its own, in which a $ref to a definition still resolves.
func (s *Schema) withDefinitions(part value) *jsonschema.Schema {
	for _, keyword := range []string{"$defs", "definitions"} {
		if part.Type == jsonschema.Object {
			part = part.With(keyword, s.source.Get(keyword))
		}
	}
	return jsonschema.Read(part)
}

// annotation returns a keyword such as default, wherever the source has it.
func (n *Node) annotation(keyword string) value {
	whole, _ := n.schema.inline(n.written) // the keywords that could be reached will do
	if v := whole.Get(keyword); !v.Missing() || len(whole.Get("anyOf").Items) != 2 || !isNull(whole.Get("anyOf").Items[1]) {
		return v
	}
	inner, _ := n.schema.inline(whole.Get("anyOf").Items[0])
	return inner.Get(keyword)
}

// path returns the node's path as an edit writes it.
func (n *Node) path() string {
	if n.parent == nil {
		return ""
	}
	return strings.Trim(n.parent.path()+"."+n.Name, ".")
}

// try returns what the source finds wrong with v as the node's value, or "".
func (n *Node) try(v value) string {
	var path []string
	for ; n.parent != nil; n = n.parent {
		path = slices.Insert(path, 0, n.Name)
		if n.parent.typ == jsonschema.Array {
			v = value{Type: jsonschema.Array, Items: []value{v}}
		} else {
			v = value{Type: jsonschema.Object}.With(n.Name, v)
		}
	}
	return n.schema.probe(v.JSON(), path)
}
