package schema

import (
	"fmt"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// maxNodes is much more than a model can use, and still quick to build.
const maxNodes = 10_000

// size measures a value's schema with all types inlined. It can be exponential in the size of the source.
type size struct {
	nodes, depth int
	tooLarge     *model.Def // the innermost type that is past a limit
}

// fits measures a schema before it is built, and reports one that is too large.
func (s *serviceBuilder) fits(at origin) bool {
	var total size
	seen := map[*model.Def]bool{}
	for queue := []*model.Value{at.value}; len(queue) > 0 && total.tooLarge == nil; queue = queue[1:] {
		part := s.measure(queue[0])
		total.nodes, total.tooLarge = total.nodes+part.nodes, part.tooLarge
		findRecursive(queue[0], seen, func(def *model.Def) { queue = append(queue, def.Body) })
	}
	if total.tooLarge == nil && total.nodes <= maxNodes {
		return true
	}
	name, pos := at.value.Name(), at.value.Pos
	if total.tooLarge != nil {
		name, pos = total.tooLarge.Name, total.tooLarge.Body.Pos
	}
	at.report(s.diags, diag.Finding{Pos: pos, Rule: diag.Enormous, Message: fmt.Sprintf(
		"%s would inline to over %d properties or %d levels, which no model can use; name the fields that matter with //mcp:args or //mcp:view, or serve a smaller struct",
		name, maxNodes, codec.DefaultMaxDepth)})
	return false
}

// measure counts a reference to a recursive type as one node.
func (s *serviceBuilder) measure(v *model.Value) size {
	if def, ok := v.Shape.(*model.Def); ok {
		if def.Recursive {
			return size{nodes: 1}
		}
		known, ok := s.sizes[def]
		if !ok {
			known = s.measure(def.Body)
			if known.tooLarge == nil && (known.nodes > maxNodes || known.depth > codec.DefaultMaxDepth) {
				known.tooLarge = def
			}
			s.sizes[def] = known
		}
		return known
	}
	var total size
	for _, part := range v.Parts() {
		inner := s.measure(part)
		if inner.tooLarge != nil {
			return inner
		}
		total.nodes, total.depth = total.nodes+inner.nodes, max(total.depth, inner.depth)
	}
	if v.Inner() == v {
		total.nodes++
		total.depth++
	}
	return total
}

// findRecursive calls found for each recursive type that v refers to and that has not been seen.
func findRecursive(v *model.Value, seen map[*model.Def]bool, found func(*model.Def)) {
	if def, ok := v.Shape.(*model.Def); ok {
		if seen[def] {
			return
		}
		seen[def] = true
		if def.Recursive {
			found(def)
			return
		}
	}
	for _, part := range v.Parts() {
		findRecursive(part, seen, found)
	}
}
