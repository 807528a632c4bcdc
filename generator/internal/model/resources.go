package model

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Resource is a function with //mcp:resource.
type Resource struct {
	Entry
	URI        string
	IsTemplate bool
	MIME       string
	Cache      bind.Cache
}

var defaultMIME = map[ResultKind]string{Text: "text/plain", Bytes: "application/octet-stream", Structured: "application/json"}

func (b *builder) resource(fn annotations.Func) *Resource {
	uri, _ := annotations.Resource.Get(fn.Directives)
	cache, _ := annotations.Cache.Get(fn.Directives)
	r := &Resource{Entry: b.entry(fn, uri.Directive, ""), URI: uri.Value.Text, IsTemplate: uri.Value.Variables != nil, Cache: cache.Value}
	r.MIME = cmp.Or(annotations.MIME.Value(fn.Directives), defaultMIME[r.Result])
	if !uri.Malformed {
		b.checkVariables(r, uri.Value.Variables)
	}
	if r.Cache.Public && r.Policy.Scopes != nil {
		b.diags.Addf(cache.Pos, diag.Directive, "a public cache may hand this resource to callers who lack the scope %s; remove public, or the //mcp:scope", r.Policy.Scopes[0])
	}
	return r
}

// checkVariables checks that each variable of the template has an argument, and each argument a variable.
func (b *builder) checkVariables(r *Resource, variables []string) {
	at := site{pos: r.NamePos}
	withoutVariable, withoutArgument := without(r.argumentNames(), variables), without(variables, r.argumentNames())
	for i, name := range variables {
		if slices.Index(variables, name) < i {
			b.errorf(at, diag.Template, "{%s} stands twice in the template; rename one", name)
		} else if slices.Contains(withoutArgument, name) {
			b.errorf(at, diag.Template, "%s has no parameter or field for {%s}%s", r.Object.Name(), name, addOrChooseFrom(name, withoutVariable))
		}
	}
	for _, f := range r.Arguments() {
		at := site{pos: f.Value.Pos, chain: r.Chain.To(f.Link)}
		switch {
		case slices.Contains(withoutVariable, f.Name):
			if withoutArgument == nil { // otherwise both are probably one typo, which has been reported
				b.errorf(at, diag.Template, "%s has no variable for %s; add {%[2]s} or {?%[2]s} to it, or remove the argument", r.URI, f.Name)
			}
		case f.Aliases != nil:
			b.errorf(at, diag.Template, "a template's variable has just one name; remove %s", f.Aliases[0])
		case !isScalar(f.Value) && !isScalar(itemOf(f.Value)):
			b.errorf(at, diag.Template, "a URI cannot hold %s; use a string, number or boolean, or a slice of them", b.typeName(f.Value.Go))
		}
	}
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
