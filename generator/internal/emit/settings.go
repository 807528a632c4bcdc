package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// settings declares the function that reads the struct with //mcp:config.
func (f *file) settings() {
	v := f.service.Settings
	if v == nil {
		return
	}
	settings := func(member string) *jen.Statement {
		return f.qualified(model.RuntimePath+"/settings", "settings", member)
	}
	var fields keyed
	fields.add("Schema", f.schemaConstant(v, v.Name()))
	fields.add("Read", f.reader(v))
	var aliases, included []jen.Code
	for _, field := range v.Fields() {
		var names []jen.Code
		for _, alias := range field.Aliases {
			names = append(names, jen.Lit(alias.Text))
		}
		if names != nil {
			aliases = append(aliases, jen.Lit(field.Name).Op(":").Values(names...))
		}
	}
	if aliases != nil {
		fields.add("Aliases", jen.Map(f.builtin("string")).Index().Add(f.builtin("string")).Add(lines(aliases...)))
	}
	for _, other := range f.service.IncludedSettings() {
		included = append(included, settings("Check").Call(f.qualified(other.Package.Path, other.Package.Name, model.SettingsFunc)))
	}
	if included != nil {
		fields.add("Included", jen.Index().Func().Params().Add(f.builtin("error")).Add(lines(included...)))
	}
	f.out.Line().Comment(model.SettingsFunc + " reads the settings from the environment. Its error names every")
	f.out.Comment("variable that is missing or wrong, and never shows a secret.")
	f.out.Func().Id(model.SettingsFunc).Params().Params(f.typeOf(v), f.builtin("error")).Block(
		jen.Return(settings("Read").Types(f.typeOf(v)).Call(settings("Struct").Add(lines(fields...)))))
}
