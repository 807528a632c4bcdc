package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// withGoStyleTags rewrites -tags as --tags, because cobra would read it as four short flags.
func withGoStyleTags(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if arg == "-tags" || strings.HasPrefix(arg, "-tags=") {
			args[i] = "-" + arg
		}
	}
	return args
}

// tagsFlag parses like the flag of go build: commas or spaces separate tags, and the last flag wins.
type tagsFlag []string

func (t *tagsFlag) String() string { return strings.Join(*t, ",") }
func (*tagsFlag) Type() string     { return "list" }

func (t *tagsFlag) Set(list string) error {
	*t = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return nil
}

func (t *tagsFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(t, "tags", "build tags, as for go build (-tags works too)")
}

// sourceFlags are the flags of the commands that read packages.
type sourceFlags struct {
	tags   tagsFlag
	format display.Format
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	f.tags.register(cmd)
	f.format = display.FormatText
	cmd.Flags().Var(&f.format, "format", "how to print findings")
}

func (f *sourceFlags) generate(ctx context.Context, patterns []string) (*generator.Result, error) {
	return generator.Generate(ctx, generator.Config{Tags: f.tags}, patterns...)
}

const targetHelp = "TARGET is a Go package, which is regenerated, built and started; the URL of a\n" +
	"running server (Streamable HTTP, HTTP+SSE or WebSocket); or --command with the\n" +
	"command line of any stdio server."

// targetFlags are the flags of the commands that talk to a server.
type targetFlags struct {
	command  string
	tags     tagsFlag
	headers  []string
	protocol string
	json     bool
}

// registerConnection adds the flags that say how to reach the server.
func (f *targetFlags) registerConnection(cmd *cobra.Command) {
	f.tags.register(cmd)
	cmd.Flags().StringVar(&f.command, "command", "", "start the server with this command `line`, in place of TARGET")
	registerHeaders(cmd, &f.headers)
}

func (f *targetFlags) register(cmd *cobra.Command) {
	f.registerConnection(cmd)
	cmd.Flags().StringVar(&f.protocol, "protocol", "", "offer this `revision` of MCP, such as 2025-11-25, in place of the latest")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the server's answer as JSON")
}

func registerHeaders(cmd *cobra.Command, headers *[]string) {
	cmd.Flags().StringArrayVarP(headers, "header", "H", nil, "send this HTTP `header`, as 'Name: value'; may be repeated")
}

// newTarget returns a target with the settings from the flags, and no name yet.
func (f *targetFlags) newTarget(cmd *cobra.Command) (*target.Target, error) {
	t := &target.Target{Command: f.command, Tags: f.tags, Headers: f.headers, Stderr: cmd.ErrOrStderr()}
	if known := mcp.SupportedProtocolVersions(); f.protocol != "" && !slices.Contains(known, f.protocol) {
		return nil, fmt.Errorf("--protocol must be one of %s", strings.Join(known, ", "))
	}
	t.Options = []client.Option{client.WithRevision(f.protocol)}
	t.Write = func(result *generator.Result) error { return write(cmd, result, display.FormatText) }
	return t, nil
}

// target returns the server named by --command or by the first argument, and the remaining arguments.
func (f *targetFlags) target(cmd *cobra.Command, args []string) (*target.Target, []string, error) {
	t, err := f.newTarget(cmd)
	if err != nil || f.command != "" {
		return t, args, err
	}
	if len(args) == 0 || args[0] == "" {
		return nil, nil, usageError(cmd, errors.New("name a package, a URL or --command"))
	}
	t.Name = args[0]
	return t, args[1:], nil
}

// onlyTarget is like target, for a command that takes no other arguments.
func (f *targetFlags) onlyTarget(cmd *cobra.Command, args []string) (*target.Target, error) {
	t, args, err := f.target(cmd, args)
	return t, cmp.Or(err, noMoreArgs(cmd, args))
}

// print writes the server's answer to stdout, as JSON with --json and otherwise as text.
func (f *targetFlags) print(cmd *cobra.Command, answer any, text string) error {
	if f.json {
		return display.JSON(cmd.OutOrStdout(), answer)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func noMoreArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usageError(cmd, fmt.Errorf("unexpected argument %q", args[0]))
	}
	return nil
}
