package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/scaffold"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/internal/shellwords"
	"github.com/mcpgen/mcpgen/templates"
)

func newInit() *cobra.Command {
	var forHTTP, withLogin bool
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a new server",
		Long: "Init puts a working server in DIR: a tool, its test, a README and a CI workflow.\n" +
			"Outside a module it makes one; inside, it adds a package. It overwrites nothing.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usageError(cmd, errors.New("name one folder for the server"))
			}
			var access templates.Access
			switch {
			case withLogin:
				access = templates.Login
			case forHTTP:
				access = templates.APIKey
			}
			report, err := scaffold.Create(cmd.Context(), args[0], access, self.Find)
			if err != nil {
				return err
			}
			var b strings.Builder
			for _, file := range report.Files {
				fmt.Fprintln(&b, file.Verb, display.Path(file.Path))
			}
			for _, raise := range report.Raised {
				fmt.Fprintf(&b, "raised %s from %s to %s\n", raise.Module, raise.From, raise.To)
			}
			for _, note := range report.Notes {
				fmt.Fprintf(&b, "\n%s\n", note)
			}
			b.WriteString("\nTry it:\n")
			if dir := display.Path(report.Dir); dir != "." {
				fmt.Fprintf(&b, "  %s\n", shellwords.Join("cd", dir))
			}
			b.WriteString("  go tool mcpgen call . greet name=Ada\n")
			_, err = fmt.Fprint(cmd.OutOrStdout(), display.Text(b.String()))
			return err
		},
	}
	cmd.Flags().BoolVar(&forHTTP, "http", false, "add bearer authentication, with the key in MCP_API_KEY, and a Dockerfile")
	cmd.Flags().BoolVar(&withLogin, "login", false, "add signing in with an identity provider, OpenTelemetry and a Dockerfile")
	return cmd
}
