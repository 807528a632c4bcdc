package model

import (
	"go/types"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// addedArgument is an optional argument that a directive adds to a tool. It is published
// and checked like the others, but its value goes to bind.Added and not to the function.
type addedArgument struct {
	name     string // in JSON
	field    string // of bind.Added
	goType   types.Type
	doc      string
	keywords annotations.Keywords
	// remedy, if not empty, is another way out of a clash than renaming the function's argument.
	remedy string
}

// addArgument adds an argument to Input, and reports a clash with one of the function's own.
// It is called once the questions have been resolved, since they cannot refer to it.
func (s *signature) addArgument(d annotations.Directive, a addedArgument) {
	if s.InputFile != nil {
		s.diags.Addf(d.Pos, diag.Directive, "%s adds arguments, but %s is served as it is written; remove one of the two directives", d, s.InputFile.Name)
		return
	}
	if own := s.argumentCalled(a.name); own != nil {
		remedies := site{workaround: a.remedy}.remedies("give " + own.Link + " another name in JSON")
		s.diags.Addf(d.Pos, diag.Name, "%s adds the argument %q, which %s already has; %s", d, a.name, s.Object.Name(), remedies)
		return
	}
	at := site{pos: d.Pos, chain: s.Chain.To(a.name), doc: a.doc, keywords: a.keywords}
	field := &Field{Name: a.name, Link: a.name, Added: a.field, Value: s.in.value(a.goType, at)}
	if body := s.ownInputBody(); body != nil {
		body.Shape = Object{append(slices.Clip(body.Fields()), field)}
	}
}

// argumentCalled finds the argument that has a JSON name, now or as a former name.
func (f *Func) argumentCalled(name string) *Field {
	for _, field := range f.Arguments() {
		if field.Name == name || slices.ContainsFunc(field.Aliases, func(k annotations.Keyword) bool { return k.Text == name }) {
			return field
		}
	}
	return nil
}

// ownInputBody makes Input a struct that no other function shares, and returns its body.
// It returns nil if Input has an error.
func (s *signature) ownInputBody() *Value {
	name, at := s.Object.Name()+"Args", site{pos: s.Pos}
	if s.Input == nil {
		s.Input = s.in.newSynthetic(name, at).value()
	}
	shared, ok := s.Input.Shape.(*Def)
	switch {
	case !ok:
		return nil
	case shared.Synthetic || slices.ContainsFunc(s.Arguments(), func(f *Field) bool { return f.Added != "" }):
		return shared.Body
	}
	own := s.in.newDef(nil, exported(name), at)
	*own.Body = *shared.Body
	s.Input = new(*s.Input)
	s.Input.Shape = own
	return own.Body
}
