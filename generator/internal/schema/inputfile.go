package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/formats"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

// Written returns a hand-written schema as it is served.
func Written(f *model.InputFile) json.RawMessage {
	var compact bytes.Buffer
	if json.Compact(&compact, f.Text) != nil {
		return nil // it could not be read, which has been reported
	}
	return compact.Bytes()
}

// fileCheck checks one tool's hand-written schema.
type fileCheck struct {
	*validator.Validator
	input   *model.InputFile
	diags   *diag.List
	entry   origin
	seen    map[string]bool // the comparisons already made
	secrets map[string]bool
}

func (c *fileCheck) addf(pointer string, rule *diag.Rule, format string, args ...any) {
	c.entry.report(c.diags, diag.Finding{Pos: c.input.Position(pointer), Rule: rule, Message: fmt.Sprintf(format, args...)})
}

// compile reports whether the file holds a valid schema of an object.
func (c *fileCheck) compile(whyObject string) bool {
	if c.input.Text == nil {
		return false
	}
	var faults []validator.Fault
	c.Validator, faults = validator.Compile(c.input.Tree)
	for _, f := range faults {
		c.addf(f.Pointer, map[bool]*diag.Rule{true: diag.Pattern, false: diag.SchemaFile}[f.IsPattern], "%s", f.Message)
	}
	if c.input.Tree.Get("type").Text != "object" {
		c.addf("/type", diag.SchemaFile, `%s; put "type": "object" at the root`, whyObject)
		return false
	}
	return faults == nil
}

// inputFile checks a tool's hand-written schema and returns it. It also loosens the unpublished schema
// of the Go types, so that they accept what the file allows.
func (s *serviceBuilder) inputFile(tool *model.Tool, at origin) json.RawMessage {
	c := fileCheck{input: tool.InputFile, diags: s.diags, entry: at, seen: map[string]bool{}}
	if !c.compile("a tool's arguments are an object") {
		return nil
	}
	c.checkAnnotations()
	c.secrets = jsonschema.SecretNames(c.Root)

	input := tool.Input
	if input != nil {
		c.compare(input, []*jsonschema.Schema{c.Root}, at.to(input))
		// The same struct may serve another tool under its own schema.
		tool.Input = new(*input)
		at.allowed = append(at.allowed, diag.Nullable.Name)
		raw, origins := s.schema(tool.Input, at, true)
		for _, p := range origins {
			if p.field != nil && p.field.Aliases != nil {
				alias := p.field.Aliases[0]
				p.report(s.diags, diag.Finding{Pos: alias.Pos, Rule: diag.SchemaFile, Message: fmt.Sprintf(
					"%s would have no effect, since %s says which keys are taken; add the former name there, with a field of its own", alias, c.input.Name)})
			}
		}
		if raw != nil {
			tree, _ := jsonschema.Parse(raw)
			s.set[tool.Input] = json.RawMessage(c.loosen(tree).JSON())
		}
	} else if !tool.Takes(model.RequestParam) {
		c.compareFields(nil, []*jsonschema.Schema{c.Root}, at)
	}
	return Written(c.input)
}

// reportHostFindingsInFile reports the findings that are in a hand-written schema, and returns the others.
func (s *serviceBuilder) reportHostFindingsInFile(tool *model.Tool, findings []contract.HostFinding, at origin) []contract.HostFinding {
	files := map[contract.Part]*model.InputFile{contract.InputSchema: tool.InputFile, contract.OutputSchema: tool.OutputFile}
	return slices.DeleteFunc(findings, func(f contract.HostFinding) bool {
		c := fileCheck{input: files[f.Part], diags: s.diags, entry: at}
		if c.input != nil {
			c.addf(f.Pointer, f.Rule, "%s", f.Message)
		}
		return c.input != nil
	})
}

func (c *fileCheck) checkAnnotations() {
	for _, f := range HeaderFaults(c.Root) {
		c.addf(f.Pointer, diag.Header, "%s", f.Message)
	}
	for _, s := range jsonschema.Reachable(c.Root) {
		if format := s.Rules["format"].Text; HasUnknownFormat(s) {
			c.addf(s.Pointer()+"/format", diag.UnknownFormat, "format %q is published but not enforced%s", format,
				cmp.Or(suggest.Clause(format, formats.Names()), "; add a pattern or a Validate method if it must hold"))
		}
		for keyword, values := range map[string][]jsonschema.Value{"default": {s.Get("default")}, "examples": s.Get("examples").Items} {
			for _, v := range values {
				if !v.Missing() && !c.Allows(v, s) {
					why := whyInvalid(c.Validate(s, v.Any()))
					c.addf(s.Pointer()+"/"+keyword, diag.BadDefault, "%s in %s fails its own schema: %s; change the one or the other", v.JSON(), keyword, why)
				}
			}
		}
	}
}

// HasUnknownFormat reports whether s gives strings a format that the server cannot check.
func HasUnknownFormat(s *jsonschema.Schema) bool {
	format := s.Rules["format"].Text
	return format != "" && formats.Lookup(format) == nil && jsonschema.TypesOf(s)&jsonschema.String != 0
}

var goKinds = map[annotations.Kinds]jsonschema.Type{
	annotations.String: jsonschema.String, annotations.Integer: jsonschema.Integer, annotations.Number: jsonschema.Number,
	annotations.Boolean: jsonschema.Boolean, annotations.Array: jsonschema.Array, annotations.Object: jsonschema.Object,
}

// compare reports where a Go value clearly cannot hold what the schemas allow. Any of the schemas may apply.
func (c *fileCheck) compare(v *model.Value, schemas []*jsonschema.Schema, at origin) {
	v = v.Inner()
	key := fmt.Sprintf("%p%v", v, schemas)
	if len(schemas) == 0 || v.Broken() || c.seen[key] {
		return
	}
	c.seen[key] = true
	if v.Rules.Keywords.Is("writeOnly") && !jsonschema.WriteOnly(schemas...) {
		c.addf(schemas[0].Pointer(), diag.SchemaFile, `%s is write-only in Go, so add "writeOnly": true here, or messages would show it`, at.chain)
	}
	takes, typed := goKinds[v.Kind()]
	if !typed {
		return
	}
	for _, s := range schemas {
		kinds := jsonschema.TypesOf(s) &^ jsonschema.Null
		if step := s.Rules["multipleOf"].Rat(); step != nil && step.IsInt() {
			kinds &^= jsonschema.Fraction
		}
		// If a schema names no type, or another schema narrows it, decoding into the Go type decides.
		if kinds&^takes != 0 && jsonschema.TypesOf(s) != jsonschema.Any && (len(schemas) == 1 || kinds&takes == 0) {
			at.report(c.diags, diag.Finding{Pos: v.Pos, Rule: diag.SchemaFile, Message: fmt.Sprintf(
				"%s allows the type %s at line %d, but this takes only the type %s; change one, or take a json.RawMessage",
				c.input.Name, (kinds&^takes | kinds&jsonschema.Number).Names()[0], c.input.Position(s.Pointer()).Line, v.Kind())})
			return
		}
	}
	c.compareContents(v, schemas, at)
}

func (c *fileCheck) compareContents(v *model.Value, schemas []*jsonschema.Schema, at origin) {
	var inner []*jsonschema.Schema
	switch shape := v.Shape.(type) {
	case *model.Def:
		c.compareContents(shape.Body, schemas, at)
	case model.Object:
		c.compareFields(shape.Fields, schemas, at)
	case model.List:
		for _, s := range jsonschema.Possible(schemas...) {
			inner = append(inner, s.ItemSchemas()...)
		}
		c.compare(shape.Elem, inner, at)
	case model.Map:
		for _, s := range jsonschema.Possible(schemas...) {
			for _, property := range s.Subs("properties") {
				c.compare(shape.Elem, []*jsonschema.Schema{property}, at)
			}
			inner = append(inner, s.OtherProperties()...)
		}
		c.compare(shape.Elem, inner, at)
	}
}

func (c *fileCheck) compareFields(fields []*model.Field, schemas []*jsonschema.Schema, at origin) {
	possible := jsonschema.Possible(schemas...)
	var undeclared []string
	declared := map[string][]*jsonschema.Schema{}
	for _, s := range possible {
		for _, property := range s.Subs("properties") {
			declared[property.Key] = append(declared[property.Key], property)
		}
	}
	for _, f := range fields {
		if declared[f.Name] == nil {
			undeclared = append(undeclared, f.Name)
		}
	}
	suggested := map[string]bool{}
	for _, name := range jsonschema.PropertyNames(possible...) {
		if !slices.ContainsFunc(fields, func(f *model.Field) bool { return f.Name == name }) && jsonschema.TypesOf(declared[name]...) != 0 {
			near, _ := suggest.Closest(name, undeclared)
			suggested[near] = true
			c.addf(declared[name][0].Pointer(), diag.SchemaFile, "no parameter or field takes %q, so its value would be lost%s", name,
				cmp.Or(suggest.Clause(name, undeclared), "; add one, or take a map or a json.RawMessage"))
		}
	}
	for _, s := range possible {
		for _, other := range s.OtherProperties() {
			if kinds := jsonschema.TypesOf(other); kinds != 0 && kinds != jsonschema.Any && !slices.ContainsFunc(undeclared, func(name string) bool { return slices.Contains(jsonschema.Property(name, s), other) }) {
				c.addf(other.Pointer(), diag.SchemaFile, "no field takes the keys that this describes, so their values would be lost; take a map or a json.RawMessage")
			}
		}
	}
	for _, f := range fields {
		field := at.to(f.Value)
		field.chain = at.chain.To(f.Link)
		described := declared[f.Name]
		if described == nil {
			described = slices.DeleteFunc(jsonschema.Property(f.Name, possible...), (*jsonschema.Schema).IsFalse)
		}
		if f.Required && len(described) == 0 && !suggested[f.Name] && !jsonschema.Requires(f.Name, possible...) {
			field.report(c.diags, diag.Finding{Pos: f.Value.Pos, Rule: diag.SchemaFile, Message: fmt.Sprintf(
				"%s has no property %q, which Go requires; add it there, or make this optional", c.input.Name, f.Name)})
		}
		c.compare(f.Value, described, field)
	}
}

// loosen removes the rules on what is required and what may be null, which the file decides. It also
// drops the keywords that only document.
func (c *fileCheck) loosen(schema jsonschema.Value) jsonschema.Value {
	loose := jsonschema.Value{Type: jsonschema.Object}
	for _, m := range schema.Members {
		switch m.Key {
		case "title", "description", "required", "deprecated", "x-mcp-header":
			continue
		case "items", "additionalProperties":
			if m.Value.Type != jsonschema.Object {
				continue
			}
			m.Value = c.nullable(m.Value, false)
		case "anyOf":
			for i, choice := range m.Value.Items {
				m.Value.Items[i] = c.loosen(choice)
			}
		case "properties":
			for i, property := range m.Value.Members {
				m.Value.Members[i].Value = c.nullable(property.Value, c.secrets[property.Key])
			}
		case "$defs":
			for i, def := range m.Value.Members {
				m.Value.Members[i].Value = c.loosen(def.Value)
			}
		}
		loose.Members = append(loose.Members, m)
	}
	return loose
}

func (c *fileCheck) nullable(schema jsonschema.Value, secret bool) jsonschema.Value {
	schema = c.loosen(schema)
	if secret && schema.Get("writeOnly").Missing() {
		schema.Add("writeOnly", jsonschema.NewBoolean(true))
	}
	if len(schema.Members) > 0 {
		schema, _ = jsonschema.Parse([]byte(`{"anyOf":[` + schema.JSON() + `,{"type":"null"}]}`))
	}
	return schema
}
