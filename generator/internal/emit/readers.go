package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// reader returns a codec.Reader for v.
func (f *file) reader(v *model.Value) *jen.Statement {
	if s, ok := v.Shape.(model.Scalar); ok && v.Validators == nil && f.protoArguments(v, reading) == nil {
		if !s.Quoted {
			return f.codec(s.Codec)
		} else if s.Codec == "Int" {
			return f.codec("QuotedInt")
		}
	}
	return f.function(reading, v, func(o operand) []jen.Code {
		if def, ok := v.Shape.(*model.Def); ok {
			return append(f.readHiddenDefaults(def, o), f.readAndValidate(def.Body, o)...)
		}
		return f.readAndValidate(v, o)
	})
}

// readHiddenDefaults fills in the fields that //mcp:args leaves out, if any of them has a default.
func (f *file) readHiddenDefaults(def *model.Def, o operand) []jen.Code {
	defaults := def.HiddenDefaults()
	if defaults == nil {
		return nil
	}
	schema := f.topLevel(defaults.Name())
	f.constants = append(f.constants, jen.Var().Id(schema).Op("=").Add(f.codec("NewSchema")).Call(text(string(f.schemas[defaults]))))
	read := f.readObject(model.Object{Fields: defaults.Fields()}, o)
	return []jen.Code{f.codec("Defaults").Call(f.local("d"), jen.Id(schema), jen.Func().Params().Block(read))}
}

func (f *file) readAndValidate(v *model.Value, o operand) []jen.Code {
	if v.Validators == nil {
		return []jen.Code{f.readShape(v, o)}
	}
	var checks []jen.Code
	for _, path := range v.Validators {
		owner, set := f.along(o, path)
		checks = append(checks, guarded(set, f.codec("Validated").Call(f.local("d"), f.local("start"), o.address(), owner.dot("Validate").Call())))
	}
	return []jen.Code{
		f.local("start").Op(":=").Add(f.local("d")).Dot("Mark").Call(),
		f.readShape(v, o),
		jen.If(f.local("d").Dot("Passed").Call(f.local("start"))).Block(checks...),
	}
}

// read returns the one statement that reads v into o.
func (f *file) read(v *model.Value, o operand) jen.Code {
	if v.Validators != nil {
		return f.reader(v).Call(f.local("d"), o.address())
	}
	return f.readShape(v, o)
}

func (f *file) readShape(v *model.Value, o operand) jen.Code {
	call := func(name string, args ...jen.Code) jen.Code {
		return f.codec(name).Call(append([]jen.Code{f.local("d")}, args...)...)
	}
	switch s := v.Shape.(type) {
	case model.Scalar:
		if s.Quoted {
			return call("Quoted", o.address(), f.codec(s.Codec))
		}
		return call(s.Codec, append([]jen.Code{o.address()}, f.protoArguments(v, reading)...)...)
	case model.Pointer:
		return call("Pointer", o.address(), f.reader(s.Elem))
	case model.Nullable:
		return call(nullableCodec(s), o.address(), f.reader(s.Elem))
	case model.Wrapper:
		if flag := s.Presence.Flag(); flag != "" {
			return call("Flagged", f.unwrap(s, o).address(), o.field(flag).address(), f.reader(s.Elem))
		}
		return f.read(s.Elem, f.unwrap(s, o))
	case model.List:
		if s.IsArray {
			return call("Array", o.address(), f.reader(s.Elem))
		}
		return call("Slice", o.address(), f.reader(s.Elem))
	case model.Map:
		return call("Map", o.address(), f.reader(s.Key), f.reader(s.Elem))
	case model.Object:
		if len(s.Fields) == 0 {
			return call("NoArguments", f.builtin("nil"))
		}
		if v.IsMessage() {
			return f.readMessage(v, o)
		}
		return f.readObject(s, o)
	case model.Union:
		return f.readUnion(s, o)
	}
	return f.reader(v).Call(f.local("d"), o.address())
}

func nullableCodec(n model.Nullable) string {
	if n.Form == model.KeyedByPresence {
		return "NullableMap"
	}
	return "Nullable"
}

func (f *file) decoder(method string, args ...jen.Code) *jen.Statement {
	return f.local("d").Dot(method).Call(args...)
}

func (f *file) readObject(object model.Object, o operand) jen.Code {
	var cases []jen.Code
	for _, field := range object.Fields {
		cases = append(cases, jen.Case(jen.Lit(field.Name)).Block(f.readField(field, o)))
	}
	return f.fieldLoop(f.decoder("Object", aliases(f.codec("Alias"), object.Fields)...), cases)
}

func (f *file) fieldLoop(begin jen.Code, cases []jen.Code) jen.Code {
	return jen.For(begin, f.decoder("Next"), jen.Empty()).Block(jen.Switch(f.local("d").Dot("Field")).Block(cases...))
}

// aliases returns a codec.Alias literal for each of the fields' other names.
func aliases(literalType jen.Code, fields []*model.Field) (literals []jen.Code) {
	for _, field := range fields {
		for _, alias := range field.Aliases {
			var names keyed
			names.addText("Old", alias.Text)
			names.addText("New", field.Name)
			literals = append(literals, jen.Add(literalType).Values(names...))
		}
	}
	return literals
}

// readField returns the statement that reads a field of the struct o.
func (f *file) readField(field *model.Field, o operand) jen.Code {
	if field.Added != "" {
		added := operand{f.bind("AddedTo").Call(f.local("d")), true}
		return f.read(field.Value, added.field(field.Added))
	}
	if field.Path == nil {
		return f.decoder("Check")
	}
	for _, hop := range field.Path {
		if hop.Accessor != nil {
			return f.readThrough(hop, field.Value, o)
		}
		if o = o.field(hop.Name); hop.Pointer {
			o = operand{f.codec("Embedded").Call(f.local("d"), o.address()), true}
		}
	}
	return f.read(field.Value, o)
}

func (f *file) readUnion(union model.Union, o operand) jen.Code {
	var cases []jen.Code
	for _, variant := range union.Variants {
		x := operand{f.local("x"), true}
		stored := x.value()
		if variant.Pointer {
			stored = x.address()
		}
		cases = append(cases, jen.Case(jen.Lit(variant.Name)).Block(
			x.address().Op(":=").Add(f.builtin("new")).Call(f.typeOf(variant.Value)),
			f.codec("Variant").Call(f.local("d"), x.address(), f.reader(variant.Value)),
			o.value().Op("=").Add(stored),
		))
	}
	return jen.Switch(f.decoder("Union")).Block(cases...)
}
