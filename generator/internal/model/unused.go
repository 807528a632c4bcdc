package model

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Unused resolves the package's annotated types that the service does not use, so
// that their directives can be checked. The service may be nil. Unused also
// returns the positions of those directives.
func Unused(pkg *annotations.Package, reader *annotations.Reader, service *Service, diags *diag.List) (values []*Value, directives map[token.Position]bool) {
	b := newBuilder(pkg, reader, diags)
	b.readBlankAliases()
	directives = map[token.Position]bool{}
	for _, obj := range pkg.TypeNames {
		notes, t := reader.Of(obj), obj.Type()
		if obj.Name() == "_" {
			t = types.Unalias(t)
		}
		values = append(values, b.resolvePathsOn(t, notes, directives)...)
		shaping := slices.DeleteFunc(slices.Clone(notes.Directives), func(d annotations.Directive) bool { return !d.ShapesType })
		if len(shaping) == 0 || isGeneric(t) || service != nil && service.used[notes] {
			continue
		}
		for _, d := range shaping {
			directives[d.Pos] = true
		}
		r, at := b.in, site{pos: notes.Pos}
		if b.in.marshaler(t) == "" && b.out.marshaler(t) != "" {
			r = b.out // a type with a marshaler but no unmarshaler is meant for results
		}
		if d, ok := annotations.Enum.Get(notes.Directives); ok && r.marshaler(t) != "" {
			at.pos = d.Pos // an enum cannot have a marshaler, and only errors at directives are kept
		}
		values = append(values, r.value(t, at))
	}
	markRecursive(b.allDefs)
	return values, directives
}

// resolvePathsOn resolves a type in each direction for which its directives have paths, and adds their
// positions to directives. Even a type that the service uses may be used only the other way, or under a tool's own paths.
func (b *builder) resolvePathsOn(t types.Type, notes *annotations.Notes, directives map[token.Position]bool) (values []*Value) {
	if isGeneric(t) {
		return nil
	}
	for _, d := range notes.Directives {
		if d.HasPaths {
			directives[d.Pos] = true
		}
	}
	at := site{pos: notes.Pos}
	if annotations.View.In(notes.Directives) {
		b.out.value(t, at)
	}
	if annotations.Args.In(notes.Directives) || annotations.Param.In(notes.Directives) && b.in.marshaler(t) == "" {
		values = append(values, b.in.value(t, at))
	}
	return values
}

func isGeneric(t types.Type) bool {
	named, ok := t.(interface{ TypeParams() *types.TypeParamList })
	return ok && named.TypeParams() != nil
}
