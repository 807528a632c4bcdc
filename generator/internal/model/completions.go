package model

import (
	"encoding/json"
	"go/types"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Completion suggests values for one argument. It has either Values or a Func that returns them.
type Completion struct {
	Argument string
	Values   []string
	Func     *Func // its Input holds those of the other arguments that it takes
}

func (b *builder) completions() {
	owners := map[string][]*Entry{}
	var names []string
	add := func(e *Entry, name string) {
		for _, key := range slices.Compact([]string{e.Object.Name(), e.Name, name}) {
			// A function's name stands for all its templates.
			owners[key] = append(slices.DeleteFunc(owners[key], func(other *Entry) bool { return other.Object != e.Object || other == e }), e)
		}
		names = append(names, name)
	}
	for _, r := range b.service.Resources {
		if r.IsTemplate {
			add(&r.Entry, r.URI)
		}
	}
	for _, p := range b.service.Prompts {
		add(&p.Entry, p.Name)
	}
	for _, fn := range b.pkg.Funcs {
		for _, d := range annotations.Complete.All(fn.Directives) {
			if name := d.Value.Owner; owners[name] == nil {
				b.diags.Addf(d.Pos, diag.Directive, "%s is no prompt or resource template of this package%s", name, annotations.ChooseFrom(name, names))
			} else {
				b.completion(fn, d.Directive, owners[name], d.Value.Argument)
			}
		}
	}
	for _, p := range b.service.Prompts {
		p.completeEnums()
	}
	for _, r := range b.service.Resources {
		r.completeEnums()
		r.Completions = slices.DeleteFunc(r.Completions, func(c *Completion) bool { return !slices.Contains(r.Variables, c.Argument) })
	}
}

func (e *Entry) completionOf(argument string) *Completion {
	for _, c := range e.Completions {
		if c.Argument == argument {
			return c
		}
	}
	return nil
}

// completeEnums adds a completion for each enum or boolean argument that has none.
func (e *Entry) completeEnums() {
	for _, f := range e.Arguments() {
		c := &Completion{Argument: f.Name}
		if f.Value.Kind() == annotations.Boolean {
			c.Values = []string{"true", "false"}
		}
		for _, raw := range f.Value.Inner().Rules.Enum {
			value := string(raw)
			_ = json.Unmarshal(raw, &value) // this unquotes a string, and leaves a number as it is
			c.Values = append(c.Values, value)
		}
		if c.Values != nil && e.completionOf(f.Name) == nil && !f.Value.Inner().Rules.Keywords.Is("writeOnly") {
			e.Completions = append(e.Completions, c)
		}
	}
}

func (b *builder) completion(fn annotations.Func, d annotations.Directive, owners []*Entry, name string) {
	owner := owners[0] // they share one function
	argument := owner.argument(name)
	if argument == nil {
		b.diags.Addf(d.Pos, diag.Directive, "%s has no argument %s%s", owner.Name, name, annotations.ChooseFrom(name, owner.argumentNames()))
		return
	}
	for _, e := range owners {
		if first := e.completionOf(argument.Name); first != nil {
			b.diags.Addf(d.Pos, diag.Name, "%s of %s is already completed at %s; keep one", argument.Name, e.Name, annotations.Brief(first.Func.Pos))
			return
		}
	}
	s := b.signature(fn, "completion of "+owner.Name+" "+argument.Name)
	if s.callable() {
		s.completionParams(owner, argument)
		s.results()
	}
	for _, e := range owners {
		e.Completions = append(e.Completions, &Completion{Argument: argument.Name, Func: &s.Func})
	}
}

// completionParams resolves the parameters of a completion function. They are the
// text typed so far, and any of the other arguments of the prompt or template.
func (s *signature) completionParams(owner *Entry, completed *Field) {
	others := s.in.newSynthetic(s.Object.Name()+"Args", site{pos: s.Pos})
	for i, v := range s.paramVars() {
		t, isPointer := pointee(v.Type())
		field := owner.argument(v.Name())
		var p Param
		switch {
		case i == 0 && isContext(v):
		case owner.Input != nil && types.Identical(t, owner.Input.Go) && s.Input == nil && others.vars == nil:
			p, s.Input = Param{Source: StructParam, Pointer: isPointer}, partial(owner.Input, completed)
		case field != nil && field != completed && s.Input == nil && !s.Object.Signature().Variadic():
			f := &Field{Name: field.Name}
			p = Param{Source: PlainParam, Path: others.add(f, v, s.site(v))}
			f.Required = false
			if types.Identical(v.Type(), field.Value.Go) {
				f.Value = field.Value // so that it has the same rules as in the owner
			}
		case types.Identical(v.Type(), types.Typ[types.String]) && !s.Takes(PrefixParam):
			p.Source = PrefixParam
		default:
			s.errorf(s.site(v), diag.Signature, "a completion takes a context, one string for the text so far, and other arguments of %s by name or as its struct; %s is none of these%s",
				owner.Name, v.Name(), annotations.ChooseFrom(v.Name(), without(owner.argumentNames(), []string{completed.Name})))
		}
		s.Params = append(s.Params, p)
	}
	if others.vars != nil {
		s.Input = others.value()
	}
}

// partial returns a version of a struct for when the user is still filling it in.
// No field is required, and Validate is not called.
func partial(whole *Value, completed *Field) *Value {
	var object Object
	for _, f := range slices.DeleteFunc(slices.Clone(whole.Fields()), func(f *Field) bool { return f == completed }) {
		optional := *f
		optional.Required = false
		object.Fields = append(object.Fields, &optional)
	}
	def := &Def{Name: "Partial" + whole.Name(), Body: &Value{Go: whole.Go, Shape: object, Pos: whole.Pos}}
	if shared, ok := whole.Shape.(*Def); ok {
		def.Body.leftOut = shared.Body.leftOut
	}
	return &Value{Go: whole.Go, Shape: def, Pos: whole.Pos}
}
