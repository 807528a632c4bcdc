package load

import (
	"context"
	"errors"
	"go/ast"
	"go/importer"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
)

// typeCheck finds the types of some of the user's packages.
func (p *Program) typeCheck(ctx context.Context, roots []*listedPackage) error {
	if err := p.build(ctx, p.externalImports(roots), "-export", "-deps"); err != nil {
		return err
	}
	p.exportData = importer.ForCompiler(p.fset, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(p.listed[path].Export)
	})
	for _, root := range roots {
		p.check(root)
	}
	return nil
}

// externalImports returns the packages whose export data is needed to check
// roots. A package that imports one that is read from source is not among them,
// since its export data would hold a second copy of that package's types.
func (p *Program) externalImports(roots []*listedPackage) (importPaths []string) {
	needsSource := map[*listedPackage]bool{}
	var visit func(listed *listedPackage) bool
	visit = func(listed *listedPackage) bool {
		if needs, seen := needsSource[listed]; seen {
			return needs
		}
		needsSource[listed] = listed.needsSource()
		var external []string
		for _, imported := range p.imports(listed) {
			if visit(imported) {
				needsSource[listed] = true
			} else if imported.Dir != "" { // or else it was not found
				external = append(external, imported.ImportPath)
			}
		}
		if needsSource[listed] {
			importPaths = append(importPaths, external...)
		}
		return needsSource[listed]
	}
	for _, root := range roots {
		visit(root)
	}
	slices.Sort(importPaths)
	return slices.Compact(importPaths)
}

// imports returns the packages that a package imports directly.
func (p *Program) imports(listed *listedPackage) (imports []*listedPackage) {
	for _, path := range listed.Imports {
		if imported := p.listed[path]; imported != nil {
			imports = append(imports, imported)
		}
	}
	return imports
}

// Scope returns all that a package declares. A package that is imported only
// indirectly holds, until then, just the names that its importers mention.
func (p *Program) Scope(pkg *types.Package) (*types.Scope, error) {
	var err error
	if !pkg.Complete() {
		_, err = p.exportData.Import(pkg.Path()) // this adds to pkg
	}
	return pkg.Scope(), err
}

// importFailure begins the type checker's message about an import that failed.
const importFailure = "could not import "

// check type-checks a package from its source, unless that has been done.
func (p *Program) check(listed *listedPackage) {
	if listed.types != nil {
		return
	}
	p.parse(listed)
	var syntax []*ast.File
	for _, file := range listed.files {
		syntax = append(syntax, file.Syntax)
	}
	config := &types.Config{
		Importer: sourceImporter{p}, Sizes: p.sizes, IgnoreFuncBodies: true,
		Error: func(err error) {
			if typeError, ok := errors.AsType[types.Error](err); ok {
				p.typeErrors = append(p.typeErrors, typeError)
			}
		},
	}
	listed.types = types.NewPackage(listed.ImportPath, listed.Name)
	listed.info = &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	_ = types.NewChecker(config, p.fset, listed.types, listed.info).Files(syntax) // config.Error has seen each error
}

// sourceImporter checks a package from source if it has no export data: either
// none was asked for, or the package does not compile.
type sourceImporter struct{ *Program }

func (p sourceImporter) Import(path string) (*types.Package, error) {
	switch listed := p.listed[path]; {
	case path == "unsafe":
		return types.Unsafe, nil
	case path == "C": // cgo's output has no such import
		return nil, errors.New("cgo failed, and go build shows why")
	case listed == nil:
		return nil, errors.New("the go command did not list it")
	case listed.Export != "":
		return p.exportData.Import(path)
	case listed.Error != nil && p.sourcePaths(listed) == nil:
		return nil, errors.New(strings.TrimSpace(listed.Error.Err)) // the go command's message has the remedy
	case listed.types != nil && !listed.types.Complete():
		return nil, errors.New("import cycle not allowed")
	default:
		p.check(listed)
		return listed.types, nil
	}
}
