package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// goType is a use of a Go type. It becomes code only at the end, once declarations have their names.
type goType interface{ code() *jen.Statement }

type (
	// known is a type that Go or a library declares.
	known     struct{ pkg, name string }
	pointerTo struct{ elem goType }
	sliceOf   struct{ elem goType }
	mapOf     struct{ elem goType }
	nullable  struct{ elem goType }
)

var (
	anyType    = known{name: "any"}
	stringType = known{name: "string"}
	bytesType  = sliceOf{known{name: "byte"}}
	rawType    = known{"encoding/json", "RawMessage"}
)

func (t known) code() *jen.Statement {
	if t.pkg == "" {
		return jen.Id(t.name)
	}
	return jen.Qual(t.pkg, t.name)
}

func (t pointerTo) code() *jen.Statement { return jen.Op("*").Add(t.elem.code()) }
func (t sliceOf) code() *jen.Statement   { return jen.Index().Add(t.elem.code()) }
func (t mapOf) code() *jen.Statement     { return jen.Map(jen.String()).Add(t.elem.code()) }
func (t nullable) code() *jen.Statement {
	return jen.Qual(model.RuntimePath, "Nullable").Types(t.elem.code())
}
func (d *decl) code() *jen.Statement { return jen.Id(d.name) }

// canBeNil reports whether t tells an absent value from an empty one without a pointer.
func canBeNil(t goType) bool {
	switch t := t.(type) {
	case known:
		return t == anyType || t == rawType
	case *decl:
		return t.tag != "" || t.alias != nil && canBeNil(t.alias)
	}
	return true
}

// decl is a named type: an enum, an alias, a union or else a struct.
type decl struct {
	name        string
	short, long string // the preferred name, and that name prefixed with its owner's
	purpose     string // completes "Name is" in the doc comment, if there is no description
	description string
	keywords    annotations.Keywords

	values   []string // of an enum
	alias    goType
	tag      string // of a union: the property that names each of its variants
	variants []*decl
	fields   []field
	params   []string // the directives that reword embedded fields

	size      int // the approximate size of its schema, in bytes
	building  bool
	recursive bool
}

type field struct {
	name, key    string
	typ          goType
	omit         string // the json tag's option
	description  string
	keywords     annotations.Keywords
	defaultValue string // the default, as JSON
	isEmbedded   bool   // only typ is set
}

// signature returns a key that is equal for interchangeable fields.
func (f field) signature() string {
	return fmt.Sprintf("%s %q %s %s %q %q", f.name, f.key, typeKey(f.typ), f.omit, f.description, f.keywords)
}

// signature returns a key that is equal for interchangeable declarations.
func (d *decl) signature() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%q %q %q %q %s", d.short, d.description, d.keywords, d.values, typeKey(d.alias))
	for _, f := range d.fields {
		b.WriteString(f.signature())
	}
	return b.String()
}

func typeKey(t goType) string {
	if d, ok := t.(*decl); ok {
		return fmt.Sprintf("%p", d)
	} else if elem := elemOf(t); elem != nil {
		return fmt.Sprintf("%T %s", t, typeKey(elem))
	}
	return fmt.Sprint(t)
}

func elemOf(t goType) goType {
	switch t := t.(type) {
	case pointerTo:
		return t.elem
	case sliceOf:
		return t.elem
	case mapOf:
		return t.elem
	case nullable:
		return t.elem
	}
	return nil
}

// reachable lists the declarations that the types need, each before those that it uses.
func reachable(types []goType) (decls []*decl) {
	seen := map[*decl]bool{}
	var visit func(t goType)
	visit = func(t goType) {
		for elemOf(t) != nil {
			t = elemOf(t)
		}
		if d, ok := t.(*decl); ok && !seen[d] {
			seen[d], decls = true, append(decls, d)
			visit(d.alias)
			for _, variant := range d.variants {
				visit(variant)
			}
			for _, f := range d.fields {
				visit(f.typ)
			}
		}
	}
	for _, t := range types {
		visit(t)
	}
	return decls
}

// declarations names and writes the types that entries need.
func (im *importer) declarations(types []goType) (code []jen.Code) {
	decls, shorts := reachable(types), map[string]int{}
	for _, d := range decls {
		shorts[d.short]++
	}
	for _, d := range decls {
		// A client is regenerated, so its names must not depend on what else the server has.
		if d.name == "" && (im.client || shorts[d.short] > 1) {
			d.name = im.names.claim(d.long)
		}
	}
	for _, d := range decls {
		if d.name == "" {
			d.name = im.names.claim(d.short, d.long)
		}
	}
	for _, d := range decls {
		code = append(code, im.declaration(d)...)
	}
	return code
}

func (im *importer) declaration(d *decl) []jen.Code {
	doc, exact := docFor(d.name, d.description, aType)
	keywords := d.keywords
	if !exact {
		described := append(annotations.Keywords{keyword("description", oneLine(d.description))}, keywords...)
		if _, ok := described.Spell(); ok && !im.client {
			doc, keywords = nil, described
		}
	}
	if doc == nil && d.purpose != "" && (im.client || !d.recursive) {
		doc = prose(d.name + " is " + d.purpose + ".")
	}
	directives := slices.Clone(d.params)
	if tagText, _ := keywords.Spell(); tagText != "" {
		directives = append(directives, "schema "+tagText)
	}
	head := func(more ...string) *jen.Statement {
		if im.client {
			return comments(doc).Type().Id(d.name)
		}
		return comments(doc, append(more, directives...)...).Type().Id(d.name)
	}
	switch {
	case d.alias != nil:
		return []jen.Code{head().Op("=").Add(d.alias.code())}
	case d.values != nil:
		return []jen.Code{head("enum").String(), jen.Const().DefsFunc(func(g *jen.Group) {
			for _, value := range d.values {
				g.Id(im.names.claim(d.name + valueName(value))).Id(d.name).Op("=").Lit(value)
			}
		})}
	case d.tag != "":
		marker := jen.Id("is" + d.name).Params()
		methods := jen.Null()
		for _, variant := range d.variants {
			methods.Func().Params(variant.code()).Add(marker).Block().Line()
		}
		return []jen.Code{head("union " + d.tag).Interface(marker), methods}
	}
	return []jen.Code{head().StructFunc(func(g *jen.Group) {
		for _, f := range d.fields {
			g.Add(im.field(f))
		}
	})}
}

func (im *importer) field(f field) jen.Code {
	if f.isEmbedded {
		return f.typ.code()
	}
	tags := map[string]string{"json": f.key}
	if f.omit != "" || f.key == "-" {
		tags["json"] += "," + f.omit
	}
	doc, exact := docFor(f.name, f.description, aField)
	if im.client {
		if f.defaultValue != "" {
			doc = append(doc, prose("If unset, the server takes "+f.defaultValue+".")...)
		}
	} else {
		if !exact {
			doc, tags["jsonschema_description"] = nil, f.description
		}
		if tagText, _ := f.keywords.Spell(); tagText != "" {
			tags["jsonschema"] = tagText
		}
	}
	return comments(doc).Id(f.name).Add(f.typ.code()).Tag(tags)
}
