// Package emit writes the generated Go.
package emit

import (
	"bytes"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"
	"golang.org/x/tools/imports"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/load"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
)

const (
	bindPath  = model.RuntimePath + "/bind"
	codecPath = model.RuntimePath + "/codec"
)

type file struct {
	out     *jen.File
	service *model.Service
	schemas schema.Set
	diags   *diag.List

	declared map[string]*load.Decl // by the user
	imported map[string]token.Pos  // by the user
	taken    map[string]bool       // by this file
	counts   map[string]int        // of the names that have been asked for
	imports  map[string]bool
	locals   map[string]string

	// The sections that follow the constructor.
	constants, structs []jen.Code
	funcs              []*jen.Statement

	schemaNames map[schemaKey]string
	structNames map[*model.Def]string
	funcNames   map[funcKey]string
	receivers   map[*model.Receiver]string
}

// Go returns the generated file. It is of no use if an error has been reported.
func Go(header string, service *model.Service, schemas schema.Set, diags *diag.List) ([]byte, error) {
	pkg := service.Package
	f := &file{
		out: jen.NewFilePathName(pkg.Path, pkg.Name), service: service, schemas: schemas, diags: diags,
		declared: pkg.Declared(), imported: pkg.Imported(),
		taken: map[string]bool{}, counts: map[string]int{}, imports: map[string]bool{}, locals: map[string]string{},
		schemaNames: map[schemaKey]string{}, structNames: map[*model.Def]string{}, funcNames: map[funcKey]string{},
		receivers: map[*model.Receiver]string{},
	}
	f.out.HeaderComment(header)
	if service.Constraint != "" {
		f.out.HeaderComment("//go:build " + service.Constraint)
	}
	f.out.Comment("If this does not compile, the file and the runtime come from different")
	f.out.Comment("versions of mcpgen: run go generate.")
	f.out.Const().Id("_").Op("=").Add(f.bind("Version2"))
	f.constructor()
	f.settings()
	for _, decl := range slices.Concat(f.constants, f.structs) {
		f.out.Line().Add(decl)
	}
	for _, decl := range f.funcs {
		f.out.Line().Add(decl)
	}
	var buf bytes.Buffer
	f.out.NoFormat = true // formatted below, which also groups the imports
	if err := f.out.Render(&buf); err != nil {
		return nil, err
	}
	return imports.Process("", buf.Bytes(), &imports.Options{Comments: true, TabIndent: true, TabWidth: 8, FormatOnly: true})
}

// fresh returns a name like want that nothing else in the package has.
func (f *file) fresh(want string) string {
	for {
		name := want
		if f.counts[want]++; f.counts[want] > 1 {
			name += strconv.Itoa(f.counts[want])
		}
		if f.declared[name] == nil && !f.taken[name] && !token.IsKeyword(name) && types.Universe.Lookup(name) == nil {
			f.taken[name] = true
			return name
		}
	}
}

// topLevel returns a name to declare in the package's scope, where Go also
// forbids those that any of its files imports.
func (f *file) topLevel(want string) string {
	for {
		if name := f.fresh("mcp" + want); !f.imported[name].IsValid() {
			return name
		}
	}
}

// local returns a variable that hides none of the user's names.
func (f *file) local(want string) *jen.Statement {
	if f.locals[want] == "" {
		f.locals[want] = f.fresh(want)
	}
	return jen.Id(f.locals[want])
}

// qualified refers to a package's member, under an import name that is free.
func (f *file) qualified(importPath, pkgName, member string) *jen.Statement {
	if !f.imports[importPath] && importPath != f.service.Package.Path {
		f.imports[importPath] = true
		if name := f.fresh(pkgName); name == path.Base(importPath) && name == pkgName {
			f.out.ImportName(importPath, name)
		} else {
			f.out.ImportAlias(importPath, name)
		}
	}
	return jen.Qual(importPath, member)
}

func (f *file) bind(member string) *jen.Statement  { return f.qualified(bindPath, "bind", member) }
func (f *file) codec(member string) *jen.Statement { return f.qualified(codecPath, "codec", member) }

func (f *file) runtime(member string) *jen.Statement {
	return f.qualified(model.RuntimePath, "runtime", member)
}

// builtin refers to a predeclared name, which the user's package could hide.
func (f *file) builtin(name string) *jen.Statement {
	if decl := f.declared[name]; decl != nil {
		f.diags.Addf(decl.Pos, diag.Name, "this hides Go's own %s, which the generated code needs; rename it", name)
	}
	return jen.Id(name)
}

// keyed lays out a composite literal's fields one to a line, in the order given.
type keyed []jen.Code

func (k *keyed) add(name string, value jen.Code) { *k = append(*k, jen.Id(name).Op(":").Add(value)) }

func (k *keyed) addText(name, text string) {
	if text != "" {
		k.add(name, jen.Lit(text))
	}
}

func lines(items ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}
