// Package generator turns annotated Go packages into MCP services.
//
// [Generate] works in memory, in stages that each have a package. Package load
// reads the source, annotations parses its directives and tags, model resolves
// functions and types, schema makes and checks the JSON Schemas, and emit writes the Go.
package generator

import (
	"context"
	"go/token"
	"path/filepath"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/emit"
	"github.com/mcpgen/mcpgen/generator/internal/load"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
)

// Generate returns the output and the diagnostics for the packages that match the
// patterns. The default is the package in cfg.Dir. Generate changes no file. It
// returns an error only if it could not run; mistakes in the source are diagnostics.
func Generate(ctx context.Context, cfg Config, patterns ...string) (*Result, error) {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	program, err := load.Load(ctx, load.Config{Dir: cfg.Dir, Tags: cfg.Tags, Patterns: patterns, Output: GoFileName})
	if err != nil {
		return nil, err
	}
	var diags diag.List
	var result Result
	reader := annotations.NewReader(program, &diags)
	extras := extraOutputs{diags: &diags, askedAt: map[string]token.Position{}}
	for _, source := range program.Packages {
		// A syntax error can hide annotations, so any other diagnostic might be wrong.
		for _, e := range source.SyntaxErrors {
			diags.Addf(e.Pos, diag.Source, "%s; fix that first", e.Msg)
		}
		if source.SyntaxErrors != nil {
			continue
		}
		errorsBefore := diags.Errors()
		annotated := reader.Package(source)
		pkg := Package{Path: source.Path, Name: source.Name, Dir: source.Dir, ModuleDir: source.ModuleDir}
		service := model.Build(annotated, reader, &diags)
		checkUnused(annotated, reader, service, &diags)
		if service != nil {
			schemas, c := schema.Build(service, &diags)
			if diags.Errors() > errorsBefore {
				continue
			}
			if pkg.Files, err = files(service, schemas, c, extras.files(annotated, service, c), &diags); err != nil {
				return nil, err
			}
		} else if annotated.ExcludesFuncs {
			continue // its output belongs to another build, so it must not be deleted
		}
		result.Packages = append(result.Packages, pkg)
	}
	if result.Diagnostics = diags.Sorted(); result.Failed() {
		result.Packages = nil
	}
	return &result, nil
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
