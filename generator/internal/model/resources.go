package model

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Resource is one //mcp:resource line of a function.
type Resource struct {
	Entry
	URI        string
	Variables  []string
	IsTemplate bool
	MIME       string
	Cache      bind.Cache
}

var defaultMIME = map[ResultKind]string{Text: "text/plain", Bytes: "application/octet-stream", Structured: "application/json"}

// resources returns a resource for each of a function's //mcp:resource lines.
func (b *builder) resources(fn annotations.Func) (all []*Resource) {
	lines := annotations.Resource.All(fn.Directives)
	cache, _ := annotations.Cache.Get(fn.Directives)
	entry := b.entry(fn, lines[0].Directive, "")
	if cache.Value.Public && entry.Policy.Scopes != nil {
		b.diags.Addf(cache.Pos, diag.Directive, "a public cache may hand this resource to callers who lack the scope %s; remove public, or the //mcp:scope", entry.Policy.Scopes[0])
	}
	mime := cmp.Or(annotations.MIME.Value(fn.Directives), defaultMIME[entry.Result])
	for _, line := range lines {
		r := &Resource{Entry: entry, URI: line.Value.Text, Variables: line.Value.Variables, MIME: mime, Cache: cache.Value}
		r.NamePos, r.IsTemplate = line.Pos, r.Variables != nil
		all = append(all, r)
	}
	if slices.ContainsFunc(lines, func(line annotations.Parsed[annotations.URI]) bool { return line.Malformed }) {
		return all
	}
	b.checkVariables(all)
	if input := optionalWhereUnbound(all); input != nil {
		for _, r := range all {
			r.Input = input
		}
	}
	return all
}

// templateVariables returns the variables of all the URIs of a function.
func templateVariables(ds annotations.Directives) (variables []string) {
	for _, uri := range annotations.Resource.Values(ds) {
		variables = append(variables, uri.Variables...)
	}
	return variables
}

// checkVariables checks that each variable of a function's URIs has an argument, and that each argument is in one of them.
func (b *builder) checkVariables(all []*Resource) {
	fn := all[0]
	variables := templateVariables(fn.Directives)
	withoutVariable, withoutArgument := without(fn.argumentNames(), variables), without(variables, fn.argumentNames())
	for _, r := range all {
		at := site{pos: r.NamePos}
		for i, name := range r.Variables {
			if slices.Index(r.Variables, name) < i {
				b.errorf(at, diag.Template, "{%s} stands twice in the template; rename one", name)
			} else if slices.Contains(withoutArgument, name) {
				b.errorf(at, diag.Template, "%s has no parameter or field for {%s}%s", r.Object.Name(), name, addOrChooseFrom(name, withoutVariable))
			}
		}
	}
	for _, f := range fn.Arguments() {
		at := site{pos: f.Value.Pos, chain: fn.Chain.To(f.Link)}
		switch lacking := slices.IndexFunc(all, func(r *Resource) bool { return !slices.Contains(r.Variables, f.Name) }); {
		case slices.Contains(withoutVariable, f.Name), lacking >= 0 && f.isAlwaysRequired:
			if withoutArgument == nil { // otherwise both are probably one typo, which has been reported
				b.errorf(at, diag.Template, "%s has no variable for %s; add {%[2]s} or {?%[2]s} to it, or %s", all[lacking].URI, f.Name, unboundRemedy(all, f))
			}
		case f.Aliases != nil:
			b.errorf(at, diag.Template, "a template's variable has just one name; remove %s", f.Aliases[0])
		case !isScalar(f.Value) && !isScalar(itemOf(f.Value)):
			b.errorf(at, diag.Template, "a URI cannot hold %s; use a string, number or boolean, or a slice of them", b.typeName(f.Value.Go))
		}
	}
}

func unboundRemedy(all []*Resource, f *Field) string {
	if slices.Contains(templateVariables(all[0].Directives), f.Name) {
		return "remove the rule that requires the argument"
	}
	return "remove the argument"
}

// optionalWhereUnbound returns a copy of the function's input in which the
// arguments that some of its URIs lack are optional, or nil if they already are.
func optionalWhereUnbound(all []*Resource) *Value {
	fields := slices.Clone(all[0].Arguments())
	for i, f := range fields {
		if f.Required && slices.ContainsFunc(all, func(r *Resource) bool { return !slices.Contains(r.Variables, f.Name) }) {
			fields[i] = new(*f)
			fields[i].Required = false
		}
	}
	if slices.Equal(fields, all[0].Arguments()) {
		return nil
	}
	input := new(*all[0].Input) // other functions may take the same struct
	def := new(*input.Shape.(*Def))
	def.Body = new(*def.Body)
	input.Shape, def.Body.Shape = def, Object{fields}
	return input
}

func addOrChooseFrom(name string, names []string) string {
	if names == nil {
		return "; add one of that name"
	}
	return annotations.ChooseFrom(name, names)
}

func without(names, others []string) (rest []string) {
	for _, name := range names {
		if !slices.Contains(others, name) {
			rest = append(rest, name)
		}
	}
	return rest
}

// isScalar reports whether v is a string, number or boolean. It is also true
// if v could not be resolved, so that one mistake gives one diagnostic.
func isScalar(v *Value) bool {
	return v.Kind()&(annotations.Array|annotations.Object|annotations.Any) == 0
}

// itemOf returns the items of a list, and any other value as it is.
func itemOf(v *Value) *Value {
	if list, ok := v.Inner().Shape.(List); ok {
		return list.Elem
	}
	return v
}
