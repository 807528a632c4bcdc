package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"net/http"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/openapi"
	"github.com/mcpgen/mcpgen/runtime/rest"
)

const restPath = model.RuntimePath + "/rest"

// api writes the type whose methods call an HTTP API.
type api struct {
	*server
	doc                                *openapi.Document
	typeName, constructor, credentials string
	schemes                            []*openapi.Scheme          // those that some tool uses
	schemeNames                        map[*openapi.Scheme]string // the fields of the credentials
}

// API returns annotated Go with a tool for each of the operations, and a note on each thing that it
// could not carry over.
func API(doc *openapi.Document, operations []*openapi.Operation, pkg Package) (files []File, notes []string, err error) {
	a := &api{server: newServer(&contract.Contract{}, pkg), doc: doc, schemeNames: map[*openapi.Scheme]string{}}
	a.forwards, a.notes = true, slices.Clone(doc.Notes)
	a.typeName, a.constructor, a.credentials = a.names.claim("API"), a.names.claim("New", "NewAPI"), a.names.claim("Credentials", "APICredentials")
	var tools []*openapi.Tool
	var methods []*method
	for _, op := range operations {
		tool, err := doc.Tool(op)
		if err != nil {
			a.notes = append(a.notes, oneLine(fmt.Sprintf("operation %q is left out: %v", op.ID, err)))
			continue
		}
		tools, methods = append(tools, tool), append(methods, a.method(tool, len(tools)))
	}
	if tools == nil {
		return nil, nil, errors.New(strings.Join(append(a.notes, "there is no operation to import"), "\n"))
	}
	a.embedSharedArguments(inputsOf(methods))
	a.nameSchemes(tools)
	return a.write(pkg, methods, func() []jen.Code {
		decls := a.setup()
		for i, fn := range methods {
			decls = append(decls, a.implementation(fn, tools[i]))
		}
		return decls
	})
}

func (a *api) method(tool *openapi.Tool, index int) *method {
	t := contract.Tool{Name: tool.Name, Description: tool.Description, InputSchema: json.RawMessage(tool.Input.JSON())}
	if tool.Request.Method == http.MethodGet || tool.Request.Method == http.MethodHead {
		t.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	}
	for n := 2; a.served["tool"][t.Name] != 0; n++ {
		t.Name = fmt.Sprint(tool.Name, "_", n)
	}
	fn := a.tool(t, index)
	for _, note := range tool.Notes {
		a.notef(fn, "%s", note)
	}
	if fn.allowed[diag.ToolName] || fn.allowed[diag.LongName] {
		a.notef(fn, "its name is too long for some hosts; give it a shorter one with //mcp:tool NAME")
	}
	return fn
}

func (a *api) nameSchemes(tools []*openapi.Tool) {
	names := newScope("Client") // each is also a field of the API's type, in lower case
	for _, s := range a.doc.Schemes {
		if slices.ContainsFunc(tools, func(t *openapi.Tool) bool { return slices.Contains(slices.Concat(t.Security...), s) }) {
			a.schemes, a.schemeNames[s] = append(a.schemes, s), names.claim(exportedName(s.Name))
		}
	}
}

// schemeField returns the name of the API's field for a scheme.
func (a *api) schemeField(s *openapi.Scheme) string {
	all := words(a.schemeNames[s])
	name := all[0] + a.schemeNames[s][min(len(all[0]), len(a.schemeNames[s])):]
	if !token.IsIdentifier(name) || token.IsExported(name) || types.Universe.Lookup(name) != nil {
		return "auth" + a.schemeNames[s]
	}
	return name
}

// setup writes the API's type, its credentials and its constructor.
func (a *api) setup() []jen.Code {
	fields := []jen.Code{jen.Id("client").Op("*").Qual(restPath, "Client")}
	values := []jen.Code{keyed("client", jen.Id("client"))}
	params := []jen.Code{jen.Id("cfg").Qual(restPath, "Config")}
	var credentials []jen.Code
	for _, s := range a.schemes {
		credential := jen.Id("credentials").Dot(a.schemeNames[s])
		args := []jen.Code{jen.Lit(s.Key), credential}
		if s.Key == "" {
			args = args[1:]
		}
		fields = append(fields, jen.Id(a.schemeField(s)).Qual(restPath, "Scheme"))
		values = append(values, keyed(a.schemeField(s), jen.Qual(restPath, s.Kind).Call(args...)))
		credentials = append(credentials, comments(prose(a.schemeNames[s]+" "+describeScheme(s))).Id(a.schemeNames[s]).Qual(restPath, "Credential"))
	}

	decls := []jen.Code{
		comments(prose(fmt.Sprintf("%s has a tool for each chosen operation of %s. Pass it to %s.", a.typeName, cmp.Or(oneLine(a.doc.Title), "an HTTP API"), model.Constructor))).
			Type().Id(a.typeName).Struct(fields...),
	}
	if credentials != nil {
		params = append(params, jen.Id("credentials").Id(a.credentials))
		decls = append(decls, comments(prose(a.credentials+" holds what the API takes to authenticate, such as a [rest.Secret]. Set those that you have.")).
			Type().Id(a.credentials).Struct(credentials...))
	}
	doc := a.constructor + " returns tools that call the API at cfg.BaseURL."
	if a.doc.Server != "" {
		doc += fmt.Sprintf(" Its document gives the URL %q.", a.doc.Server)
	}
	return append(decls, comments(prose(doc)).Func().Id(a.constructor).Params(params...).Params(jen.Op("*").Id(a.typeName), jen.Error()).Block(
		jen.List(jen.Id("client"), jen.Err()).Op(":=").Qual(restPath, "NewClient").Call(jen.Id("cfg")),
		jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Nil(), jen.Err())),
		jen.Return(jen.Op("&").Id(a.typeName).Add(lines(values...)), jen.Nil()),
	))
}

func describeScheme(s *openapi.Scheme) string {
	switch {
	case s.Assumed():
		return "is sent as a bearer token, if it is set. The document declares no security."
	case s.Kind == "Bearer":
		return "is sent as a bearer token."
	case s.Kind == "Basic":
		return "has the form user:password."
	}
	return fmt.Sprintf("is sent as the %s %q.", map[string]string{"HeaderKey": "header", "QueryKey": "query parameter", "CookieKey": "cookie"}[s.Kind], s.Key)
}

func (a *api) implementation(fn *method, tool *openapi.Tool) jen.Code {
	op := tool.Request
	var except, security []jen.Code
	for _, path := range op.Except {
		except = append(except, jen.Lit(path))
	}
	for _, schemes := range tool.Security {
		security = append(security, jen.ValuesFunc(func(g *jen.Group) {
			for _, s := range schemes {
				g.Id("a").Dot(a.schemeField(s))
			}
		}))
	}
	body := []jen.Code{text("Type", op.Body.Type), text("Arg", op.Body.Arg), flag("Optional", op.Body.Optional), params("Fields", op.Body.Fields)}
	operation := lines(
		text("Method", op.Method), text("Path", op.Path),
		keyedIf(except != nil, "Except", jen.Index().String().Values(except...)),
		text("Server", op.Server), params("Params", op.Params),
		keyedIf(op.Body.Type != "", "Body", jen.Qual(restPath, "Body").Values(body...)),
		text("Accept", op.Accept),
		keyedIf(security != nil, "Security", jen.Index().Index().Qual(restPath, "Scheme").Values(security...)),
	)
	args := jen.Nil()
	if fn.in != nil {
		args = jen.Id("in")
	}
	return fn.comments().Func().Params(jen.Id("a").Op("*").Id(a.typeName)).Add(fn.signature()).Block(
		jen.Return(jen.Id("a").Dot("client").Dot("Do").Call(jen.Id("ctx"), jen.Qual(restPath, "Operation").Add(operation), args)))
}

// params writes a list of parameters. The constants of package rest are named after their values.
func params(key string, all []rest.Param) jen.Code {
	var items []jen.Code
	for _, p := range all {
		items = append(items, jen.Values(
			keyedIf(p.In != "", "In", jen.Qual(restPath, camel(string(p.In)))), text("Name", p.Name), text("Arg", p.Arg),
			keyedIf(p.Style != "", "Style", jen.Qual(restPath, camel(string(p.Style)))), flag("Explode", p.Explode), text("Type", p.Type),
		))
	}
	list := jen.Index().Qual(restPath, "Param")
	if len(items) == 1 {
		return keyed(key, list.Values(items...))
	}
	return keyedIf(items != nil, key, list.Add(lines(items...)))
}

// lines writes a composite literal's braces, with an element on each line.
func lines(elements ...jen.Code) jen.Code {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

func keyed(key string, value jen.Code) jen.Code { return jen.Id(key).Op(":").Add(value) }
func text(key, value string) jen.Code           { return keyedIf(value != "", key, jen.Lit(value)) }
func flag(key string, value bool) jen.Code      { return keyedIf(value, key, jen.True()) }

func keyedIf(isSet bool, key string, value jen.Code) jen.Code {
	if !isSet {
		return jen.Null()
	}
	return keyed(key, value)
}
