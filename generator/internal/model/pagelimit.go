package model

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file finds or adds the argument that limits the items on a page.

// findLimit sets Page.Limit to the function's own argument of that name, or adds one.
func (s *signature) findLimit(d annotations.Directive) {
	switch own := s.argumentCalled("limit"); {
	case own != nil && own.Name == "limit" && !own.Path.hasPointer() && isPlainInteger(own.Value):
		s.Page.Limit = own
		if s.Page.After == nil {
			s.pkg.Report(s.diags, &annotations.Notes{Directives: s.Directives}, d.Pos, diag.OwnLimit,
				"if %s cuts its list at its own limit, the first page will look like the last; remove that argument, since //mcp:page adds one, "+
					"return a cursor and write //mcp:page PARAM, or make sure that it returns the whole list and add //mcp:allow %s", s.Object.Name(), diag.OwnLimit.Name)
		}
	case s.Page.After == nil && s.InputFile == nil:
		s.addArgument(d, addedArgument{
			name: "limit", field: "Limit", goType: types.Typ[types.Int],
			doc: "The most items on a page.", keywords: s.addedLimitKeywords(),
			remedy: "make it an integer field of the struct itself, to be the page's limit",
		})
		s.Page.Limit = s.argumentCalled("limit")
	}
}

// addedLimitKeywords returns those of //mcp:param limit, and the usual ones that it does not replace.
func (s *signature) addedLimitKeywords() annotations.Keywords {
	own, others := s.limitParam().Take("default", "minimum", "maximum", "description")
	for _, k := range others {
		s.diags.Addf(k.Pos, diag.Keyword, "the limit that //mcp:page adds takes only default, minimum, maximum and description; remove %s", k.Name)
	}
	least, usual := 1, defaultLimit
	if n, err := strconv.Atoi(own.Text("minimum")); err == nil {
		least = n
	}
	if least < 1 {
		k, _ := own.Get("minimum")
		s.diags.Addf(k.Pos, diag.Keyword, "a page has at least one item; make the minimum 1 or more")
	}
	if most, err := strconv.Atoi(own.Text("maximum")); err == nil {
		usual = min(usual, most)
	}
	return own.Over(s.inferred(fmt.Sprintf("minimum=1,default=%d", max(usual, least))))
}

const defaultLimit = 50

// limitParam returns the keywords of //mcp:param limit, unless they are for a field that //mcp:args leaves out.
func (s *signature) limitParam() (keywords annotations.Keywords) {
	if s.Input != nil {
		def, ok := s.Input.Shape.(*Def)
		if ok && slices.ContainsFunc(def.Body.leftOut.defaults, func(f *Field) bool { return f.Name == "limit" }) {
			return nil
		}
	}
	for _, d := range annotations.Param.All(s.Directives) {
		if d.Value.Param == "limit" {
			keywords = d.Value.Keywords.Over(keywords)
		}
	}
	return keywords
}

// isPlainInteger reports whether v is a Go integer, or a pointer to one.
func isPlainInteger(v *Value) bool {
	if p, ok := v.Shape.(Pointer); ok {
		return isPlainInteger(p.Elem)
	}
	scalar, _ := v.Shape.(Scalar)
	return scalar.Codec == "Int"
}

// mayAddLimit reports whether name is that of the limit which //mcp:page adds if the function has none.
func (s *signature) mayAddLimit(name string) bool {
	d, ok := annotations.Page.Get(s.Directives)
	if !ok || d.Value != "" || name != "limit" {
		return false
	}
	results := s.valueResults()
	return len(results) > 0 && s.resultKind(results[0].Type()) != Text
}
