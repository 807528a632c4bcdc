package emit

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// operand is the Go variable that a value lives in.
type operand struct {
	code    jen.Code
	pointer bool // code is its address
}

func (o operand) address() *jen.Statement {
	if o.pointer {
		return jen.Add(o.code)
	}
	return jen.Op("&").Add(o.code)
}

func (o operand) value() *jen.Statement {
	if o.pointer {
		return jen.Op("*").Add(o.code)
	}
	return jen.Add(o.code)
}

// dot selects a field or method, which Go does through a pointer too.
func (o operand) dot(name string) *jen.Statement { return jen.Add(o.code).Dot(name) }

func (o operand) field(name string) operand {
	if name == "" {
		return o
	}
	return operand{code: o.dot(name)}
}

// unwrap returns the value inside a wrapper.
func (f *file) unwrap(w model.Wrapper, o operand) operand {
	if w.Field == "" || token.IsExported(w.Field) {
		return o.field(w.Field)
	}
	return operand{f.codec("OnlyField").Types(f.typeOf(w.Elem)).Call(o.address()), true}
}

// along follows a path, and returns the conditions for no pointer on it to be nil.
func (f *file) along(o operand, path model.Path) (end operand, conditions []jen.Code) {
	for i, hop := range path {
		if hop.Accessor != nil && i < len(path)-1 {
			o = operand{code: o.dot(hop.Accessor.Get).Call()}
		} else if hop.Accessor != nil {
			o = operand{f.builtin("new").Call(o.dot(hop.Accessor.Get).Call()), true}
		} else if o = (operand{o.dot(hop.Name), hop.Pointer}); hop.Pointer {
			conditions = append(conditions, jen.Add(o.code).Op("!=").Add(f.builtin("nil")))
		}
	}
	return o, conditions
}

func allOf(conditions []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Separator: "&&"}, conditions...)
}

func guarded(conditions []jen.Code, statement jen.Code) jen.Code {
	if conditions == nil {
		return statement
	}
	return jen.If(allOf(conditions)).Block(statement)
}

// direction is what differs between declaring a reader and a writer.
type direction struct {
	verb, param, state string
}

var (
	reading = direction{"Read", "d", "Decoder"}
	writing = direction{"Write", "e", "Encoder"}
)

type funcKey struct {
	direction
	code string
}

// function declares the reader or writer of v, once for all values that need the same code.
func (f *file) function(dir direction, v *model.Value, body func(operand) []jen.Code) *jen.Statement {
	var key strings.Builder
	describe(&key, v, dir)
	name, ok := f.funcNames[funcKey{dir, key.String()}]
	if !ok {
		name = f.topLevel(dir.verb + v.Name())
		f.funcNames[funcKey{dir, key.String()}] = name
		decl := jen.Func().Id(name)
		f.funcs = append(f.funcs, decl) // before those that it calls
		state := f.local(dir.param).Op("*").Add(f.codec(dir.state))
		if !usesValue(v, dir) {
			decl.Params(state, jen.Id("_").Add(f.anyType())).Block(body(operand{jen.Null(), true})...)
			return jen.Id(name)
		}
		decl.Params(state, f.local("p").Add(f.anyType()))
		typed := f.local("v").Op(":=").Add(f.local("p")).Assert(f.pointerTo(v))
		decl.Block(append([]jen.Code{typed}, body(operand{f.local("v"), true})...)...)
	}
	return jen.Id(name)
}

// usesValue reports whether the reader or writer of v refers to the Go value.
// It does not for a struct that has no fields, or only the name of a variant.
func usesValue(v *model.Value, dir direction) bool {
	def, ok := v.Shape.(*model.Def)
	if !ok || dir == reading && (def.Body.Validators != nil || def.HiddenDefaults() != nil) {
		return true
	}
	object, ok := def.Body.Shape.(model.Object)
	return !ok || slices.ContainsFunc(object.Fields, func(field *model.Field) bool {
		return field.Path != nil && (dir == reading || !field.Tag)
	})
}

// describe writes all that the code for v depends on.
func describe(b *strings.Builder, v *model.Value, dir direction) {
	if def, ok := v.Shape.(*model.Def); ok {
		fmt.Fprintf(b, "%p", def)
		return
	}
	s, _ := v.Shape.(model.Scalar)
	fmt.Fprint(b, types.TypeString(v.Go, nil), s, "(")
	if dir == writing {
		fmt.Fprintf(b, "%s%s", v.Rules.Enum, checkedFormat(v))
	}
	for _, part := range v.Parts() {
		describe(b, part, dir)
	}
	b.WriteString(")")
}
