package model

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

// This file finds where the paths in a function's own directives begin.

// view returns the paths of the function's //mcp:view.
func (s *signature) view() paths { return paths{only: s.out.chosenIn(s.Directives)} }

// checkResultDirectives reports a directive about fields on a function whose result has none.
func (s *signature) checkResultDirectives() {
	if s.Result == NoResult && len(s.valueResults()) > 0 {
		return // an error in the results has been reported
	}
	for _, def := range []annotations.Definition[[]string]{annotations.View, annotations.Select} {
		if d, ok := def.Get(s.Directives); ok && s.Output == nil {
			s.diags.Addf(d.Pos, diag.FieldPath, "%s cannot be applied, since mcpgen does not write the result of %s as JSON; return a struct or a slice of them, or remove the directive", d, s.Object.Name())
		}
	}
}

// argumentPaths returns the paths of //mcp:args and //mcp:param into a struct of all the arguments.
func (s *signature) argumentPaths(toFields []paramDirective) paths {
	rules := s.paramPaths(toFields, true)
	for i, path := range rules {
		rules[i].mayBeAdded = s.mayAddLimit(path.written)
	}
	return paths{only: s.in.chosenIn(s.Directives), rules: rules}
}

// plainPaths is like argumentPaths for plain parameters. The path of a //mcp:param
// may begin with a parameter's Go name or its JSON name.
func (s *signature) plainPaths(toFields []paramDirective, goNames, jsonNames []string) paths {
	toFields = slices.DeleteFunc(slices.Clone(toFields), func(d paramDirective) bool {
		name := d.Value.Param
		if strings.Contains(name, ".") && goNames != nil || s.mayAddLimit(name) {
			return false
		}
		s.diags.Addf(d.Pos, diag.Directive, "%s has no parameter %s%s", s.Object.Name(), name,
			cmp.Or(suggest.Clause(name, goNames), "; name one as in Go, or one of its fields as in PARAM.FIELD"))
		return true
	})
	p := s.argumentPaths(toFields)
	for i, path := range p.rules {
		first, rest, _ := strings.Cut(path.rest, ".")
		if n := slices.Index(goNames, first); n >= 0 {
			p.rules[i].rest = jsonNames[n] + "." + rest
		}
	}
	return p
}

// writeOnlyArgument is a struct field that is write-only in one function's arguments, but not in its type.
type writeOnlyArgument struct {
	path       fieldPath
	name, link string // as in a Field
}

func (b *builder) noteWriteOnlyArgument(c candidate, share paths) {
	for _, path := range share.rules {
		if path.onFunc && path.rest == "" && path.keywords.Is("writeOnly") {
			b.writeOnlyArguments = append(b.writeOnlyArguments, writeOnlyArgument{path, c.name, b.typeName(c.owner) + "." + c.field().Name()})
		}
	}
}

// checkWriteOnlyArguments reports a field that is a secret as an argument, and yet is part of a result.
func (b *builder) checkWriteOnlyArguments() {
	sent := map[string]bool{}
	b.visitResults(func(v *Value) {
		for _, f := range v.Fields() {
			sent[f.Link] = true
		}
	})
	for _, arg := range b.writeOnlyArguments {
		if sent[arg.link] {
			b.pathErrorf(arg.path, site{}, "a result sends %s, and a function's keywords apply only to its arguments; "+
				"put //mcp:param %s writeOnly on the field's type instead", arg.link, arg.name)
		}
	}
}

// addShare is like [synthetic.add], for a parameter or result that paths may leave out.
func (s *synthetic) addShare(f *Field, v *types.Var, at site, share paths) Path {
	at = s.enterField(at, share)
	if at.paths.hiddenBy == nil {
		return s.add(f, v, at)
	}
	f.Link, f.Path = v.Name(), Path{{Name: s.freeName(v.Name())}}
	at.chain = at.chain.To(f.Link)
	s.leaveOut(&s.def.Body.leftOut, f, v.Type(), at)
	if s.input {
		s.hold(f.Path[0].Name, v.Type())
	} else { // generated code need not be able to name its type
		s.hold(f.Path[0].Name, types.NewInterfaceType(nil, nil))
	}
	return f.Path
}
