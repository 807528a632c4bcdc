package model

import (
	"cmp"
	"go/types"
	"regexp"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/suggest"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Page says how a tool with //mcp:page gets its pages. The tool's Output describes one page.
type Page struct {
	Source PageSource
	// Results is a synthetic struct with a Go field for each result: first the list or the text, and then the
	// next cursor if After is set. Its properties are only the results that stand beside the items.
	Results *Value
	Item    *Value     // nil for text
	After   *types.Var // the parameter that takes the function's own cursor, or nil
	Limit   *Field     // the argument that limits the items on a page, or nil
}

// PageSource is the kind of result that is paged.
type PageSource int

// The results that can be paged.
const (
	PagedText PageSource = iota
	PagedSlice
	PagedSeq
	PagedSeq2
)

// Untied returns the arguments that may change from one page to the next. The function's own limit is not
// among them if it also has its own cursor, which may count pages of that size.
func (f *Func) Untied() (names []string) {
	for _, field := range f.Arguments() {
		if field.Added != "" || field == f.Page.Limit && f.Page.After == nil {
			names = append(names, field.Name)
		}
	}
	return names
}

// isAfterParam reports whether //mcp:page names the parameter.
func (s *signature) isAfterParam(v *types.Var) bool {
	name := annotations.Page.Value(s.Directives)
	return name != "" && v.Name() == name
}

// afterParam returns the parameter that //mcp:page names. It reports false if that has an error.
func (s *signature) afterParam(d annotations.Parsed[string]) (after *types.Var, ok bool) {
	if d.Value == "" {
		return nil, true
	}
	var names []string
	for i, v := range s.paramVars() {
		if s.Params[i].Source != AfterParam {
			names = append(names, v.Name())
			continue
		}
		if b, _ := v.Type().Underlying().(*types.Basic); b == nil || b.Info()&(types.IsString|types.IsInteger) == 0 {
			s.errorf(s.site(v), diag.Signature, "%s is the function's cursor, so it must be a string or an integer, whose zero value means the first page; change its type", v.Name())
			return nil, false
		}
		return v, true
	}
	s.diags.Addf(d.Pos, diag.Directive, "%s has no parameter %s%s", s.Object.Name(), d.Value,
		cmp.Or(suggest.Clause(d.Value, names), "; add one that is a string or an integer, beside any struct of arguments"))
	return nil, false
}

// pagedResults resolves the results of a tool that has //mcp:page.
func (s *signature) pagedResults(d annotations.Parsed[string], results []*types.Var) {
	after, ok := s.afterParam(d)
	if !ok {
		return
	}
	var source PageSource
	var list types.Type
	if len(results) > 0 {
		source, list = s.pageSource(results[0].Type())
	}
	switch at := (site{pos: d.Pos, chain: s.Chain}); {
	case list == nil:
		s.errorf(at, diag.Signature, "%s cannot be paged with this result; return first a slice, an iter.Seq[T], an iter.Seq2[T, error] or a string", s.Object.Name())
		return
	case source == PagedText && (after != nil || len(results) > 1):
		s.errorf(at, diag.Signature, "text is paged by its lines, so %s can have no cursor of its own and no other result but an error; remove them, or return a []string", s.Object.Name())
		return
	case after != nil && (len(results) < 2 || !types.Identical(results[1].Type(), after.Type())):
		s.errorf(at, diag.Signature, "%s takes its cursor in %s, so it must return the next one; add a result of type %s after the items, which is zero on the last page",
			s.Object.Name(), after.Name(), s.typeName(after.Type()))
		return
	}

	all := s.out.newSynthetic(s.Object.Name()+"Results", site{pos: s.Pos})
	s.Page = &Page{Source: source, After: after}
	if source == PagedText {
		all.hold("Text", list)
		s.Result, s.Page.Results = Text, all.value()
		return
	}
	others := results[1:]
	all.hold("Items", results[0].Type())
	if after != nil {
		all.hold("Next", after.Type())
		others = others[1:]
	}
	for _, v := range others {
		s.checkStrayCursor(v, after, results)
		s.addBesideItems(all, v, list)
	}
	s.Page.Results = all.value()
	s.resolvePage(results[0], list, all.fields)
}

// pageSource returns how a result of type t is paged, and the string or slice type that holds a page of it.
// The type is nil if t cannot be paged.
func (s *signature) pageSource(t types.Type) (PageSource, types.Type) {
	if kind := s.resultKind(t); kind == Text {
		return PagedText, t
	} else if kind != Structured || s.out.marshaler(t) != "" {
		return 0, nil
	}
	if slice, ok := t.Underlying().(*types.Slice); ok && !s.out.isByte(slice.Elem()) && !containsItself(t) {
		return PagedSlice, t
	}
	switch yields := yielded(t); {
	case len(yields) == 1 && !s.out.isByte(yields[0].Type()):
		return PagedSeq, types.NewSlice(yields[0].Type())
	case len(yields) == 2 && !s.out.isByte(yields[0].Type()) && qualifiedName(yields[1].Type()) == "error":
		return PagedSeq2, types.NewSlice(yields[0].Type())
	}
	return 0, nil
}

// yielded returns the values that an iterator yields, or nil if t is not an iterator.
func yielded(t types.Type) []*types.Var {
	seq, _ := t.Underlying().(*types.Signature)
	if seq == nil || seq.Params().Len() != 1 || seq.Results().Len() != 0 {
		return nil
	}
	yield, _ := types.Unalias(seq.Params().At(0).Type()).(*types.Signature)
	if yield == nil || yield.Variadic() || yield.Results().Len() != 1 || !types.Identical(yield.Results().At(0).Type(), types.Typ[types.Bool]) {
		return nil
	}
	return slices.Collect(yield.Params().Variables())
}

// cursorName matches the usual names of a next cursor, in snake case.
var cursorName = regexp.MustCompile(`^(next(_(page|token|offset|after|key))?|(next_)?(cursor|page_token))$`)

// checkStrayCursor reports a result beside the items that is evidently the function's next cursor.
// If it were sent as an ordinary result, the pages would end early or go on from the wrong place.
func (s *signature) checkStrayCursor(v, after *types.Var, results []*types.Var) {
	isCursor := func(v *types.Var) bool { return cursorName.MatchString(annotations.SnakeCase(v.Name())) }
	switch {
	case !isCursor(v) || annotations.SnakeCase(v.Name()) == "next_cursor": // addBesideItems reports that name
	case after == nil:
		s.errorf(s.site(v), diag.Signature, "%s looks like the function's next cursor, which the pages would not follow; write //mcp:page PARAM with the parameter that takes it, or rename it", v.Name())
	case !isCursor(results[1]):
		s.errorf(s.site(v), diag.Signature, "the result just after the items is taken for the next cursor, and that is %s; move %s there, or rename it", results[1].Name(), v.Name())
	}
}

func (s *signature) addBesideItems(all *synthetic, v *types.Var, list types.Type) {
	switch name := annotations.SnakeCase(v.Name()); {
	case v.Name() == "" || v.Name() == "_":
		s.errorf(s.site(v), diag.Signature, "this result stands beside the items, so it needs a name; name the results, or if it is the next cursor, write //mcp:page PARAM")
	case name == "items" || name == "next_cursor":
		s.errorf(s.site(v), diag.Name, "every page has %q; rename this result, or if it is the next cursor, write //mcp:page PARAM", name)
	case isSDKResult(v):
		s.errorf(s.site(v), diag.Signature, "one of the SDK's results cannot stand beside the items; remove it, and add content with runtime.Attach")
	default:
		at := s.site(v)
		at.enclosing = s.viewOfItems(list)
		all.add(&Field{Name: name}, v, at)
	}
}

// viewOfItems makes the tool's view apply to the items' type where that also occurs beside them.
// No path can name those results, so they would otherwise send the fields that the view hides.
func (s *signature) viewOfItems(list types.Type) enclosing {
	item, _ := pointee(list.Underlying().(*types.Slice).Elem())
	if view := s.view(); view.only != nil && s.out.pathsOn(item).only == nil {
		return enclosing{{item, view.only}}
	}
	return nil
}

// resolvePage sets Output to an object of the items, the other results and the next cursor.
func (s *signature) resolvePage(result *types.Var, list types.Type, others []*Field) {
	at := s.site(result)
	if s.hasFlag("writeOnly", result.Type(), nil) || s.hasFlag("writeOnly", list, nil) {
		s.errorf(at, diag.Signature, "%s is write-only, so it cannot be a result; return another type", s.typeName(result.Type()))
		return
	}
	at.paths = s.view()
	if s.Page.Source != PagedSlice { // a named iterator type may have annotations
		at = s.withAnnotations(result.Type(), at)
		at.paths = at.paths.over(s.out.pathsOn(result.Type()))
	}
	items := &Field{Name: "items", Link: cmp.Or(result.Name(), "items"), Required: true}
	at.chain = at.chain.To(items.Link)
	items.Value = s.out.value(list, at)
	shape, ok := items.Value.Shape.(List)
	if !ok {
		if !items.Value.Broken() {
			s.errorf(at, diag.Signature, "%s is not a list in JSON, so it cannot be paged; return a plain slice", s.typeName(list))
		}
		return
	}
	next := &Field{Name: "next_cursor", Link: "next_cursor", Value: s.out.value(types.Typ[types.String], site{
		pos: s.Pos, doc: "The cursor of the next page. The last page has none.",
	})}
	page := s.out.newSynthetic(s.Object.Name()+"Result", site{pos: s.Pos})
	page.fields = slices.Concat([]*Field{items}, others, []*Field{next})
	s.Result, s.Output, s.Page.Item = Structured, page.value(), shape.Elem
}

// addPageArguments gives a tool with //mcp:page its cursor and limit, and marks it for clients in its _meta.
func (s *signature) addPageArguments(meta bind.Meta) {
	d, ok := annotations.Page.Get(s.Directives)
	if !ok {
		return
	}
	if annotations.Hints.Value(s.Directives)&bind.ReadOnly == 0 {
		s.diags.Addf(d.Pos, diag.Directive, "%s runs again for each page, so it must change nothing; add //mcp:hints readonly if that is so, or remove //mcp:page", s.Object.Name())
	}
	if s.Page == nil {
		return
	}
	cursor := addedArgument{
		name: "cursor", field: "Cursor", goType: types.Typ[types.String],
		doc: "The next_cursor of the previous page, to get the next one. Keep the other arguments the same.",
	}
	if s.Page.After == nil {
		cursor.remedy = "if it is the function's own cursor, make it a plain parameter and write //mcp:page PARAM"
	}
	meta[bind.PageKey] = `"items"`
	if s.Page.Source == PagedText {
		meta[bind.PageKey], cursor.remedy = `"text"`, ""
		cursor.doc = "The cursor at the end of the previous page, to read on. Keep the other arguments the same."
	} else {
		s.findLimit(d.Directive)
	}
	s.addArgument(d.Directive, cursor)
}

// hold adds a Go field that is no property.
func (s *synthetic) hold(name string, t types.Type) {
	s.vars, s.tags = append(s.vars, types.NewField(0, s.pkg.Types, name, t, false)), append(s.tags, "")
}
