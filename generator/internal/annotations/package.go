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

// Package holds the annotations of one package.
type Package struct {
	*load.Package
	// Directives holds those that apply to the whole package, apart from //mcp:allow.
	Directives Directives
	Server     *Notes   // the declaration that has //mcp:server, or nil
	Allowed    []string // the rules that are silenced for the whole package
	Funcs      []Func
	Errors     []Error
	// TypeNames holds the annotated types and aliases.
	TypeNames []*types.TypeName
	// ExcludesFuncs is true if build constraints exclude some of the served functions.
	ExcludesFuncs bool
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
	Object  types.Object // nil if its package is imported only indirectly
}

// Package reads a package's annotations. It looks at every comment there and in
// the user's packages that it imports, so that no directive is silently ignored.
func (r *Reader) Package(source *load.Package) *Package {
	pkg := &Package{Package: source}
	for _, clause := range r.check(source) {
		pkg.Allowed = append(pkg.Allowed, clause.Directives.Allowed()...)
		r.addPackageDirectives(pkg, clause)
	}
	for _, file := range source.Files {
		for _, decl := range file.Decls {
			r.collect(pkg, decl)
		}
	}
	r.checkExcludedFiles(pkg)
	if pkg.Serves() {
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

// check reports the mistakes that can be found without types. It returns the
// notes on the package clause of each file.
func (r *Reader) check(source *load.Package) (clauses []*Notes) {
	serves := false
	for _, file := range source.AllFiles() {
		clause := &Notes{
			Doc:        describe(file.Syntax.Doc.Text(), "Package "+source.Name, "Command "+path.Base(source.Path)),
			Directives: parseDirectives(r.directives(file.Syntax.Doc), onPackage, r.diags),
			Place:      onPackage,
		}
		clauses = append(clauses, clause)
		all := []*Notes{clause}
		for _, decl := range file.Decls {
			all = append(all, r.decl(decl))
		}
		for _, notes := range all {
			serves = serves || notes.Place&onFunc != 0 || Include.In(notes.Directives)
			r.checkIncludes(file, notes.Directives)
		}
	}
	for _, file := range source.AllFiles() {
		for _, decl := range file.Decls {
			ds := r.decl(decl).Directives
			switch {
			case ds == nil:
			case file.IsTest():
				r.diags.Addf(ds[0].Pos, diag.Directive, "%s has no effect in a test file; move %s to another file", ds[0], decl.Name)
			case serves:
			case decl.Name.Name == "_":
				r.diags.Addf(ds[0].Pos, diag.Directive, "%s on a blank declaration has no effect in a package that serves nothing; move both to the package that serves", ds[0])
			case PublicError.In(ds) && !decl.Name.IsExported():
				r.diags.Addf(decl.Pos, diag.Directive, "%s is out of reach of the package that serves, so //mcp:error has no effect; export it", decl.Name)
			}
		}
		for _, group := range file.Syntax.Comments {
			if !r.seen[group] {
				for _, d := range r.directives(group) {
					reportUnattached(d, group, file.Syntax, r.diags)
				}
			}
		}
	}
	r.checkMembers(source, clauses, serves)
	return clauses
}

// collect adds a declaration to pkg if it has directives.
func (r *Reader) collect(pkg *Package, decl *load.Decl) {
	notes := r.decl(decl)
	if notes.Directives == nil {
		return
	}
	r.addPackageDirectives(pkg, notes)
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
	if PublicError.In(notes.Directives) {
		pkg.Errors = append(pkg.Errors, Error{notes, decl, pkg.Package, errorObject(pkg, decl, obj)})
	}
}

// errorObject returns pkg.Err for the declaration var _ = pkg.Err, and otherwise obj.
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

// addPackageDirectives collects the directives of a declaration that apply to the whole package.
func (r *Reader) addPackageDirectives(pkg *Package, notes *Notes) {
	for _, d := range notes.Directives {
		first, repeated := pkg.Directives.first(d.DirectiveSpec)
		switch {
		case !d.PackageWide && notes.Place != onPackage || d.DirectiveSpec == Allow.spec:
		case repeated && !d.Repeats:
			r.diags.Addf(d.Pos, diag.Directive, "%s is already given at %s; keep one", d, Brief(first.Pos))
		default:
			pkg.Directives = append(pkg.Directives, d)
		}
	}
	if pkg.Server == nil && Server.In(notes.Directives) {
		pkg.Server = notes
		pkg.Allowed = append(pkg.Allowed, notes.Directives.Allowed()...)
	}
}

// exportedErrors returns a dependency's public errors. It reads each dependency only once.
func (r *Reader) exportedErrors(dependency *load.Package) []Error {
	errs, ok := r.errorsOf[dependency]
	if ok {
		return errs
	}
	if dependency.Own {
		r.check(dependency)
	}
	for _, file := range dependency.Files {
		for _, decl := range file.Decls {
			if decl.TopLevel && decl.Kind != load.Func && decl.Name.IsExported() && PublicError.In(r.decl(decl).Directives) {
				errs = append(errs, Error{r.decl(decl), decl, dependency, nil})
			}
		}
	}
	r.errorsOf[dependency] = errs
	return errs
}

// checkExcludedFiles reports annotated declarations that only other builds have.
func (r *Reader) checkExcludedFiles(pkg *Package) {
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
			// A type that this build lacks cannot be used, so its directives do not matter. The
			// exceptions are those that apply to the server, to its settings, to errors or to another package's type.
			ds := notes.Directives
			matters := served || pkg.Serves() && (PublicError.In(ds) || Server.In(ds) || Config.In(ds) || ds != nil && decl.Name.Name == "_")
			if !matters || file.IsTest() || built[decl.QualifiedName()] {
				continue
			}
			pkg.ExcludesFuncs = pkg.ExcludesFuncs || served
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
