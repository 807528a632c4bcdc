package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/arguments"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/runtime/client"
)

func newCall() *cobra.Command {
	var (
		flags  requestFlags
		config configFlags
		object string
		all    bool
	)
	cmd := &cobra.Command{
		Use:   "call TARGET TOOL [key=value...]",
		Short: "Call a tool and print its result",
		Long: "Call calls one tool. Each value takes the type that the tool's schema gives its\n" +
			"key. Repeat a key, or write JSON, for an array; write JSON for an object.\n" +
			"Progress, log messages and questions go to stderr; answers come from stdin.\n\n" + targetHelp,
		Example: "  mcpgen call . search_books query=sea limit=3\n" +
			"  mcpgen call --command './server --db shop.db' order_status --args '{\"order_id\": \"PT-1041\"}'\n" +
			"  mcpgen call --config .mcp.json shop/search_books query=sea",
		ValidArgsFunction: completeFromContract(toolChoices),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var (
				server  *target.Target
				servers []configuredServer
			)
			if config.file != "" {
				servers, err = config.servers(cmd, &flags.targetFlags)
			} else {
				server, args, err = flags.target(cmd, args)
			}
			if err != nil {
				return err
			}
			if len(args) == 0 || strings.Contains(args[0], "=") {
				return usageError(cmd, errors.New("name a target, then a tool; `mcpgen list` shows them"))
			}
			input, err := arguments.Parse(object, args[1:])
			if err != nil {
				return err
			}
			name := args[0]
			if servers != nil {
				if server, name, err = findTool(cmd, servers, name); err != nil {
					return err
				}
			}
			return call(cmd, &flags, server, name, input, all)
		},
	}
	flags.register(cmd)
	config.register(cmd)
	registerArgs(cmd, &object)
	cmd.Flags().BoolVar(&all, "all", false, "follow a paged tool's cursors, and print its pages as one result")
	return cmd
}

func call(cmd *cobra.Command, flags *requestFlags, server *target.Target, name string, input *arguments.Arguments, all bool) error {
	var unknown error // the server decides, because it may accept a name that it does not list
	return request(cmd, flags, server, func(c *client.Client) (client.Result, error) {
		tools, err := c.Tools(cmd.Context())
		if err != nil {
			return client.Result{}, err
		}
		var schema arguments.Schema
		names := namesOf(tools, func(t client.Tool) string { return t.Name })
		if i := slices.Index(names, name); i >= 0 {
			schema = arguments.NewSchema(tools[i].Input())
		} else {
			unknown = notListedError("tool", name, names)
		}
		send := c.Call
		if all {
			send = c.CallAll
		}
		result, err := send(cmd.Context(), name, input.JSON(schema))
		if isUnknownName(err) {
			err = cmp.Or(unknown, err)
		}
		return result, err
	}, func(result client.Result) (err error) {
		if result.IsError && !flags.json {
			cmd.PrintErr(cmp.Or(display.Result(result), "The tool failed and did not say why.\n"))
		} else {
			err = flags.print(cmd, result, display.Result(result))
		}
		switch {
		case err != nil || !result.IsError:
			return err
		case unknown != nil && !errors.As(result.Err(), new(*client.ArgumentError)):
			return failure{unknown}
		}
		return errReported
	})
}
