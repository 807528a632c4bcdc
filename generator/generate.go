// Package generator turns annotated Go packages into MCP services.
//
// [Generate] works in memory, in stages that each have a package. Package load
// reads the source, annotations parses its directives and tags, model resolves
// functions and types, schema makes and checks the JSON Schemas, and emit writes the Go.
package generator

import (
	"context"
	"go/token"
	"maps"
	"path/filepath"
	"slices"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/emit"
	"github.com/mcpgen/mcpgen/generator/internal/load"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Generate returns the output and the diagnostics for the packages that match the patterns, and
// for those that they include. The default is the package in cfg.Dir. Generate changes no file. It
// returns an error only if it could not run; mistakes in the source are diagnostics.
func Generate(ctx context.Context, cfg Config, patterns ...string) (*Result, error) {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	program, err := load.Load(ctx, load.Config{Dir: cfg.Dir, Tags: cfg.Tags, Patterns: patterns, Output: GoFileName})
	if err != nil {
		return nil, err
	}
	r := newRun(program)
	for _, source := range program.Packages {
		r.analyze(source)
	}
	var result Result
	extras := extraOutputs{diags: r.own.diags, askedAt: map[string]token.Position{}}
	for _, importPath := range slices.Sorted(maps.Keys(r.analyses)) {
		a := r.analyses[importPath]
		if a.failed || !a.pkg.Own || a.service == nil && a.pkg.ExcludesFuncs { // in the last case, its output belongs to another build
			continue
		}
		pkg := Package{Path: a.pkg.Path, Name: a.pkg.Name, Dir: a.pkg.Dir, ModuleDir: a.pkg.ModuleDir, Included: a.isIncluded}
		if a.service != nil {
			if pkg.Files, err = files(a.service, a.schemas, a.contract, extras.files(a.pkg, a.service, a.contract), r.own.diags); err != nil {
				return nil, err
			}
		}
		result.Packages = append(result.Packages, pkg)
	}
	foreignErrors := slices.DeleteFunc(r.foreign.diags.Sorted(), func(d Diagnostic) bool { return d.Warning })
	if result.Diagnostics = slices.Concat(foreignErrors, r.own.diags.Sorted()); result.Failed() {
		result.Packages = nil
	}
	return &result, nil
}

// run is the state of one call of [Generate].
type run struct {
	// Included packages of other modules are read apart, since the user cannot act on their warnings.
	own, foreign reading
	analyses     map[string]*analysis // by import path
	including    []includeStep        // the directives that led to the current package
}

// reading is a reader with the list that it reports to.
type reading struct {
	reader *annotations.Reader
	diags  *diag.List
}

func newRun(program *load.Program) *run {
	newReading := func() reading {
		diags := new(diag.List)
		return reading{annotations.NewReader(program, diags), diags}
	}
	return &run{own: newReading(), foreign: newReading(), analyses: map[string]*analysis{}}
}

// analysis holds what the stages before emit have made of a package.
type analysis struct {
	failed     bool // it, or a package that it includes, has an error; the rest is then incomplete
	isIncluded bool
	pkg        *annotations.Package
	service    *model.Service // nil if it serves nothing
	schemas    schema.Set
	contract   *contract.Contract
}

// analyze runs those stages on a package and on all that it includes, once for each.
func (r *run) analyze(source *load.Package) *analysis {
	if a := r.analyses[source.Path]; a != nil {
		return a
	}
	a := &analysis{failed: true}
	r.analyses[source.Path] = a
	reader, diags := r.own.reader, r.own.diags
	if !source.Own {
		reader, diags = r.foreign.reader, r.foreign.diags
	}
	// A syntax error can hide annotations, so any other diagnostic might be wrong.
	for _, e := range source.SyntaxErrors {
		diags.Addf(e.Pos, diag.Source, "%s; fix that first", e.Msg)
	}
	if source.SyntaxErrors != nil {
		return a
	}
	errorsBefore := diags.Errors()
	a.pkg = reader.Package(source)
	includes, complete := r.includes(a.pkg, diags)
	a.service = model.Build(a.pkg, includes, reader, diags)
	checkUnused(a.pkg, reader, a.service, diags)
	if a.service != nil {
		a.schemas, a.contract = schema.Build(a.service, diags)
		schema.CheckIncluded(a.service, diags)
	}
	for _, include := range includes {
		path := include.Service.Package.Path
		schema.CheckSharedSettings(a.service, a.contract, include, r.analyses[path].contract, diags)
		a.contract.Include(path, r.analyses[path].contract, bind.Inclusion{Prefix: include.Prefix, Groups: include.Groups, Scopes: include.Scopes})
	}
	if a.service != nil && complete {
		schema.CheckMentions(a.service, a.contract, diags)
	}
	a.failed = !complete || diags.Errors() > errorsBefore
	return a
}

// checkUnused reports mistakes in the directives of types that no served function
// uses. It ignores their other errors, since these types are never encoded.
func checkUnused(pkg *annotations.Package, reader *annotations.Reader, service *model.Service, diags *diag.List) {
	var all diag.List
	values, directives := model.Unused(pkg, reader, service, &all)
	schema.Check(values, &all)
	diags.AddErrors(&all, func(f diag.Finding) bool { return directives[f.Pos] && f.Rule != diag.Source })
}

func files(service *model.Service, schemas schema.Set, c *contract.Contract, extras []File, diags *diag.List) ([]File, error) {
	dir := service.Package.Dir
	code, err := emit.Go(headerListing(dir, extras), service, schemas, diags)
	if err != nil {
		return nil, err
	}
	contractJSON, err := c.Marshal()
	return append([]File{{filepath.Join(dir, GoFileName), code}, {filepath.Join(dir, contract.FileName), contractJSON}}, extras...), err
}
