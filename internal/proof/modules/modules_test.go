package modules

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/mcpgen/mcpgen/internal/self"
)

var checkout = os.DirFS("../../..")

// rootLibraries is all that the root module may require directly. A new or higher entry raises that
// library in every module that uses mcpgen, and can stop such a module from building.
var rootLibraries = []string{
	"github.com/BurntSushi/toml@v1.6.0",
	"github.com/aymanbagabas/go-udiff@v0.2.0",
	"github.com/coder/websocket@v1.8.16",
	"github.com/dave/jennifer@v1.6.0",
	"github.com/go-faster/jx@v1.1.0",
	"github.com/google/jsonschema-go@v0.4.3",
	"github.com/invopop/jsonschema@v0.12.0",
	"github.com/mattn/go-isatty@v0.0.14",
	"github.com/modelcontextprotocol/go-sdk@v1.9.1",
	"github.com/rogpeppe/go-internal@v1.14.1",
	"github.com/santhosh-tekuri/jsonschema/v5@v5.3.1",
	"github.com/spf13/cobra@v1.9.1",
	"github.com/tailscale/hujson@v0.0.0-20221223112325-20486734a56a",
	"github.com/yosida95/uritemplate/v3@v3.0.2",
	"github.com/yuin/goldmark@v1.4.13",
	"golang.org/x/mod@v0.33.0",
	"golang.org/x/net@v0.50.0",
	"golang.org/x/oauth2@v0.35.0",
	"golang.org/x/sync@v0.20.0",
	"golang.org/x/sys@v0.41.0",
	"golang.org/x/text@v0.34.0",
	"golang.org/x/tools@v0.42.0",
	"gopkg.in/yaml.v3@v3.0.1",
	"pgregory.net/rapid@v1.1.0",
}

func TestTheRootRequiresOnlyListedLibraries(t *testing.T) {
	for _, r := range requirements(t, "go.mod") {
		if !r.Indirect && !slices.Contains(rootLibraries, r.Mod.String()) {
			t.Errorf("go.mod requires %s. Move its importer to another module, or add the oldest version that works to rootLibraries.", r.Mod)
		}
	}
}

func TestEveryLibraryIsAlsoTestedAtItsNewest(t *testing.T) {
	newest := requirements(t, "internal/newest/go.mod")
	optional, err := fs.Glob(checkout, "runtime/*/go.mod")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range append(optional, "go.mod") {
		for _, r := range requirements(t, name) {
			pinned := slices.ContainsFunc(newest, func(n *modfile.Require) bool { return n.Mod.Path == r.Mod.Path })
			if !pinned && !r.Indirect && r.Mod.Path != self.Module {
				t.Errorf("%s requires %s, so import one of its packages in internal/newest.", name, r.Mod.Path)
			}
		}
	}
}

// The tests and .ci/run reach only the modules that go.work lists.
func TestTheWorkspaceHasEveryModule(t *testing.T) {
	work, err := modfile.ParseWork("go.work", read(t, "go.work"), nil)
	if err != nil {
		t.Fatal(err)
	}
	err = fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		dir := path.Dir(name)
		if entry.Name() == "go.mod" && !slices.ContainsFunc(work.Use, func(u *modfile.Use) bool { return path.Clean(u.Path) == dir }) {
			t.Errorf("go.work leaves out %s; run: go work use %[1]s", dir)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func requirements(t *testing.T, name string) []*modfile.Require {
	t.Helper()
	file, err := modfile.Parse(name, read(t, name), nil)
	if err != nil {
		t.Fatal(err)
	}
	return file.Require
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := fs.ReadFile(checkout, name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
