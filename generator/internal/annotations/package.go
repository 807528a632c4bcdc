package annotations

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/load"
)

// Package is the annotations of one package.
type Package struct {
	*load.Package
	Server *Notes // where //mcp:server stands, if anywhere
	// Outputs holds the directives that ask for more files, such as //mcp:docs.
	Outputs Directives
	Allowed []string
	Funcs   []Func
	Errors  []Error
	// TypeNames holds the annotated types and aliases.
	TypeNames []*types.TypeName
	// LeftOut is set if this build leaves out files with annotated functions.
	LeftOut bool
}

// Func is an annotated function.
type Func struct {
	*Notes
	Object *types.Func
	Decl   *load.Decl
}

// Error is an error variable or type that is annotated as public.
type Error struct {
	*Notes
	Decl    *load.Decl
	Package *load.Package
	Object  types.Object // nil in a package that is imported only indirectly, whose types are not loaded
}

// Package reads every comment of a package, and of the user's packages that it
// relies on, so that no directive goes unnoticed.
func (r *Reader) Package(source *load.Package) *Package {
	pkg := &Package{Package: source}
	for _, clause := range r.check(source) {
		pkg.Allowed = append(pkg.Allowed, clause.Directives.Allowed()...)
		r.server(pkg, clause)
	}
	for _, file := range source.Files {
		for _, decl := range file.Decls {
			r.collect(pkg, decl)
		}
	}
	r.outsideBuild(pkg)
	if pkg.Funcs != nil {
		for _, dependency := range r.program.Dependencies(source) {
			pkg.importErrors(r.exportedErrors(dependency))
		}
	}
	return pkg
}

func (pkg *Package) importErrors(errs []Error) {
	for _, e := range errs {
		for _, imported := range pkg.Types.Imports() {
			if imported.Path() == e.Package.Path {
				e.Object = imported.Scope().Lookup(e.Decl.Name.Name)
			}
		}
		if pkg.CanImport(e.Package.Path) {
			pkg.Errors = append(pkg.Errors, e)
		}
	}
}

// check reports the mistakes that need no types to be seen, and returns the
// notes on the package clauses.
func (r *Reader) check(source *load.Package) (clauses []*Notes) {
	serves := slices.ContainsFunc(source.AllFiles(), func(file *load.File) bool {
		return slices.ContainsFunc(file.Decls, func(decl *load.Decl) bool { return r.decl(decl).Place&onFunc != 0 })
	})
	for _, file := range source.AllFiles() {
		clause := &Notes{
			Doc:        describe(file.Syntax.Doc.Text(), "Package "+source.Name, "Command "+path.Base(source.Path)),
			Directives: keepPlaced(r.directives(file.Syntax.Doc), onPackage, r.diags),
		}
		clauses = append(clauses, clause)
		for _, decl := range file.Decls {
			ds := r.decl(decl).Directives
			ds.Keywords(r.diags) // even of a type that nothing uses
			switch {
			case ds == nil:
			case file.IsTest():
				r.diags.Addf(ds[0].Pos, diag.Directive, "%s has no effect in a test file; move %s to another file", ds[0], decl.Name)
			case serves:
			case decl.Name.Name == "_":
				r.diags.Addf(ds[0].Pos, diag.Directive, "%s on a blank declaration has no effect in a package that serves nothing; move both to the package that serves", ds[0])
			case ds.Has("error") && !decl.Name.IsExported():
				r.diags.Addf(decl.Pos, diag.Directive, "%s is out of reach of the package that serves, so //mcp:error has no effect; export it", decl.Name)
			}
		}
		for _, group := range file.Syntax.Comments {
			if !r.read[group] {
				for _, d := range r.directives(group) {
					stray(d, group, file.Syntax, r.diags)
				}
			}
		}
	}
	r.checkMembers(source, clauses, serves)
	return clauses
}

func (r *Reader) collect(pkg *Package, decl *load.Decl) {
	notes := r.decl(decl)
	if notes.Directives == nil {
		return
	}
	r.server(pkg, notes)
	obj := pkg.Info.Defs[decl.Name]
	switch obj := obj.(type) {
	case nil:
		r.diags.Addf(decl.Pos, diag.Source, "%s is declared twice; remove one", decl.Name)
		return
	case *types.Func:
		pkg.Funcs = append(pkg.Funcs, Func{notes, obj, decl})
	case *types.TypeName:
		pkg.TypeNames = append(pkg.TypeNames, obj)
	}
	if notes.Directives.Has("error") {
		pkg.Errors = append(pkg.Errors, Error{notes, decl, pkg.Package, errorObject(pkg, decl, obj)})
	}
}

// errorObject looks through var _ = pkg.Err.
func errorObject(pkg *Package, decl *load.Decl, obj types.Object) types.Object {
	spec, ok := decl.Node.(*ast.ValueSpec)
	if !ok || obj.Name() != "_" {
		return obj
	}
	for i, value := range spec.Values {
		if selector, ok := value.(*ast.SelectorExpr); ok {
			value = selector.Sel
		}
		if name, ok := value.(*ast.Ident); ok && i == slices.Index(spec.Names, decl.Name) && pkg.Info.Uses[name] != nil {
			return pkg.Info.Uses[name]
		}
	}
	return obj
}

func (r *Reader) server(pkg *Package, notes *Notes) {
	for _, d := range notes.Directives {
		if d.On != onPackage|onType || d.Name == "server" {
			continue
		}
		if first, ok := pkg.Outputs.Get(d.Name); ok {
			r.diags.Addf(d.Pos, diag.Directive, "%s is already given at %s; keep one", d, Brief(first.Pos))
		} else {
			pkg.Outputs = append(pkg.Outputs, d)
		}
	}
	d, ok := notes.Directives.Get("server")
	switch {
	case !ok:
	case pkg.Server != nil:
		first, _ := pkg.Server.Directives.Get("server")
		r.diags.Addf(d.Pos, diag.Directive, "the server is already named at %s; keep one", Brief(first.Pos))
	default:
		pkg.Server = notes
		pkg.Allowed = append(pkg.Allowed, notes.Directives.Allowed()...)
	}
}

// exportedErrors reads a dependency once, for all the packages that import it.
func (r *Reader) exportedErrors(dependency *load.Package) []Error {
	errs, ok := r.exported[dependency]
	if ok {
		return errs
	}
	if dependency.Own {
		r.check(dependency)
	}
	for _, file := range dependency.Files {
		for _, decl := range file.Decls {
			if decl.TopLevel && decl.Kind != load.Func && decl.Name.IsExported() && r.decl(decl).Directives.Has("error") {
				errs = append(errs, Error{r.decl(decl), decl, dependency, nil})
			}
		}
	}
	r.exported[dependency] = errs
	return errs
}

// outsideBuild reports annotations that this build has no version of.
func (r *Reader) outsideBuild(pkg *Package) {
	built := map[string]bool{}
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			if r.decl(decl).Directives != nil && decl.Name.Name != "_" {
				built[decl.QualifiedName()] = true
			}
		}
	}
	for _, file := range pkg.OtherFiles {
		for _, decl := range file.Decls {
			notes := r.decl(decl)
			served := notes.Place&onFunc != 0
			// A type's directives matter only where the type is, unless it speaks for another.
			ds := notes.Directives
			matters := served || pkg.Funcs != nil && (ds.Has("error") || ds.Has("server") || ds != nil && decl.Name.Name == "_")
			if !matters || file.IsTest() || built[decl.QualifiedName()] {
				continue
			}
			pkg.LeftOut = pkg.LeftOut || served
			pkg.Report(r.diags, notes, ds[0].Pos, diag.BuildTags,
				"%s is left out, since its file needs %s; pass -tags, or move it to a file that every build has", decl.Name, file.Constraint)
		}
	}
}

// Report adds a finding about a declaration, unless it or the package allows the rule.
func (pkg *Package) Report(diags *diag.List, on *Notes, pos token.Position, rule *diag.Rule, format string, args ...any) {
	if !slices.Contains(pkg.Allowed, rule.Name) && !slices.Contains(on.Directives.Allowed(), rule.Name) {
		diags.Addf(pos, rule, format, args...)
	}
}
