package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/arguments"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// completeFromContract completes the target's folder, and calls rest for the arguments after it. It
// reads only the contract file, so that a key press never builds or starts a program.
func completeFromContract(rest func(c *contract.Contract, args []string, typed string) []cobra.Completion) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if cmd.Flags().Changed("command") || cmd.Flags().Changed("config") {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		if len(args) == 0 {
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
		c, err := target.SavedContract(args[0])
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		choices := slices.DeleteFunc(rest(c, args[1:], typed), func(choice string) bool { return !strings.HasPrefix(choice, typed) })
		if len(args) > 1 && !strings.Contains(typed, "=") { // a value follows the key
			return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

func choice(text, description string) cobra.Completion {
	summary, _, _ := strings.Cut(description, "\n")
	plain := func(s string) string { return strings.ReplaceAll(display.Line(s), "\t", " ") }
	return cobra.CompletionWithDesc(plain(text), plain(summary))
}

func toolChoices(c *contract.Contract, args []string, typed string) (choices []cobra.Completion) {
	for _, tool := range c.Tools {
		if len(args) == 0 {
			choices = append(choices, choice(tool.Name, tool.Description))
		} else if tool.Name == args[0] {
			return argumentChoices(arguments.NewSchema(tool.InputSchema), args[1:], typed)
		}
	}
	return choices
}

func argumentChoices(input arguments.Schema, given []string, typed string) (choices []cobra.Completion) {
	if key, _, ok := strings.Cut(typed, "="); ok {
		property := input.Property(key)
		if property.Allows(jsonschema.Boolean) {
			return []cobra.Completion{key + "=true", key + "=false"}
		}
		for _, value := range slices.Concat(property.Choices(), property.Items().Choices()) {
			choices = append(choices, choice(key+"="+cmp.Or(value.Text, value.JSON()), ""))
		}
		return choices
	}
	for _, f := range input.Fields() {
		if !isGiven(f.Name, given) || f.Allows(jsonschema.Array) {
			choices = append(choices, choice(f.Name+"=", f.Keyword("description").Text))
		}
	}
	return choices
}

func isGiven(key string, pairs []string) bool {
	return slices.ContainsFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, key+"=") })
}

func promptChoices(c *contract.Contract, args []string, _ string) (choices []cobra.Completion) {
	for _, prompt := range c.Prompts {
		if len(args) == 0 {
			choices = append(choices, choice(prompt.Name, prompt.Description))
		} else if prompt.Name == args[0] {
			for _, argument := range prompt.Arguments {
				if !isGiven(argument.Name, args[1:]) {
					choices = append(choices, choice(argument.Name+"=", argument.Description))
				}
			}
		}
	}
	return choices
}

func resourceChoices(c *contract.Contract, args []string, _ string) (choices []cobra.Completion) {
	for _, resource := range c.Resources {
		if len(args) == 0 {
			choices = append(choices, choice(resource.URI, resource.Description))
		}
	}
	return choices
}
