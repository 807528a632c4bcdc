// Package model combines a package's annotations with its Go types into a
// [Service], which holds everything that the later stages need. It reports
// every mistake that can be found without a schema.
package model

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/load"
	"github.com/mcpgen/mcpgen/generator/internal/protobuf"
)

// Constructor is the name of the generated function that returns the service.
const Constructor = "MCPService"

// Service describes what one package serves.
type Service struct {
	Package      *load.Package
	Name         string
	Instructions string
	Major        int         // 0 without //mcp:major
	Allowed      []string    // rules silenced for the whole package
	Constraint   string      // the build constraint that all its functions share
	Receivers    []*Receiver // sorted by name
	Errors       []Error
	Tools        []*Tool // sorted by name, as are Resources and Prompts
	Resources    []*Resource
	Prompts      []*Prompt
	Apps         []*App
	Skills       []*Skill
	Settings     *Value     // the struct with //mcp:config, or nil
	Includes     []*Include // in the order of their lines; the lists above hold nothing of theirs

	used map[*annotations.Notes]bool // the notes of each type that an entry uses

	// These let a package that includes this one check its own views against it.
	in, out         *resolver
	hasUnflaggedAny bool // a result has an any, and this package has no fields to hide
}

// Receiver is a type with annotated methods.
type Receiver struct {
	Type    *types.Named
	Name    *types.TypeName // the type's own name, or an alias
	Pointer bool            // some method has a pointer receiver
}

// Error names an error variable or type that has //mcp:error.
type Error struct {
	Package, PackageName, Name string
	IsType                     bool
}

type builder struct {
	pkg     *annotations.Package
	reader  *annotations.Reader
	diags   *diag.List
	service *Service
	in, out *resolver
	shown   *resolver // for the arguments that a question's text shows

	writeOnlyArguments []writeOnlyArgument

	blankAliases   typeutil.Map // maps T to the *annotations.Notes on the declaration type _ = T
	used           map[*annotations.Notes]bool
	scopes         map[*types.Package][]types.Object // caches members
	enums          map[*types.TypeName][]*types.Const
	indexed        map[*types.Package]bool // the packages whose constants are in enums
	receivers      map[*types.Named]*Receiver
	protoFiles     map[*ast.File]*protobuf.File
	messageMembers map[*protobuf.Message][]member
	allDefs        []*Def
	writeOnlyPos   token.Position // the first write-only field found, if any
}

func newBuilder(pkg *annotations.Package, reader *annotations.Reader, diags *diag.List) *builder {
	b := &builder{
		pkg: pkg, reader: reader, diags: diags,
		used: map[*annotations.Notes]bool{}, scopes: map[*types.Package][]types.Object{},
		enums: map[*types.TypeName][]*types.Const{}, indexed: map[*types.Package]bool{}, receivers: map[*types.Named]*Receiver{},
		protoFiles: map[*ast.File]*protobuf.File{}, messageMembers: map[*protobuf.Message][]member{},
	}
	b.in = &resolver{builder: b, input: true, chooser: annotations.Args}
	b.out = &resolver{builder: b, chooser: annotations.View}
	b.shown = &resolver{builder: b, chooser: annotations.Args}
	return b
}

// Build resolves a package. It returns nil if the package serves nothing. After an
// error the service is incomplete, but later stages can still check it for more errors.
func Build(pkg *annotations.Package, includes []*Include, reader *annotations.Reader, diags *diag.List) *Service {
	if !pkg.Serves() {
		switch d, isServer := annotations.Server.Get(pkg.Directives); {
		case pkg.ExcludesFuncs:
		case isServer:
			pkg.Report(diags, pkg.Server, d.Pos, diag.EmptyServer, "server %s has nothing to serve; put //mcp:tool on a function", d.Value)
		case pkg.Directives != nil:
			pkg.Report(diags, new(annotations.Notes), pkg.Directives[0].Pos, diag.EmptyServer, "%s has no effect in a package that serves nothing; move it to the one that does", pkg.Directives[0])
		}
		return nil
	}
	s := &Service{Package: pkg.Package, Name: defaultName(pkg.Path), Major: annotations.Major.Value(pkg.Directives), Allowed: pkg.Allowed}
	if pkg.Server != nil {
		s.Name, s.Instructions = annotations.Server.Value(pkg.Directives), pkg.Server.Doc
	}
	b := newBuilder(pkg, reader, diags)
	b.service, s.used, s.in, s.out = s, b.used, b.in, b.out
	b.reserve(Constructor)
	b.readBlankAliases()
	b.publicErrors()
	b.entries()
	s.Settings = b.settings()
	b.checkBuilds()
	b.include(includes)
	b.checkPageLinks()
	b.checkServedSkills()
	markRecursive(b.allDefs)
	b.flagAnyResults()
	b.checkWriteOnlyArguments()
	b.checkIncludedViews()
	slices.SortFunc(s.Receivers, func(x, y *Receiver) int { return strings.Compare(x.Type.Obj().Name(), y.Type.Obj().Name()) })
	return s
}

// reserve reports the user's declarations and imports that have the name of a generated function.
func (b *builder) reserve(name string) {
	if decl := b.pkg.Declared()[name]; decl != nil {
		b.diags.Addf(decl.Pos, diag.Name, "mcpgen declares %s; rename this one", name)
	}
	if pos, ok := b.pkg.Imported()[name]; ok {
		b.diags.Addf(b.reader.Position(pos), diag.Name, "mcpgen declares %s; import this under another name", name)
	}
}

// defaultName returns the last element of an import path. The name of the folder
// would not do, since a module's root folder has a different name in each checkout.
func defaultName(importPath string) string {
	unversioned, _, _ := module.SplitPathVersion(importPath)
	return path.Base(unversioned)
}

// readBlankAliases finds each declaration type _ = T, whose directives apply to T.
func (b *builder) readBlankAliases() {
	for _, alias := range b.pkg.TypeNames {
		notes := b.reader.Of(alias)
		if !alias.IsAlias() || alias.Name() != "_" || len(notes.Directives) == len(annotations.PublicError.All(notes.Directives)) {
			continue
		}
		switch t := types.Unalias(alias.Type()).(type) {
		case *types.Named:
			if first, ok := b.blankAliases.Set(t, notes).(*annotations.Notes); ok {
				b.diags.Addf(notes.Pos, diag.Directive, "%s is already annotated at %s; join the two", b.typeName(t), annotations.Brief(first.Pos))
			}
		default:
			switch {
			case t == types.Typ[types.Invalid]:
				b.reportInvalid(site{pos: notes.Pos})
			case slices.ContainsFunc(notes.Directives, func(d annotations.Directive) bool { return d.HasPaths }):
				b.diags.Addf(notes.Pos, diag.Directive, "%s is not a named type; name the struct itself, whose paths also apply through pointers, lists and maps", b.typeName(t))
			default:
				b.diags.Addf(notes.Pos, diag.Directive, "%s is not a named type; give the alias a name, and use that in your fields", b.typeName(t))
			}
		}
	}
}

var errorInterface = types.Universe.Lookup("error").Type().Underlying().(*types.Interface)

func (b *builder) publicErrors() {
	seen := map[Error]bool{}
	for _, e := range b.pkg.Errors {
		public := Error{e.Package.Path, e.Package.Name, e.Decl.Name.Name, e.Decl.Kind == load.Type}
		if e.Object != nil {
			obj := publicError(e.Object)
			if obj == nil {
				b.diags.Addf(e.Pos, diag.Directive, "//mcp:error needs an error variable or a concrete, non-generic error type; "+
					"for another package's, write var _ = pkg.ErrName or type _ = pkg.Name, and for a constant, var ErrName error = pkg.Name")
				continue
			}
			public.Package, public.PackageName, public.Name = obj.Pkg().Path(), obj.Pkg().Name(), obj.Name()
		}
		if !seen[public] {
			seen[public] = true
			b.service.Errors = append(b.service.Errors, public)
		}
	}
}

// publicError returns the variable or type by which generated code can match an
// annotated error, or nil if there is none.
func publicError(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Var:
		if obj.Name() != "_" && types.Implements(obj.Type(), errorInterface) {
			return obj
		}
	case *types.TypeName:
		t := obj.Type()
		if alias, ok := t.(*types.Alias); ok && obj.Name() == "_" {
			t = alias.Rhs()
			if p, ok := t.(*types.Pointer); ok {
				t = p.Elem()
			}
		}
		named, ok := t.(interface {
			Obj() *types.TypeName
			TypeParams() *types.TypeParamList
		})
		if elem, _ := pointee(t); ok && named.TypeParams() == nil && types.Implements(types.NewPointer(elem), errorInterface) {
			return named.Obj()
		}
	}
	return nil
}

// checkBuilds sets the build constraint of the generated file, and reports the
// declarations that would stop that file from compiling in some build.
func (b *builder) checkBuilds() {
	var constraints []string
	for _, fn := range b.pkg.Funcs {
		constraints = append(constraints, b.pkg.Constraint(fn.Decl))
	}
	if constraints = slices.Compact(constraints); len(constraints) == 1 {
		b.service.Constraint = constraints[0]
	}
	check := func(notes *annotations.Notes, name, constraint, remedy string) {
		if constraint == "" || constraint == b.service.Constraint {
			return
		}
		rule := diag.BuildConstraint
		tags := strings.FieldsFunc(constraint, func(r rune) bool { return strings.ContainsRune(" !&|()", r) })
		if slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(b.pkg.Tags, tag) }) {
			rule = diag.BuildTags // the user asked for this build
		}
		b.pkg.Report(b.diags, notes, notes.Pos, rule, "%s exists only in builds with %s, so the generated code would break the others; %s", name, constraint, remedy)
	}
	for _, fn := range b.pkg.Funcs {
		check(fn.Notes, fn.Object.Name(), b.pkg.Constraint(fn.Decl), "annotate a function that every build has, and call this one from it")
	}
	if d, ok := annotations.Config.Get(b.pkg.Directives); ok {
		for _, file := range b.pkg.Files {
			if file.Path == d.Pos.Filename {
				check(&annotations.Notes{Pos: d.Pos}, "this struct of settings", file.Constraint, "declare it in a file that every build has")
			}
		}
	}
	for _, e := range b.pkg.Errors {
		check(e.Notes, "this error", e.Package.Constraint(e.Decl), "declare it in a file that every build has")
	}
}

// receiver returns the Receiver for a method's receiver, and adds it to the service
// if it is new. It returns nil if generated code cannot name the type.
func (b *builder) receiver(recv *types.Var) *Receiver {
	t, isPointer := pointee(recv.Type())
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.TypeParams() != nil || named.Obj().Name() == "_" {
		return nil
	}
	r := cmp.Or(b.receivers[named], &Receiver{Type: named, Name: named.Obj()})
	if b.receivers[named] == nil {
		b.receivers[named] = r
		b.service.Receivers = append(b.service.Receivers, r)
	}
	r.Pointer = r.Pointer || isPointer
	return r
}
