package scaffold

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/mcpgen/mcpgen/internal/gocmd"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/templates"
)

// goVersion is the oldest Go that mcpgen works with.
const goVersion = "1.26.0"

// goModule is the module that will hold the server. It may be new.
type goModule struct {
	*modfile.File
	root  string
	pkg   string // the server's package, as a pattern relative to root
	isNew bool
}

// goRelease returns the Go release, such as "1.26", that the module needs once it requires mcpgen.
func (m goModule) goRelease() string {
	needed := "go" + goVersion
	if m.Go != nil && version.Compare("go"+m.Go.Version, needed) > 0 {
		needed = "go" + m.Go.Version
	}
	return strings.TrimPrefix(version.Lang(needed), "go")
}

func (s *scaffold) locateModule(ctx context.Context) (goModule, error) {
	name, err := gocmd.Go{Dir: s.Dir}.Run(ctx, "env", "GOMOD")
	if err != nil {
		return goModule{}, err
	}
	if name == "" || name == os.DevNull {
		// A bare name could be that of a standard package.
		file, err := modfile.Parse("go.mod", fmt.Appendf(nil, "module example.com/%s\n\ngo %s\n", s.server.Name, goVersion), nil)
		if err == nil && module.CheckImportPath(file.Module.Mod.Path) != nil {
			err = fmt.Errorf("%q cannot end a module's path; name another folder", s.server.Name)
		}
		return goModule{file, s.Dir, ".", true}, err
	}
	file, err := readGoMod(name)
	if err != nil {
		return goModule{}, err
	}
	rel, err := filepath.Rel(filepath.Dir(name), s.Dir)
	if err != nil {
		return goModule{}, err
	}
	if err := module.CheckImportPath(path.Join(file.Module.Mod.Path, filepath.ToSlash(rel))); err != nil {
		return goModule{}, fmt.Errorf("%w; name a folder that can be a package of this module", err)
	}
	return goModule{File: file, root: filepath.Dir(name), pkg: strings.TrimSuffix("./"+filepath.ToSlash(rel), "/.")}, nil
}

func readGoMod(name string) (*modfile.File, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(name, data, nil)
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s has no module line; add one", name)
	}
	return file, err
}

// addDependency makes mcpgen a tool and a requirement of the module.
func (s *scaffold) addDependency(ctx context.Context, m goModule, find Finder) error {
	if err := errors.Join(s.journal.watch(filepath.Join(m.root, "go.mod")), s.journal.watch(filepath.Join(m.root, "go.sum"))); err != nil {
		return err
	}
	before := versions(m.File)
	if m.Module.Mod.Path != self.Module && before[self.Module] == "" {
		if err := s.require(ctx, m, find); err != nil {
			return err
		}
	}
	if s.server.Access == templates.Login {
		if err := m.requireOptional("runtime/login", "runtime/otel"); err != nil {
			return err
		}
	}
	if err := m.AddTool(self.Tool); err != nil {
		return err
	}
	m.Cleanup()
	if err := s.journal.write(filepath.Join(m.root, "go.mod"), modfile.Format(m.Syntax)); err != nil {
		return err
	}
	// go list -mod=mod adds only what this machine needs to build the server and the tool, and the module
	// cache probably has that already.
	alone := gocmd.Go{Dir: m.root, Env: []string{"GOWORK=off"}}
	list := []string{"list", "-mod=mod", "-deps", "-test", s.Dir, self.Tool}
	if _, err := alone.Run(ctx, list...); err != nil {
		return err
	}
	complete := []string{"mod", "tidy"}
	if !m.isNew {
		// go mod tidy could drop the user's requirements. Windows is the only system that needs more modules.
		alone.Env, complete = append(alone.Env, "GOOS=windows", "GOARCH=amd64"), list
	}
	if _, err := alone.Run(ctx, complete...); err != nil {
		s.Notes = append(s.Notes, "The server builds here, but go.mod could not be completed. Run `go mod tidy` when you are online.")
	}
	if err := s.settleRaised(ctx, m, before); err != nil {
		return err
	}
	return s.joinWorkspace(ctx, m)
}

// versions returns the version of each module that a go.mod requires, and that of "go".
func versions(file *modfile.File) map[string]string {
	all := map[string]string{}
	if file.Go != nil {
		all["go"] = file.Go.Version
	}
	for _, r := range file.Require {
		all[r.Mod.Path] = r.Mod.Version
	}
	return all
}

// settleRaised records the versions that adding mcpgen raised, and keeps the module's other packages building.
func (s *scaffold) settleRaised(ctx context.Context, m goModule, before map[string]string) error {
	file, err := readGoMod(filepath.Join(m.root, "go.mod"))
	if err != nil {
		return err
	}
	after := versions(file)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if now, ok := after[name]; ok && now != before[name] {
			s.Raised = append(s.Raised, Raise{name, before[name], now})
		}
	}
	if len(s.Raised) == 0 {
		return nil
	}
	// The other packages need checksums for the new versions. With -e, one that was broken already is no error.
	_, err = gocmd.Go{Dir: m.root, Env: []string{"GOWORK=off"}}.Run(ctx, "list", "-e", "-mod=mod", "-deps", "-test", "./...", "tool")
	return err
}

func (s *scaffold) require(ctx context.Context, m goModule, find Finder) error {
	// With a replace directive, any version will do.
	const unreleased = "v0.0.0"
	if m.replaces(self.Module) {
		return m.AddRequire(self.Module, unreleased)
	}
	source, err := find(ctx)
	if err != nil {
		return err
	}
	if source.Checkout == "" {
		err := m.AddRequire(self.Module, source.Release.Version)
		if source.Release.Path != self.Module {
			err = errors.Join(err, m.AddReplace(self.Module, "", source.Release.Path, source.Release.Version))
		}
		return err
	}
	s.Notes = append(s.Notes, fmt.Sprintf("This mcpgen was built from a checkout, so go.mod has a replace that points at\n%s. Other machines, CI and containers among them, need a released version in its place.", source.Checkout))
	if err := errors.Join(m.AddRequire(self.Module, unreleased), m.replaceWithCheckout(source.Checkout)); err != nil || !m.isNew {
		return err
	}
	// With the checkout's versions and sums, the go command looks nothing up. It only downloads what the
	// module cache lacks.
	checkout, err := readGoMod(filepath.Join(source.Checkout, "go.mod"))
	if err != nil {
		return err
	}
	for _, r := range checkout.Require {
		m.AddNewRequire(r.Mod.Path, r.Mod.Version, true)
	}
	m.SetRequireSeparateIndirect(slices.Clone(m.Require))
	sums, err := os.ReadFile(filepath.Join(source.Checkout, "go.sum"))
	if err != nil {
		return err
	}
	own, _ := os.ReadFile(filepath.Join(m.root, "go.sum")) // there is seldom one
	return s.journal.write(filepath.Join(m.root, "go.sum"), slices.Concat(sums, own))
}

// requireOptional requires the optional modules in these folders of mcpgen, from the same release or
// checkout as mcpgen itself. The go command would choose the latest release.
func (m goModule) requireOptional(dirs ...string) (err error) {
	required := versions(m.File)
	root := slices.IndexFunc(m.Replace, func(r *modfile.Replace) bool { return r.Old.Path == self.Module })
	for _, dir := range dirs {
		optional := path.Join(self.Module, dir)
		if required[optional] != "" {
			continue
		}
		err = errors.Join(err, m.AddRequire(optional, required[self.Module]))
		if root >= 0 && !m.replaces(optional) {
			source := m.Replace[root].New
			err = errors.Join(err, m.AddReplace(optional, "", strings.TrimSuffix(source.Path, "/")+"/"+dir, source.Version))
		}
	}
	return err
}

// replaceWithCheckout takes mcpgen from a checkout. It does the same for the optional modules, so that
// importing one later needs only go mod tidy. A replace directive alone adds no requirement.
func (m goModule) replaceWithCheckout(checkout string) error {
	optional, err := fs.Glob(os.DirFS(checkout), "runtime/*/go.mod")
	for _, name := range append([]string{"go.mod"}, optional...) {
		dir := path.Dir(name)
		if modulePath := path.Join(self.Module, dir); !m.replaces(modulePath) {
			err = errors.Join(err, m.AddReplace(modulePath, "", filepath.Join(checkout, dir), ""))
		}
	}
	return err
}

// replaces reports whether go.mod replaces every version of a module.
func (m goModule) replaces(modulePath string) bool {
	return slices.ContainsFunc(m.Replace, func(r *modfile.Replace) bool { return r.Old == module.Version{Path: modulePath} })
}

// joinWorkspace adds the module to the go.work above it, if there is one, because the go command will
// not build it otherwise. This also raises the workspace's Go version to the module's.
func (s *scaffold) joinWorkspace(ctx context.Context, m goModule) error {
	inModule := gocmd.Go{Dir: m.root}
	workspace, err := inModule.Run(ctx, "env", "GOWORK")
	if err != nil || workspace == "" || workspace == "off" {
		return err
	}
	if err := s.journal.watch(workspace); err != nil {
		return err
	}
	_, err = inModule.Run(ctx, "work", "use", ".")
	return err
}
