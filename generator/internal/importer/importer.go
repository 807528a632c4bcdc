// Package importer writes Go for a contract: the annotated interface that would
// serve it, or a typed client. Both get their types from one mapping.
//
// A contract is untrusted input. Its text reaches the Go only as identifiers made here, as string
// literals, and as comments that have been checked not to be read as directives.
package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/tools/imports"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Package describes the package to write.
type Package struct {
	Name     string
	Folder   string   // the last element of its path, which is a server's default name
	Declared []string // the names that its existing files declare
}

// File is a file to write. Name is a slash-separated path from the package's folder.
type File struct {
	Name    string
	Content []byte
}

type importer struct {
	client     bool
	forwards   bool // the arguments are sent on, so encoding/json must write them as they were read
	hasSecrets bool
	names      scope // of the package
	methods    scope
	shared     map[string]*decl // by signature
	unions     map[unionKey]knownUnion
	notes      []string
}

// vetMethods lists the method names for which go vet requires a particular signature.
var vetMethods = strings.Fields("GobDecode GobEncode MarshalJSON MarshalXML ReadByte ReadRune UnmarshalJSON UnmarshalXML UnreadByte UnreadRune WriteByte")

func newImporter(c *contract.Contract, pkg Package, client bool, own ...string) *importer {
	return &importer{
		client: client, names: newScope(slices.Concat(pkg.Declared, own)...), methods: newScope(vetMethods...),
		shared: map[string]*decl{}, unions: map[unionKey]knownUnion{},
		hasSecrets: slices.ContainsFunc(c.Tools, func(t contract.Tool) bool { return bytes.Contains(t.InputSchema, []byte(`"writeOnly"`)) }),
	}
}

// method is the Go for a tool, resource or prompt.
type method struct {
	name       string
	subject    string // as in `tool "search"`
	in, out    goType // nil if there is none
	doc, todo  []string
	directives []string
	answers    []answer
	allowed    map[*diag.Rule]bool
}

// newMethod returns a method with the first of the names that is free.
func (im *importer) newMethod(kind, name string, names ...string) *method {
	return &method{name: im.methods.claim(names...), subject: fmt.Sprintf("%s %q", kind, name), allowed: map[*diag.Rule]bool{}}
}

// notef reports a difference between the Go and the contract, and leaves a TODO comment in the code.
func (im *importer) notef(fn *method, format string, args ...any) {
	note := oneLine(fmt.Sprintf(format, args...))
	im.notes = append(im.notes, fn.subject+": "+note)
	fn.todo = append(fn.todo, prose("TODO: "+note+".")...)
}

// source returns a schema without the parts that cannot be served. If nothing can be, it returns a
// schema for any object.
func (im *importer) source(fn *method, what string, raw json.RawMessage) *source {
	s, err := newSource(raw)
	if err == nil && jsonschema.TypesOf(s.Root)&jsonschema.Object == 0 && what != "output" {
		err = errors.New("no object is valid under it")
	}
	if err != nil {
		s, _ = newSource([]byte(`{"type":"object","properties":{},"additionalProperties":true}`))
		s.dropped = []string{"all of it is left out: " + err.Error()}
	}
	s.keepsOpen = im.forwards
	for _, dropped := range s.dropped {
		if !im.client {
			im.notef(fn, "in its %s schema, %s", what, dropped)
		}
	}
	return s
}

func (im *importer) newMapper(fn *method, s *source, input, withoutRules bool) *mapper {
	return &mapper{
		importer: im, source: s, entry: fn.name, input: input, withoutRules: withoutRules || im.client,
		structs: map[string]*decl{}, entered: map[string]bool{}, allowed: map[*diag.Rule]bool{},
	}
}

// root maps the whole schema to a type named after its entry. The type is nil if the entry takes no arguments.
func (m *mapper) root(suffix, purpose string) value {
	v := m.value(label{name: m.entry + suffix}, []*jsonschema.Schema{m.Root})
	d, isNamed := v.typ.(*decl)
	allowsOtherKeys := slices.ContainsFunc(jsonschema.Possible(m.Root), func(s *jsonschema.Schema) bool {
		rest, fewest := s.Sub("additionalProperties"), s.Rules["minProperties"].Rat()
		return rest != nil && !rest.IsFalse() || fewest != nil && fewest.Sign() > 0
	})
	switch {
	case isNamed && d.tag != "":
		m.inexact = true // arguments are a struct
	case m.input && !m.inexact && !allowsOtherKeys && (!isNamed || d.fields == nil):
		v.typ = nil
	case isNamed:
		if strings.HasSuffix(d.long, m.entry+suffix) && d.description == "" { // not a definition that others use too
			d.purpose = purpose
		}
		if counts, _ := v.keywords.Take("minProperties", "maxProperties"); counts != nil {
			counted := *d // other uses of the struct have no such rule
			counted.keywords = counts
			v.typ, m.inexact = m.share(&counted), m.inexact || d.recursive
		}
	default:
		m.inexact = true
	}
	return v
}

// result returns the type for a tool's output schema, and whether the server wraps it as {"result": …}.
func (m *mapper) result(tool string) (v value, wrapped bool) {
	v = m.root("Result", fmt.Sprintf("the result of %s", tool))
	d, _ := v.typ.(*decl)
	if d == nil || d.recursive || len(d.fields) != 1 || d.fields[0].key != "result" || d.fields[0].omit != "" {
		return v, false
	}
	// A generated server does not wrap a string or an object, so for those the struct has to stay.
	inner := m.Root.Property("result")
	if t := d.fields[0].typ; m.client || inner != nil && t != stringType && jsonschema.TypesOf(inner)&(jsonschema.Object|jsonschema.Null) == 0 && d.fields[0].keywords == nil {
		v.typ, wrapped = t, true
	}
	return v, wrapped
}

// property is a property of a schema that is built from a prompt's arguments or a template's variables.
type property struct {
	Type        string    `json:"type"`
	Title       string    `json:"title,omitempty"`
	Description string    `json:"description,omitempty"`
	Items       *property `json:"items,omitempty"`

	name     string
	required bool
}

func objectOf(properties []property) json.RawMessage {
	var members, required []string
	for _, p := range properties {
		schema, _ := json.Marshal(p) // it holds only strings
		members = append(members, jsonschema.NewString(p.name).JSON()+":"+string(schema))
		if p.required {
			required = append(required, jsonschema.NewString(p.name).JSON())
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s]}`, strings.Join(members, ","), strings.Join(required, ","))
}

func promptSchema(p contract.Prompt) json.RawMessage {
	if p.Extra.InputSchema != nil {
		return p.Extra.InputSchema
	}
	var properties []property
	for _, a := range slices.DeleteFunc(slices.Clone(p.Arguments), func(a *mcp.PromptArgument) bool { return a == nil }) {
		properties = append(properties, property{Type: "string", Title: a.Title, Description: a.Description, name: a.Name, required: a.Required})
	}
	return objectOf(properties)
}

var expression = regexp.MustCompile(`\{([+#./;?&]?)([^}]*)\}`)

func templateSchema(t contract.ResourceTemplate) (json.RawMessage, error) {
	if _, err := bind.Variables(t.URITemplate); err != nil || t.Extra.InputSchema != nil {
		return t.Extra.InputSchema, err
	}
	var properties []property
	for _, m := range expression.FindAllStringSubmatch(t.URITemplate, -1) {
		for variable := range strings.SplitSeq(m[2], ",") {
			name, explodes := strings.CutSuffix(variable, "*")
			name, _, _ = strings.Cut(name, ":")
			p := property{Type: "string", name: name, required: !explodes && (m[1] == "" || m[1] == "+")}
			if explodes {
				p.Type, p.Items = "array", &property{Type: "string"}
			}
			properties = append(properties, p)
		}
	}
	return objectOf(properties), nil
}

// asTemplates returns the resources and the templates in one list.
func asTemplates(c *contract.Contract) (all []contract.ResourceTemplate) {
	for _, r := range c.Resources {
		all = append(all, contract.ResourceTemplate{Extra: r.Extra, ResourceTemplate: mcp.ResourceTemplate{
			URITemplate: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType, Icons: r.Icons, Meta: r.Meta,
		}})
	}
	return append(all, c.ResourceTemplates...)
}

func resourceName(r contract.ResourceTemplate) string {
	return exportedName(cmp.Or(r.Name, r.URITemplate))
}

var textual = regexp.MustCompile(`^text/|[/+](json|xml|yaml|javascript)\b`)

func newFile(pkg Package) *jen.File {
	f := jen.NewFile(pkg.Name)
	f.ImportNames(map[string]string{model.RuntimePath: "runtime", clientPath: "client", restPath: "rest", model.SDKPath: "mcp", "iter": "iter"}) // older jennifers do not know iter
	return f
}

func render(f *jen.File, decls []jen.Code) ([]byte, error) {
	for _, decl := range decls {
		f.Line().Add(decl)
	}
	var buf bytes.Buffer
	if err := f.Render(&buf); err != nil {
		return nil, err
	}
	return imports.Process("", buf.Bytes(), &imports.Options{Comments: true, TabIndent: true, TabWidth: 8, FormatOnly: true}) // groups the imports
}

// signature writes a method's name, parameters and results.
func (fn *method) signature() *jen.Statement {
	return jen.Id(fn.name).Params(fn.params()...).Params(fn.out.code(), jen.Error())
}

func (fn *method) params() []jen.Code {
	params := []jen.Code{jen.Id("ctx").Qual("context", "Context")}
	if fn.in != nil {
		params = append(params, jen.Id("in").Add(fn.in.code()))
	}
	for _, a := range fn.answers {
		params = append(params, jen.Id(a.param).Add(a.typ.code()))
	}
	return params
}

func typesOf(methods []*method) (types []goType) {
	for _, fn := range methods {
		types = append(types, fn.in, fn.out)
		for _, a := range fn.answers {
			types = append(types, a.typ)
		}
	}
	return types
}
