package contract

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// document is one version of a schema, prepared for comparison.
type document struct {
	root    *node
	missing bool // there was no schema, so root allows anything
	nodes   map[*jsonschema.Schema]*node
	size    int // roughly the work of comparing each node once
	// dependsOnDraft is set if it has a keyword that the drafts of JSON Schema read differently.
	dependsOnDraft bool
	// hiddenRefs is set if a reference may lead into the document in a way that the comparison does not follow.
	hiddenRefs bool
	// combinedKeys has the keys that are declared where several schemas apply to one object. It is made on first use.
	combinedKeys map[string]bool
}

// node is a subschema with what the comparison has worked out about it.
type node struct {
	*jsonschema.Schema
	doc         *document
	annotations map[string]jsonschema.Value
	target      *node                // of $ref, if that is a plain pointer to a subschema
	parts       []*jsonschema.Schema // of a merged node
	merged      *node                // the node as one schema, if it extends others
	aliases     []string             // of the property that the node describes
	size        int                  // roughly the work of comparing the node, without its subschemas

	types      jsonschema.Type    // from the type keyword
	values     []jsonschema.Value // from enum and const; nil if it has neither
	valueTypes jsonschema.Type    // of the values
	variants   []*node            // from anyOf, or else from oneOf
	labels     map[string]*node   // if the values were written as a union, the variant for each
	// orNull is set if null is simply one more valid value. Null is then left out
	// of the types, values and variants, so that all ways to write this compare as equal.
	orNull bool

	view   *view
	traits *traits
}

// simpleRules are the keywords that the comparison understands and that apply no
// other schema to the same value.
var simpleRules = setOf(strings.Fields(`type enum const format syntax
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern contentEncoding
	items minItems maxItems uniqueItems properties required additionalProperties propertyNames minProperties maxProperties`))

var combinators = []string{"allOf", "anyOf", "oneOf"}

// isOpaque reports whether the comparison can only tell that a rule changed, and not in which direction.
func isOpaque(keyword string) bool {
	return !simpleRules[keyword] && keyword != "$ref" && !slices.Contains(combinators, keyword)
}

func differsByDraft(keyword string) bool {
	return isOpaque(keyword) && keyword != "not" && keyword != "patternProperties"
}

func readSchema(schema json.RawMessage) *document {
	value := parseUpgraded(schema)
	d := &document{missing: value.Missing() || value.Type == jsonschema.Null, nodes: map[*jsonschema.Schema]*node{}}
	if d.missing {
		value = jsonschema.Value{Type: jsonschema.Object}
	}
	root := jsonschema.Read(value)
	if !jsonschema.OneSchema.Fits(value) {
		root.Malformed["schema"] = value
	}
	all := jsonschema.Walk([]*jsonschema.Schema{root}, d.addNode)
	for _, s := range slices.Backward(all) { // variants before their unions
		d.nodes[s].foldConstants()
	}
	for _, s := range all {
		d.nodes[s].dropImpliedType()
	}
	d.root = d.nodes[root]
	d.link()
	for _, s := range all {
		d.nodes[s].merged = d.nodes[s].merge()
	}
	for _, s := range all {
		d.nodes[s].separateNull()
	}
	return d
}

// addNode makes the node for s, and returns the subschemas of s.
func (d *document) addNode(s *jsonschema.Schema) (subschemas []*jsonschema.Schema) {
	n := &node{Schema: s, doc: d, annotations: map[string]jsonschema.Value{}}
	keywords := map[string]bool{}
	for _, m := range s.Members {
		if _, isKeyword := jsonschema.Keywords[m.Key]; isKeyword {
			keywords[m.Key] = s.Malformed[m.Key].Missing()
		} else if !saysNothing(m.Key, m.Value) {
			n.annotations[m.Key] = m.Value
		}
	}
	for keyword, wellFormed := range keywords {
		if wellFormed {
			subschemas = append(subschemas, s.Subs(keyword)...)
		}
	}
	n.readValues()
	n.size = len(n.annotations) + len(subschemas) + len(n.values) + len(n.Rules["required"].Items)
	d.nodes[s] = n
	d.size += 1 + n.size
	return subschemas
}

func isNull(v jsonschema.Value) bool { return v.Type == jsonschema.Null }

// takesNull reports whether null is certainly valid.
func (n *node) takesNull() bool {
	return !n.IsFalse() && n.types&jsonschema.Null != 0 && (n.values == nil || slices.ContainsFunc(n.values, isNull)) &&
		len(n.Malformed) == 0 && !n.hasRule(func(keyword string) bool { return !simpleRules[keyword] })
}

// link connects each node to the target of its $ref.
func (d *document) link() {
	rootID, innerID := !d.root.Get("$id").Missing(), false
	for _, n := range d.nodes {
		innerID = innerID || n != d.root && !n.Get("$id").Missing()
	}
	for _, n := range d.nodes {
		ref, isRef := n.Rules["$ref"]
		if ref.Text == "#" || strings.HasPrefix(ref.Text, "#/") {
			n.target = d.nodes[n.Ref]
		}
		unread := slices.AppendSeq([]jsonschema.Value{n.Rules["dependencies"]}, maps.Values(n.Malformed))
		d.hiddenRefs = d.hiddenRefs || isRef && (innerID || n.target == nil && (rootID || strings.HasPrefix(ref.Text, "#"))) ||
			n.Has("$dynamicRef", "$recursiveRef") || slices.ContainsFunc(unread, mentionsRef)
		d.dependsOnDraft = d.dependsOnDraft || len(n.Malformed) > 0 || n.hasRule(differsByDraft) || isRef && !n.isOnly("$ref")
	}
}

func mentionsRef(v jsonschema.Value) bool { return strings.Contains(v.JSON(), `"$ref":`) }

func (n *node) unionKeyword() string {
	if n.Has("anyOf") {
		return "anyOf"
	}
	return "oneOf"
}

// isOnly reports whether a keyword is the node's only rule.
func (n *node) isOnly(keyword string) bool {
	return len(n.Rules) == 1 && len(n.Malformed) == 0 && n.Has(keyword)
}

func (n *node) allowsAnything() bool {
	return len(n.Rules) == 0 && len(n.Malformed) == 0 && !n.IsFalse()
}

func (n *node) hasRule(matches func(keyword string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(n.Rules)), matches)
}

func (n *node) child(keyword string) *node {
	if all := n.subs(keyword); len(all) > 0 {
		return n.doc.nodes[all[0]]
	}
	return nil
}

func (n *node) list(keyword string) (list []*node) {
	for _, s := range n.subs(keyword) {
		if n.Has(keyword) { // and so it is not malformed
			list = append(list, n.doc.nodes[s])
		}
	}
	return list
}

// keys returns the names or indexes of a keyword's subschemas.
func (n *node) keys(keyword string) (keys []string) {
	for _, sub := range n.list(keyword) {
		keys = append(keys, sub.Key)
	}
	return keys
}

// possibleTypes returns the types that a valid value can have.
func (n *node) possibleTypes() jsonschema.Type {
	if n.values == nil {
		return n.types
	}
	return n.valueTypes
}

// view is a node with the wrappers around it removed. A wrapper has no rule of
// its own: it is a bare $ref, an allOf of one schema, or a union of one schema and null.
type view struct {
	*node
	orNull bool
	// annotations has the outermost value of each. It is nil if they have been compared already.
	annotations map[string]jsonschema.Value
}

func (n *node) unwrap() view {
	if n.view != nil {
		return *n.view
	}
	n.view = &view{n, n.orNull, n.annotations} // a cycle of wrappers ends here
	var inner *node
	switch {
	case n.isOnly("$ref"):
		inner = n.target
	case n.isUnion() && len(n.variants) == 1:
		inner = n.variants[0]
	case n.isOnly("allOf") && len(n.Rules["allOf"].Items) == 1:
		inner = n.child("allOf")
	}
	if inner != nil {
		v := inner.unwrap()
		v.orNull = v.orNull || n.orNull
		if len(n.annotations) > 0 {
			v.annotations = maps.Clone(v.annotations)
			maps.Copy(v.annotations, n.annotations)
		}
		n.view = &v
	}
	return *n.view
}
