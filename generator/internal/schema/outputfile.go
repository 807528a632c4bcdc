package schema

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// outputFile checks a tool's hand-written output schema and returns it.
func (s *serviceBuilder) outputFile(tool *model.Tool, at origin) json.RawMessage {
	c := fileCheck{input: tool.OutputFile, diags: s.diags, entry: at, seen: map[string]bool{}}
	if !c.compile("a tool's result is an object") {
		return nil
	}
	c.compareResult(tool.Output, []*jsonschema.Schema{c.Root})
	return Written(c.input)
}

// compareResult reports where no value of a Go type could satisfy all the schemas. The server checks the rest on each result.
func (c *fileCheck) compareResult(v *model.Value, schemas []*jsonschema.Schema) {
	v, schemas = v.Inner(), jsonschema.Certain(schemas...)
	key := fmt.Sprintf("%p%v", v, schemas)
	if len(schemas) == 0 || v.Broken() || c.seen[key] {
		return
	}
	c.seen[key] = true
	if gives, typed := goKinds[v.Kind()]; typed && gives&jsonschema.TypesOf(schemas...) == 0 {
		c.addf(schemas[0].Pointer(), diag.SchemaFile, "this does not allow the type %s, which the function's result has here; change the one or the other", v.Kind())
		return
	}
	switch shape := v.Shape.(type) {
	case *model.Def:
		c.compareResult(shape.Body, schemas)
	case model.List:
		for _, s := range schemas {
			if !s.Has("prefixItems") {
				c.compareResult(shape.Elem, []*jsonschema.Schema{s.Sub("items")})
			}
		}
	case model.Object:
		for _, s := range schemas {
			for _, name := range s.Required() {
				if !slices.ContainsFunc(shape.Fields, func(f *model.Field) bool { return f.Name == name }) {
					c.addf(s.Pointer()+"/required", diag.SchemaFile, "%q is required, but no field of the function's result gives it; add one, or make it optional", name)
				}
			}
		}
		for _, f := range shape.Fields {
			described := jsonschema.Property(f.Name, schemas...)
			if i := slices.IndexFunc(described, (*jsonschema.Schema).IsFalse); i < 0 {
				c.compareResult(f.Value, described)
			} else if f.Required && !jsonschema.Requires(f.Name, schemas...) { // no Go type would suit a file that does both
				c.addf(described[i].Pointer(), diag.SchemaFile, "this refuses %q, which the function's result always has; add the property, or remove the field", f.Name)
			}
		}
	}
}
