package model

import (
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
)

// findInside returns a type that matches among the elements, fields and variants of t, at any depth.
// It resolves nothing, so it can look at types that have no JSON form.
func (r *resolver) findInside(t types.Type, matches func(types.Type) bool) types.Type {
	var seen typeutil.Map
	for queue := r.partsOf(t); len(queue) > 0; queue = queue[1:] {
		if part := queue[0]; matches(part) {
			return part
		} else if seen.Set(part, true) == nil {
			queue = append(queue, r.partsOf(part)...)
		}
	}
	return nil
}

func (r *resolver) partsOf(t types.Type) (parts []types.Type) {
	if elem := elemOf(t); elem != nil {
		return []types.Type{elem}
	}
	if m := r.message(t); m != nil {
		for _, member := range r.membersOf(t, m, site{}) {
			parts = append(parts, member.goType)
		}
		return parts
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			if r.accessible(f) || f.Embedded() {
				parts = append(parts, f.Type())
			}
		}
	case *types.Interface:
		named, isNamed := types.Unalias(t).(*types.Named)
		for _, notes := range r.notesOn(t) {
			if d, isUnion := annotations.Union.Get(notes.Directives); isUnion && isNamed {
				for _, obj := range r.members(named.Obj().Pkg(), d.Pos) {
					if isVariant(obj, u) {
						parts = append(parts, obj.Type())
					}
				}
			}
		}
	}
	return parts
}
