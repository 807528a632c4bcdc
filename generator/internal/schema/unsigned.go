package schema

import (
	"encoding/json"
	"go/types"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// MarkUnsigned returns the output schema of v with a minimum of 0 on each unsigned 64-bit integer. The
// published schema has no bounds, so a client generated from it would use int64 and lose the upper
// half.
func MarkUnsigned(output json.RawMessage, v *model.Value) json.RawMessage {
	b := builder{diags: new(diag.List)}
	b.root(origin{}.to(v))
	tree, _ := jsonschema.Parse(output) // it was made as JSON
	for _, at := range b.origins {
		basic, _ := at.value.Go.Underlying().(*types.Basic)
		if node := tree.Find(at.pointer); basic != nil && (basic.Kind() == types.Uint64 || basic.Kind() == types.Uint) && node != nil {
			node.Add("minimum", jsonschema.Value{Type: jsonschema.Number, Text: "0"})
		}
	}
	return json.RawMessage(tree.JSON())
}
