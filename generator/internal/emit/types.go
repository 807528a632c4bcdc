package emit

import (
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// typeOf names the Go type of a value, declaring it first if it is synthetic.
func (f *file) typeOf(v *model.Value) *jen.Statement {
	if !v.IsSynthetic() {
		return f.goType(v.Go, v.Pos)
	}
	def := v.Shape.(*model.Def)
	if f.structNames[def] == "" {
		f.structNames[def] = f.topLevel(def.Name)
		f.structs = append(f.structs, jen.Type().Id(f.structNames[def]).Add(f.goType(v.Go, v.Pos)))
	}
	return jen.Id(f.structNames[def])
}

func (f *file) pointerTo(v *model.Value) *jen.Statement { return jen.Op("*").Add(f.typeOf(v)) }

// anyType writes any, unless the user's package has declared that name.
func (f *file) anyType() *jen.Statement {
	if f.declared["any"] != nil {
		return jen.Interface()
	}
	return jen.Any()
}

func (f *file) canName(obj types.Object) bool {
	pkg := f.service.Package
	return obj.Pkg() == nil || obj.Pkg().Path() == pkg.Path || obj.Exported() && pkg.CanImport(obj.Pkg().Path())
}

// goType writes t, which the value at pos needs.
func (f *file) goType(t types.Type, pos token.Position) *jen.Statement {
	switch t := t.(type) {
	case *types.Alias:
		if f.canName(t.Obj()) {
			return f.named(t.Obj(), t.TypeArgs(), pos)
		}
		return f.goType(t.Rhs(), pos)
	case *types.Named:
		return f.named(t.Obj(), t.TypeArgs(), pos)
	case *types.Basic:
		return f.builtin(t.Name())
	case *types.Pointer:
		return jen.Op("*").Add(f.goType(t.Elem(), pos))
	case *types.Slice:
		return jen.Index().Add(f.goType(t.Elem(), pos))
	case *types.Array:
		return jen.Index(jen.Lit(int(t.Len()))).Add(f.goType(t.Elem(), pos))
	case *types.Map:
		return jen.Map(f.goType(t.Key(), pos)).Add(f.goType(t.Elem(), pos))
	case *types.Struct:
		return f.structType(t, pos)
	case *types.Interface:
		if t.Empty() {
			return jen.Interface()
		}
	}
	f.diags.Addf(pos, diag.Type, "generated code cannot spell the type %s; give it a name", t)
	return jen.Id("_")
}

func (f *file) named(obj *types.TypeName, args *types.TypeList, pos token.Position) *jen.Statement {
	if obj.Pkg() == nil {
		return f.builtin(obj.Name())
	}
	if !f.canName(obj) {
		f.diags.Addf(pos, diag.Type, "%s.%s is unexported or internal, so generated code cannot name it; use a type of your own, or leave the field out with jsonschema:\"-\"", obj.Pkg().Name(), obj.Name())
	}
	name := f.qualified(obj.Pkg().Path(), obj.Pkg().Name(), obj.Name())
	if args.Len() == 0 {
		return name
	}
	return name.TypesFunc(func(g *jen.Group) {
		for arg := range args.Types() {
			g.Add(f.goType(arg, pos))
		}
	})
}

// structType keeps the tags, which are part of an anonymous struct's identity.
func (f *file) structType(t *types.Struct, pos token.Position) *jen.Statement {
	return jen.StructFunc(func(g *jen.Group) {
		for i := range t.NumFields() {
			field, line := t.Field(i), jen.Null()
			if !field.Exported() && field.Pkg().Path() != f.service.Package.Path {
				f.diags.Addf(pos, diag.Type, "generated code cannot spell an anonymous struct with the unexported field %s of another package; use a named type", field.Name())
			}
			if !field.Embedded() {
				line.Id(field.Name())
			}
			line.Add(f.goType(field.Type(), pos))
			if tag := t.Tag(i); tag != "" {
				line.Add(text(tag))
			}
			g.Add(line)
		}
	})
}

// text writes a string literal, in backquotes where that is exact and easier to read.
func text(s string) *jen.Statement {
	if strings.Contains(s, `"`) && strconv.CanBackquote(s) {
		return jen.Op("`" + s + "`")
	}
	return jen.Lit(s)
}
