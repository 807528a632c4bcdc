package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/hosts"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/generator/contract"
)

func newInstall() *cobra.Command {
	var (
		flags         targetFlags
		name          string
		show, removes bool
	)
	cmd := &cobra.Command{
		Use:   "install HOST [TARGET]",
		Short: "Add a server to a host's configuration",
		Long: "Install adds one entry to the configuration of a host, and leaves the rest of the\n" +
			"file as it is. HOST is one of " + strings.Join(hosts.Names(), ", ") + ".\n\n" +
			"TARGET is a URL, --command, or a Go package (by default the current one), which\n" +
			"is built into ~/.mcpgen/servers. Install again to give the host a newer build.\n" +
			"The value of a header or of a setting is never written: the entry refers to an\n" +
			"environment variable.",
		Example: "  mcpgen install vscode\n  mcpgen install cursor https://shop.example.com/mcp -H 'Authorization: Bearer ${SHOP_KEY}'",
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return hosts.Names(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name a host: "+strings.Join(hosts.Names(), ", ")))
			}
			host, err := hosts.Find(args[0])
			if err != nil {
				return err
			}
			args = args[1:]
			if len(args) == 0 && flags.command == "" {
				args = []string{"."}
			}
			server, err := flags.onlyTarget(cmd, args)
			if err != nil {
				return err
			}
			in := installation{cmd: cmd, host: host, server: server, name: strings.TrimSpace(name)}
			if in.path, err = host.File(); err != nil {
				return err
			}
			if in.name == "" {
				if in.name, err = server.ShortName(cmd.Context()); err != nil {
					return err
				}
			}
			switch {
			case show:
				return in.print()
			case removes:
				return in.remove()
			}
			return in.add()
		},
	}
	flags.registerConnection(cmd)
	cmd.Flags().StringVar(&name, "name", "", "the entry's `name`, in place of the server's own")
	cmd.Flags().BoolVar(&show, "print", false, "print the entry; build and change nothing")
	cmd.Flags().BoolVar(&removes, "remove", false, "take the entry out, and delete the program built for it")
	cmd.MarkFlagsMutuallyExclusive("print", "remove")
	return cmd
}

// installation adds one server to one host's configuration file, or removes it.
type installation struct {
	cmd        *cobra.Command
	host       hosts.Host
	server     *target.Target
	name, path string
}

// addTo adds the server's entry to config, without saving it.
func (in installation) addTo(config *hosts.Config) (*hosts.Entry, error) {
	header, err := in.server.Header()
	if err != nil {
		return nil, err
	}
	var entry *hosts.Entry
	if in.server.IsURL() {
		entry, err = in.host.URL(in.name, in.server.Name, header)
	} else {
		var command []string
		if command, err = in.command(config); err == nil {
			entry, err = in.host.Command(in.name, command...)
		}
	}
	if err == nil && in.server.IsPackage() {
		entry.Settings, err = in.settings()
	}
	if err != nil {
		return nil, err
	}
	return entry, config.Add(entry)
}

func (in installation) settings() ([]contract.Setting, error) {
	c, _, err := in.server.ProgramContract(in.cmd.Context())
	if err != nil {
		return nil, err
	}
	return c.Settings, nil
}

// command returns the command line for the entry. The program and any file arguments get absolute
// paths, because a host has neither the shell's PATH nor its working directory.
func (in installation) command(config *hosts.Config) ([]string, error) {
	if in.server.IsPackage() {
		pkg, err := in.server.Main(in.cmd.Context())
		if err != nil {
			return nil, err
		}
		program, err := config.Program(in.name, pkg.ImportPath, pkg.Dir)
		return []string{program}, err
	}
	words, err := in.server.Words()
	if err != nil {
		return nil, err
	}
	if words[0], err = exec.LookPath(words[0]); err != nil {
		return nil, err
	}
	for i, word := range words {
		// A word without a dot or a slash is more likely a subcommand.
		if info, err := os.Stat(word); i == 0 || err == nil && !info.IsDir() && strings.ContainsAny(word, `./\`) {
			if words[i], err = filepath.Abs(word); err != nil {
				return nil, err
			}
		}
	}
	return words, nil
}

func (in installation) print() error {
	config := in.host.Blank(in.path)
	entry, err := in.addTo(config)
	if err != nil {
		return err
	}
	in.cmd.PrintErrln("for", display.Line(in.path))
	in.printLines(entry.Notes...)
	_, err = io.WriteString(in.cmd.OutOrStdout(), display.Text(config.String()))
	return err
}

func (in installation) add() error {
	config, err := in.host.Open(in.path)
	if err != nil {
		return configUnchanged(err)
	}
	entry, err := in.addTo(config)
	if err != nil {
		return configUnchanged(err)
	}
	if in.server.IsPackage() {
		if err := in.build(entry.Program()); err != nil {
			return err
		}
	}
	changed, err := config.Save()
	if err != nil {
		return configUnchanged(err)
	}
	verb := "is now"
	if !changed {
		verb = "was already"
	}
	in.printLines(fmt.Sprintf("%s %s in %s", in.name, verb, in.path))
	in.printLines(append(entry.Notes, in.host.Next)...)
	return nil
}

func (in installation) build(program string) error {
	dir, err := os.MkdirTemp("", "mcpgen-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	built, err := in.server.Build(in.cmd.Context(), dir)
	if err != nil {
		return err
	}
	if err := hosts.PlaceProgram(built, program); err != nil {
		return err
	}
	in.printLines("built " + program)
	return nil
}

func (in installation) remove() error {
	config, err := in.host.Open(in.path)
	if err == nil {
		err = config.Remove(in.name)
	}
	if err == nil {
		_, err = config.Save()
	}
	if err != nil {
		return configUnchanged(err)
	}
	in.printLines(fmt.Sprintf("removed %s from %s", in.name, in.path))
	return config.RemoveProgram(in.name)
}

func (in installation) printLines(lines ...string) {
	for _, line := range lines {
		in.cmd.PrintErrln(display.Line(line))
	}
}

func configUnchanged(err error) error { return fmt.Errorf("%w\nThe configuration is unchanged", err) }
