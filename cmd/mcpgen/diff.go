package main

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/generator/contract"
)

func newDiff() *cobra.Command {
	var (
		flags    sourceFlags
		headers  []string
		commands = map[int]string{} // by position: 0 for OLD and 1 for NEW
	)
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Classify the changes between two contracts or servers",
		Long: "Diff calls each change breaking, safe or wording only, and fails if any is breaking.\n\n" +
			"OLD and NEW are each a contract file, a saved tools/list result, a Go package, the\n" +
			"URL of a running server, or --command with the command line of a stdio server.",
		Example: "  mcpgen diff released.json .\n  mcpgen diff --command './server-v1' --command './server-v2' --format markdown",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args)+len(commands) != 2 || slices.Contains(args, "") {
				return usageError(cmd, errors.New("name two things to compare, the old one first"))
			}
			if len(headers) > 0 && len(args) == 2 && differInOrigin(args[0], args[1]) {
				return errors.New("--header would go to two hosts; save one server's answer with `mcpgen list --json`, and compare with that")
			}
			var versions [2]*contract.Contract
			for i, side := range []string{"OLD", "NEW"} {
				t := target.Target{Command: commands[i], Tags: flags.tags, Stderr: cmd.ErrOrStderr()}
				if t.Command == "" {
					t.Name, args = args[0], args[1:]
				}
				if strings.Contains(t.Name, "://") {
					t.Headers = headers
				}
				var err error
				if versions[i], err = t.Contract(cmd.Context()); err != nil {
					return fmt.Errorf("%s: %w", side, err)
				}
			}
			if unknown := contract.Unknown(versions[0], versions[1]); unknown != nil {
				cmd.PrintErrln("mcpgen: known of one side only, so not compared:", strings.Join(unknown, "; "))
			}
			return reportChanges(cmd, flags.format, versions[0], versions[1])
		},
	}
	flags.register(cmd)
	registerHeaders(cmd, &headers)
	cmd.Flags().Func("command", "start a server with this command `line`, in the place of OLD or NEW", func(line string) error {
		if line == "" {
			return errors.New("it is blank")
		}
		commands[cmd.Flags().NArg()+len(commands)] = line // NArg counts the arguments read so far
		return nil
	})
	return cmd
}

func differInOrigin(a, b string) bool {
	x, errX := url.Parse(a)
	y, errY := url.Parse(b)
	return errX == nil && errY == nil && x.Host != "" && y.Host != "" && (x.Scheme != y.Scheme || !strings.EqualFold(x.Host, y.Host))
}

func reportChanges(cmd *cobra.Command, format display.Format, before, now *contract.Contract) error {
	changes := contract.Compare(before, now)
	if err := format.Changes(cmd.OutOrStdout(), cmd.ErrOrStderr(), changes, contract.CompareCost(before, now)); err != nil {
		return err
	}
	if slices.ContainsFunc(changes, func(c contract.Change) bool { return c.Impact == contract.Breaking }) {
		return errReported
	}
	return nil
}
