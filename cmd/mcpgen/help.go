package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

// newHelp replaces cobra's help command, which prints the general help for an unknown topic instead of an error.
func newHelp() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND | directives]",
		Short: "Explain a command, or the directives",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err != nil || len(rest) > 0 {
				return unknownCommand(cmd.Root(), strings.Join(args, " "))
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

func newDirectivesTopic() *cobra.Command {
	return &cobra.Command{
		Use:   "directives",
		Short: "The //mcp: directives, tag keywords and rules",
		Long:  generator.Reference(),
	}
}

// refuseMisspeltCommand keeps a misspelt command from being read as a package name.
func refuseMisspeltCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || strings.ContainsAny(args[0], `./\`) || args[0] == "all" || args[0] == "work" {
		return nil
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return fmt.Errorf("unknown command %q; for the package in that folder, write ./%s", args[0], args[0])
	}
	return unknownCommand(root, args[0])
}

func unknownCommand(root *cobra.Command, name string) error {
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return fmt.Errorf("unknown command %q%s", name, cmp.Or(suggest.Clause(name, names), "; `mcpgen help` lists them"))
}
