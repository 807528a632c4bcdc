package emit

import (
	"go/token"
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/protobuf"
)

// This file emits what is particular to protobuf messages.

// readMessage is [file.readObject] for a message. It also notes which field of each oneof was sent.
func (f *file) readMessage(v *model.Value, o operand) jen.Code {
	var before, cases, after []jen.Code
	oneofs := map[*protobuf.Oneof]*jen.Statement{}
	for _, field := range v.Fields() {
		statements := []jen.Code{f.readField(field, o)}
		if members := model.FieldsOf(field.Oneof, v.Fields()); field.Oneof != nil && len(members) > 1 {
			if oneofs[field.Oneof] == nil {
				oneofs[field.Oneof] = f.local(field.Oneof.Name + "Oneof")
				before = append(before, jen.Var().Add(oneofs[field.Oneof]).Add(f.codec("Oneof")))
				after = append(after, f.requireOneof(oneofs[field.Oneof], members)...)
			}
			statements = append(statements, jen.Add(oneofs[field.Oneof]).Dot("Choose").Call(f.local("d")))
		}
		cases = append(cases, jen.Case(jen.Lit(field.Name)).Block(statements...))
	}
	var args []jen.Code
	if names := aliases(jen.Null(), v.Fields()); names != nil { // most fields have one, so they are not allocated for each message
		name := f.topLevel(v.Name() + "Names")
		f.constants = append(f.constants, jen.Var().Id(name).Op("=").Index().Add(f.codec("Alias")).Add(lines(names...)))
		args = append(args, jen.Id(name).Op("..."))
	}
	loop := f.fieldLoop(f.decoder("Message", args...), cases)
	return jen.Custom(jen.Options{Separator: "\n"}, append(append(before, loop), after...)...)
}

func (f *file) requireOneof(tracker jen.Code, members []*model.Field) []jen.Code {
	if !members[0].Oneof.Required {
		return nil
	}
	args := []jen.Code{f.local("d")}
	for _, field := range members {
		args = append(args, jen.Lit(field.Name))
	}
	return []jen.Code{jen.Add(tracker).Dot("Require").Call(args...)}
}

// readThrough reads v into the field of a message that hop's accessor reaches.
func (f *file) readThrough(hop model.Hop, v *model.Value, message operand) jen.Code {
	set := message.dot(hop.Accessor.Set)
	if a := hop.Accessor; a.Wrapper != nil {
		wrapper := jen.Op("&").Add(f.goType(a.Wrapper, v.Pos)).Values(jen.Id(hop.Name).Op(":").Add(f.local("x")))
		body := jen.Custom(jen.Options{Open: "{", Close: "}"}, message.dot(a.Oneof).Op("=").Add(wrapper))
		set = jen.Func().Params(f.local("x").Add(f.typeOf(v))).Add(body)
	}
	return f.codec("Set").Call(f.local("d"), set, f.reader(v))
}

// writeThrough writes a field of a message that has an accessor, if the field is set and the conditions hold.
func (f *file) writeThrough(field *model.Field, message operand, conditions []jen.Code) jen.Code {
	a := field.Path[0].Accessor
	if a.Wrapper != nil {
		conditions = append(conditions, f.codec("Holds").Types(f.goType(a.Wrapper, field.Value.Pos)).Call(message.dot(a.Oneof)))
	} else if a.Has != "" {
		conditions = append(conditions, message.dot(a.Has).Call())
	}
	value, _ := f.along(message, field.Path)
	return guarded(conditions, f.write(field.Value, f.encoder("Key", jen.Lit(field.Name)), value))
}

const protobufPath = "google.golang.org/protobuf/"

func (f *file) protobuf(dir, name, member string) *jen.Statement {
	return f.qualified(protobufPath+dir+name, name, member)
}

// protoArguments returns what the codec needs from the protobuf module to read or write a scalar.
func (f *file) protoArguments(v *model.Value, dir direction) []jen.Code {
	switch s, _ := v.Shape.(model.Scalar); {
	case s.Codec == "ProtoAny" && dir == writing:
		return []jen.Code{f.anyMarshaler(v)}
	case dir == writing:
	case s.Codec == "ProtoAny":
		return []jen.Code{f.protobuf("encoding/", "protojson", "Unmarshal"), f.protobuf("reflect/", "protoregistry", "GlobalTypes").Dot("FindMessageByURL")}
	case s.Codec == "ProtoValue":
		return []jen.Code{f.protobuf("types/known/", "structpb", "NewValue")}
	case s.Codec == "ProtoEnum":
		enum := types.Unalias(v.Go).(*types.Named).Obj()
		return []jen.Code{f.named(types.NewTypeName(token.NoPos, enum.Pkg(), enum.Name()+"_value", nil), nil, v.Pos)}
	}
	return nil
}

// anyMarshaler declares the function that marshals an Any without its input-only fields.
// Which fields those are is known only at run time.
func (f *file) anyMarshaler(v *model.Value) jen.Code {
	key := funcKey{writing, "google.protobuf.Any"}
	if name, ok := f.funcNames[key]; ok {
		return jen.Id(name)
	}
	name := f.topLevel("MarshalAny")
	f.funcNames[key] = name
	message, path, field, err := f.local("v"), f.local("p"), f.local("x"), f.local("err")
	none, errorType := f.builtin("nil"), f.builtin("error")
	at := func(i int) *jen.Statement { return jen.Add(path).Dot("Index").Call(jen.Lit(i)) }
	isInputOnly := f.codec("IsInputOnly").Call(f.protobuf("", "proto", "Marshal").Call(jen.Add(field).Dot("Options").Call()))
	clearInputOnly := jen.Func().Params(jen.Add(path).Add(f.protobuf("reflect/", "protopath", "Values"))).Add(errorType).Block(
		jen.If(jen.Add(field).Op(":=").Add(at(-1)).Dot("Step").Dot("FieldDescriptor").Call(), jen.Add(field).Op("!=").Add(none).Op("&&").Add(isInputOnly)).Block(
			at(-2).Dot("Value").Dot("Message").Call().Dot("Clear").Call(field)),
		jen.Return(none))
	options := f.protobuf("encoding/", "protojson", "MarshalOptions").Values(jen.Id("EmitDefaultValues").Op(":").Add(f.builtin("true")))
	f.funcs = append(f.funcs, jen.Comment(name+" marshals a copy of an Any, without the input-only fields at any depth.").Line().
		Func().Id(name).Params(jen.Add(message).Add(f.pointerTo(v))).Params(jen.Index().Add(f.builtin("byte")), errorType).Block(
		jen.Add(message).Op("=").Add(f.protobuf("", "proto", "Clone")).Call(message).Assert(f.pointerTo(v)),
		jen.Add(err).Op(":=").Add(f.protobuf("reflect/", "protorange", "Range")).Call(jen.Add(message).Dot("ProtoReflect").Call(), clearInputOnly),
		jen.If(jen.Add(err).Op("!=").Add(none)).Block(jen.Return(none, err)),
		jen.Return(options.Dot("Marshal").Call(message))))
	return jen.Id(name)
}

// inRequest wraps an argument in a connect.Request if the parameter has that type.
func (f *file) inRequest(param *types.Var, argument *jen.Statement) *jen.Statement {
	if model.InConnect(param.Type(), "Request") == nil {
		return argument
	}
	return f.qualified(model.ConnectPath, "connect", "NewRequest").Call(argument)
}

// outOfResponse takes the message out of a call's result if that is a connect.Response.
func (f *file) outOfResponse(fn *model.Func, call *jen.Statement) *jen.Statement {
	if fn.Response == nil {
		return call
	}
	return f.bind("ResponseMessage").Types(f.goType(fn.Response, fn.Pos)).Call(call)
}
