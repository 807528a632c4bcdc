package model

import (
	"go/token"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// SettingsFunc is the name of the generated function that reads the settings.
const SettingsFunc = "MCPConfig"

// settings resolves the struct that has //mcp:config, if there is one. The result is an object
// with a property for each environment variable, however deep in the struct its field is.
func (b *builder) settings() *Value {
	i := slices.IndexFunc(b.pkg.TypeNames, func(name *types.TypeName) bool { return annotations.Config.In(b.reader.Of(name).Directives) })
	if i < 0 {
		return nil
	}
	name := b.pkg.TypeNames[i]
	t, at := name.Type(), site{pos: b.reader.Of(name).Pos, chain: (*diag.Chain)(nil).To("settings")}
	if name.Name() == "_" {
		t = types.Unalias(t)
	}
	switch {
	case t.Underlying() == types.Typ[types.Invalid]:
		b.reportInvalid(at)
		return nil
	case !isStruct(t) || isWellKnown(t) || isGeneric(t) || !name.IsAlias() && name.Name() == "_":
		b.errorf(at, diag.Setting, "//mcp:config needs a named struct without type parameters; declare one with a field for each variable")
		return nil
	}
	b.reserve(SettingsFunc)
	def := b.in.newDef(t, baseName(t)+"Settings", at)
	group := settingsGroup{resolver: b.in, root: def.Body, taken: map[string]token.Position{}}
	def.Body.Shape = Object{group.fields(t, at)}
	group.addValidators(t, at)
	return &Value{Go: t, Shape: def, Pos: at.pos, Allowed: b.withAnnotations(t, at).allowed}
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

// settingsGroup is the struct that has //mcp:config, or a struct inside it.
type settingsGroup struct {
	*resolver
	root   *Value
	taken  map[string]token.Position // where each variable is read, by its name in upper case
	path   Path
	secret bool // a struct on the path is write-only
}

// fields returns the variables that the struct t reads.
func (g settingsGroup) fields(t types.Type, from site) (fields []*Field) {
	own := g.withAnnotations(t, site{allowed: from.allowed})
	g.secret = g.secret || own.keywords.Is("writeOnly")
	for _, d := range annotations.Param.All(own.directives) {
		g.errorf(site{pos: d.Pos, chain: from.chain}, diag.Setting, "%s does not apply to settings; put the keywords in the field's jsonschema tag", d)
	}
	st := t.Underlying().(*types.Struct)
	for i := range st.NumFields() {
		field, tag := st.Field(i), reflect.StructTag(st.Tag(i))
		notes := g.reader.Of(field.Origin())
		parsed := annotations.ParseTag(string(tag), notes.TagPos, g.diags)
		link := g.typeName(t) + "." + field.Name()
		at := site{
			pos: notes.Pos, chain: from.chain.To(link), doc: notes.Doc, keywords: parsed.Keywords, workaround: `leave the field out with env:"-"`,
			allowed: append(notes.Directives.Allowed(), own.allowed...), validate: parseValidate(parsed.Validate, notes.TagPos),
		}
		env, hasEnv := tag.Lookup("env")
		switch isGroup := !hasEnv && g.isPlainStruct(field.Type()); {
		case env == "-" || !hasEnv && !field.Exported() && (!field.Embedded() || !isGroup):
		case field.Type() == types.Typ[types.Invalid]:
			g.reportInvalid(at)
		case !g.accessible(field) || !field.Exported() && !isGroup:
			g.errorf(at, diag.Setting, "field %s is not exported; export it, or leave it out with env:\"-\"", field.Name())
		case !g.checkOtherTags(tag, at):
		case isGroup:
			fields = append(fields, g.inner(field, parsed, at)...)
		case !hasEnv:
			g.errorf(at, diag.Setting, "field %s names no variable; give it a tag such as env:%q, or leave it out with env:\"-\"", field.Name(), strings.ToUpper(annotations.SnakeCase(field.Name())))
		default:
			f := &Field{Link: link, Path: slices.Concat(g.path, Path{{Name: field.Name()}}), OmitEmpty: parsed.Has("omitempty"), OmitZero: parsed.Has("omitzero")}
			if g.variable(f, field.Type(), env, at) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// inner returns the variables of a struct that is a field of this one.
func (g settingsGroup) inner(field *types.Var, tag annotations.Tag, at site) []*Field {
	secret, others := at.keywords.Take("writeOnly")
	for _, k := range others {
		g.errorf(at.atKeyword(k), diag.Keyword, "%s has no effect on a struct of settings; put it on the struct's fields", k.Name)
	}
	g.path, g.secret = slices.Concat(g.path, Path{{Name: field.Name()}}), g.secret || secret.Is("writeOnly")
	fields := g.fields(field.Type(), at)
	// The Validate method of a promoted struct is found with that of the outer one.
	if !field.Embedded() || tag.Name != "" || tag.Skip {
		g.addValidators(field.Type(), at)
	}
	return fields
}

func (g settingsGroup) addValidators(t types.Type, at site) {
	v := &Value{Go: t}
	g.findValidators(v, at)
	g.root.Findings = append(g.root.Findings, v.Findings...)
	for _, path := range v.Validators {
		g.root.Validators = append(g.root.Validators, slices.Concat(g.path, path))
	}
}

// otherTags holds the tags of other libraries that read the environment, with what to write instead.
var otherTags = [][2]string{
	{"envDefault", `write jsonschema:"default=…"`}, {"env-default", `write jsonschema:"default=…"`}, {"default", `write jsonschema:"default=…"`},
	{"envPrefix", "write each variable's full name"}, {"env-prefix", "write each variable's full name"},
	{"envSeparator", "separate items with commas"}, {"env-separator", "separate items with commas"},
}

// checkOtherTags reports the tags that the user would wrongly expect to work, and returns true if there are none.
func (g settingsGroup) checkOtherTags(tag reflect.StructTag, at site) bool {
	for _, other := range otherTags {
		if _, found := tag.Lookup(other[0]); found {
			g.errorf(at, diag.Setting, "mcpgen does not read the %s tag; remove it, and %s", other[0], other[1])
			return false
		}
	}
	return true
}

// variable resolves a field with an env tag, and reports whether it is a setting.
func (g settingsGroup) variable(f *Field, t types.Type, env string, at site) bool {
	name, option, _ := strings.Cut(env, ",")
	f.Name, option = strings.TrimSpace(name), strings.TrimSpace(option)
	if option != "" && option != "omitempty" {
		g.errorf(at, diag.Setting, "the env tag's only option is omitempty, not %q; a setting is required unless it has that, a default or a pointer, and its rules go in the jsonschema tag", option)
	}
	f.OmitEmpty = f.OmitEmpty || option == "omitempty"
	if g.secret {
		at.keywords = g.inferred("writeOnly").Over(at.keywords)
	}
	if !g.claim(f.Name, at) || !g.property(f, t, at) {
		return false
	}
	for _, alias := range f.Aliases {
		if !g.claim(alias.Text, at) {
			return false
		}
	}
	if item := itemOf(f.Value); !isScalar(item) || mayBeNull(f.Value) || mayBeNull(item) {
		g.errorf(at, diag.Setting, "a variable cannot hold this %s; use a string, number, boolean or text unmarshaler, or a slice of those", g.typeName(t))
		return false
	}
	return true
}

func mayBeNull(v *Value) bool {
	for ; v != v.Inner(); v = v.Parts()[0] {
		if _, ok := v.Shape.(Nullable); ok {
			return true
		}
	}
	return v.Rules.Keywords.Is("nullable")
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// claim reports whether a variable's name is valid and free. Windows ignores the case of names.
func (g settingsGroup) claim(name string, at site) bool {
	switch first, taken := g.taken[strings.ToUpper(name)]; {
	case !variableName.MatchString(name):
		g.errorf(at, diag.Setting, "%q cannot name a variable in a shell; use ASCII letters, digits and _, with no digit first", name)
	case taken:
		g.errorf(at, diag.Name, "%s is also read by the field at %s; keep one, and leave the other out with env:\"-\"", name, annotations.Brief(first))
	default:
		g.taken[strings.ToUpper(name)] = at.pos
		return true
	}
	return false
}

// IncludedSettings returns the included packages whose settings this one's SettingsFunc checks.
// Those check the packages that they include in turn.
func (s *Service) IncludedSettings() []*Service {
	var found []*Service
	var visit func(*Service)
	visit = func(outer *Service) {
		for _, include := range outer.Includes {
			switch inner := include.Service; {
			case inner.Settings == nil:
				visit(inner)
			case s.Package.CanImport(inner.Package.Path) && !slices.Contains(found, inner):
				found = append(found, inner)
			}
		}
	}
	visit(s)
	return found
}
