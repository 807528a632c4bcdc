package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/dev"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
)

func newDev() *cobra.Command {
	var (
		flags targetFlags
		addr  string
	)
	cmd := &cobra.Command{
		Use:   "dev [PACKAGE] [-- ARGS]",
		Short: "Serve a package, and reload it on each save",
		Long: "Dev serves a main package, by default the current one, on stdio or at --http. On\n" +
			"each save it regenerates, rebuilds and swaps the server. The host stays connected\n" +
			"and is told that the lists changed. A broken save is reported, and the last good\n" +
			"build serves on. The program gets ARGS, and must serve on stdio.",
		Example: "  mcpgen dev --http localhost:8080\n  mcpgen dev ./cmd/shop -- --db shop.db",
		RunE: func(cmd *cobra.Command, args []string) error {
			var programArgs []string
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, programArgs = args[:dash], args[dash:]
			}
			if len(args) == 0 {
				args = []string{"."}
			}
			pkg, err := flags.onlyTarget(cmd, args)
			if err != nil {
				return err
			}
			if !pkg.IsPackage() {
				return usageError(cmd, errors.New("name a package; a URL cannot be rebuilt"))
			}
			server := &dev.Server{Target: pkg, Args: programArgs, Report: func(err error) {
				if !errors.Is(err, errReported) {
					cmd.PrintErrln("mcpgen:", display.Text(err.Error()))
				}
			}}
			if addr != "" {
				return server.ListenAndServe(cmd.Context(), addr)
			}
			return server.ServeStdio(cmd.Context())
		},
	}
	flags.tags.register(cmd)
	cmd.Flags().StringVar(&addr, "http", "", "serve HTTP at /mcp on this loopback `address` instead of stdio")
	return cmd
}
