package model

import (
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// leftOut is what must be known of the fields that //mcp:args leaves out of a struct.
type leftOut struct {
	defaults []*Field // those that have a default
	zeroed   []string // the names of those that have none, and are not optional
	zeroedBy annotations.Directive
}

// leaveOut takes note of a field that is outside a view or //mcp:args. It
// resolves the field's type only if the field is an argument with a default, and
// reports whether generated code must therefore write to the field.
func (r *resolver) leaveOut(left *leftOut, f *Field, t types.Type, at site) (written bool) {
	keywords := r.keywordsThrough(t, at.keywords)
	if keywords.Is("writeOnly") && !r.writeOnlyPos.IsValid() {
		r.writeOnlyPos = at.pos
	}
	if !r.input || at.keywords.Is("-") || keywords.Is("readOnly") {
		return false
	}
	if keywords.Has("default") {
		sent := at
		sent.paths.hiddenBy = nil
		_, sent.keywords = at.keywords.Take("alias", "header")
		if f.Value = r.value(t, sent); f.Value.Inner().Rules.Default != nil {
			left.defaults = append(left.defaults, f)
			return true
		}
	}
	if !r.isOptional(f, t, at) && !slices.Contains(at.allowed, diag.ZeroedField.Name) {
		left.zeroed, left.zeroedBy = append(left.zeroed, f.Name), at.paths.hiddenBy.directive
	}
	// Defaults also apply inside a struct value that was left out.
	if !r.isPlainStruct(t) || f.Path.hasPointer() {
		return false
	}
	inside := at.inside()
	inside.paths = at.paths.over(r.pathsOn(t))
	body := &Value{Go: t}
	r.checkPaths(inside, r.typeName(t), r.object(body, inside))
	left.defaults = append(left.defaults, within(f, body.leftOut.defaults)...)
	return body.leftOut.defaults != nil
}

// isOptional reports whether a field without a default could be left out of a call. Unlike
// [resolver.property], it does not resolve the field's type.
func (r *resolver) isOptional(f *Field, t types.Type, at site) bool {
	if k, ok := r.withAnnotations(t, at).keywords.Get("required"); ok {
		return k.Text != "true"
	}
	own, _ := dive(at.validate)
	if slices.ContainsFunc(own, func(tag validateRules) bool { return slices.Contains(tag.rules, "required") }) {
		return false
	}
	_, isPointer := t.Underlying().(*types.Pointer)
	wrapper, _ := r.wrapper(t)
	mayBeAbsent := isPointer || wrapper.Presence != AlwaysPresent || r.nullForm(t).Flag() != ""
	return mayBeAbsent || f.OmitEmpty || f.OmitZero || f.Path.hasPointer() || validateAllowsAbsent(at.validate)
}

// within returns the fields of a nested struct as the outer struct sees them.
func within(outer *Field, fields []*Field) (nested []*Field) {
	for _, f := range fields {
		nested = append(nested, &Field{
			Name: outer.Name + "." + f.Name, Link: f.Link, Path: slices.Concat(outer.Path, f.Path), Value: f.Value,
		})
	}
	return nested
}

// flagZeroed adds the safeguard for the fields that would reach the function as zero.
func (v *Value) flagZeroed(owner string) {
	if left := v.leftOut; left.zeroed != nil {
		v.deferFinding(left.zeroedBy.Pos, diag.ZeroedField,
			"%s leaves out what %s requires (%s), and zero values could overwrite data; name each here or give it a default, "+
				"mark the tool readonly or additive if it is, or add //mcp:allow %s",
			left.zeroedBy, owner, strings.Join(left.zeroed, ", "), diag.ZeroedField.Name)
	}
}

// allowedFor returns the rules that are silenced for a function. Only a tool can overwrite data.
func allowedFor(fn annotations.Func) []string {
	if fn.Place == annotations.OnTool && annotations.Hints.Value(fn.Directives)&(bind.ReadOnly|bind.Additive) == 0 {
		return fn.Directives.Allowed()
	}
	return append(fn.Directives.Allowed(), diag.ZeroedField.Name)
}

// HiddenDefaults returns an object of the fields that //mcp:args leaves out and that
// have a default, or nil if there are none. It includes those of nested struct
// values, whose own readers do not run when the caller leaves the whole struct out.
func (def *Def) HiddenDefaults() *Value {
	if def.defaultsKnown {
		return def.defaults
	}
	def.defaultsKnown = true
	fields := slices.Clone(def.Body.leftOut.defaults)
	for _, f := range def.Body.Fields() {
		if inner, ok := f.Value.Shape.(*Def); ok && !f.Path.hasPointer() && inner.HiddenDefaults() != nil {
			fields = append(fields, within(f, inner.HiddenDefaults().Fields())...)
		}
	}
	if len(fields) > 0 {
		body := &Value{Go: def.Body.Go, Shape: Object{fields}, Pos: def.Body.Pos}
		def.defaults = &Value{Go: body.Go, Shape: &Def{Name: def.Name + "Defaults", Body: body}, Pos: body.Pos}
	}
	return def.defaults
}
