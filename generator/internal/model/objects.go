package model

import (
	"cmp"
	"encoding/json"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// object resolves a struct. It returns the JSON names of all its fields, including those that it leaves out.
func (r *resolver) object(v *Value, at site) (names []string) {
	v.viewed = !r.input && at.paths.narrows()
	if m := r.message(v.Go); m != nil {
		return r.messageObject(v, m, at)
	} else if r.rejectEmbeddedMessage(v.Go, at) {
		return nil
	}
	candidates := r.visibleFields(v, at)
	var object Object
	for i, share := range r.sharesOf(candidates, at) {
		if f := r.field(v, candidates[i], at, share); f != nil {
			object.Fields = append(object.Fields, f)
		}
	}
	v.Shape = object
	v.flagZeroed(r.typeName(v.Go))
	if at.paths.hiddenBy == nil {
		r.checkExported(v, at)
	}
	return namesOf(candidates)
}

func (r *resolver) checkExported(v *Value, at site) {
	st := v.Go.Underlying().(*types.Struct)
	usable := func(f *types.Var) bool { return f.Exported() || f.Embedded() || f.Name() == "_" }
	if fields := slices.Collect(st.Fields()); len(fields) > 0 && !slices.ContainsFunc(fields, usable) {
		remedies := []string{"export some", "give it text marshalers", "use another type"}
		if r.isStandard(v.Go) {
			remedies = remedies[2:]
		}
		r.errorf(at, diag.Type, "%s has no exported fields, so its JSON would always be {}; %s", r.typeName(v.Go), at.remedies(remedies...))
	}
}

// field resolves a field of the struct outer. It returns nil if the paths or a keyword leave it out.
func (r *resolver) field(outer *Value, c candidate, from site, share paths) *Field {
	goField := c.field()
	f := &Field{Name: c.name, Link: r.typeName(c.owner) + "." + goField.Name(), OmitZero: c.tag.Has("omitzero")}
	optional := from.optional || slices.ContainsFunc(c.path[:len(c.path)-1], r.embedsOptional)
	f.OmitEmpty = c.tag.Has("omitempty") || r.input && (c.tag.QueryOption || optional) || r.isOptionalByOrigin(c.owner, goField)
	at := site{
		pos: c.notes.Pos, chain: from.chain.To(f.Link), doc: c.notes.Doc, keywords: c.tag.Keywords, quoted: c.tag.Has("string"),
		allowed: append(c.notes.Directives.Allowed(), r.withAnnotations(c.owner, site{}).allowed...), workaround: leaveFieldOut,
		enclosing: from.enclosing, optional: optional,
	}
	if r.isStandard(c.owner) { // the user cannot edit this field, so errors point at the use of the struct
		at.pos, at.workaround = from.pos, from.workaround
	}
	if r.nullForm(goField.Type()) != 0 {
		at.quoted = false // encoding/json ignores the string option on a type with its own marshalers
	}
	if r.input {
		at.validate = parseValidate(c.tag.Validate, c.notes.TagPos)
	}
	at = r.enterField(at, share)
	path, reachable := r.pathTo(outer.Go, c.path[:len(c.path)-1], goField)
	f.Path = slices.Concat(path, Path{{Name: goField.Name()}})
	checkReach := func() {
		if !reachable {
			r.errorf(at, diag.Type, "field %s is behind an unexported embedded field of another package, out of reach of generated code; copy the fields into a type of your own", goField.Name())
		}
	}
	if at.paths.hiddenBy != nil {
		if r.leaveOut(&outer.leftOut, f, goField.Type(), at) {
			checkReach()
		}
		return nil
	}
	if c.narrowed {
		annotations.ParseTag(c.rawTag, c.notes.TagPos, r.diags) // now that its mistakes matter
	}
	if !r.property(f, goField.Type(), at) {
		return nil
	}
	checkReach()
	// An embedded pointer may be nil, so its fields are optional unless an input's tags require them.
	if path.hasPointer() && (!r.input || !c.tag.Keywords.Is("required") && !validateRequires(at.validate, f.Value)) {
		f.Required = false
	}
	return f
}

// embedsOptional reports whether an embedded field's type has //mcp:optional.
func (r *resolver) embedsOptional(embedded *types.Var) bool {
	t, _ := pointee(embedded.Type())
	return r.withAnnotations(t, site{}).optional
}

// property resolves the value of a field or parameter, and reports false if it is left out.
func (r *resolver) property(f *Field, t types.Type, at site) bool {
	readOnly, writeOnly := r.hasFlag("readOnly", t, at.keywords), r.hasFlag("writeOnly", t, at.keywords)
	if writeOnly && !r.writeOnlyPos.IsValid() {
		r.writeOnlyPos = at.pos
	}
	if readOnly && writeOnly {
		r.errorf(at, diag.Keyword, "readOnly and writeOnly together leave nothing; keep one, or write jsonschema:\"-\"")
	}
	switch {
	case at.keywords.Is("-"):
		r.rejectNamed(f, "-", at)
		return false
	case r.input && readOnly:
		r.rejectNamed(f, "readOnly", at)
		return false
	case !r.input && writeOnly:
		r.rejectNamed(f, "writeOnly", at)
		return false
	}
	aliases, others := at.keywords.Take("alias")
	at.keywords = others
	if r.input {
		f.Aliases = aliases
	}
	f.Value = r.value(t, at)
	f.Required = !f.OmitEmpty && !f.OmitZero && !f.Value.mayBeAbsent()
	_, isPointer := f.Value.Shape.(Pointer)
	f.IsNullInText = isPointer && !f.OmitEmpty && !f.OmitZero && at.proto == nil
	if r.input {
		hasDefault := f.Value.Inner().Rules.Default != nil
		f.Required = (f.Required && !validateAllowsAbsent(at.validate) || validateRequires(at.validate, f.Value)) && !hasDefault
		f.isAlwaysRequired = validateRequires(at.validate, f.Value) && !hasDefault
		if k, ok := r.withAnnotations(t, at).keywords.Get("required"); ok {
			f.Required, f.isAlwaysRequired = k.Text == "true", k.Text == "true"
		}
	}
	return true
}

// mayBeAbsent reports whether the Go type can represent a missing value.
func (v *Value) mayBeAbsent() bool {
	switch s := v.Shape.(type) {
	case Pointer:
		return true
	case Nullable:
		return s.Form.Flag() != "" // for the others, the json tag says so
	case Wrapper:
		return s.Presence != AlwaysPresent || s.Elem.mayBeAbsent()
	}
	return false
}

// hasFlag reports whether a flag is set in a tag's keywords, on t, or on the element type of t.
func (b *builder) hasFlag(flag string, t types.Type, keywords annotations.Keywords) bool {
	return b.keywordsThrough(t, keywords).Is(flag)
}

// keywordsThrough returns a tag's keywords, with those of t and of its element type.
func (b *builder) keywordsThrough(t types.Type, keywords annotations.Keywords) annotations.Keywords {
	var seen typeutil.Map
	for ; t != nil && seen.Set(t, true) == nil; t = elemOf(t) {
		keywords = b.withAnnotations(t, site{keywords: keywords}).keywords
	}
	return keywords
}

// union resolves an interface that has //mcp:union. It returns the JSON names of all its variants' fields.
func (r *resolver) union(v *Value, iface *types.Interface, directive annotations.Parsed[string], at site) []string {
	var union Union
	fields := []string{directive.Value}
	named, ok := types.Unalias(v.Go).(*types.Named)
	if ok && !iface.Empty() {
		for _, obj := range r.members(named.Obj().Pkg(), directive.Pos) {
			if variant, names, ok := r.variant(obj, iface, directive.Value, at); ok {
				union.Variants, fields = append(union.Variants, variant), append(fields, names...)
			}
		}
	}
	v.Shape, at.pos = union, directive.Pos
	if union.Variants == nil {
		v.broken = true
		r.errorf(at, diag.Type, "union %s has no variants; give the interface a method, and declare structs with that method in its package", r.typeName(v.Go))
	}
	names := map[string]*Value{}
	for _, variant := range union.Variants {
		if other := names[variant.Name]; other != nil {
			r.errorf(at, diag.Name, "variants %s and %s are both named %q; rename one", r.typeName(other.Go), r.typeName(variant.Value.Go), variant.Name)
		}
		names[variant.Name] = variant.Value
	}
	return sortedSet([][]string{fields})
}

// variant resolves obj if it is one of a union's structs. The struct gets a Def
// of its own, since in the union it has one more property. names is as for object.
func (r *resolver) variant(obj types.Object, iface *types.Interface, property string, from site) (_ Variant, names []string, ok bool) {
	if !isVariant(obj, iface) {
		return Variant{}, nil, false
	}
	t := obj.Type()
	variant := Variant{Name: annotations.SnakeCase(obj.Name()), Pointer: !types.Implements(t, iface)}
	at := r.withAnnotations(t, site{pos: r.reader.Of(obj).Pos, chain: from.chain, enclosing: from.enclosing, optional: from.optional})
	if codec := r.marshaler(t); codec != "" {
		r.errorf(at, diag.Type, "variant %s has its own %s, so %q cannot be added to its JSON; remove the method, or use a struct without it", obj.Name(), r.methodName(codec), property)
	}
	r.rejectWriteOnly(t, at)
	def := r.newDef(t, baseName(t)+"Variant", at)
	inside := at.inside()
	inside.paths = from.paths.over(r.pathsAt(t, at)).keeping(property)
	names = r.object(def.Body, inside)
	inside.paths = r.pathsOn(t) // the union checks its own paths against all the variants
	r.checkPaths(inside, obj.Name(), append(names, property))
	if r.input {
		r.findValidators(def.Body, at)
	}
	def.Body.Shape = Object{r.withTag(def.Body.Fields(), property, variant.Name, at)}
	variant.Value = &Value{Go: t, Shape: def, Pos: at.pos, Allowed: at.allowed}
	r.rules(variant.Value, at, "")
	return variant, names, true
}

// isVariant reports whether obj is one of the structs of a union.
func isVariant(obj types.Object, union *types.Interface) bool {
	name, _ := obj.(*types.TypeName)
	if name == nil || name.IsAlias() {
		return false
	}
	st, ok := obj.Type().Underlying().(*types.Struct)
	return ok && !isGeneric(obj.Type()) && types.Implements(types.NewPointer(obj.Type()), union) && !embedsInterface(st, union)
}

// embedsInterface reports whether a struct embeds the union's interface. Such a
// struct wraps a variant, and is not one itself.
func embedsInterface(st *types.Struct, iface *types.Interface) bool {
	return slices.ContainsFunc(slices.Collect(st.Fields()), func(f *types.Var) bool {
		return f.Embedded() && types.IsInterface(f.Type()) && types.Implements(f.Type(), iface)
	})
}

// withTag returns the fields with the property that names the variant first. If
// the struct already has a field of that name, the property uses that field.
func (r *resolver) withTag(fields []*Field, property, name string, at site) []*Field {
	text := Scalar{Codec: "String", Kind: annotations.String}
	tag := &Field{Name: property, Link: property, Required: true, Tag: true, Value: &Value{Go: types.Typ[types.String], Shape: text, Pos: at.pos}}
	if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == property }); i >= 0 {
		own := fields[i]
		if s, _ := own.Value.Shape.(Scalar); s != text {
			at.pos = own.Value.Pos
			r.errorf(at, diag.Type, "%q names the union's variant, so %s must be a string; change its type or its name", property, own.Link)
		}
		tag.Path, tag.Value.Go, tag.Value.Rules.Description = own.Path, own.Value.Go, own.Value.Rules.Description
		fields = slices.Delete(fields, i, i+1)
	}
	tag.Value.Rules.Enum = []json.RawMessage{quote(name)}
	return slices.Insert(fields, 0, tag)
}

// members returns the objects of a package that generated code can name, in source
// order. If it cannot read them, it reports that at pos.
func (b *builder) members(pkg *types.Package, pos token.Position) []types.Object {
	if members, ok := b.scopes[pkg]; ok {
		return members
	}
	scope, err := b.reader.Scope(pkg)
	if err != nil {
		b.diags.Addf(pos, diag.Source, "cannot read package %s: %v", pkg.Path(), err)
	}
	var members []types.Object
	for _, name := range scope.Names() {
		if obj := scope.Lookup(name); b.accessible(obj) {
			members = append(members, obj)
		}
	}
	slices.SortStableFunc(members, func(x, y types.Object) int {
		p, q := b.reader.Of(x).Pos, b.reader.Of(y).Pos
		return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
	})
	b.scopes[pkg] = members
	return members
}
