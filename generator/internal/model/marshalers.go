package model

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// hasMarshaler reports whether t has the method for a format, "JSON" or "Text":
// an unmarshaler for inputs, or a marshaler for outputs.
func (r *resolver) hasMarshaler(t types.Type, format string) bool {
	if r.input {
		return HasMethod(t, "Unmarshal"+format, "([]byte) error")
	}
	return HasMethod(t, "Marshal"+format, "() []byte, error")
}

func (r *resolver) hasTextMarshaler(t types.Type) bool { return r.hasMarshaler(t, "Text") }

// marshaler returns the codec for the marshaler that encoding/json would use. It returns ""
// if there is none, or if that is known to write what the underlying type would.
func (r *resolver) marshaler(t types.Type) string {
	if r.message(t) != nil { // a plugin may have given it marshalers, but its descriptor decides
		return ""
	}
	for _, format := range []string{"JSON", "Text"} {
		if r.hasMarshaler(t, format) && qualifiedName(t) != datatypes+"JSONMap" && !r.ogenMarshalsPlainly(t) {
			return format
		}
	}
	return ""
}

func (r *resolver) methodName(format string) string {
	if r.input {
		return "Unmarshal" + format
	}
	return "Marshal" + format
}

// declaresMarshaler reports whether t has a marshaler that is not promoted from an embedded field.
func (r *resolver) declaresMarshaler(t types.Type) bool {
	return slices.ContainsFunc([]string{"JSON", "Text"}, func(format string) bool {
		fn, via := method(t, r.methodName(format))
		return fn != nil && len(via) == 0
	})
}

// runtimeHooks holds the methods by which a type describes its JSON at run time.
// mcpgen never runs the user's code, so it cannot call them.
var runtimeHooks = []string{"JSONSchema", "JSONSchemaAlias", "JSONSchemaExtend", "JSONSchemaProperty", "ProtoReflect"}

// resolveMarshaled resolves a type with its own marshalers, and reports whether it was one.
func (r *resolver) resolveMarshaled(v *Value, at site) bool {
	declared := annotations.KindNames[at.keywords.Text("type")]
	for _, hook := range runtimeHooks {
		if fn, via := method(v.Go, hook); fn != nil && declared == 0 && (hook != "ProtoReflect" || len(via) == 0) {
			r.reportUnknownJSON(v, at, hook)
			return true
		}
	}
	codec := r.marshaler(v.Go)
	if codec == "" {
		return false
	}
	r.checkHiddenFields(v, codec, at)
	r.flagMarshaledViews(v, r.methodName(codec), at)
	switch {
	case annotations.Enum.In(at.directives):
		r.errorf(at, diag.Type, "%s has its own %s, so the JSON of its constants cannot be known; replace //mcp:enum with //mcp:schema enum=…,enum=…",
			r.typeName(v.Go), r.methodName(codec))
	case codec == "Text":
		r.scalar(v, at, Scalar{Codec: codec, Kind: annotations.String})
	case at.paths.narrows():
		r.rejectPaths(v.Go, at)
	case declared == 0:
		r.reportUnknownJSON(v, at, r.methodName(codec))
	case !r.input && declared != annotations.Any && hasValidFlag(v.Go): // without a value it writes null, which is not of the declared type
		elem := &Value{Go: v.Go, Pos: at.pos}
		r.scalar(elem, at, Scalar{Codec: codec, Kind: annotations.Any})
		v.Shape = Wrapper{Presence: ValidFlag, Elem: elem}
	default:
		r.scalar(v, at, Scalar{Codec: codec, Kind: annotations.Any})
	}
	return true
}

func (r *resolver) reportUnknownJSON(v *Value, at site, methodName string) {
	name := r.typeName(v.Go)
	where := "//mcp:schema type=… on the type"
	if strings.Contains(name, ".") {
		where = "//mcp:schema type=… on the declaration type _ = " + name
	}
	r.errorf(at, diag.Type, "%s has its own %s, so its JSON cannot be known; say what it is with type=string, type=object or the like in the jsonschema tag, or with %s; if it can write null, say type=any",
		name, methodName, where)
}

// hasValidFlag reports whether t has the field by which database/sql's types, and those modelled on them, mark a null.
func hasValidFlag(t types.Type) bool {
	obj, _, isBehindPointer := types.LookupFieldOrMethod(t, false, nil, "Valid")
	field, ok := obj.(*types.Var)
	return ok && !isBehindPointer && types.Identical(field.Type(), types.Typ[types.Bool]) && HasMethod(t, "Value", "() database/sql/driver.Value, error")
}

// checkHiddenFields reports a field that a struct's marshaler would drop, or a
// write-only one that it could reveal.
func (r *resolver) checkHiddenFields(v *Value, codec string, at site) {
	st, ok := v.Go.Underlying().(*types.Struct)
	if !ok {
		return
	}
	_, via := method(v.Go, r.methodName(codec))
	for i := range st.NumFields() {
		f, tag := st.Field(i), reflect.StructTag(st.Tag(i))
		switch {
		case !f.Exported() || tag.Get("json") == "-":
		case len(via) > 0 && i != via[0]:
			r.errorf(at, diag.Type, "%s gets %s from the embedded %s, which would drop its field %s; give the embedded field a name",
				r.typeName(v.Go), r.methodName(codec), st.Field(via[0]).Name(), f.Name())
			return
		case !r.input && (r.holdsWriteOnly(f.Type(), string(tag), new(typeutil.Map)) || r.holdsInputOnly(f.Type())):
			v.deferFinding(at.pos, diag.AnyResult, "%s has its own %s, which could write the write-only field %s; return another type, or make sure that it does not and add //mcp:allow %s",
				r.typeName(v.Go), r.methodName(codec), f.Name(), diag.AnyResult.Name)
		}
	}
}

// holdsWriteOnly reports whether a field is write-only, or contains such a field at any depth.
func (b *builder) holdsWriteOnly(t types.Type, rawTag string, seen *typeutil.Map) bool {
	tag := annotations.ParseTag(rawTag, token.Position{}, new(diag.List))
	if tag.Skip || b.hasFlag("writeOnly", t, tag.Keywords) {
		return !tag.Skip
	}
	for ; t != nil && seen.Set(t, true) == nil; t = elemOf(t) {
		st, ok := t.Underlying().(*types.Struct)
		for i := 0; ok && i < st.NumFields(); i++ {
			if f := st.Field(i); (f.Exported() || f.Embedded()) && b.holdsWriteOnly(f.Type(), st.Tag(i), seen) {
				return true
			}
		}
	}
	return false
}

// HasOwnSyntax reports whether v has an unmarshaler, and no keyword that says which values are valid.
func (v *Value) HasOwnSyntax() bool {
	s, _ := v.Shape.(Scalar)
	return (s.Codec == "Text" || s.Codec == "JSON") && !v.Rules.Keywords.Has("format") && !v.Rules.Keywords.Has("pattern") && v.Rules.Enum == nil
}
