package load

import (
	"bytes"
	"maps"
	"os"
	"slices"
)

// Dependencies returns the packages that pkg imports and, within the user's own
// modules, those that they import in turn. They have no types. They have files
// only if one of those might hold a directive.
func (p *Program) Dependencies(pkg *Package) (found []*Package) {
	for _, listed := range p.dependenciesOf(p.listed[pkg.Path], (*listedPackage).isOwn) {
		if p.dependencies[listed.ImportPath] == nil {
			p.dependencies[listed.ImportPath] = p.newDependency(listed)
		}
		found = append(found, p.dependencies[listed.ImportPath])
	}
	return found
}

// dependenciesOf returns the imports of root, and those of each import that follow accepts.
func (p *Program) dependenciesOf(root *listedPackage, follow func(*listedPackage) bool) []*listedPackage {
	found := map[*listedPackage]bool{}
	var visit func(listed *listedPackage)
	visit = func(listed *listedPackage) {
		for _, imported := range p.imports(listed) {
			if imported.Module != nil && imported != root && !found[imported] {
				found[imported] = true
				if follow(imported) {
					visit(imported)
				}
			}
		}
	}
	visit(root)
	return slices.SortedFunc(maps.Keys(found), byImportPath)
}

func (p *Program) newDependency(listed *listedPackage) *Package {
	pkg := &Package{Path: listed.ImportPath, Name: listed.Name, Dir: listed.Dir, Own: listed.isOwn()}
	marker := []byte(DirectivePrefix)
	if pkg.Own {
		marker = []byte("mcp") // misspelt directives are reported in the user's own packages
	}
	mightHoldDirective := func(path string) bool {
		src, _ := os.ReadFile(path) // the go command has just read it
		return bytes.Contains(src, marker)
	}
	if slices.ContainsFunc(p.sourcePaths(listed), mightHoldDirective) {
		p.parse(listed)
		pkg.Files = listed.files
		p.addOtherFiles(pkg)
	}
	return pkg
}
