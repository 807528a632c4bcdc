package load

import (
	"context"
	"errors"
	"fmt"
	"go/build"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// includedPath returns the import path of the package that an //mcp:include names in the package from.
func includedPath(from, name string) string {
	if build.IsLocalImport(name) {
		return path.Join(from, name)
	}
	return name
}

// includeLine finds the packages to load before any file is parsed. If it matches
// text that is not a directive, the only cost is a package that is loaded in vain.
var includeLine = regexp.MustCompile(DirectivePrefix + `include[ \t]+"?([^\s"]+)`)

// listIncluded finds the packages that the given ones include, directly or not, with all that they import.
func (p *Program) listIncluded(ctx context.Context, including []*listedPackage) (included []*listedPackage, err error) {
	for len(including) > 0 {
		var importPaths []string
		for _, listed := range including {
			importPaths = append(importPaths, p.includedPaths(listed)...)
		}
		// After the first run the generated code imports them, so they are listed already.
		unlisted := slices.DeleteFunc(slices.Clone(importPaths), func(importPath string) bool { return p.listed[importPath] != nil })
		list, err := p.goList(ctx, []string{"-deps", "-json=" + listedFields}, unlisted)
		if err != nil {
			return nil, err
		}
		for _, listed := range list {
			if p.listed[listed.ImportPath] == nil {
				listed.DepOnly, p.listed[listed.ImportPath] = true, listed
			}
		}
		including = nil
		for _, importPath := range importPaths {
			if listed := p.listed[importPath]; listed != nil && listed.Module != nil && listed.DepOnly && !listed.included {
				listed.included = true
				including = append(including, listed)
			}
		}
		included = append(included, including...)
	}
	return included, nil
}

func (p *Program) includedPaths(listed *listedPackage) (importPaths []string) {
	for _, file := range p.sourcePaths(listed) {
		src, _ := os.ReadFile(file) // parsing reports the error
		for _, match := range includeLine.FindAllSubmatch(src, -1) {
			if importPath := includedPath(listed.ImportPath, string(match[1])); module.CheckImportPath(importPath) == nil && !strings.Contains(importPath, "...") {
				importPaths = append(importPaths, importPath)
			}
		}
	}
	return importPaths
}

// Included returns the package that an //mcp:include of pkg names. The error ends with a remedy.
func (pkg *Package) Included(name string) (*Package, error) {
	importPath := includedPath(pkg.Path, name)
	if found := pkg.program.loaded[importPath]; found != nil {
		return found, nil
	}
	switch listed := pkg.program.listed[importPath]; {
	case build.IsLocalImport(name):
		return nil, fmt.Errorf("this module has no Go package at %s; give its folder from here, or the import path of a package in another module", name)
	case listed != nil && listed.Error != nil && strings.Contains(name, "."):
		return nil, errors.New(strings.Join(strings.Fields(listed.Error.Err), " ")) // the go command's message has the remedy
	}
	return nil, fmt.Errorf("%s is not a package that can be included; write ./%[1]s for a folder, or else the whole import path", name)
}

// Imports reports whether pkg imports another package, directly or not.
func (pkg *Package) Imports(other *Package) bool {
	p := pkg.program
	return slices.Contains(p.dependenciesOf(p.listed[pkg.Path], func(*listedPackage) bool { return true }), p.listed[other.Path])
}
