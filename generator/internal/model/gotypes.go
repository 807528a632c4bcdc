package model

import (
	"go/token"
	"go/types"
	"strings"
	"unicode"
	"unicode/utf8"
)

// qualifiedName returns a named type's import path and name, or "".
func qualifiedName(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return ""
	}
	if pkg := named.Obj().Pkg(); pkg != nil {
		return pkg.Path() + "." + named.Obj().Name()
	}
	return named.Obj().Name()
}

// isStandard reports whether t is a named type of the standard library, or error.
func (b *builder) isStandard(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && b.reader.IsStandard(named.Obj().Pkg())
}

// pointee returns T and true for the type *T, and otherwise t and false.
func pointee(t types.Type) (types.Type, bool) {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem(), true
	}
	return t, false
}

// typeName writes t as the user would in the package being generated.
func (b *builder) typeName(t types.Type) string {
	if _, anonymous := t.(*types.Struct); anonymous {
		return "struct{…}"
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == b.pkg.Types {
			return ""
		}
		return pkg.Name()
	})
}

// baseName describes t in one identifier, such as BookPage for Page[Book].
func baseName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		var args strings.Builder
		for arg := range t.TypeArgs().Types() {
			args.WriteString(baseName(arg))
		}
		return args.String() + exported(t.Obj().Name())
	case *types.Basic:
		return exported(t.Name())
	case *types.Pointer:
		return baseName(t.Elem()) + "Pointer"
	case *types.Slice:
		return baseName(t.Elem()) + "Slice"
	case *types.Array:
		return baseName(t.Elem()) + "Array"
	case *types.Map:
		return baseName(t.Elem()) + "Map"
	case *types.Interface:
		return "Any"
	}
	return "Struct"
}

// Name describes the value's type in one identifier.
func (v *Value) Name() string {
	if def, ok := v.Shape.(*Def); ok {
		return def.Name
	}
	if format := v.Rules.Keywords.Text("format"); v.Go == types.Typ[types.String] && token.IsIdentifier(format) {
		return exported(format)
	}
	return baseName(v.Go)
}

func exported(name string) string {
	r, size := utf8.DecodeRuneInString(name)
	if r = unicode.ToUpper(r); !unicode.IsUpper(r) {
		return "X" + name
	}
	return string(r) + name[size:]
}

// method looks a name up in the method set of *t. For a promoted method, via
// holds the indexes of the embedded fields that lead to it.
func method(t types.Type, name string) (fn *types.Func, via []int) {
	if _, isPointer := t.Underlying().(*types.Pointer); isPointer || types.IsInterface(t) {
		return nil, nil
	}
	obj, index, _ := types.LookupFieldOrMethod(t, true, nil, name)
	if fn, ok := obj.(*types.Func); ok {
		return fn, index[:len(index)-1]
	}
	return nil, nil
}

// HasMethod reports whether *t has a method with a signature such as "() bool".
func HasMethod(t types.Type, name, signature string) bool {
	fn, _ := method(t, name)
	return fn != nil && signatureOf(fn) == signature
}

func signatureOf(fn *types.Func) string {
	list := func(tuple *types.Tuple) string {
		var names []string
		for v := range tuple.Variables() {
			names = append(names, strings.ReplaceAll(types.Unalias(v.Type()).String(), "uint8", "byte"))
		}
		return strings.Join(names, ", ")
	}
	return "(" + list(fn.Signature().Params()) + ") " + list(fn.Signature().Results())
}

// accessible reports whether generated code can name obj.
func (b *builder) accessible(obj types.Object) bool {
	return obj.Exported() || obj.Pkg() == nil || obj.Pkg().Path() == b.pkg.Path
}
