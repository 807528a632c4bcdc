package model

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// IsSynthetic reports whether generated code must declare v's type.
func (v *Value) IsSynthetic() bool {
	def, ok := v.Shape.(*Def)
	return ok && def.Synthetic
}

// synthetic builds a struct that has a field for each plain parameter, or for each result.
type synthetic struct {
	*resolver
	def    *Def
	fields []*Field
	vars   []*types.Var
	tags   []string
}

func (r *resolver) newSynthetic(name string, at site) *synthetic {
	def := r.newDef(nil, exported(name), at)
	def.Synthetic = true
	return &synthetic{resolver: r, def: def}
}

// add adds a field for v, resolves it into f, and returns the path to the Go field.
func (s *synthetic) add(f *Field, v *types.Var, at site) Path {
	name := s.freeName(v.Name())
	f.Link, f.Path = v.Name(), Path{{Name: name}}
	at.chain = at.chain.To(f.Link)
	tag := `json:"-"`
	if slices.ContainsFunc(s.fields, func(other *Field) bool { return other.Name == f.Name }) {
		s.errorf(at, diag.Name, "another parameter or result is also named %q in JSON; rename one", f.Name)
	} else if s.property(f, v.Type(), at) {
		s.fields, tag = append(s.fields, f), fmt.Sprintf("json:%q", f.Name)
	}
	s.vars, s.tags = append(s.vars, types.NewField(v.Pos(), s.pkg.Types, name, v.Type(), false)), append(s.tags, tag)
	return f.Path
}

// freeName returns an exported form of name that no Go field has yet.
func (s *synthetic) freeName(name string) string {
	name = exported(name)
	for slices.ContainsFunc(s.vars, func(other *types.Var) bool { return other.Name() == name }) {
		name += "_"
	}
	return name
}

func (s *synthetic) value() *Value {
	body := s.def.Body
	body.Go, body.Shape = types.NewStruct(s.vars, s.tags), Object{s.fields}
	return &Value{Go: body.Go, Shape: s.def, Pos: body.Pos}
}
