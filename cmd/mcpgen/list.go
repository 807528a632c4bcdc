package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/runtime/client"
)

func newList() *cobra.Command {
	var (
		flags  targetFlags
		config configFlags
		cost   bool
	)
	cmd := &cobra.Command{
		Use:     "list TARGET",
		Short:   "Show a server's tools, resources and prompts",
		Long:    "List shows a server's tools, resources and prompts, with their arguments.\n\n" + targetHelp,
		Example: "  mcpgen list .\n  mcpgen list . --cost\n  mcpgen list http://localhost:8080/mcp --json\n  mcpgen list --config .vscode/mcp.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if config.file != "" {
				servers, err := config.servers(cmd, &flags)
				if err = cmp.Or(noMoreArgs(cmd, args), err); err != nil {
					return err
				}
				if cost {
					return printCostOfAll(cmd, &flags, servers)
				}
				return listAll(cmd, servers, flags.json)
			}
			server, err := flags.onlyTarget(cmd, args)
			if err != nil {
				return err
			}
			o, err := fetchLists(cmd.Context(), server)
			if err != nil {
				return err
			}
			if cost {
				return printCost(cmd, &flags, o.lists.Tools)
			}
			return flags.print(cmd, o.lists, display.Lists(o.server, o.lists))
		},
	}
	flags.register(cmd)
	config.register(cmd)
	cmd.Flags().BoolVar(&cost, "cost", false, "show the bytes and estimated tokens of each tool's definition, largest first")
	return cmd
}

// serverLists holds a server's description of itself, and its lists.
type serverLists struct {
	server *mcp.InitializeResult
	lists  client.Lists
}

func fetchLists(ctx context.Context, server *target.Target) (o serverLists, err error) {
	// Some servers list the tools that ask questions only to a client that can answer.
	server.Options = append(server.Options, client.WithAnswers(func(context.Context, client.Question) (any, error) { return nil, client.ErrDeclined }))
	err = server.Use(ctx, func(c *client.Client) error {
		if server.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, server.Timeout, fmt.Errorf("no lists in %g seconds", server.Timeout.Seconds()))
			defer cancel()
		}
		o.server = c.Server()
		if o.lists, err = c.Lists(ctx); err != nil {
			return failure{cmp.Or(context.Cause(ctx), err)}
		}
		return nil
	})
	return o, err
}
