package target

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/gocmd"
)

var hostAndPort = regexp.MustCompile(`^[^/\\]*:[0-9]+(/|$)`)

// source returns the generator's configuration and the pattern that load the package.
func (t *Target) source() (cfg generator.Config, pattern string, err error) {
	cfg = generator.Config{Tags: t.Tags}
	switch info, err := os.Stat(t.Name); {
	case err == nil && info.IsDir():
		cfg.Dir = t.Name // the folder may be in another module
		return cfg, ".", nil
	case err == nil:
		return cfg, "", fmt.Errorf("%s is a file; name a package's folder, or run a program with --command", t.Name)
	case hostAndPort.MatchString(t.Name):
		return cfg, "", fmt.Errorf("%s has no scheme; a URL starts with http://, https://, ws:// or wss://", t.Name)
	}
	return cfg, t.Name, nil
}

// runGo runs a go command on some packages, in the target's module.
func (t *Target) runGo(ctx context.Context, patterns []string, args ...string) (string, error) {
	return t.runGoWith(ctx, nil, patterns, args...)
}

// runGoWith is runGo with more variables in the environment.
func (t *Target) runGoWith(ctx context.Context, env, patterns []string, args ...string) (string, error) {
	cfg, _, err := t.source()
	if err != nil {
		return "", err
	}
	if len(t.Tags) > 0 {
		args = append(args, "-tags="+strings.Join(t.Tags, ","))
	}
	return gocmd.Go{Dir: cfg.Dir, Env: env}.Run(ctx, slices.Concat(args, []string{"--"}, patterns)...)
}

// generate returns the output for the package and for the user's annotated packages that it imports or includes.
func (t *Target) generate(ctx context.Context) (*generator.Result, error) {
	cfg, pattern, err := t.source()
	if err != nil {
		return nil, err
	}
	patterns := []string{pattern}
	sources, _ := t.Sources(ctx) // the generator gives a better error
	for _, s := range sources {
		if s.DepOnly && s.Module.Main && s.usesMcpgen() {
			patterns = append(patterns, s.ImportPath)
		}
	}
	result, err := generator.Generate(ctx, cfg, patterns...)
	if err != nil || result.Failed() {
		return result, err
	}
	named := slices.DeleteFunc(slices.Clone(result.Packages), func(p generator.Package) bool { return p.Included || slices.Contains(patterns[1:], p.Path) })
	if len(named) != 1 {
		return nil, fmt.Errorf("%s matches %d packages; name the one that is the server", t.Name, len(named))
	}
	if pkg := named[0]; pkg.Name != "main" {
		return nil, t.notMainError(pkg.Name)
	}
	return result, nil
}

// Regenerate writes the output for the package and for the user's annotated packages that it imports or includes.
func (t *Target) Regenerate(ctx context.Context) error {
	result, err := t.generate(ctx)
	if err != nil {
		return err
	}
	return t.Write(result)
}

// Build regenerates the program, and compiles it into dir, which must be empty.
func (t *Target) Build(ctx context.Context, dir string) (program string, err error) {
	_, pattern, err := t.source()
	if err != nil {
		return "", err
	}
	if err := t.Regenerate(ctx); err != nil {
		return "", err
	}
	// When -o is a folder, the go command chooses the program's name.
	if _, err := t.runGo(ctx, []string{pattern}, "build", "-o", dir+string(filepath.Separator)); err != nil {
		return "", fmt.Errorf("the server does not build: %w", err)
	}
	built, err := os.ReadDir(dir)
	if err != nil || len(built) != 1 {
		return "", errors.Join(errors.New("go build made no program"), err)
	}
	return filepath.Join(dir, built[0].Name()), nil
}
