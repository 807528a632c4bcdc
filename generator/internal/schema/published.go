package schema

import (
	"encoding/json"
	"go/types"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/publish"
)

// publish returns a tool's entry as hosts are sent it. The server needs no other
// output schema than that one, so it replaces the contract's in the set.
func (s *serviceBuilder) publish(tool *model.Tool, entry contract.Tool, outputOrigins []origin) contract.Tool {
	if !entry.Extra.HandWritten {
		entry.InputSchema = publish.Input(entry.InputSchema)
	}
	if entry.OutputSchema != nil {
		entry.OutputSchema = publish.Output(entry.OutputSchema, looseValues(outputOrigins))
		s.set[tool.Output] = entry.OutputSchema
	}
	return entry
}

// Sent returns the schema of a tool's results as hosts get them, given the contract's. It returns nil if that is nil.
func Sent(output json.RawMessage, tool *model.Tool) json.RawMessage {
	if output == nil || tool.OutputFile != nil {
		return output
	}
	b := builder{diags: new(diag.List)}
	b.root(origin{}.to(tool.Output))
	return publish.Output(output, looseValues(b.origins))
}

// looseValues returns the pointers of the integers that can pass 2^53, and of the strings that can break their format.
func looseValues(origins []origin) map[string]bool {
	loose := map[string]bool{}
	for _, at := range origins {
		scalar, _ := at.value.Shape.(model.Scalar)
		if scalar.Kind == annotations.Integer && !scalar.Quoted && (scalar.Codec != "Int" || sizes.Sizeof(at.value.Go) == 8) || at.value.MayBreakFormat() {
			loose[at.pointer] = true
		}
	}
	return loose
}

// sizes is fixed, so that the output does not depend on the machine.
var sizes = types.SizesFor("gc", "amd64")
