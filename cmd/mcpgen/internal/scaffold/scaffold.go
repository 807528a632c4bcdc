// Package scaffold creates the files of a new server, for mcpgen init.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/templates"
)

// Report says what [Create] did.
type Report struct {
	Dir    string // absolute
	Files  []File
	Raised []Raise
	Notes  []string // what the user should know
}

// Raise is a requirement of an existing module, or its Go version, that had to rise.
type Raise struct{ Module, From, To string }

// File is a file that was "created", "updated" or, if it existed already, "kept".
type File struct{ Verb, Path string }

// Finder returns the version or checkout of mcpgen that a module should require.
type Finder func(context.Context) (self.Source, error)

// Create writes a server in dir. Any access adds authentication and a Dockerfile. On an error, Create
// undoes its changes.
func Create(ctx context.Context, dir string, access templates.Access, find Finder) (*Report, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &scaffold{Report: Report{Dir: dir}, server: templates.Server{Name: serverName(dir), Access: access}}
	if err := s.create(ctx, find); err != nil {
		return nil, errors.Join(err, s.journal.rollBack())
	}
	s.Files = append(s.journal.changes(), s.Files...)
	return &s.Report, nil
}

type scaffold struct {
	Report
	server  templates.Server
	journal journal
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func serverName(dir string) string {
	const longest = 40 // hosts limit the server's and the tool's name together
	name := notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "server")
}

func (s *scaffold) create(ctx context.Context, find Finder) error {
	if err := s.journal.makeDir(s.Dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.Dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".go" || entry.Name() == contract.FileName {
			return fmt.Errorf("%s already holds %s; name a folder without a package in it, or add //mcp:tool to the code that is there", s.Dir, entry.Name())
		}
	}
	mod, err := s.locateModule(ctx)
	if err != nil {
		return err
	}
	names := []string{"main.go", "config.go", "tools.go", "tools_test.go", "README.md"}
	switch s.server.Access {
	case templates.APIKey:
		names = append(names, "auth.go", "auth_test.go", "Dockerfile")
	case templates.Login:
		names = append(names, "login.go", "telemetry.go", "Dockerfile")
	}
	s.server.Package, s.server.GoVersion = mod.pkg, mod.goRelease()
	if mod.root == s.Dir {
		names = append(names, ".github/workflows/mcp.yml")
	} else {
		s.Notes = append(s.Notes, "Add `go tool mcpgen check ./...` to the module's CI.")
	}
	if s.server.Access != "" {
		names = append(names, s.dockerignore(mod.root)...)
	}
	for _, name := range names {
		if err := s.render(name); err != nil {
			return err
		}
	}
	if err := s.addDependency(ctx, mod, find); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(mod.root, "vendor", "modules.txt")); err == nil {
		// Nothing loads until vendor is rewritten, and it may hold the user's patches.
		s.Notes = append(s.Notes, "The module vendors its dependencies. First run `go mod vendor`, then `go generate` in the new folder.")
		return nil
	}
	return s.generate(ctx)
}

// dockerignore returns the name of the file that limits the build's context, if one is needed. Inside a
// module it is a file for this Dockerfile alone, which would override one at the root.
func (s *scaffold) dockerignore(root string) []string {
	if root == s.Dir {
		return []string{".dockerignore"}
	}
	if _, err := os.Lstat(filepath.Join(root, ".dockerignore")); err == nil {
		return nil
	}
	return []string{"Dockerfile.dockerignore"}
}

func (s *scaffold) render(name string) error {
	path := filepath.Join(s.Dir, name)
	if _, err := os.Lstat(path); err == nil {
		s.Files = append(s.Files, File{"kept", path})
		return nil
	}
	template := filepath.Base(name)
	if filepath.Ext(name) == ".dockerignore" {
		template = "dockerignore"
	}
	text, err := s.server.Render(template)
	if err != nil {
		return err
	}
	return s.journal.write(path, text)
}

func (s *scaffold) generate(ctx context.Context) error {
	for _, name := range []string{generator.GoFileName, contract.FileName} {
		if err := s.journal.watch(filepath.Join(s.Dir, name)); err != nil {
			return err
		}
	}
	result, err := generator.Generate(ctx, generator.Config{Dir: s.Dir}, ".")
	if err != nil {
		return err
	}
	if _, err := result.Write(ctx); err != nil || !result.Failed() {
		return err
	}
	for _, d := range result.Diagnostics {
		err = errors.Join(err, errors.New(d.String()))
	}
	return err
}
