package annotations

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/load"
)

// Notes holds what the comments of one declaration say.
type Notes struct {
	Doc        string // the doc comment, turned into a description
	Directives Directives
	Keywords   Keywords // from all of its //mcp:schema directives
	Place      Place    // 0 for a function that is not served
	Pos        token.Position
	TagPos     token.Position
}

// Reader reads annotations on demand and reports each mistake once.
type Reader struct {
	program  *load.Program
	diags    *diag.List
	notes    map[*load.Decl]*Notes
	seen     map[*ast.CommentGroup]bool
	errorsOf map[*load.Package][]Error
}

// NewReader returns a reader for all the packages of a program.
func NewReader(program *load.Program, diags *diag.List) *Reader {
	return &Reader{program, diags, map[*load.Decl]*Notes{}, map[*ast.CommentGroup]bool{}, map[*load.Package][]Error{}}
}

// Of returns the notes on a type, constant or field of any package.
func (r *Reader) Of(obj types.Object) *Notes {
	if decl := r.program.Decl(obj); decl != nil {
		return r.decl(decl)
	}
	pos := r.program.Position(obj.Pos())
	return &Notes{Pos: pos, TagPos: pos}
}

// FileOf returns the file that declares obj. It is empty for the standard library.
func (r *Reader) FileOf(obj types.Object) *ast.File {
	if decl := r.program.Decl(obj); decl != nil {
		return decl.File.Syntax
	}
	return new(ast.File)
}

// DefinedAs returns the U of the declaration type T U, as it is written. It returns nil for the standard library.
func (r *Reader) DefinedAs(t *types.TypeName) ast.Expr {
	if decl := r.program.Decl(t); decl != nil {
		if spec, ok := decl.Node.(*ast.TypeSpec); ok {
			return spec.Type
		}
	}
	return nil
}

var declPlaces = map[load.DeclKind]Place{load.Type: onType, load.Var: onVar, load.Field: onField}

func (r *Reader) decl(decl *load.Decl) *Notes {
	if notes := r.notes[decl]; notes != nil {
		return notes
	}
	notes := &Notes{Place: declPlaces[decl.Kind], Pos: decl.Pos, TagPos: decl.TagPos}
	directives := r.directives(decl.Doc)
	for _, d := range directives {
		if decl.Kind == load.Func && notes.Place == 0 && d.Serves {
			notes.Place = d.On
		}
	}
	if decl.Kind == load.Func && notes.Place == 0 && directives != nil && directives[0].On&onFunc != 0 {
		r.diags.Addf(directives[0].Pos, diag.Directive, "%s has no effect, since %s is not served; add //mcp:tool, //mcp:resource or //mcp:prompt", directives[0], decl.Name)
	} else {
		notes.Directives = parseDirectives(directives, notes.Place, r.diags)
	}
	for _, keywords := range Schema.Values(notes.Directives) {
		notes.Keywords = notes.Keywords.Join(keywords, r.diags)
	}
	name := decl.Name.Name
	notes.Doc = cmp.Or(describe(decl.Doc.Text(), name), describe(decl.Trailing.Text(), name))
	r.notes[decl] = notes
	return notes
}

// directives returns the directives in a comment, with their arguments not yet parsed.
func (r *Reader) directives(group *ast.CommentGroup) (ds Directives) {
	if group == nil {
		return nil
	}
	r.seen[group] = true
	for _, c := range group.List {
		pos := r.program.Position(c.Pos())
		if d, err := readComment(c.Text); err != nil {
			r.diags.Addf(pos, diag.Directive, "%v", err)
		} else if d != nil {
			d.Pos = pos
			ds = append(ds, *d)
		}
	}
	return ds
}

// Brief formats a position as file.go:line, for a message that mentions a second place.
func Brief(pos token.Position) string {
	pos.Filename, pos.Column = filepath.Base(pos.Filename), 0
	return pos.String()
}

// IsStandard calls [load.Program.IsStandard].
func (r *Reader) IsStandard(pkg *types.Package) bool { return r.program.IsStandard(pkg) }

// Scope calls [load.Program.Scope].
func (r *Reader) Scope(pkg *types.Package) (*types.Scope, error) { return r.program.Scope(pkg) }

// Position resolves a position in any loaded file.
func (r *Reader) Position(pos token.Pos) token.Position { return r.program.Position(pos) }
