package importer

import (
	"encoding/json"
	"slices"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// output gives a tool its result. If Go types would promise less than the schema does, the schema is kept in a file.
func (s *server) output(fn *method, schema json.RawMessage) {
	fn.out = stringType
	if len(schema) == 0 || string(schema) == "null" {
		return
	}
	output := s.source(fn, "output", schema)
	m := s.newMapper(fn, output, false, false)
	v, _ := m.result(fn.name)
	parts := jsonschema.Reachable(output.Root)
	switch isObject := output.tree.Get("type").Text == "object"; {
	case !isObject:
		s.notef(fn, "its output schema allows more than objects, which older clients refuse, so any other result is wrapped in one")
	case m.inexact || v.size > enormous || slices.ContainsFunc(parts, isEnumWithRules):
		v = m.root("Result", "the result of "+fn.name) // a result is not wrapped under a file
		s.outputFile(fn, output)
	case slices.ContainsFunc(parts, func(s *jsonschema.Schema) bool { return isClosed(choice{s}) }):
		fn.add("output", string(annotations.OutputClosed))
	}
	if v.size > enormous {
		fn.out = mapOf{m.untyped()}
		s.notef(fn, "its output schema is too large to inline, so its result is untyped")
		return
	}
	fn.out = s.sharedResult(fn, v.typ)
	fn.allow(m.allowed)
	fn.allowed[diag.LargeSchema] = fn.allowed[diag.LargeSchema] || v.size > largeOutput
}

// isEnumWithRules reports whether a schema has rules beside its values, which an enum's type does not keep.
func isEnumWithRules(s *jsonschema.Schema) bool { return s.Values() != nil && hasRules(choice{s}) }

func (s *server) outputFile(fn *method, output *source) {
	fn.add("output", s.schemaFile(fileName(fn.name, "_output"), output))
	for _, f := range contract.CheckHosts("", 0, contract.Tool{Name: "a", OutputSchema: []byte(output.tree.JSON())}) {
		fn.allowed[f.Rule] = fn.allowed[f.Rule] || f.Part == contract.OutputSchema
	}
}

// sharedResult returns the type of an earlier tool that gives the same result, or else t.
func (s *server) sharedResult(fn *method, t goType) goType {
	d, ok := t.(*decl)
	if !ok || d.purpose == "" || d.recursive {
		return t
	}
	nameless := *d
	nameless.short = ""
	first := s.results[nameless.signature()]
	if first == nil {
		s.results[nameless.signature()] = d
		return d
	}
	first.purpose += ", and of " + fn.name
	return first
}
