package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

type server struct {
	*importer
	name      string
	files     []File
	fileNames scope
	served    map[string]scope // the names in use, by kind
	results   map[string]*decl // by signature
	allowed   []string         // for the whole package
}

func newServer(c *contract.Contract, pkg Package) *server {
	return &server{
		importer:  newImporter(c, pkg, false, model.Constructor),
		name:      cmp.Or(strings.ReplaceAll(oneLine(c.Server.Name), " ", "-"), pkg.Folder),
		fileNames: scope{}, served: map[string]scope{"tool": {}, "prompt": {}}, results: map[string]*decl{},
	}
}

// Server returns annotated Go that serves what c describes, and a note on each
// thing that it could not carry over.
func Server(c *contract.Contract, pkg Package) (files []File, notes []string, err error) {
	s := newServer(c, pkg)
	service := s.names.claim("Service", "MCPServer")
	var methods []*method
	for i, t := range c.Tools {
		methods = append(methods, s.tool(t, i))
	}
	s.embedSharedArguments(inputsOf(methods))
	for _, r := range asTemplates(c) {
		if fn := s.resource(r); fn != nil {
			methods = append(methods, fn)
		}
	}
	for _, p := range c.Prompts {
		methods = append(methods, s.prompt(p))
	}
	return s.write(pkg, methods, func() []jen.Code { return []jen.Code{s.service(service, c.Server, methods)} })
}

// inputsOf returns the structs of arguments that may embed others.
func inputsOf(tools []*method) (inputs []*decl) {
	for _, fn := range tools {
		if d, ok := fn.in.(*decl); ok && !d.recursive && !slices.Contains(inputs, d) {
			inputs = append(inputs, d)
		}
	}
	return inputs
}

// write returns all the files. It calls service for the code of service.go once the types have their names.
func (s *server) write(pkg Package, methods []*method, service func() []jen.Code) (files []File, notes []string, err error) {
	if types := s.declarations(typesOf(methods)); types != nil {
		code, err := render(newFile(pkg), types)
		if err != nil {
			return nil, nil, err
		}
		s.files = slices.Insert(s.files, 0, File{"types.go", code})
	}
	f := newFile(pkg)
	if s.allowed != nil {
		f.PackageComment("//mcp:allow " + strings.Join(s.allowed, " "))
	}
	code, err := render(f, append([]jen.Code{jen.Comment("//go:generate go tool mcpgen").Line()}, service()...))
	return slices.Insert(s.files, 0, File{"service.go", code}), s.notes, err
}

func (s *server) service(name string, about contract.Server, methods []*method) jen.Code {
	var directives []string
	doc := prose(fmt.Sprintf("%s is what the server offers. Implement it, and pass it to %s.", name, model.Constructor))
	if about.Name != "" || about.Instructions != "" {
		var exact bool
		// Here the comment becomes the server's instructions.
		doc, exact = docFor(name, about.Instructions, aType)
		if !exact {
			s.notes = append(s.notes, "the server's instructions are a doc comment now, which lays them out anew; compare the two")
		}
		directives = append(directives, "server "+cmp.Or(strings.ReplaceAll(oneLine(s.name), " ", "-"), "server"))
	}
	code := comments(doc, directives...).Type().Id(name).InterfaceFunc(func(g *jen.Group) {
		for i, fn := range methods {
			if i > 0 {
				g.Line()
			}
			g.Add(fn.comments().Add(fn.signature()))
		}
	})
	return code
}

// comments writes a method's doc comment, its TODOs and its directives.
func (fn *method) comments() *jen.Statement {
	var allowed []string
	for _, rule := range diag.Rules {
		if fn.allowed[rule] {
			allowed = append(allowed, rule.Name)
		}
	}
	directives := slices.Clip(fn.directives)
	if allowed != nil {
		directives = append(directives, "allow "+strings.Join(allowed, " "))
	}
	return comments(paragraphs(fn.doc, fn.todo), directives...)
}

// serve adds the directive that makes fn a tool or a prompt, and returns the name that it gives.
func (s *server) serve(fn *method, kind, name string) string {
	word := s.served[kind].claim(cmp.Or(strings.ReplaceAll(oneLine(name), " ", "_"), kind))
	if word != name {
		s.notef(fn, "a directive cannot hold its name, so it is now %q", word)
	}
	if word == annotations.SnakeCase(fn.name) {
		fn.add(kind)
	} else {
		fn.add(kind, word)
	}
	return word
}

func (fn *method) add(directive ...string) {
	fn.directives = append(fn.directives, strings.Join(directive, " "))
}

func (fn *method) allow(rules map[*diag.Rule]bool) {
	for rule, allowed := range rules {
		fn.allowed[rule] = fn.allowed[rule] || allowed
	}
}

// Sizes of a schema, in bytes. The first two are a little under the limits of hosts, because sizes
// here are estimates. Past the third, the generator may refuse to inline a schema.
const (
	largeInput  = 4500
	largeOutput = 18_000
	enormous    = 200_000
)

func (s *server) tool(t contract.Tool, index int) *method {
	fn := s.newMethod("tool", t.Name, exportedName(t.Name))
	t.Name = s.serve(fn, "tool", t.Name)
	if t.Annotations != nil {
		t.Title = cmp.Or(t.Title, t.Annotations.Title)
	}
	if oneLine(t.Description) == "" {
		t.Description = cmp.Or(oneLine(t.Title), t.Name)
		s.notef(fn, "it has no description, which hosts need; write one")
	}
	s.addCommonDirectives(fn, t.Title, t.Description, t.Icons, t.Meta, t.Extra)
	fn.addHints(t.Annotations)

	input := s.source(fn, "input", t.InputSchema)
	if open := input.closeObjects(); open != nil {
		s.notef(fn, "its objects at %s took other keys too, and are now closed", strings.Join(open, ", "))
	}
	input = s.source(fn, "input", []byte(input.tree.JSON())) // a default may not suit the closed object
	m := s.newMapper(fn, input, true, false)
	m.aliases = t.Extra.FieldAliases
	v := m.root("Input", "the arguments of "+fn.name)
	inFile := m.inexact || v.size > enormous
	fn.in = v.typ
	if inFile {
		s.inputFile(fn, input)
	} else {
		fn.allow(m.allowed)
		fn.allowed[diag.LargeSchema] = v.size > largeInput
	}
	output := t.OutputSchema
	t.InputSchema, t.OutputSchema = []byte(input.tree.JSON()), nil
	for _, f := range contract.CheckHosts(s.name, 0, t) {
		// Any other finding goes away once the schema is made from tags, or the mapper has already allowed it.
		fn.allowed[f.Rule] = fn.allowed[f.Rule] || inFile || f.Part == "" || f.Rule == diag.PropertyName
	}
	for _, f := range contract.CheckHosts("", index, contract.Tool{Name: "a"}) {
		s.allowed = append(s.allowed, f.Rule.Name)
	}
	if inFile {
		fn.add("input", s.schemaFile(fileName(fn.name, "_input"), input))
	}
	s.output(fn, output)
	return fn
}

// schemaFile saves a schema, and returns the file's name.
func (s *server) schemaFile(base string, schema *source) string {
	name := "schemas/" + s.fileNames.claim(base) + ".json"
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(schema.tree.JSON()), "", "  ") // it was written as JSON
	s.files = append(s.files, File{name, append(indented.Bytes(), '\n')})
	return name
}

// inputFile gives fn types without rules, for a schema that goes in a file.
func (s *server) inputFile(fn *method, input *source) {
	m := s.newMapper(fn, input, true, true)
	m.inexact = true
	v := m.root("Input", "the arguments of "+fn.name)
	d, _ := v.typ.(*decl)
	fn.in = v.typ
	if v.size > enormous || d == nil && len(input.Root.Subs("properties")) == 1 && input.Root.Property("in") != nil {
		fn.in = rawType
	}
	input.set("/type", jsonschema.NewString("object"))
	if s.forwards { // the schema is not the user's own, so it need not stay as it was written
		input.inlineReferences()
	}
	fn.allowed[diag.UnknownFormat] = fn.allowed[diag.UnknownFormat] || slices.ContainsFunc(jsonschema.Reachable(input.Root), schema.HasUnknownFormat)
}

// arguments maps the schema of a prompt, template or question, none of which can use //mcp:input.
func (s *server) arguments(fn *method, schema json.RawMessage, suffix, purpose string, aliases map[string][]string) goType {
	m := s.newMapper(fn, s.source(fn, "input", schema), true, false)
	m.aliases = aliases
	v := m.root(suffix, purpose+fn.name)
	fn.allow(m.allowed)
	if d, _ := v.typ.(*decl); m.inexact {
		s.notef(fn, "tags cannot say all that its arguments must keep; add the rest")
		if d == nil || d.tag != "" {
			return nil
		}
	}
	return v.typ
}

func (s *server) resource(r contract.ResourceTemplate) *method {
	schema, err := templateSchema(r)
	if err != nil || !isWord(r.URITemplate) || !annotations.HasScheme(r.URITemplate) {
		s.notes = append(s.notes, fmt.Sprintf("resource %q is left out, since that is neither a URI nor a template", r.URITemplate))
		return nil
	}
	fn := s.newMethod("resource", r.URITemplate, resourceName(r), resourceName(r)+"Resource")
	fn.add("resource", r.URITemplate)
	if r.Name != annotations.SnakeCase(fn.name) {
		r.Title = cmp.Or(r.Title, r.Name) // a resource takes its name from the method
	}
	s.addCommonDirectives(fn, r.Title, r.Description, r.Icons, r.Meta, r.Extra)
	fn.out = stringType
	if r.MIMEType != "" && !textual.MatchString(r.MIMEType) {
		fn.out = bytesType
	}
	if r.Extra.OutputSchema != nil {
		m := s.newMapper(fn, s.source(fn, "output", r.Extra.OutputSchema), false, false)
		fn.out = m.root("Result", "the contents of "+fn.name).typ
		fn.allow(m.allowed)
	}
	if mime := oneLine(r.MIMEType); strings.Contains(mime, "/") && mime != "text/plain" {
		fn.add("mime", mime)
	}
	fn.in = s.arguments(fn, schema, "Input", "the variables of ", nil)
	return fn
}

func (s *server) prompt(p contract.Prompt) *method {
	fn := s.newMethod("prompt", p.Name, exportedName(p.Name), exportedName(p.Name)+"Prompt")
	s.serve(fn, "prompt", p.Name)
	s.addCommonDirectives(fn, p.Title, p.Description, p.Icons, p.Meta, p.Extra)
	fn.in = s.arguments(fn, promptSchema(p), "Input", "the arguments of ", p.Extra.FieldAliases)
	fn.out = sliceOf{pointerTo{known{model.SDKPath, "PromptMessage"}}}
	return fn
}
