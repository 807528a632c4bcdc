package emit

import (
	"go/types"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// uses says which of a closure's parameters need a name.
type uses struct{ context, request, arguments bool }

func usesOf(fn *model.Func) uses {
	readsAddedLimit := fn.Page != nil && fn.Page.Limit != nil && fn.Page.Limit.Added != ""
	return uses{
		context:   fn.Takes(model.ContextParam),
		request:   fn.Takes(model.RequestParam, model.AnswerParam, model.PrefixParam, model.AfterParam) || readsAddedLimit || fn.Selects(),
		arguments: fn.Takes(model.StructParam, model.PlainParam),
	}
}

// closure writes the function literal through which the runtime reaches the user's code.
func (f *file) closure(input *model.Value, used uses, result jen.Code, body ...jen.Code) jen.Code {
	if used.arguments {
		body = append([]jen.Code{f.local("in").Op(":=").Add(f.local("args")).Assert(f.pointerTo(input))}, body...)
	}
	named := func(used bool, name string) *jen.Statement {
		if used {
			return f.local(name)
		}
		return jen.Id("_")
	}
	return jen.Func().Params(
		named(used.context, "ctx").Add(f.qualified("context", "context", "Context")),
		named(used.request, "req").Op("*").Add(f.bind("Request")),
		named(used.arguments, "args").Add(f.anyType()),
	).Params(result, f.builtin("error")).Block(body...)
}

func (f *file) call(fn *model.Func) *jen.Statement {
	var args []jen.Code
	for i, p := range fn.Params {
		arg := f.inRequest(fn.Object.Signature().Params().At(i), f.argument(fn, p))
		if p.Variadic {
			arg.Op("...")
		}
		args = append(args, arg)
	}
	if fn.Receiver != nil {
		return f.receiver(fn.Receiver).Dot(fn.Object.Name()).Call(args...)
	}
	return jen.Id(fn.Object.Name()).Call(args...)
}

func (f *file) argument(fn *model.Func, p model.Param) *jen.Statement {
	switch p.Source {
	case model.ContextParam:
		return f.local("ctx")
	case model.RequestParam:
		return f.local("req").Dot(p.Path[0].Name)
	case model.PrefixParam:
		return f.local("req").Dot("Prefix")
	case model.AfterParam:
		return f.local("req").Dot("After").Assert(f.goType(fn.Page.After.Type(), fn.Pos))
	case model.AnswerParam:
		return f.answer(p.Question, p.Pointer)
	}
	if p.Pointer {
		return f.local("in")
	}
	field, _ := f.along(operand{f.local("in"), true}, p.Path)
	return field.value()
}

func (f *file) answer(q *model.Question, pointer bool) *jen.Statement {
	name := "Answer"
	if pointer {
		name = "OptionalAnswer"
	}
	return f.bind(name).Types(f.typeOf(q.Answer)).Call(f.local("req"), jen.Lit(q.Key))
}

func (f *file) callAndReturn(fn *model.Func) (body []jen.Code) {
	none := f.builtin("nil")
	if fn.Result == model.NoResult {
		if fn.ReturnsError {
			return []jen.Code{jen.Return(none, f.call(fn))}
		}
		return []jen.Code{f.call(fn), jen.Return(none, none)}
	}
	out := f.local("out")
	targets, assign, err := []jen.Code{out}, ":=", none
	results := fn.Output
	if fn.Page != nil {
		results = fn.Page.Results
	}
	if results != nil && results.IsSynthetic() {
		targets, assign = nil, "="
		body = append(body, jen.Var().Add(out).Add(f.typeOf(results)))
		for field := range results.Go.(*types.Struct).Fields() {
			targets = append(targets, jen.Add(out).Dot(field.Name()))
		}
		if fn.ReturnsError {
			body = append(body, jen.Var().Add(f.local("err")).Add(f.builtin("error")))
		}
	}
	if fn.ReturnsError {
		err = f.local("err")
		targets = append(targets, err)
	}
	result := f.result(fn, out)
	if own := f.local("own"); fn.ReturnsOwn {
		if assign == "=" {
			body = append(body, jen.Var().Add(own).Op("*").Add(f.qualified(model.SDKPath, "mcp", "CallToolResult")))
		}
		targets, result = append([]jen.Code{own}, targets...), f.bind("WithOwn").Call(own, result)
	}
	return append(body, jen.List(targets...).Op(assign).Add(f.outOfResponse(fn, f.call(fn))), jen.Return(result, err))
}

// The results in runtime/bind that are made by a conversion, or by a literal of one element or field.
var (
	conversions = map[model.ResultKind]string{
		model.Text: "Text", model.Bytes: "Bytes", model.Suggestions: "Suggestions",
		model.Block: "Blocks", model.Parts: "Contents", model.Messages: "Messages",
	}
	literals = map[model.ResultKind]struct{ name, field string }{
		model.Part: {"Contents", ""}, model.Message: {"Messages", ""}, model.ToolResult: {"ToolResult", "CallToolResult"},
		model.ResourceResult: {"ResourceResult", "ReadResourceResult"}, model.PromptResult: {"PromptResult", "GetPromptResult"},
	}
)

func (f *file) result(fn *model.Func, out jen.Code) jen.Code {
	switch literal := literals[fn.Result]; {
	case fn.Page != nil:
		return f.page(fn, out)
	case fn.Result == model.Structured && fn.OutputAsText:
		return f.bind("JSONText").Call(jen.Op("&").Add(out), f.sentWriter(fn, fn.Output))
	case fn.Result == model.Structured:
		return f.bind("JSON").Call(jen.Op("&").Add(out), f.sentWriter(fn, fn.Output))
	case fn.Result == model.Blocks:
		return f.bind("Blocks").Call(jen.Add(out).Op("..."))
	case literal.field != "":
		return f.bind(literal.name).Values(jen.Id(literal.field).Op(":").Add(out))
	case literal.name != "":
		return f.bind(literal.name).Values(out)
	}
	return f.bind(conversions[fn.Result]).Call(out)
}
