package model

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Selects reports whether the caller chooses which fields of the result are sent.
func (f *Func) Selects() bool { return annotations.Select.In(f.Directives) }

// addSelection gives a tool that has //mcp:select the argument fields, and makes
// the fields that it chooses from optional. The result must have been resolved.
func (s *signature) addSelection() {
	d, ok := annotations.Select.Get(s.Directives)
	if !ok || s.Output == nil { // checkResultDirectives reports the lack of an Output
		return
	}
	result := &s.Output
	if s.Output.IsSynthetic() && (s.Page != nil || len(s.valueResults()) == 1) {
		result = &s.Output.Fields()[0].Value // the page's items, or what was wrapped to make an object
	}
	sel := selection{signature: s}
	*result = sel.copyOf(*result)
	if sel.names == nil {
		if !sel.broken {
			s.diags.Addf(d.Pos, diag.Directive, "%s has no fields to choose from, since %s is not a struct, or a list or map of them; remove it", d, s.typeName((*result).Go))
		}
		return
	}
	if s.Page != nil {
		s.Page.Item = (*result).Shape.(List).Elem
	}

	arg := addedArgument{
		name: "fields", field: "Fields", goType: types.NewSlice(types.Typ[types.String]),
		doc: "The fields to return. Leave it out for all of them.", keywords: s.inferred("minItems=1"),
	}
	for _, name := range sel.names {
		arg.keywords = append(arg.keywords, annotations.NewKeyword("enum", name, token.Position{}))
	}
	for i, name := range d.Value {
		switch {
		case !slices.Contains(sel.names, name):
			s.diags.Addf(d.Pos, diag.FieldPath, "%s names %s, which is not among the top-level fields that the result or its view has%s", d, name, annotations.ChooseFrom(name, sel.names))
		case slices.Index(d.Value, name) == i:
			arg.doc = "The fields to return."
			arg.keywords = append(arg.keywords, annotations.NewKeyword("default", name, token.Position{}))
		}
	}
	s.addArgument(d.Directive, arg)
}

// selection copies a result down to its outermost objects. The same types may be used
// elsewhere, even deeper in this result, and there they keep all their fields.
type selection struct {
	*signature
	names  []string // of the selectable fields
	broken bool     // an error has been reported in the result
}

func (s *selection) copyOf(original *Value) *Value {
	v := new(*original)
	s.broken = s.broken || v.Broken()
	switch shape := v.Shape.(type) {
	case Pointer:
		v.Shape = Pointer{s.copyOf(shape.Elem)}
	case Nullable:
		v.Shape = Nullable{s.copyOf(shape.Elem), shape.Form}
	case Wrapper:
		shape.Elem = s.copyOf(shape.Elem)
		v.Shape = shape
	case List:
		shape.Elem = s.copyOf(shape.Elem)
		v.Shape = shape
	case Map:
		v.Shape = Map{shape.Key, s.copyOf(shape.Elem)}
	case *Def:
		if !containsItself(v.Go) {
			def := s.out.newDef(nil, shape.Name, site{})
			def.Synthetic, def.Body = shape.Synthetic, s.copyOf(shape.Body)
			if !def.Synthetic {
				def.Name = "Selected" + def.Name
			}
			v.Shape = def
		}
	case Union:
		variants := slices.Clone(shape.Variants)
		for i := range variants {
			variants[i].Value = s.copyOf(variants[i].Value)
		}
		v.Shape = Union{variants}
	case Object:
		v.Shape = Object{s.selectable(shape.Fields)}
	}
	return v
}

func (s *selection) selectable(originals []*Field) (fields []*Field) {
	for _, f := range originals {
		if !f.Tag { // without it, a client could not tell which variant it has
			f = new(*f)
			f.Required, f.Selectable = false, true
			if !slices.Contains(s.names, f.Name) {
				s.names = append(s.names, f.Name)
			}
		}
		fields = append(fields, f)
	}
	return fields
}
