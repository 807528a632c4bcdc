package annotations

import (
	"go/ast"
	"go/token"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Place is a set of the kinds of declaration on which a directive can stand.
type Place uint

// The places. Which of the last four a function is depends on the directive that serves it.
const (
	onPackage Place = 1 << iota
	onType
	onVar
	onField
	OnTool
	OnResource
	OnPrompt
	OnCompletion

	onEntry  = OnTool | OnResource | OnPrompt
	onFunc   = onEntry | OnCompletion
	anywhere = onPackage | onType | onVar | onField | onFunc
)

// placeNames is in the order of the constants.
var placeNames = []string{"the package clause", "a type", "a variable", "a field", "a tool", "a resource", "a prompt", "a completion"}

func (p Place) String() string {
	if p == anywhere {
		return "any declaration"
	}
	var names []string
	for i, name := range placeNames {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// parseDirectives parses the arguments of a declaration's directives. It reports
// and drops each one that does not belong in this place or is wrongly repeated.
func parseDirectives(ds Directives, place Place, diags *diag.List) (kept Directives) {
	for _, d := range ds {
		first, repeated := kept.first(d.DirectiveSpec)
		switch {
		case d.Serves && place&onFunc&^d.On != 0:
			diags.Addf(d.Pos, diag.Directive, "a function is served in one way only; put %s on a second function that calls this one", d)
		case d.On&place == 0:
			reportMisplaced(d, place, diags)
		case repeated && !d.Repeats:
			diags.Addf(d.Pos, diag.Directive, "%s is already on line %d; keep one", d, first.Pos.Line)
		default:
			d.value = d.parse(&arguments{&d, diags})
			kept = append(kept, d)
		}
	}
	return kept
}

// reportMisplaced reports a directive that does not belong in a place. The
// place is 0 if the comment documents nothing.
func reportMisplaced(d Directive, place Place, diags *diag.List) {
	remedy := "put it in the doc comment of " + d.On.String()
	switch {
	case d.Serves:
		remedy = "put it in the doc comment of a function, method or interface method"
	case place == onField && d.FieldsUseTag:
		remedy = "give a field its keywords in a jsonschema tag"
	}
	if place == 0 {
		remedy += ", with no blank line between"
	}
	diags.Addf(d.Pos, diag.Directive, "%s has no effect here; %s", d, remedy)
}

// reportUnattached reports a directive whose comment documents no declaration that mcpgen reads.
func reportUnattached(d Directive, comment *ast.CommentGroup, file *ast.File, diags *diag.List) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Pos() < comment.Pos() && comment.End() < decl.End() {
				diags.Addf(d.Pos, diag.Directive, "%s has no effect inside a function; put it on a declaration at the top level", d)
				return
			}
		case *ast.GenDecl:
			if decl.Doc == comment && (decl.Tok == token.VAR && d.On&onVar != 0 || decl.Tok == token.TYPE && d.On&onType != 0) {
				diags.Addf(d.Pos, diag.Directive, "%s has no effect on a group; put it on each declaration inside that it is meant for", d)
				return
			}
		}
	}
	reportMisplaced(d, 0, diags)
}
