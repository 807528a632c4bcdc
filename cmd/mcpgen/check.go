package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/internal/shellwords"
)

func newCheck() *cobra.Command {
	var (
		flags   sourceFlags
		strict  bool
		against string
	)
	cmd := &cobra.Command{
		Use:   "check [PACKAGES]",
		Short: "Fail if the generated files are not current, or on breaking changes",
		Long: "Check reports mistakes in the annotations, and generated files that are stale,\n" +
			"missing or orphaned. It writes nothing. With --against it also compares each\n" +
			"contract with the one committed at a git revision, and fails on breaking changes\n" +
			"unless //mcp:major has risen since.",
		Example: "  mcpgen check ./...\n  mcpgen check --against origin/main ./...",
		RunE: func(cmd *cobra.Command, patterns []string) error {
			if cmd.Flags().Changed("against") && strings.TrimSpace(against) == "" {
				return usageError(cmd, errors.New("--against is blank; name a branch, tag or commit"))
			}
			result, err := flags.generate(cmd.Context(), patterns)
			if err != nil {
				return err
			}
			findings, err := result.Check(cmd.Context(), func(pkg *generator.Package) string {
				words := append(self.Command(pkg.ModuleDir), "generate")
				if len(flags.tags) > 0 {
					words = append(words, "-tags", flags.tags.String())
				}
				return shellwords.Join(append(words, patterns...)...)
			})
			if err != nil {
				return err
			}
			if against != "" {
				changes, err := result.Against(cmd.Context(), strings.TrimSpace(against), generator.Config{}, patterns...)
				if err != nil {
					return err
				}
				findings = append(findings, changes...)
			}
			if err := flags.format.Findings(cmd.OutOrStdout(), cmd.ErrOrStderr(), findings); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(f generator.Finding) bool { return f.Change != nil && !f.IsNotice() }) {
				cmd.PrintErrln("mcpgen: to break clients on purpose, raise the server's major version, as with //mcp:major 2 above its package clause")
			}
			if slices.ContainsFunc(findings, func(f generator.Finding) bool { return !f.IsNotice() && (strict || !f.Warning) }) {
				return errReported
			}
			return nil
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	cmd.Flags().StringVar(&against, "against", "", "fail on breaking changes since this git `revision`")
	return cmd
}
