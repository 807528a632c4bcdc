package annotations

import (
	"regexp"

	"github.com/mcpgen/mcpgen/generator/internal/load"
)

// pathWord matches one path in a list. A JSON name may hold a space, so a path may be quoted.
var pathWord = regexp.MustCompile(`"[^"]*"|[^\s,]+`)

// parsePaths parses a list of paths to fields. Package model checks them against the types.
func parsePaths(a *arguments) []string {
	var paths []string
	for _, word := range pathWord.FindAllString(a.text, -1) {
		path := unquote(word)
		if path == "" || isQuotedOrComment(path) {
			a.errorf("%s is not a field's JSON name; write only those here, without comments, and put a path that has a space in double quotes", word)
			return paths
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 && (a.Words.min > 0 || a.text != "") {
		a.errorf("%s names no field; write %s", a, a.Synopsis())
	}
	return paths
}

// FirstView returns a directive that keeps some fields of a type out of results. It looks
// in pkg and its dependencies, whether or not any signature mentions the type.
func (r *Reader) FirstView(pkg *load.Package) (Directive, bool) {
	for _, source := range append([]*load.Package{pkg}, r.program.Dependencies(pkg)...) {
		for _, file := range source.Files {
			for _, decl := range file.Decls {
				if decl.Kind != load.Type || source != pkg && decl.Name.Name == "_" {
					continue
				}
				ds := r.decl(decl).Directives
				if d, ok := View.Get(ds); ok {
					return d.Directive, true
				}
				for _, d := range Param.All(ds) {
					if d.Value.Keywords.Is("writeOnly") || d.Value.Keywords.Is("-") {
						return d.Directive, true
					}
				}
			}
		}
	}
	return Directive{}, false
}
