package model

import (
	"go/types"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// checkIncludedViews reports each declaration type _ = T that hides fields which an included
// package would expose. That package has its own generated code, which this one cannot narrow.
func (b *builder) checkIncludedViews() {
	b.blankAliases.Iterate(func(t types.Type, _ any) {
		for _, member := range b.service.Members()[1:] {
			b.checkIncludedUse(t, b.in.pathsOn(t), member, member.in)
			b.checkIncludedUse(t, b.out.pathsOn(t), member, member.out)
		}
	})
}

func (b *builder) checkIncludedUse(t types.Type, ours paths, member Member, theirs *resolver) {
	hiding := hidingPaths(ours, theirs.input)
	if hiding == nil {
		return
	}
	// Each package is type-checked by itself, so only the names of their types can be compared.
	name := types.TypeString(t, nil)
	theirs.reached.Iterate(func(used types.Type, value any) {
		if types.TypeString(types.Unalias(used), nil) == name && !hidesAsMuch(value.(paths), ours, theirs.input) {
			d := hiding[0].directive
			b.diags.Addf(d.Pos, diag.FieldPath, "%s cannot be applied to the included package %s, which has its own code for %s; copy this declaration there",
				d, member.Package.Path, b.typeName(t))
		}
	})
	if !theirs.input && member.hasUnflaggedAny {
		b.pkg.Report(b.diags, new(annotations.Notes), member.Via.Pos, diag.AnyResult,
			"package %s has an any in a result, which could carry out the fields that %s at %s hides; copy that declaration there",
			member.Package.Path, hiding[0].directive, annotations.Brief(hiding[0].directive.Pos))
	}
}

// hidesAsMuch reports whether p hides every field that other does.
func hidesAsMuch(p, other paths, input bool) bool {
	lacks := func(list []fieldPath) func(fieldPath) bool {
		return func(path fieldPath) bool {
			return !slices.ContainsFunc(list, func(listed fieldPath) bool { return listed.written == path.written })
		}
	}
	if other.only != nil && (p.only == nil || slices.ContainsFunc(p.only, lacks(other.only))) {
		return false
	}
	p.only, other.only = nil, nil
	return !slices.ContainsFunc(hidingPaths(other, input), lacks(hidingPaths(p, input)))
}
