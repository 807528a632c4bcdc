package emit

import (
	"bytes"
	"encoding/json"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
	"github.com/mcpgen/mcpgen/internal/publish"
)

// addInput adds a tool's input schema, with the form that hosts are sent or, for a
// hand-written one, what enforces it. It returns the schema that is enforced.
func (f *file) addInput(fields *keyed, tool *model.Tool) json.RawMessage {
	if tool.InputFile == nil {
		fields.add("InputSchema", f.inputSchema(tool.Input))
		if published := publish.Input(f.schemas[tool.Input]); !bytes.Equal(published, f.schemas[tool.Input]) {
			fields.add("Published", f.jsonConstant(string(published), schemaName(tool.Input, "Args", "Input")+"Published"))
		}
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
