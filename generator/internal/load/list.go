package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/gocmd"
)

// listedPackage is what go list says of a package, and what has been made of it since.
type listedPackage struct {
	ImportPath, Name, Dir      string
	DepOnly, Stale, Incomplete bool
	Module                     *struct { // nil in the standard library
		Main      bool
		Path, Dir string // a vendored module has no Dir
	}
	Error *struct{ Err string }

	GoFiles, CgoFiles, InvalidGoFiles, IgnoredGoFiles []string
	CompiledGoFiles                                   []string // with cgo's output in place of CgoFiles
	Imports                                           []string
	Export                                            string // the file that holds its export data

	included bool           // set by listIncluded
	cached   bool           // set by findCached
	files    []*File        // set by parse
	types    *types.Package // set by check
	info     *types.Info
}

const listedFields = "ImportPath,Name,Dir,DepOnly,Module,Error,GoFiles,CgoFiles,InvalidGoFiles,IgnoredGoFiles,Imports"

// isOwn reports whether the package is in the main module or in a module of the workspace.
func (l *listedPackage) isOwn() bool { return l.Module != nil && l.Module.Main }

func (l *listedPackage) needsSource() bool { return l.included || l.isOwn() && !l.cached }

func (l *listedPackage) vendoredModuleDir() string {
	return strings.TrimSuffix(l.Dir, filepath.FromSlash(strings.TrimPrefix(l.ImportPath, l.Module.Path)))
}

func byImportPath(a, b *listedPackage) int { return strings.Compare(a.ImportPath, b.ImportPath) }

// maxPatterns keeps a command line under Windows' limit of 32,767 characters.
const maxPatterns = 250

// goList runs go list, unless there are no patterns. The errors of single packages do not make it fail.
func (p *Program) goList(ctx context.Context, flags, patterns []string) (list []*listedPackage, err error) {
	args := append([]string{"list", "-e", "-buildvcs=false", "-pgo=off"}, flags...)
	if len(p.cfg.Tags) > 0 {
		args = append(args, "-tags="+strings.Join(p.cfg.Tags, ","))
	}
	for batch := range slices.Chunk(patterns, maxPatterns) {
		out, err := gocmd.Go{Dir: p.cfg.Dir}.Run(ctx, slices.Concat(args, []string{"--"}, batch)...)
		if err != nil {
			return nil, err
		}
		for dec := json.NewDecoder(strings.NewReader(out)); dec.More(); {
			listed := new(listedPackage)
			if err := dec.Decode(listed); err != nil {
				return nil, err
			}
			list = append(list, listed)
		}
	}
	return list, nil
}

// listPatterns finds the packages that match and all that they import. It compiles nothing.
func (p *Program) listPatterns(ctx context.Context) (matched []*listedPackage, err error) {
	list, err := p.goList(ctx, []string{"-deps", "-json=" + listedFields}, p.cfg.Patterns)
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, listed := range list {
		if earlier := p.listed[listed.ImportPath]; earlier != nil && !earlier.DepOnly {
			continue // it matched in an earlier batch of patterns
		}
		p.listed[listed.ImportPath] = listed
		switch {
		case listed.DepOnly:
		case listed.Error != nil && slices.Concat(listed.GoFiles, listed.CgoFiles, listed.InvalidGoFiles, listed.IgnoredGoFiles) == nil:
			problems = append(problems, errors.New(strings.TrimSpace(listed.Error.Err)))
		case listed.ImportPath == "command-line-arguments":
			problems = append(problems, errors.New("mcpgen reads whole packages; name the folder instead of its files"))
		case !listed.isOwn():
			problems = append(problems, fmt.Errorf("package %s is not in this module; run mcpgen in its own", listed.ImportPath))
		default:
			matched = append(matched, listed)
		}
	}
	if len(list) == 0 {
		problems = append(problems, fmt.Errorf("no Go packages match %s", strings.Join(p.cfg.Patterns, " ")))
	}
	slices.SortFunc(matched, byImportPath)
	return matched, errors.Join(problems...)
}

// build runs go list with flags that make it run the compiler or cgo, and records the files that they wrote.
func (p *Program) build(ctx context.Context, importPaths []string, flags ...string) error {
	list, err := p.goList(ctx, append(flags, "-compiled", "-json=ImportPath,Export,CompiledGoFiles"), importPaths)
	for _, built := range list {
		if listed := p.listed[built.ImportPath]; listed != nil {
			listed.Export, listed.CompiledGoFiles = built.Export, built.CompiledGoFiles
		}
	}
	return err
}

// largeSource is the size in bytes at which parsing and type-checking cost about as much as one more go list.
const largeSource = 2 << 20

// findCached marks those of the user's imported packages that are already compiled
// and unchanged, so that their export data is used. Without this, a small server in
// a large module would have to parse most of the module on each run.
func (p *Program) findCached(ctx context.Context) error {
	var importPaths []string
	var size int64
	for _, listed := range p.listed {
		if !listed.isOwn() || !listed.DepOnly || listed.included || slices.Contains(listed.GoFiles, p.cfg.Output) {
			continue
		}
		importPaths = append(importPaths, listed.ImportPath)
		for _, path := range p.sourcePaths(listed) {
			if info, err := os.Stat(path); err == nil {
				size += info.Size()
			}
		}
	}
	if size < largeSource {
		return nil
	}
	list, err := p.goList(ctx, []string{"-json=ImportPath,Stale,Incomplete"}, importPaths)
	for _, fresh := range list {
		p.listed[fresh.ImportPath].cached = !fresh.Stale && !fresh.Incomplete
	}
	return err
}

// runCgo has the go command translate the user's files that import "C" into plain Go.
func (p *Program) runCgo(ctx context.Context) error {
	var importPaths []string
	deleted := map[string]string{}
	for _, listed := range p.listed {
		if listed.isOwn() {
			deleted[filepath.Join(listed.Dir, p.cfg.Output)] = ""
		}
		if listed.needsSource() && len(listed.CgoFiles) > 0 {
			importPaths = append(importPaths, listed.ImportPath)
		}
	}
	if importPaths == nil {
		return nil
	}
	// The go command would not run cgo on a package whose generated file is damaged.
	overlay, err := os.CreateTemp("", "mcpgen-overlay-*.json")
	if err != nil {
		return err
	}
	defer os.Remove(overlay.Name())
	if err := errors.Join(json.NewEncoder(overlay).Encode(struct{ Replace map[string]string }{deleted}), overlay.Close()); err != nil {
		return err
	}
	return p.build(ctx, importPaths, "-overlay="+overlay.Name())
}

// sourcePaths returns the Go files that this build compiles, apart from the generated one.
func (p *Program) sourcePaths(listed *listedPackage) (paths []string) {
	names := listed.CompiledGoFiles
	if len(listed.CgoFiles) == 0 || len(names) == 0 {
		names = slices.Concat(listed.GoFiles, listed.CgoFiles, listed.InvalidGoFiles)
	}
	for _, name := range names {
		switch {
		case filepath.IsAbs(name): // cgo's output, in the build cache
			paths = append(paths, name)
		case name != p.cfg.Output && filepath.Ext(name) == ".go" && !isTestFile(name):
			paths = append(paths, filepath.Join(listed.Dir, name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
