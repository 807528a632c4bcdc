package display

import (
	"fmt"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
)

// Cost formats the sizes of tool definitions as a table, with their total on the last line.
func Cost(cost contract.Cost) string {
	const format = "%8v  %7v  %13v  %s\n"
	var b strings.Builder
	fmt.Fprintf(&b, format, "bytes", "~tokens", "output schema", "tool")
	output := 0
	for _, tool := range cost.Tools {
		fmt.Fprintf(&b, format, tool.Bytes, tool.Tokens, tool.OutputBytes, Line(tool.Name))
		output += tool.OutputBytes
	}
	fmt.Fprintf(&b, format, cost.Total.Bytes, cost.Total.Tokens, output, "(total)")
	return b.String()
}
