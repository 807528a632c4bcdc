package target

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpgen/mcpgen/internal/self"
)

// Portable describes a build that is to run on other people's machines.
type Portable struct {
	OS, Arch string
	Version  string // what the server tells its clients
	Cgo      bool
}

// env overrides the user's settings that would tie the program to newer processors.
func (p Portable) env() []string {
	cgo := "0"
	if p.Cgo {
		cgo = "1"
	}
	return []string{"GOOS=" + p.OS, "GOARCH=" + p.Arch, "CGO_ENABLED=" + cgo, "GOAMD64=v1", "GOARM64=v8.0"}
}

// BuildPortable compiles the package as it is, and returns the program. Neither the folder
// of the source nor the state of its repository affects the bytes.
func (t *Target) BuildPortable(ctx context.Context, p Portable) ([]byte, error) {
	_, pattern, err := t.source()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "mcpgen-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "server")
	ldflags := "-ldflags=-s -w -X " + self.Module + "/runtime.packagedVersion=" + p.Version
	if _, err := t.runGoWith(ctx, p.env(), []string{pattern}, "build", "-trimpath", "-buildvcs=false", ldflags, "-o", program); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// CgoPackages returns the program's packages, outside the standard library, that have C code for
// this platform. Some of those compile without it, and then fail when they are used.
func (t *Target) CgoPackages(ctx context.Context, p Portable) ([]string, error) {
	_, pattern, err := t.source()
	if err != nil {
		return nil, err
	}
	p.Cgo = true
	out, err := t.runGoWith(ctx, p.env(), []string{pattern}, "list", "-e", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}")
	return strings.Fields(out), err
}
