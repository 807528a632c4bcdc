package load

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"go/types"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// DirectivePrefix begins each comment that is a directive.
const DirectivePrefix = "//mcp:"

// File is a source file with its declarations. These hold what types and export
// data lack: comments, and the columns of names and tags.
type File struct {
	Path       string
	Syntax     *ast.File
	Constraint string // from //go:build, cgo and the file's name; empty if every build has the file
	Decls      []*Decl

	parseError error
}

// IsTest reports whether f belongs to the package's tests.
func (f *File) IsTest() bool { return isTestFile(f.Path) }

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

func (f *File) hasDirective() bool {
	return slices.ContainsFunc(f.Syntax.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, DirectivePrefix) })
	})
}

// Decl is one declared name: a function, type, constant, variable, field or interface method.
type Decl struct {
	Name     *ast.Ident
	Node     ast.Node // *ast.FuncDecl, *ast.TypeSpec, *ast.ValueSpec or *ast.Field
	Pos      token.Position
	TagPos   token.Position // the position of a field's tag, or else the same as Pos
	Doc      *ast.CommentGroup
	Trailing *ast.CommentGroup
	Kind     DeclKind
	TopLevel bool // declared in the package's scope
	File     *File
}

// DeclKind says what a [Decl] declares.
type DeclKind int

// The kinds of declaration.
const (
	Func DeclKind = iota // a function, a method or an interface method
	Type
	Const
	Var
	Field
)

// declKey identifies a declaration by as much as export data records of it. Export
// data has no columns. It takes the file from line directives, but not the line.
type declKey struct {
	file string
	line int
	name string
}

func (p *Program) declKey(dir string, pos token.Pos, name string) declKey {
	// With -trimpath, only the base name of the file is real.
	return declKey{filepath.Join(dir, filepath.Base(p.Position(pos).Filename)), p.fset.PositionFor(pos, false).Line, name}
}

// Decl returns the declaration of a package-level object, method or field, and
// parses its file if need be. It returns nil for the standard library, whose
// comments are written for Go programmers and would not help a model.
func (p *Program) Decl(obj types.Object) *Decl {
	if p.IsStandard(obj.Pkg()) || !obj.Pos().IsValid() {
		return nil
	}
	listed := p.listed[obj.Pkg().Path()]
	key := p.declKey(listed.Dir, obj.Pos(), obj.Name())
	if p.decls[key] == nil {
		// If no file has that name, then a line directive in any of them may have given it.
		paths := p.sourcePaths(listed)
		if slices.Contains(paths, key.file) {
			paths = []string{key.file}
		}
		p.parseFiles(listed.Dir, paths...)
	}
	return p.decls[key]
}

// IsStandard reports whether pkg is in the standard library. That includes nil,
// the package of predeclared types such as error.
func (p *Program) IsStandard(pkg *types.Package) bool {
	return pkg == nil || p.listed[pkg.Path()] == nil || p.listed[pkg.Path()].Module == nil
}

// index fills in the constraint and declarations of a file that has just been parsed.
func (p *Program) index(dir string, f *File) {
	syntax := f.Syntax
	if filepath.Dir(f.Path) != dir {
		f.Path = p.Position(syntax.Package).Filename // cgo's output names its source in a line directive
	}
	f.Constraint = buildConstraint(f.Path, syntax)
	add := func(d Decl, names ...*ast.Ident) {
		for _, name := range names {
			d.Name, d.Pos, d.File = name, p.Position(name.Pos()), f
			decl := d
			decl.TagPos = cmp.Or(d.TagPos, d.Pos)
			f.Decls = append(f.Decls, &decl)
			key := p.declKey(dir, name.Pos(), name.Name)
			p.decls[key] = cmp.Or(p.decls[key], &decl)
		}
	}
	var groupDoc *ast.CommentGroup // the comment above const, var or type, if it documents a single spec
	var valueKind DeclKind
	for node := range ast.Preorder(syntax) {
		switch n := node.(type) {
		case *ast.FuncDecl:
			add(Decl{Node: n, Doc: n.Doc, Kind: Func, TopLevel: n.Recv == nil}, n.Name)
		case *ast.GenDecl:
			groupDoc, valueKind = nil, Var
			if n.Tok == token.CONST {
				valueKind = Const
			}
			if len(n.Specs) == 1 {
				groupDoc = n.Doc
			}
		case *ast.TypeSpec:
			add(Decl{Node: n, Doc: cmp.Or(n.Doc, groupDoc), Trailing: n.Comment, Kind: Type, TopLevel: true}, n.Name)
		case *ast.ValueSpec:
			add(Decl{Node: n, Doc: cmp.Or(n.Doc, groupDoc), Trailing: n.Comment, Kind: valueKind, TopLevel: true}, n.Names...)
		case *ast.InterfaceType:
			for _, m := range n.Methods.List {
				add(Decl{Node: m, Doc: m.Doc, Trailing: m.Comment, Kind: Func}, m.Names...)
			}
		case *ast.StructType:
			for _, field := range n.Fields.List {
				d := Decl{Node: field, Doc: field.Doc, Trailing: field.Comment, Kind: Field}
				if field.Tag != nil {
					d.TagPos = p.Position(field.Tag.Pos())
				}
				add(d, fieldNames(field)...)
			}
		}
	}
}

func fieldNames(field *ast.Field) []*ast.Ident {
	if name := baseName(field.Type); field.Names == nil && name != nil {
		return []*ast.Ident{name}
	}
	return field.Names
}

// baseName returns the T in a type such as *pkg.T[X].
func baseName(t ast.Expr) *ast.Ident {
	switch t := t.(type) {
	case *ast.Ident:
		return t
	case *ast.StarExpr:
		return baseName(t.X)
	case *ast.SelectorExpr:
		return t.Sel
	case *ast.IndexExpr:
		return baseName(t.X)
	case *ast.IndexListExpr:
		return baseName(t.X)
	}
	return nil
}

// QualifiedName returns T.M for a method, and the plain name for anything else.
func (d *Decl) QualifiedName() string {
	if fn, ok := d.Node.(*ast.FuncDecl); ok && fn.Recv.NumFields() > 0 {
		return baseName(fn.Recv.List[0].Type).String() + "." + d.Name.Name
	}
	return d.Name.Name
}

func buildConstraint(path string, syntax *ast.File) string {
	var all constraint.Expr
	and := func(x constraint.Expr) {
		if all != nil {
			x = &constraint.AndExpr{X: all, Y: x}
		}
		all = x
	}
	for _, group := range syntax.Comments {
		for _, c := range group.List {
			if c.Pos() < syntax.Package && constraint.IsGoBuild(c.Text) {
				if x, err := constraint.Parse(c.Text); err == nil {
					and(x)
				}
			}
		}
	}
	if slices.ContainsFunc(syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		and(&constraint.TagExpr{Tag: "cgo"})
	}
	for _, tag := range platformOf(filepath.Base(path)) {
		and(&constraint.TagExpr{Tag: tag})
	}
	if all == nil {
		return ""
	}
	return all.String()
}

// platformOf returns the GOOS and GOARCH that a file's name limits it to. Only
// go/build knows the valid values, so this tries the last words of the name as
// build tags until go/build accepts the file.
func platformOf(name string) []string {
	words := strings.Split(strings.TrimSuffix(strings.TrimSuffix(name, ".go"), "_test"), "_")
	for n := 0; n < len(words); n++ {
		noPlatform := build.Context{
			BuildTags: words[len(words)-n:],
			OpenFile:  func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil },
		}
		if ok, _ := noPlatform.MatchFile("", name); ok {
			return noPlatform.BuildTags
		}
	}
	return nil
}
