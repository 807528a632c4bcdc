package load

import (
	"cmp"
	"errors"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Package is a package that matched the patterns or is included, or one of its [Program.Dependencies].
type Package struct {
	Path, Name     string
	Dir, ModuleDir string
	Tags           []string
	Own            bool // it is in the main module or the workspace

	// Types and Info may be nil if no file of this build has a directive.
	Types *types.Package
	Info  *types.Info
	// Files are the files of this build.
	Files []*File
	// OtherFiles are the test files and those that build constraints exclude.
	OtherFiles []*File
	// SyntaxErrors holds the first error of each file, in the package and in its dependencies.
	SyntaxErrors []scanner.Error

	program      *Program
	inOtherFiles map[string]bool // the qualified names that other builds declare
}

func (p *Program) newPackage(listed *listedPackage) *Package {
	pkg := &Package{
		Path: listed.ImportPath, Name: listed.Name, Dir: listed.Dir, Tags: p.cfg.Tags, Own: listed.isOwn(),
		ModuleDir: cmp.Or(listed.Module.Dir, listed.vendoredModuleDir()),
		Types:     listed.types, Info: listed.info, program: p,
	}
	for _, file := range listed.files {
		if filepath.Dir(file.Path) == pkg.Dir { // the others hold cgo's own declarations
			pkg.Files = append(pkg.Files, file)
		}
	}
	p.addOtherFiles(pkg)

	// A syntax error in an imported package could hide some of a struct's fields.
	isParsed := func(imported *listedPackage) bool { return imported.isOwn() || imported.files != nil }
	for _, source := range append(p.dependenciesOf(listed, isParsed), listed) {
		pkg.SyntaxErrors = append(pkg.SyntaxErrors, p.syntaxErrors(source)...)
	}
	return pkg
}

// syntaxErrors returns an error for each parsed file of which the type checker would miss some or all.
func (p *Program) syntaxErrors(listed *listedPackage) (errs []scanner.Error) {
	for _, file := range listed.files {
		list, isList := errors.AsType[scanner.ErrorList](file.parseError)
		switch name := file.Syntax.Name; {
		case isList:
			errs = append(errs, *list[0]) // the others mostly follow from it
		case file.parseError != nil:
			errs = append(errs, scanner.Error{Pos: token.Position{Filename: file.Path, Line: 1}, Msg: file.parseError.Error()})
		case name.Name != listed.Name:
			errs = append(errs, scanner.Error{Pos: p.Position(name.Pos()), Msg: "package " + name.Name + " is in the folder of package " + listed.Name})
		}
	}
	return errs
}

// AllFiles returns Files followed by OtherFiles.
func (pkg *Package) AllFiles() []*File { return slices.Concat(pkg.Files, pkg.OtherFiles) }

func (p *Program) addOtherFiles(pkg *Package) {
	built := map[string]bool{p.cfg.Output: true}
	for _, file := range pkg.Files {
		built[filepath.Base(file.Path)] = true
	}
	var paths []string
	entries, _ := os.ReadDir(pkg.Dir) // the go command has just read it
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && filepath.Ext(name) == ".go" && !built[name] && name[0] != '_' && name[0] != '.' {
			paths = append(paths, filepath.Join(pkg.Dir, name))
		}
	}
	pkg.inOtherFiles = map[string]bool{}
	for _, file := range p.parseFiles(pkg.Dir, paths...) {
		if file.Constraint == "ignore" {
			continue
		}
		pkg.OtherFiles = append(pkg.OtherFiles, file)
		for _, decl := range file.Decls {
			if !file.IsTest() && decl.Kind != Field && decl.Name.Name != "_" {
				pkg.inOtherFiles[decl.QualifiedName()] = true
			}
		}
	}
}

// Constraint returns the build constraint that code needs in order to use decl.
// It is empty if the other builds have their own declaration of that name.
func (pkg *Package) Constraint(decl *Decl) string {
	if pkg.inOtherFiles[decl.QualifiedName()] {
		return ""
	}
	return decl.File.Constraint
}

// TypeError returns the type checker's message about a line. If there is none, it
// returns the file's first failed import, since the checker reports no use of one.
func (pkg *Package) TypeError(line token.Position) string {
	var importError string
	for _, err := range pkg.program.typeErrors {
		switch pos := err.Fset.Position(err.Pos); {
		case pos.Filename != line.Filename:
		case pos.Line == line.Line:
			return err.Msg
		case importError == "" && strings.HasPrefix(err.Msg, importFailure):
			// The checker writes "could not import PATH (REASON)", and the reason may have several lines.
			failure, reason, _ := strings.Cut(strings.TrimSuffix(err.Msg, ")"), " (")
			importError = failure + ": " + strings.Join(strings.Fields(reason), " ")
		}
	}
	return importError
}

// Declared returns the package's top-level declarations by name, from the files of every build.
func (pkg *Package) Declared() map[string]*Decl {
	names := map[string]*Decl{}
	for _, file := range slices.Concat(pkg.OtherFiles, pkg.Files) {
		for _, decl := range file.Decls {
			if decl.TopLevel && file.Syntax.Name.Name == pkg.Name {
				names[decl.Name.Name] = decl
			}
		}
	}
	return names
}

// Imported returns the names of the imports in the files of every build, with
// their positions. Go allows no top-level declaration to have one of these names.
func (pkg *Package) Imported() map[string]token.Pos {
	names := map[string]token.Pos{}
	for _, file := range slices.Concat(pkg.OtherFiles, pkg.Files) {
		for _, spec := range file.Syntax.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			name := path.Base(importPath)
			if spec.Name != nil {
				name = spec.Name.Name
			} else if imported := pkg.program.listed[importPath]; imported != nil && imported.Name != "" {
				name = imported.Name
			}
			if file.Syntax.Name.Name == pkg.Name {
				names[name] = spec.Pos()
			}
		}
	}
	return names
}

// CanImport reports whether Go's rule for internal packages lets pkg import a package.
func (pkg *Package) CanImport(importPath string) bool {
	i := strings.LastIndex("/"+importPath+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(pkg.Path+"/", importPath[:i])
}
