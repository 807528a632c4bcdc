package model

import (
	"go/types"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file finds the parts of a result that encoding/json or the user's own code
// writes. Neither knows about writeOnly or about views.

// flagAnyResults flags each any in a result if the service has a write-only field or a type with a view.
func (b *builder) flagAnyResults() {
	var secret string
	if b.writeOnlyPos.IsValid() {
		secret = "the write-only field at " + annotations.Brief(b.writeOnlyPos)
	} else if view, ok := b.reader.FirstView(b.pkg.Package); ok {
		secret = "the fields that " + view.String() + " at " + annotations.Brief(view.Pos) + " hides"
	}
	seen := map[*Value]bool{}
	var visit func(v *Value)
	visit = func(v *Value) {
		if seen[v] {
			return
		}
		seen[v] = true
		if s, _ := v.Shape.(Scalar); s.Codec == "Any" && secret == "" {
			b.service.hasUnflaggedAny = true
		} else if s.Codec == "Any" {
			v.deferFinding(v.Pos, diag.AnyResult, "an any in a result could carry out %s; give it a type, or make sure that it cannot and add //mcp:allow %s",
				secret, diag.AnyResult.Name)
		}
		for _, part := range v.Parts() {
			visit(part)
		}
	}
	for _, e := range b.service.Entries() {
		if e.Output != nil {
			visit(e.Output)
		}
	}
}

// flagMarshaledViews flags a result that has its own marshaler, and holds a type whose directives hide fields.
func (r *resolver) flagMarshaledViews(v *Value, methodName string, at site) {
	if r != r.out || at.paths.narrows() { // a view of v itself is an error
		return
	}
	hidesFields := func(t types.Type) bool { return hidingPaths(r.pathsOn(t), false) != nil }
	t := v.Go
	if !hidesFields(t) {
		t = r.findInside(t, hidesFields)
	}
	if t != nil {
		v.deferFinding(at.pos, diag.AnyResult, "%s has its own %s, which could write the hidden fields of %s; return another type, or make sure that it does not and add //mcp:allow %s",
			r.typeName(v.Go), methodName, r.typeName(t), diag.AnyResult.Name)
	}
}
