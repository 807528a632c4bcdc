package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/shellwords"
)

func newImport() *cobra.Command {
	var (
		flags   targetFlags
		openAPI openAPIFlags
		cfg     generator.ImportConfig
	)
	cmd := &cobra.Command{
		Use:   "import SOURCE --out DIR",
		Short: "Write annotated Go, or a typed client, from a contract, a server or OpenAPI",
		Long: "Import writes the types and the annotated interface that would serve what SOURCE\n" +
			"offers or, with --client, a typed client for it. It overwrites nothing.\n\n" +
			"SOURCE is a contract file, a saved tools/list result, a Go package, the URL of a\n" +
			"running server, or --command with the command line of a stdio server.\n\n" +
			"SOURCE may also be an OpenAPI 3.0 or 3.1 file. Import then writes tools that call\n" +
			"that API. For a large document it lists the operations, so that you can choose.",
		Example: "  mcpgen import tools.json --out internal/tools\n  mcpgen import https://example.com/mcp --client --out internal/example\n" +
			"  mcpgen import openapi.yaml --only getPet,addPet --out internal/pets",
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := flags.onlyTarget(cmd, args)
			if err != nil {
				return err
			}
			// A large document lists its operations even without --out.
			imported, err := openAPI.importFile(cmd, source.Name, cfg.Dir)
			next := "and pass the result of New to MCPService"
			switch {
			case err != nil:
				return err
			case cfg.Dir == "":
				return usageError(cmd, errors.New("name the package's folder with --out"))
			case imported != nil && cfg.Client:
				return usageError(cmd, errors.New("--client writes a client of an MCP server, which an OpenAPI document does not describe"))
			case imported == nil:
				c, err := source.Contract(cmd.Context())
				if err != nil {
					return err
				}
				if imported, err = generator.Import(c, cfg); err != nil {
					return err
				}
				next = "and implement the interface in service.go"
			}
			if err := imported.Write(); err != nil {
				return err
			}
			for _, note := range imported.Notes {
				cmd.PrintErrln("warning:", display.Line(note))
			}
			for _, file := range imported.Files {
				cmd.PrintErrln("wrote", display.Line(display.Path(file.Path)))
			}
			if !cfg.Client {
				cmd.PrintErrf("\nNext, run %s %s.\n", display.Line(shellwords.Join("go", "generate", "-C", cfg.Dir)), next)
			}
			return nil
		},
	}
	flags.register(cmd)
	openAPI.register(cmd)
	_ = cmd.Flags().MarkHidden("json") // there is no answer to print
	cmd.Flags().StringVar(&cfg.Dir, "out", "", "the `folder` of the package to write")
	cmd.Flags().BoolVar(&cfg.Client, "client", false, "write a typed client")
	return cmd
}
