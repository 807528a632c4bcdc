package importer

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/runtime/apps"
)

const clientPath = model.RuntimePath + "/client"

// ClientFileName is the name of a client's one file.
const ClientFileName = "mcp_client.go"

// request is a method of the client.
type request struct {
	*method
	helper string // in package runtime/client
	target string // the name or URI
}

// Client returns a typed client for the server that c describes.
func Client(header string, c *contract.Contract, pkg Package) ([]byte, error) {
	im := newImporter(c, pkg, true, "Client", "New", "Start", "Dial")
	im.methods.claim("Close")
	im.methods.claim("Conn")
	var requests []request
	for _, t := range c.Tools {
		requests = append(requests, im.call(t))
	}
	for i, r := range asTemplates(c) {
		if r.MIMEType != apps.MIME { // a page is of no use to a program
			requests = append(requests, im.read(r, i >= len(c.Resources)))
		}
	}
	for _, p := range c.Prompts {
		fn := im.newMethod("prompt", p.Name, strings.TrimSuffix(exportedName(p.Name), "Prompt")+"Prompt")
		fn.in, fn.out = im.clientArguments(fn, promptSchema(p)), pointerTo{known{model.SDKPath, "GetPromptResult"}}
		fn.describe("gets", p.Description)
		requests = append(requests, request{fn, "Prompt", p.Name})
	}
	for i, t := range c.Tools { // last, so that no entry's own method has to take another name
		if all, ok := im.iterator(t, requests[i]); ok {
			requests = append(requests, all)
		}
	}

	var methods []*method
	for _, r := range requests {
		methods = append(methods, r.method)
	}
	types, decls := im.declarations(typesOf(methods)), clientDeclarations()
	for _, r := range requests {
		decls = append(decls, r.code())
	}
	f := newFile(pkg)
	f.HeaderComment(header)
	name := "an MCP server"
	if c.Server.Name != "" {
		name = fmt.Sprintf("the MCP server %+q", c.Server.Name)
	}
	f.PackageComment(fmt.Sprintf("// Package %s is a typed client of %s.", pkg.Name, name))
	return render(f, append(decls, types...))
}

func (fn *method) describe(verb, description string) {
	fn.doc = paragraphs(prose(fmt.Sprintf("%s %s the %s.", fn.name, verb, fn.subject)), prose(description))
}

func (im *importer) clientArguments(fn *method, schema json.RawMessage) goType {
	return im.newMapper(fn, im.source(fn, "input", schema), true, true).root("Input", "the arguments of [Client."+fn.name+"]").typ
}

func (im *importer) call(t contract.Tool) request {
	name := exportedName(t.Name)
	r := request{im.newMethod("tool", t.Name, name, name+"Tool"), "Call", t.Name}
	r.in, r.out = im.clientArguments(r.method, t.InputSchema), known{clientPath, "Result"}
	if len(t.OutputSchema) > 0 && string(t.OutputSchema) != "null" {
		v, wrapped := im.newMapper(r.method, im.source(r.method, "output", t.OutputSchema), false, true).result("[Client." + r.name + "]")
		if wrapped {
			r.helper = "CallWrapped"
		}
		if wrapped || v.typ != stringType { // a string result would receive the text instead
			r.out = v.typ
		}
	}
	r.describe("calls", t.Description)
	return r
}

func (im *importer) read(t contract.ResourceTemplate, isTemplate bool) request {
	r := request{im.newMethod("resource", t.URITemplate, "Read"+strings.TrimPrefix(resourceName(t), "Read")), "Read", t.URITemplate}
	if schema, err := templateSchema(t); isTemplate && err == nil {
		r.in = im.clientArguments(r.method, schema)
	}
	switch {
	case t.MIMEType == "":
		r.out = sliceOf{pointerTo{known{model.SDKPath, "ResourceContents"}}}
	case t.MIMEType == "application/json":
		r.out = rawType
	case textual.MatchString(t.MIMEType):
		r.out = stringType
	default:
		r.out = bytesType
	}
	r.describe("reads", t.Description)
	return r
}

func (r request) code() jen.Code {
	helper, arguments := jen.Qual(clientPath, r.helper), jen.Nil()
	if r.helper != "Prompt" {
		helper.Types(r.out.code())
	}
	if r.in != nil {
		arguments = jen.Id("in")
	}
	signature := r.signature()
	if r.helper == "Items" {
		signature = r.iteratorSignature()
	}
	return comments(r.doc).Add(clientMethod()).Add(signature).Block(
		jen.Return(helper.Call(jen.Id("ctx"), conn(), jen.Lit(r.target), arguments)))
}

func clientMethod() *jen.Statement { return jen.Func().Params(jen.Id("c").Op("*").Id("Client")) }
func conn() *jen.Statement         { return jen.Id("c").Dot("conn") }

// clientDeclarations writes the declarations that every client has.
func clientDeclarations() []jen.Code {
	untyped := jen.Op("*").Qual(clientPath, "Client")
	connect := func(name, doc, param string, typ jen.Code) jen.Code {
		return comments(prose(name+" "+doc)).Func().Id(name).Params(
			jen.Id("ctx").Qual("context", "Context"), jen.Id(param).Add(typ), jen.Id("opts").Op("...").Qual(clientPath, "Option"),
		).Params(jen.Op("*").Id("Client"), jen.Error()).Block(
			jen.List(jen.Id("conn"), jen.Err()).Op(":=").Qual(clientPath, name).Call(jen.Id("ctx"), jen.Id(param), jen.Id("opts").Op("...")),
			jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Nil(), jen.Err())),
			jen.Return(jen.Id("New").Call(jen.Id("conn")), jen.Nil()),
		)
	}
	return []jen.Code{
		comments(prose("Client is a connection to the server, safe for concurrent use. An argument that is nil is not sent. " +
			"Arguments that an mcpgen server refuses give a [*client.ArgumentError], and any other error result a [*client.ToolError].")).
			Type().Id("Client").Struct(jen.Id("conn").Add(untyped)),
		connect("Start", "runs the server as a child process.", "cmd", jen.Op("*").Qual("os/exec", "Cmd")),
		connect("Dial", "connects to the server at a URL.", "url", jen.String()),
		comments(prose("New uses a connection that is already open.")).Func().Id("New").Params(jen.Id("conn").Add(untyped)).Op("*").Id("Client").Block(
			jen.Return(jen.Op("&").Id("Client").Values(jen.Id("conn")))),
		comments(prose("Conn returns the connection, for lists and untyped calls.")).Add(clientMethod()).Id("Conn").Params().Add(untyped).Block(jen.Return(conn())),
		comments(prose("Close ends the connection.")).Add(clientMethod()).Id("Close").Params().Error().Block(jen.Return(conn().Dot("Close").Call())),
	}
}
