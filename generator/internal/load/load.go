// Package load reads Go packages as if mcpgen had never run on them, so that
// stale or damaged output cannot prevent its own replacement.
//
// It never has the user's packages compiled, as go/packages would. It parses and
// type-checks them itself, without function bodies, which costs several times less.
// The packages that they import from other modules come from the compiler's export
// data, which stays in the build cache from one edit to the next.
package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/gocmd"
)

// Config says what to load.
type Config struct {
	Dir      string
	Tags     []string
	Patterns []string
	Output   string // the name of the generated file, which is never read
}

// Program holds the packages that match the patterns, and finds the source of
// those that they import.
type Program struct {
	Packages []*Package // sorted by import path

	cfg        Config
	fset       *token.FileSet
	listed     map[string]*listedPackage // by import path
	loaded     map[string]*Package       // those that match or are included, by import path
	sizes      types.Sizes
	exportData types.Importer
	typeErrors []types.Error

	files        map[string]*File
	decls        map[declKey]*Decl
	dependencies map[string]*Package
}

// Load reads the packages that match, and those that they include. A type error does not
// make it fail: on the first run MCPService is undefined, and most of a package is not served.
func Load(ctx context.Context, cfg Config) (*Program, error) {
	arch, err := checkEnvironment(ctx, cfg.Dir)
	if err != nil {
		return nil, err
	}
	p := &Program{
		cfg: cfg, fset: token.NewFileSet(), listed: map[string]*listedPackage{}, sizes: types.SizesFor("gc", arch),
		files: map[string]*File{}, decls: map[declKey]*Decl{}, dependencies: map[string]*Package{}, loaded: map[string]*Package{},
	}
	matched, err := p.listPatterns(ctx)
	if err != nil {
		return nil, err
	}
	included, err := p.listIncluded(ctx, matched)
	if err != nil {
		return nil, err
	}
	if err := p.runCgo(ctx); err != nil {
		return nil, err
	}
	if err := p.findCached(ctx); err != nil {
		return nil, err
	}
	for _, listed := range p.listed {
		if listed.needsSource() {
			p.parse(listed)
		}
	}
	annotated := slices.DeleteFunc(slices.Concat(matched, included), func(listed *listedPackage) bool {
		return !slices.ContainsFunc(listed.files, (*File).hasDirective)
	})
	if err := p.typeCheck(ctx, annotated); err != nil {
		return nil, err
	}
	for _, listed := range slices.Concat(matched, included) {
		p.loaded[listed.ImportPath] = p.newPackage(listed)
	}
	for _, listed := range matched {
		p.Packages = append(p.Packages, p.loaded[listed.ImportPath])
	}
	return p, nil
}

// checkEnvironment makes sure that packages can be loaded in dir, and returns their GOARCH.
func checkEnvironment(ctx context.Context, dir string) (arch string, err error) {
	out, err := gocmd.Go{Dir: dir}.Run(ctx, "env", "-json", "GOVERSION", "GOMOD", "GOWORK", "GOARCH")
	if err != nil {
		return "", err
	}
	var env map[string]string
	if err := json.Unmarshal([]byte(out), &env); err != nil {
		return "", err
	}
	if env["GOMOD"] == os.DevNull && !filepath.IsAbs(env["GOWORK"]) {
		return "", errors.New("this folder is not in a Go module; run go mod init, or start a server with mcpgen init DIR")
	}
	return env["GOARCH"], checkGoVersion(runtime.Version(), env["GOVERSION"])
}

// checkGoVersion refuses a go command that is newer than the one that built
// this program, whose syntax and export data it may be unable to read.
func checkGoVersion(builtWith, installed string) error {
	if ours, theirs := languageVersion(builtWith), languageVersion(installed); ours != "" && version.Compare(theirs, ours) > 0 {
		return fmt.Errorf("this mcpgen was built with %s and cannot load packages with %s; run it as `go tool mcpgen`, or install it again with that Go", ours, theirs)
	}
	return nil
}

func languageVersion(release string) string {
	name, _, _ := strings.Cut(release, " ")
	return version.Lang(name)
}

// Position resolves a position in any loaded file.
func (p *Program) Position(pos token.Pos) token.Position { return p.fset.Position(pos) }
