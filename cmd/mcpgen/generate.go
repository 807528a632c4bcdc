package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/generator"
)

func newGenerate() *cobra.Command {
	var flags sourceFlags
	cmd := &cobra.Command{
		Use:   "generate [PACKAGES]",
		Short: "Write mcp_gen.go and mcp_contract.json (the default)",
		Long: "Generate writes mcp_gen.go and mcp_contract.json beside each annotated package,\n" +
			"and removes them where the annotations are gone. If anything is wrong it\n" +
			"changes nothing. PACKAGES are as for go build; the default is the current one.",
		RunE: func(cmd *cobra.Command, patterns []string) error {
			result, err := flags.generate(cmd.Context(), patterns)
			if err != nil {
				return err
			}
			if err := write(cmd, result, flags.format); err != nil {
				return err
			}
			if !slices.ContainsFunc(result.Packages, func(p generator.Package) bool { return len(p.Files) > 0 }) {
				cmd.PrintErrln("mcpgen: no annotations found; mark a function with //mcp:tool, or try ./...")
			}
			return nil
		},
	}
	flags.register(cmd)
	return cmd
}

// write writes the generated files, and prints the findings and the names of the files that changed.
func write(cmd *cobra.Command, result *generator.Result, format display.Format) error {
	changes, writeErr := result.Write(cmd.Context())
	if err := format.Findings(cmd.OutOrStdout(), cmd.ErrOrStderr(), result.Findings()); err != nil {
		return err
	}
	for _, change := range changes {
		verb := "wrote"
		if change.Removed {
			verb = "removed"
		}
		cmd.PrintErrln(verb, display.Line(display.Path(change.Path)))
	}
	if result.Failed() {
		return errReported
	}
	return writeErr
}
