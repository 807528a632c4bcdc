package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/arguments"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/runtime/client"
)

func newPrompt() *cobra.Command {
	var (
		flags  requestFlags
		object string
	)
	cmd := &cobra.Command{
		Use:               "prompt TARGET NAME [key=value...]",
		Short:             "Print a prompt's messages",
		Long:              "Prompt prints the messages of a prompt. Each value is sent as it stands.\n\n" + targetHelp,
		Example:           "  mcpgen prompt . recommend isbn=9780000002044 count=2",
		ValidArgsFunction: completeFromContract(promptChoices),
		RunE: func(cmd *cobra.Command, args []string) error {
			server, args, err := flags.target(cmd, args)
			if err != nil {
				return err
			}
			if len(args) == 0 || strings.Contains(args[0], "=") {
				return usageError(cmd, errors.New("name a target, then a prompt; `mcpgen list` shows them"))
			}
			input, err := arguments.Parse(object, args[1:])
			if err != nil {
				return err
			}
			return request(cmd, &flags, server,
				func(c *client.Client) (*mcp.GetPromptResult, error) {
					return getPrompt(cmd.Context(), c, args[0], input)
				},
				func(result *mcp.GetPromptResult) error {
					return flags.print(cmd, result, display.Messages(result.Messages))
				})
		},
	}
	flags.register(cmd)
	registerArgs(cmd, &object)
	return cmd
}

func getPrompt(ctx context.Context, c *client.Client, name string, input *arguments.Arguments) (*mcp.GetPromptResult, error) {
	// The protocol gives a prompt's arguments no types.
	texts := arguments.NewSchema([]byte(`{"additionalProperties": {"type": "string"}}`))
	result, err := client.Prompt(ctx, c, name, input.JSON(texts))
	if isUnknownName(err) {
		prompts, listErr := c.Prompts(ctx)
		if names := namesOf(prompts, func(p *mcp.Prompt) string { return p.Name }); listErr == nil && !slices.Contains(names, name) {
			return nil, notListedError("prompt", name, names)
		}
	}
	return result, err
}
