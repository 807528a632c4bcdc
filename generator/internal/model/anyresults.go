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
	view, hasView := b.reader.FirstView(b.pkg.Package)
	if b.writeOnlyPos.IsValid() {
		secret = "the write-only field at " + annotations.Brief(b.writeOnlyPos)
	} else if hasView {
		secret = "the fields that " + view.String() + " at " + annotations.Brief(view.Pos) + " hides"
	}
	inMessage := b.firstHiddenInMessage()
	b.visitResults(func(v *Value) {
		s, _ := v.Shape.(Scalar)
		marshalsAny := s.Codec == "JSON" && b.out.findInside(v.Go, isAny) != nil
		switch {
		case s.Codec == "ProtoAny" && inMessage != "": // it loses its input-only fields at run time, but knows nothing of directives
			v.deferFinding(v.Pos, diag.AnyResult, "an Any in a result could carry out %s; leave it out with //mcp:view, or make sure that it cannot and add //mcp:allow %s",
				inMessage, diag.AnyResult.Name)
		case s.Codec == "Any" && secret == "" || marshalsAny && !hasView:
			b.service.hasUnflaggedAny = true
		case s.Codec == "Any" || marshalsAny:
			v.deferFinding(v.Pos, diag.AnyResult, "an any in a result could carry out %s; give it a type, or make sure that it cannot and add //mcp:allow %s",
				secret, diag.AnyResult.Name)
		}
	})
}

// visitResults calls do once for each value in the results of the package's own entries.
func (b *builder) visitResults(do func(*Value)) {
	seen := map[*Value]bool{}
	var visit func(v *Value)
	visit = func(v *Value) {
		if seen[v] {
			return
		}
		seen[v] = true
		do(v)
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

func isAny(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.Empty()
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
