package main

import (
	"cmp"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// printCost prints the size of each tool's definition, as the server listed it.
func printCost(cmd *cobra.Command, flags *targetFlags, listed []client.Tool) error {
	var tools []contract.Tool
	for _, t := range listed {
		output, _ := t.OutputSchema.(json.RawMessage)
		tools = append(tools, contract.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description, Annotations: t.Annotations,
			InputSchema: t.Input(), OutputSchema: output, Meta: t.Meta,
		})
	}
	cost := contract.CostOf(tools)
	return flags.print(cmd, cost, display.Cost(cost))
}

// printCostOfAll prints one table for the tools of all the servers, since a host offers them together.
func printCostOfAll(cmd *cobra.Command, flags *targetFlags, servers []configuredServer) error {
	var tools []client.Tool
	failed := listEach(cmd, servers, func(s configuredServer, o serverLists) {
		for _, tool := range o.lists.Tools {
			tool.Name = s.name + "/" + tool.Name
			tools = append(tools, tool)
		}
	})
	err := printCost(cmd, flags, tools)
	if failed {
		return cmp.Or(err, cmd.Context().Err(), errReported)
	}
	return err
}
