package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/hosts"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// configFlags let a command read its servers from a host's configuration file.
type configFlags struct {
	file    string
	timeout time.Duration
}

func (f *configFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "config", "", "use the servers in this `file` of a host's, in place of TARGET")
	cmd.Flags().DurationVar(&f.timeout, "patience", 15*time.Second, "with --config, how long a server has to connect, and to list")
	for _, other := range []string{"command", "header", "tags"} {
		cmd.MarkFlagsMutuallyExclusive("config", other)
	}
}

// configuredServer is one server in a configuration file.
type configuredServer struct {
	name   string
	target *target.Target
	err    error // why it cannot be used
}

func (f *configFlags) servers(cmd *cobra.Command, flags *targetFlags) ([]configuredServer, error) {
	if f.timeout <= 0 {
		return nil, errors.New("--patience must be more than 0")
	}
	entries, err := hosts.Servers(f.file)
	if err != nil {
		return nil, err
	}
	servers := make([]configuredServer, len(entries))
	for i, entry := range entries {
		t, err := flags.newTarget(cmd)
		if err != nil {
			return nil, err
		}
		t.Name, t.Timeout = entry.URL, f.timeout
		t.Headers = append([]string{}, entry.Headers...) // never nil, so that a 401 does not suggest --header
		if entry.Command != nil {
			t.Process = func() *exec.Cmd {
				process := exec.Command(entry.Command[0], entry.Command[1:]...)
				process.Dir = entry.Dir
				process.Env = append(process.Environ(), entry.Env...)
				return process
			}
		}
		servers[i] = configuredServer{entry.Name, t, entry.Err}
	}
	return servers, nil
}

// listEach requests the lists of all servers concurrently. In the order of the file, it calls visit for
// each server that answers and prints an error for each that fails.
func listEach(cmd *cobra.Command, servers []configuredServer, visit func(configuredServer, serverLists)) (failed bool) {
	type outcome struct {
		serverLists
		err error
	}
	var running sync.WaitGroup
	defer running.Wait()
	outcomes := make([]chan outcome, len(servers))
	for i, s := range servers {
		outcomes[i] = make(chan outcome, 1)
		running.Go(func() {
			o := outcome{err: s.err}
			if s.err == nil {
				t, stderr := *s.target, &prefixWriter{w: cmd.ErrOrStderr(), label: s.name}
				t.Stderr = stderr
				o.serverLists, o.err = fetchLists(cmd.Context(), &t)
				stderr.flush()
			}
			outcomes[i] <- o
		})
	}
	for i, s := range servers {
		o := <-outcomes[i]
		if o.err == nil {
			visit(s, o.serverLists)
			continue
		}
		failed = true
		if cmd.Context().Err() == nil {
			cmd.PrintErrf("mcpgen: %s: %s\n", display.Line(s.name), display.Text(o.err.Error()))
		}
	}
	return failed
}

// listAll prints the lists of each server, with the server's name before each tool's name.
func listAll(cmd *cobra.Command, servers []configuredServer, asJSON bool) (err error) {
	all := map[string]client.Lists{}
	separator := ""
	failed := listEach(cmd, servers, func(s configuredServer, o serverLists) {
		all[s.name] = o.lists
		if asJSON {
			return
		}
		for i := range o.lists.Tools {
			o.lists.Tools[i].Name = s.name + "/" + o.lists.Tools[i].Name
		}
		o.server.ServerInfo = nil // the heading already has the name from the file
		_, writeErr := fmt.Fprintf(cmd.OutOrStdout(), "%sserver %s\n%s", separator, display.Line(s.name), display.Lists(o.server, o.lists))
		separator, err = "\n", cmp.Or(err, writeErr)
	})
	if asJSON {
		err = display.JSON(cmd.OutOrStdout(), all)
	}
	if failed {
		return cmp.Or(err, cmd.Context().Err(), errReported)
	}
	return err
}

// findTool finds the server for a name, which is either SERVER/TOOL or a tool that only one server lists.
func findTool(cmd *cobra.Command, servers []configuredServer, name string) (*target.Target, string, error) {
	var owner *configuredServer
	for i, s := range servers { // a server's name may have slashes too
		if strings.HasPrefix(name, s.name+"/") && (owner == nil || len(s.name) > len(owner.name)) {
			owner = &servers[i]
		}
	}
	if owner != nil {
		if owner.err != nil {
			return nil, "", fmt.Errorf("%s: %w", owner.name, owner.err)
		}
		return owner.target, name[len(owner.name)+1:], nil
	}
	var known, matches []string
	listEach(cmd, servers, func(s configuredServer, o serverLists) {
		for _, tool := range o.lists.Tools {
			known = append(known, tool.Name, s.name+"/"+tool.Name)
			if tool.Name == name {
				owner, matches = &s, append(matches, s.name+"/"+name)
			}
		}
	})
	matches = slices.Compact(matches)
	switch len(matches) {
	case 0:
		return nil, "", failure{fmt.Errorf("no server that answered lists a tool %q%s", name, suggestion("tool", name, known))}
	case 1:
		cmd.PrintErrln("mcpgen: calling", display.Line(matches[0]))
		return owner.target, name, context.Cause(cmd.Context())
	}
	return nil, "", fmt.Errorf("several servers have that tool; write %s", strings.Join(matches, " or "))
}

// prefixWriter writes whole lines, each prefixed with the name of the server that printed it.
type prefixWriter struct {
	w     io.Writer
	label string

	mu      sync.Mutex
	partial []byte
}

func (l *prefixWriter) Write(p []byte) (int, error) {
	const longest = 64 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	for part := range bytes.Lines(p) {
		l.partial = append(l.partial, part...)
		if part[len(part)-1] == '\n' || len(l.partial) > longest {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *prefixWriter) flush() {
	if len(l.partial) > 0 {
		fmt.Fprintln(l.w, display.Line("["+l.label+"] "+strings.TrimRight(string(l.partial), "\r\n")))
		l.partial = nil
	}
}
