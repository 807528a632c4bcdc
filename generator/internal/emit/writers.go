package emit

import (
	"go/types"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/publish"
)

// checkedFormat returns the published format that a result could break, or "".
func checkedFormat(v *model.Value) string {
	s, _ := v.Shape.(model.Scalar)
	if name := v.Rules.Keywords.Text("format"); publish.GuaranteesFormat(name) && !v.MayBreakFormat() && s.Codec != "Time" && s.Codec != "ProtoTimestamp" {
		return name
	}
	return ""
}

// checksEnum reports whether a result could be outside its enum. A protobuf enum may be, and is then a number.
func checksEnum(v *model.Value) bool {
	s, _ := v.Shape.(model.Scalar)
	return v.Rules.Enum != nil && s.Codec != "ProtoEnum"
}

// needsChecks reports whether writing v takes more than one statement.
func needsChecks(v *model.Value) bool {
	w, _ := v.Shape.(model.Wrapper)
	return checksEnum(v) || checkedFormat(v) != "" || w.Finite
}

// heldToType reports whether the user's own code decides a scalar's JSON type.
func heldToType(s model.Scalar) bool {
	return s.Declared || s.Codec == "JSON" && s.Kind != annotations.Any
}

// writer returns a codec.Writer for v.
func (f *file) writer(v *model.Value) *jen.Statement {
	if s, ok := v.Shape.(model.Scalar); ok && !needsChecks(v) && !heldToType(s) && f.protoArguments(v, writing) == nil {
		if !s.Quoted {
			return f.codec("Write" + s.Codec)
		} else if s.Codec == "Int" {
			return f.codec("WriteQuotedInt")
		}
	}
	return f.function(writing, v, func(o operand) []jen.Code {
		if def, ok := v.Shape.(*model.Def); ok {
			return f.writeAndCheck(def.Body, o)
		}
		return f.writeAndCheck(v, o)
	})
}

// resultWriter returns a codec.Writer for v, which is a part of what fn returns.
func (f *file) resultWriter(fn *model.Func, v *model.Value) *jen.Statement {
	if fn.OutputAsText {
		return f.codec("KeepingNulls").Call(f.writer(v))
	}
	return f.writer(v)
}

// sentWriter returns a codec.Writer for the part of v that a call to fn asks for.
func (f *file) sentWriter(fn *model.Func, v *model.Value) *jen.Statement {
	if !fn.Selects() {
		return f.resultWriter(fn, v)
	}
	return f.codec("Selecting").Call(f.local("req").Dot("Added").Dot("Fields"), f.resultWriter(fn, v))
}

func (f *file) encoder(method string, args ...jen.Code) *jen.Statement {
	return f.local("e").Dot(method).Call(args...)
}

func (f *file) writeAndCheck(v *model.Value, o operand) (body []jen.Code) {
	switch s := v.Shape.(type) {
	case model.Object:
		return f.writeObject(s, o)
	case model.Union:
		return []jen.Code{f.writeUnion(s, o)}
	case model.Wrapper:
		if s.Finite {
			body = append(body, jen.If(o.dot("InfinityModifier").Op("!=").Lit(0)).Block(f.encoder("Refuse", jen.Lit("infinite"))))
		}
	}
	body = append(body, f.writeShape(v, f.local("e"), o))
	if checksEnum(v) {
		var values []jen.Code
		for _, value := range v.Rules.Enum {
			values = append(values, text(string(value)))
		}
		body = append(body, f.encoder("OneOf", values...))
	} else if format := checkedFormat(v); format != "" {
		body = append(body, f.encoder("Format", jen.Lit(format)))
	}
	return body
}

// write returns the one statement that writes o to the encoder e.
func (f *file) write(v *model.Value, e jen.Code, o operand) jen.Code {
	if needsChecks(v) {
		return f.writer(v).Call(e, o.address())
	}
	return f.writeShape(v, e, o)
}

func (f *file) writeShape(v *model.Value, e jen.Code, o operand) jen.Code {
	call := func(name string, args ...jen.Code) jen.Code {
		return f.codec("Write" + name).Call(append([]jen.Code{e}, args...)...)
	}
	switch s := v.Shape.(type) {
	case model.Scalar:
		if s.Quoted {
			return call("Quoted", o.address(), f.codec("Write"+s.Codec))
		} else if heldToType(s) {
			return call("As", jen.Lit(s.Kind.String()), o.address(), f.codec("Write"+s.Codec))
		}
		return call(s.Codec, append([]jen.Code{o.address()}, f.protoArguments(v, writing)...)...)
	case model.Pointer:
		if model.IsMessageType(s.Elem.Go) {
			return call("Message", o.address(), f.writer(s.Elem))
		}
		return call("Pointer", o.address(), f.writer(s.Elem))
	case model.Nullable:
		return call(nullableCodec(s), o.address(), f.writer(s.Elem))
	case model.Wrapper:
		if s.Presence == model.AlwaysPresent {
			return f.write(s.Elem, e, f.unwrap(s, o))
		}
		return call("Flagged", f.unwrap(s, o).address(), f.present(v, o)[0], f.writer(s.Elem))
	case model.List:
		return call("Slice", o.address(), f.writer(s.Elem))
	case model.Map:
		return call("Map", o.address(), f.writer(s.Key), f.writer(s.Elem))
	}
	return f.writer(v).Call(e, o.address())
}

func (f *file) writeObject(object model.Object, o operand) []jen.Code {
	body := []jen.Code{f.encoder("Open")}
	for _, field := range object.Fields {
		source, reachable := f.along(o, field.Path)
		if field.Selectable {
			reachable = append(reachable, f.encoder("Selects", jen.Lit(field.Name)))
		}
		if len(field.Path) == 1 && field.Path[0].Accessor != nil {
			body = append(body, f.writeThrough(field, o, reachable))
		} else {
			body = append(body, f.writeField(field, source, reachable))
		}
	}
	return append(body, f.encoder("Close"))
}

func (f *file) writeField(field *model.Field, o operand, reachable []jen.Code) jen.Code {
	v, key := field.Value, f.encoder("Key", jen.Lit(field.Name))
	if field.Tag {
		return key.Dot("Literal").Call(text(string(v.Rules.Enum[0])))
	}
	var conditions []jen.Code
	if !field.Required {
		conditions = append(f.present(v, o), f.notOmitted(field, o)...)
	}
	if conditions == nil {
		return guarded(reachable, f.write(v, key, o))
	}
	writeIf := "WriteIf"
	if field.IsNullInText && slices.ContainsFunc(f.service.Tools, func(t *model.Tool) bool { return t.OutputAsText }) {
		writeIf = "WriteOrNull"
	}
	// The condition has ruled nil out, so the pointer itself is the address to write from.
	// A named pointer type would not pass the writer's type assertion.
	_, unnamed := types.Unalias(v.Go).(*types.Pointer)
	if p, ok := v.Shape.(model.Pointer); ok && unnamed {
		v, o = p.Elem, operand{o.value(), true}
	} else if w, ok := v.Shape.(model.Wrapper); ok && !w.Finite {
		v, o = w.Elem, f.unwrap(w, o)
	}
	return guarded(reachable, f.codec(writeIf).Call(f.local("e"), allOf(conditions), jen.Lit(field.Name), o.address(), f.writer(v)))
}

// present returns the conditions for o to hold a value at all.
func (f *file) present(v *model.Value, o operand) []jen.Code {
	switch s := v.Shape.(type) {
	case model.Pointer:
		return append([]jen.Code{o.value().Op("!=").Add(f.builtin("nil"))}, f.present(s.Elem, operand{code: jen.Parens(jen.Op("*").Add(o.value()))})...)
	case model.Nullable:
		if flag := s.Form.Flag(); flag != "" {
			return []jen.Code{o.dot(flag)}
		}
	case model.Wrapper:
		switch s.Presence {
		case model.ValidFlag, model.SetFlag:
			return []jen.Code{o.dot(s.Presence.Flag())}
		case model.ZeroIsAbsent:
			return []jen.Code{jen.Op("!").Add(o.field(s.Field).dot("IsZero").Call())}
		}
		return f.present(s.Elem, f.unwrap(s, o))
	}
	return nil
}

// notOmitted returns the conditions of omitempty and omitzero, as encoding/json has them.
func (f *file) notOmitted(field *model.Field, o operand) (conditions []jen.Code) {
	t := field.Value.Go
	if n, ok := field.Value.Shape.(model.Nullable); ok && n.Form.Flag() != "" {
		return nil // it is zero just when it is absent
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		if field.OmitZero && types.Identical(t, p) && model.HasMethod(p.Elem(), "IsZero", "() bool") {
			return []jen.Code{jen.Op("!").Add(o.dot("IsZero").Call())}
		}
		return nil
	}
	if empty := f.notEmpty(t, o); field.OmitEmpty && empty != nil {
		conditions = append(conditions, empty)
	}
	// Whatever is zero is also empty, unless a method says otherwise or it is an array.
	_, isArray := t.Underlying().(*types.Array)
	if field.OmitZero && (conditions == nil || isArray || model.HasMethod(t, "IsZero", "() bool")) {
		conditions = append(conditions, f.notZero(t, o))
	}
	return conditions
}

// notEmpty returns nil for a type that is never empty.
func (f *file) notEmpty(t types.Type, o operand) jen.Code {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		switch {
		case u.Info()&types.IsString != 0:
			return o.value().Op("!=").Lit("")
		case u.Info()&types.IsBoolean == 0:
			return o.value().Op("!=").Lit(0)
		case types.Identical(t, u):
			return o.value()
		}
		return f.builtin("bool").Call(o.value())
	case *types.Slice, *types.Map, *types.Array:
		return f.builtin("len").Call(o.value()).Op(">").Lit(0)
	case *types.Interface:
		return o.value().Op("!=").Add(f.builtin("nil"))
	}
	return nil
}

func (f *file) notZero(t types.Type, o operand) jen.Code {
	if model.HasMethod(t, "IsZero", "() bool") {
		return jen.Op("!").Add(o.dot("IsZero").Call())
	}
	switch t.Underlying().(type) {
	case *types.Basic:
		return f.notEmpty(t, o)
	case *types.Slice, *types.Map, *types.Interface:
		return o.value().Op("!=").Add(f.builtin("nil"))
	}
	return jen.Op("!").Add(f.codec("IsZero").Call(o.address()))
}

func (f *file) writeUnion(union model.Union, o operand) jen.Code {
	x := operand{code: f.local("x")}
	var cases []jen.Code
	for _, variant := range union.Variants {
		if !variant.Pointer {
			cases = append(cases, jen.Case(f.typeOf(variant.Value)).Block(f.write(variant.Value, f.local("e"), x)))
		}
		cases = append(cases, jen.Case(jen.Op("*").Add(f.typeOf(variant.Value))).Block(
			f.codec("WritePointer").Call(f.local("e"), x.address(), f.writer(variant.Value))))
	}
	cases = append(cases, jen.Default().Block(f.encoder("Refuse", jen.Lit("nil, or not one of its union's variants"))))
	return jen.Switch(x.value().Op(":=").Parens(o.value()).Assert(jen.Type())).Block(cases...)
}
