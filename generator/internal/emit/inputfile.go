package emit

import (
	"encoding/json"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
)

// addInput adds a tool's input schema and, for a hand-written one, what enforces it.
// It returns the schema.
func (f *file) addInput(fields *keyed, tool *model.Tool) json.RawMessage {
	if tool.InputFile == nil {
		fields.add("InputSchema", f.inputSchema(tool.Input))
		return f.schemas[tool.Input]
	}
	written := f.jsonConstant(string(schema.Written(tool.InputFile)), tool.Object.Name()+"Input")
	fields.add("InputSchema", written)
	goTypes := jen.Lit("{}") // a function with no parameters but the request reads any key from that
	if tool.Input != nil || !tool.Takes(model.RequestParam) {
		goTypes = f.schemaConstant(tool.Input, tool.Object.Name()+"GoTypes")
	}
	fields.add("Decode", f.qualified(model.RuntimePath+"/handwritten", "handwritten", "Decoder").Call(written, goTypes))
	return schema.Written(tool.InputFile)
}
