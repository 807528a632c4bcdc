package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/console"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/internal/suggest"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// requestFlags are the flags of the commands that call a tool, read a resource or get a prompt.
type requestFlags struct {
	targetFlags
	logLevel string
}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func (f *requestFlags) register(cmd *cobra.Command) {
	f.targetFlags.register(cmd)
	cmd.Flags().StringVar(&f.logLevel, "log-level", "info", "show the server's log messages from this `level` up")
}

// request connects to the server and calls ask. Meanwhile the terminal shows the server's progress and
// log, and asks its questions. It then clears the progress line and calls show.
func request[R any](cmd *cobra.Command, f *requestFlags, server *target.Target, ask func(*client.Client) (R, error), show func(R) error) error {
	level := strings.ToLower(f.logLevel)
	if !slices.Contains(logLevels, level) {
		return fmt.Errorf("--log-level must be one of %s", strings.Join(logLevels, ", "))
	}
	user := console.New(cmd.InOrStdin(), cmd.ErrOrStderr())
	server.Stderr = user
	server.Options = append(server.Options, client.WithProgress(user.Progress), client.WithLog(level, user.Log), client.WithAnswers(user.Ask))
	return server.Use(cmd.Context(), func(c *client.Client) error {
		result, err := ask(c)
		user.ClearProgress()
		if err = cmp.Or(user.Err(), err); err != nil {
			return failure{err}
		}
		return show(result)
	})
}

func registerArgs(cmd *cobra.Command, object *string) {
	cmd.Flags().StringVar(object, "args", "", "the arguments as a `JSON` object; key=value adds to it")
}

// notListedError is the error for a name that the server does not know.
func notListedError(kind, name string, names []string) error {
	return fmt.Errorf("the server lists no %s %q%s", kind, name, suggestion(kind, name, names))
}

func suggestion(kind, name string, names []string) string {
	return cmp.Or(suggest.Clause(name, names), "; `mcpgen list` shows its "+kind+"s")
}

func namesOf[T any](entries []T, name func(T) string) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = name(entry)
	}
	return names
}

// isUnknownName reports whether err may mean that the server has no entry with the name.
func isUnknownName(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && refusal.Code == jsonrpc.CodeInvalidParams && !errors.As(err, new(*client.ArgumentError))
}
