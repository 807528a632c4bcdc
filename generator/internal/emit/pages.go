package emit

import (
	"go/types"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// paging writes the bind.Paging of a tool that has //mcp:page.
func (f *file) paging(fn *model.Func) jen.Code {
	var fields keyed
	fields.addText("Untied", strings.Join(fn.Untied(), ","))
	if after := fn.Page.After; after != nil {
		fields.add("After", jen.Parens(jen.Op("*").Add(f.goType(after.Type(), fn.Pos))).Call(f.builtin("nil")))
	}
	return jen.Op("&").Add(f.bind("Paging")).Values(fields...)
}

// page writes the bind.Page for the results in out.
func (f *file) page(fn *model.Func, out jen.Code) jen.Code {
	page := fn.Page
	result := func(i int) operand {
		return operand{code: out}.field(page.Results.Go.(*types.Struct).Field(i).Name())
	}
	var fields keyed
	fields.add("Results", jen.Op("&").Add(out))
	switch page.Source {
	case model.PagedText:
		return jen.Op("&").Add(f.bind("Page")).Values(fields...)
	case model.PagedSlice:
		fields.add("Items", f.bind("Slice").Call(result(0).address()))
	case model.PagedSeq:
		fields.add("Items", f.bind("Seq").Call(result(0).value()))
	case model.PagedSeq2:
		fields.add("Items", f.bind("Seq2").Call(result(0).value()))
	}
	fields.add("Write", f.resultWriter(fn, page.Item))
	if fn.Selects() {
		fields.add("WriteSent", f.sentWriter(fn, page.Item))
	}
	if page.Results.Fields() != nil {
		fields.add("Others", f.resultWriter(fn, page.Results))
	}
	if page.Limit != nil {
		fields.add("Limit", f.argumentField(page.Limit).address())
	}
	if page.After != nil {
		fields.add("Next", result(1).address())
	}
	f.addFlag(&fields, "AsText", fn.OutputAsText)
	return jen.Op("&").Add(f.bind("Page")).Add(lines(fields...))
}

// withoutCursor removes a paged tool's cursor from the arguments that may be logged. It holds a hash
// of the other arguments, by which a short secret among them could be guessed.
func withoutCursor(tool *model.Tool, loggable string) string {
	if tool.Page == nil {
		return loggable
	}
	return strings.Join(slices.DeleteFunc(strings.Split(loggable, ","), func(name string) bool { return name == "cursor" }), ",")
}

// argumentField returns the variable that holds an argument during a call.
func (f *file) argumentField(field *model.Field) operand {
	if field.Added != "" {
		return operand{code: f.local("req").Dot("Added").Dot(field.Added)}
	}
	variable, _ := f.along(operand{f.local("in"), true}, field.Path)
	return variable
}
