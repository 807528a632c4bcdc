// Mcpgen turns annotated Go functions into an MCP server.
//
// Run `mcpgen help` for its commands, and `mcpgen help directives` for the annotations.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/internal/self"
)

// The exit statuses.
const (
	exitOK = iota
	exitFailed
	exitCouldNotRun
)

// errReported makes a command fail without a message, because its findings have been printed.
var errReported = errors.New("findings were reported")

// failure wraps the error of a command that ran and failed. Any other error means that it could not run.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait for the clean-up

	root := newRoot()
	root.SetArgs(withGoStyleTags(args))
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailed
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "mcpgen:", display.Text(err.Error()))
	if errors.As(err, new(failure)) {
		return exitFailed
	}
	return exitCouldNotRun
}

func newRoot() *cobra.Command {
	root := newGenerate()
	root.Use = "mcpgen [PACKAGES]"
	root.Long = "mcpgen turns annotated Go functions into an MCP server.\n\n" +
		"Without a command it generates. Start with `mcpgen init DIR`.\n" +
		"Exit status: 0 fine, 1 findings or a failed call, 2 could not run."
	root.Args = refuseMisspeltCommand
	root.Version = self.Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetVersionTemplate(versionLine())
	root.SetFlagErrorFunc(usageError)
	root.SetHelpCommand(newHelp())
	root.AddCommand(newGenerate(), newCheck(), newDiff(), newInit(), newImport(), newList(), newCall(), newRead(), newPrompt(), newLogin(), newLogout(), newInstall(), newPackage(), newDev(), newVersion(), newDirectivesTopic())
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
}
