package narrow

import (
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// checkRecursion refuses an edit of an object that can hold another of its own type. The edit
// would not apply to the inner one, so a caller could send there what the edit forbids.
func (n *Node) checkRecursion() error {
	if !slices.ContainsFunc(n.fields, (*Node).IsNarrowed) {
		return nil
	}
	for _, end := range n.ends() {
		if slices.ContainsFunc(end.reachable(), n.isInstanceOf) {
			return fmt.Errorf("argument %q holds the edited type again, where the edit would not apply; hide it, or check the rule in a Validate method", end.path())
		}
	}
	return nil
}

// ends returns the values that may be sent inside n, and that no edit has looked into.
func (n *Node) ends() (ends []*Node) {
	for _, inner := range append(slices.Clip(n.fields), n.item) {
		switch {
		case inner == nil || inner.isHidden:
		case inner.fields == nil && inner.item == nil:
			ends = append(ends, inner)
		default:
			ends = append(ends, inner.ends()...)
		}
	}
	return ends
}

// reachable returns the source's schemas for the node's value and all that it may hold.
func (n *Node) reachable() []*jsonschema.Schema {
	return jsonschema.Reachable(n.schema.withDefinitions(n.written))
}

// isInstanceOf reports whether def is a recursive type, and the node is one of its values. The arguments
// are not a $ref to their own type, and may have more properties, so this goes by the properties' names.
func (n *Node) isInstanceOf(def *jsonschema.Schema) bool {
	names := jsonschema.PropertyNames(def)
	return names != nil && all(names, func(name string) bool { return n.field(name) != nil }) &&
		slices.ContainsFunc(jsonschema.Reachable(def), func(s *jsonschema.Schema) bool { return s.Ref == def })
}
