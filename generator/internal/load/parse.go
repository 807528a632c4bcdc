package load

import (
	"cmp"
	"go/ast"
	"go/parser"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// parse reads the files that this build has of a package, unless that has been done.
func (p *Program) parse(listed *listedPackage) {
	if listed.files != nil {
		return
	}
	listed.files = p.parseFiles(listed.Dir, p.sourcePaths(listed)...)
	slices.SortFunc(listed.files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })

	// The go command took the name and the imports from the generated file too.
	listed.Imports = nil
	for _, file := range slices.Backward(listed.files) {
		listed.Name = cmp.Or(file.Syntax.Name.Name, listed.Name)
		for _, spec := range file.Syntax.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			listed.Imports = append(listed.Imports, path)
		}
	}
	slices.Sort(listed.Imports)
	listed.Imports = slices.Compact(listed.Imports)
}

// parseFiles returns files of the package in dir. Each file is parsed only once.
func (p *Program) parseFiles(dir string, paths ...string) []*File {
	files := make([]*File, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		if files[i] = p.files[path]; files[i] == nil {
			group.Go(func() error {
				files[i] = p.parseFile(path)
				return nil
			})
		}
	}
	_ = group.Wait() // each file holds its own error
	for i, path := range paths {
		if p.files[path] == nil {
			p.files[path] = files[i]
			p.index(dir, files[i])
		}
	}
	return files
}

// parseFile returns as much of a file as can be parsed, without the bodies of
// its functions, since no schema depends on them.
func (p *Program) parseFile(path string) *File {
	src, readErr := os.ReadFile(path)
	syntax, parseErr := parser.ParseFile(p.fset, path, src, parser.ParseComments|parser.SkipObjectResolution)
	for node := range ast.Preorder(syntax) {
		if body, ok := node.(*ast.BlockStmt); ok {
			body.List = nil
		}
	}
	return &File{Path: path, Syntax: syntax, parseError: cmp.Or(readErr, parseErr)}
}
