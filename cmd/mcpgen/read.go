package main

import (
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/console"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/runtime/client"
)

func newRead() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "read TARGET URI",
		Short: "Print a resource",
		Long: "Read prints a resource. To a file or a pipe it writes the bytes as they are; at\n" +
			"a terminal it spells out control characters and only describes binary contents.\n\n" + targetHelp,
		Example:           "  mcpgen read . policies://returns\n  mcpgen read http://localhost:8080/mcp covers://42 > cover.png",
		ValidArgsFunction: completeFromContract(resourceChoices),
		RunE: func(cmd *cobra.Command, args []string) error {
			server, args, err := flags.target(cmd, args)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return usageError(cmd, errors.New("name a target, then a resource's URI; `mcpgen list` shows them"))
			}
			if err := noMoreArgs(cmd, args[1:]); err != nil {
				return err
			}
			return request(cmd, &flags, server,
				func(c *client.Client) (*mcp.ReadResourceResult, error) { return c.Read(cmd.Context(), args[0]) },
				func(result *mcp.ReadResourceResult) error {
					if flags.json || console.IsTerminal(cmd.OutOrStdout()) {
						return flags.print(cmd, result, display.Contents(result.Contents))
					}
					return writeRaw(cmd.OutOrStdout(), result)
				})
		},
	}
	flags.register(cmd)
	return cmd
}

func writeRaw(w io.Writer, result *mcp.ReadResourceResult) error {
	for _, part := range result.Contents {
		if _, err := w.Write(append([]byte(part.Text), part.Blob...)); err != nil {
			return err
		}
	}
	return nil
}
