package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// addDefaults lists the defaults in v that the server must try as it starts.
func (f *file) addDefaults(fields *keyed, v *model.Value, file *model.InputFile) {
	addList(fields, "Defaults", f.bind("Default"), model.UncheckedDefaults(v, file), func(d model.Default) jen.Code {
		var fields keyed
		f.addStrings(&fields, "Path", d.Path)
		fields.add("Arguments", text(d.Arguments))
		return jen.Values(fields...)
	})
}
