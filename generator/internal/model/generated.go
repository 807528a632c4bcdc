package model

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file knows the types that other generators write into the user's own packages. Their
// users cannot annotate them in place, and they have no fixed names to put in a table.

// A generator is a word in the header of the files that it writes.
const (
	ogen        = "by ogen,"
	ent         = "by ent,"
	oapiCodegen = "/oapi-codegen"
)

func (b *builder) isGeneratedBy(t types.Type, generators ...string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return false
	}
	file := b.reader.FileOf(named.Obj())
	for _, group := range file.Comments {
		if group.Pos() > file.Package {
			break
		}
		_, header, _ := strings.Cut(group.Text(), "Code generated ")
		if slices.ContainsFunc(generators, func(generator string) bool { return strings.Contains(header, generator) }) {
			return true
		}
	}
	return false
}

// ogenWrapper returns "Opt", "Nil" or "OptNil" if t is that kind of ogen's wrappers, and otherwise "".
func (b *builder) ogenWrapper(t types.Type) string {
	st, ok := t.Underlying().(*types.Struct)
	if !ok || wrapperByFields(st) == "" || !b.isGeneratedBy(t, ogen) {
		return ""
	}
	return wrapperByFields(st)
}

// wrapperByFields is [builder.ogenWrapper] for any struct that has the fields of one.
func wrapperByFields(st *types.Struct) string {
	if st.NumFields() < 2 || st.NumFields() > 3 || st.Field(0).Name() != "Value" || st.Tag(0) != "" {
		return ""
	}
	var flags string
	for i := 1; i < st.NumFields(); i++ {
		flags += st.Field(i).Name()
	}
	return map[string]string{"Set": "Opt", "Null": "Nil", "SetNull": "OptNil"}[flags]
}

// ogenDate narrows a wrapper's time to a day if the API has format: date, which only the wrapper's name shows.
func (r *resolver) ogenDate(wrapper types.Type, elem *Value, at site) {
	if kind := r.ogenWrapper(wrapper); kind != "" && baseName(wrapper) == kind+"Date" && qualifiedName(elem.Go) == "time.Time" {
		at.keywords = at.keywords.Over(r.inferred("format=date"))
		r.scalar(elem, at, Scalar{Codec: "Day", Kind: annotations.String})
	}
}

// ogenBase returns "time.Time" if t is ogen's and is declared as type T time.Time, and so on for the
// types of any other package. ogen writes these for named schemas. It returns "" for other types.
func (b *builder) ogenBase(t types.Type) string {
	if !b.isGeneratedBy(t, ogen) {
		return ""
	}
	if base, ok := b.reader.DefinedAs(types.Unalias(t).(*types.Named).Obj()).(*ast.SelectorExpr); ok {
		return types.ExprString(base)
	}
	return ""
}

// ogenScalars holds the results of [builder.ogenBase] whose JSON is known.
var ogenScalars = map[string]known{
	"time.Time": knownTime, "time.Duration": knownScalars["time.Duration"], "url.URL": knownScalars["net/url.URL"],
	"uuid.UUID": knownScalars[datatypes+"UUID"], "jx.Raw": knownScalars[jxRaw],
}

// ogenMarshalsPlainly reports whether t is ogen's, and has marshalers that only repeat what its Go type says.
// That is not so for a sum type, or a struct that also takes unknown keys: some of their fields have no tag.
func (b *builder) ogenMarshalsPlainly(t types.Type) bool {
	if st, ok := t.Underlying().(*types.Struct); ok {
		for i := range st.NumFields() {
			if reflect.StructTag(st.Tag(i)).Get("json") == "" {
				return false
			}
		}
	}
	return b.isGeneratedBy(t, ogen) && b.ogenBase(t) == ""
}

// isOptionalByOrigin reports whether a field may be left out although its tag does not say so.
func (r *resolver) isOptionalByOrigin(owner types.Type, field *types.Var) bool {
	_, isSlice := field.Type().Underlying().(*types.Slice)
	switch {
	case qualifiedName(field.Type()) == jxRaw, r.ogenBase(field.Type()) == "jx.Raw": // when empty it is not JSON
		return true
	case !r.input:
		return false
	case qualifiedName(owner) == gorm+"Model": // the database fills these in
		return true
	case field.Name() == "Edges": // these are loaded, and never stored
		return r.isGeneratedBy(owner, ent)
	}
	return isSlice && r.isGeneratedBy(owner, ogen) // if the API requires it, the struct's Validate says so
}

// isGeneratedEnum reports whether v is an argument whose constants are known to be its only values.
// Results are left open, since an API can gain a value before its client is generated again.
func (r *resolver) isGeneratedEnum(v *Value) bool {
	s, _ := v.Shape.(Scalar)
	return r.input && slices.Contains([]string{"String", "Int", "Float"}, s.Codec) && r.isGeneratedBy(v.Go, ogen, ent, oapiCodegen) && r.hasConstants(v.Go)
}

// standsForNull reports whether c is the constant that oapi-codegen writes for the null in a nullable enum.
func (b *builder) standsForNull(c *types.Const) bool {
	return c.Val().ExactString() == `"<nil>"` && b.isGeneratedBy(c.Type(), oapiCodegen)
}

// flagUnmarkedEnum warns of an argument that looks like an enum, but would take any string.
func (r *resolver) flagUnmarkedEnum(v *Value, keywords annotations.Keywords, at site) {
	s, _ := v.Shape.(Scalar)
	if !r.input || s.Codec != "String" || v.Rules.Enum != nil || keywords.Has("pattern") || keywords.Has("format") || !r.hasConstants(v.Go) {
		return
	}
	name := r.typeName(v.Go)
	where := "on the type"
	if strings.Contains(name, ".") {
		where = "on the declaration type _ = " + name
	}
	v.deferFinding(at.pos, diag.UnmarkedEnum, "%s has constants, but the model is not told of them and may send any string; put //mcp:enum %s, or //mcp:allow %s there if other values are valid",
		name, where, diag.UnmarkedEnum.Name)
}

// hasConstants reports whether generated code could name a constant of t. Unlike [builder.constantsOf], it parses no file.
func (r *resolver) hasConstants(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	pkg := named.Obj().Pkg()
	if r.withConstants == nil {
		r.withConstants = map[*types.Package]map[string]bool{}
	}
	if r.withConstants[pkg] == nil {
		r.withConstants[pkg] = map[string]bool{}
		scope, _ := r.reader.Scope(pkg) // it has at least what the imports brought
		for _, name := range scope.Names() {
			if c, ok := scope.Lookup(name).(*types.Const); ok && r.accessible(c) {
				r.withConstants[pkg][qualifiedName(c.Type())] = true
			}
		}
	}
	return r.withConstants[pkg][qualifiedName(t)]
}
