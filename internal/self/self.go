// Package self reports how this mcpgen was built, so that a module can require the same version.
package self

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/mcpgen/mcpgen/internal/gocmd"
)

// The import paths of mcpgen.
const (
	Module = "github.com/mcpgen/mcpgen"
	Tool   = Module + "/cmd/mcpgen"
)

// archived is set by .goreleaser.yaml. It marks a release that was built from a checkout that users do not have.
var archived string

// Source is where mcpgen's code came from: a release or a checkout.
type Source struct {
	Release  module.Version // its path is not [Module] for a fork
	Checkout string
}

// Version returns the release's version, or "(devel)" for a checkout.
func Version() string {
	info, _ := debug.ReadBuildInfo()
	if release, ok := releaseOf(info, archived != ""); ok {
		return release.Version
	}
	return "(devel)"
}

// Find returns this program's source.
func Find(ctx context.Context) (Source, error) {
	info, _ := debug.ReadBuildInfo()
	if release, ok := releaseOf(info, archived != ""); ok {
		return Source{Release: release}, nil
	}
	// The compiler recorded the checkout's path, unless -trimpath was set. In that case the program may be
	// inside the checkout, or be run from it or from a module that replaces mcpgen with it.
	_, file, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	here, _ := os.Getwd()
	for _, dir := range []string{filepath.Dir(file), filepath.Dir(program), here} {
		if !filepath.IsAbs(dir) {
			continue
		}
		const ifLocal = "{{if or .Main (and .Replace (not .Replace.Version))}}{{.Dir}}{{end}}"
		checkout, err := gocmd.Go{Dir: dir, Env: []string{"GOWORK=off"}}.Run(ctx, "list", "-m", "-f", ifLocal, Module)
		if err == nil && checkout != "" {
			return Source{Checkout: checkout}, nil
		}
	}
	return Source{}, errors.New("this mcpgen was built from a checkout that it cannot find (moved, or hidden by -trimpath); run it from inside the checkout")
}

// releaseOf returns the version of this build, and whether a module proxy can serve that version.
func releaseOf(info *debug.BuildInfo, archived bool) (module.Version, bool) {
	if info == nil {
		return module.Version{}, false
	}
	built := &info.Main
	if built.Replace != nil {
		built = built.Replace
	}
	// go build also stamps a checkout with a version, which may never have been pushed. A checksum would
	// tell it from a release, but a vendored release has no checksum either.
	stamped := slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "vcs" })
	published := !stamped || archived && semver.Build(built.Version) != "+dirty"
	return module.Version{Path: built.Path, Version: built.Version}, semver.IsValid(built.Version) && published
}

// Command returns the command line that runs mcpgen in a module. It uses go tool if the module lists
// mcpgen as a tool.
func Command(moduleDir string) []string {
	data, _ := os.ReadFile(filepath.Join(moduleDir, "go.mod"))
	if mod, err := modfile.Parse("go.mod", data, nil); err == nil &&
		slices.ContainsFunc(mod.Tool, func(t *modfile.Tool) bool { return t.Path == Tool }) {
		return []string{"go", "tool", "mcpgen"}
	}
	return []string{"mcpgen"}
}
