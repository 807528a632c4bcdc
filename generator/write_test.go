package generator

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/generator/contract"
)

const (
	freshCode     = Header + "\n\npackage p\n"
	staleCode     = freshCode + "\nconst old = 1\n"
	freshContract = "{\n\"format\": 1,\n\"server\": {\"name\": \"p\"},\n\"tools\": [{\"name\": \"new\"}]\n}\n"
	staleContract = "{\n\"format\": 1,\n\"server\": {\"name\": \"p\"},\n\"tools\": [{\"name\": \"old\"}]\n}\n"
)

// folder maps the names in a package's folder to their contents.
type folder map[string]string

func outputs(code, contractText string) folder {
	return folder{GoFileName: code, contract.FileName: contractText}
}

func (f folder) create(t *testing.T, dir string) string {
	t.Helper()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range f {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f folder) mustMatch(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	got := folder{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		got[entry.Name()] = string(data)
	}
	if !maps.Equal(got, f) {
		t.Errorf("the folder holds\n%q, want\n%q", got, f)
	}
}

func resultFor(moduleDir, dir string, annotated bool) *Result {
	pkg := Package{Path: "example.com/p", Name: "p", Dir: dir, ModuleDir: moduleDir}
	if annotated {
		pkg.Files = []File{
			{filepath.Join(dir, GoFileName), []byte(freshCode)},
			{filepath.Join(dir, contract.FileName), []byte(freshContract)},
		}
	}
	return &Result{Packages: []Package{pkg}}
}

// mustWrite writes r and expects a refusal with the given words, or none.
func mustWrite(t *testing.T, r *Result, refusal string) []Change {
	t.Helper()
	changes, err := r.Write(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if r.Failed() != (refusal != "") || r.Failed() && !strings.Contains(r.Diagnostics[0].Message, refusal) {
		t.Errorf("got diagnostics %v, want %q", r.Diagnostics, refusal)
	}
	return changes
}

func asCheckedOut(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func conflict(mine, theirs string) string {
	return "<<<<<<< HEAD\n" + mine + "||||||| base\nbase\n=======\n" + theirs + ">>>>>>> topic\n"
}

func TestWriteReplacesAndRemovesOnlyOurFiles(t *testing.T) {
	const foreign, newer = "did not write this file", "newer mcpgen (format 2"
	newerContract := strings.Replace(staleContract, ": 1,", ": 2,", 1)
	for name, c := range map[string]struct {
		before  folder
		refusal string
		kept    folder // what remains after a run without annotations
	}{
		"nothing":          {before: folder{}},
		"stale":            {before: outputs(staleCode, staleContract)},
		"CRLF and BOM":     {before: outputs(asCheckedOut(staleCode), asCheckedOut(staleContract))},
		"blank":            {before: outputs("", " \r\n")},
		"conflicting code": {before: folder{GoFileName: conflict(staleCode, freshCode)}},
		"conflicting JSON": {before: folder{contract.FileName: conflict(staleContract, freshContract)}},
		"cut beside ours":  {before: outputs(staleCode, staleContract[:9])},
		"cut alone":        {folder{contract.FileName: "notes"}, foreign, folder{contract.FileName: "notes"}},
		"foreign JSON":     {outputs(staleCode, "{}"), foreign, folder{contract.FileName: "{}"}},
		"foreign code":     {outputs("package p", staleContract), foreign, folder{GoFileName: "package p"}},
		"quoted header":    {folder{GoFileName: "package p\n/*\n" + Header + "\n*/"}, foreign, folder{GoFileName: "package p\n/*\n" + Header + "\n*/"}},
		"newer":            {before: outputs(staleCode, newerContract), refusal: newer},
		"newer in a merge": {before: outputs(staleCode, conflict(staleContract, newerContract)), refusal: newer},
	} {
		t.Run(name, func(t *testing.T) {
			dir := c.before.create(t, t.TempDir())
			mustWrite(t, resultFor(dir, dir, true), c.refusal)
			if c.refusal == "" {
				outputs(freshCode, freshContract).mustMatch(t, dir)
			} else {
				c.before.mustMatch(t, dir)
			}

			dir = c.before.create(t, t.TempDir())
			if c.refusal == newer {
				mustWrite(t, resultFor(dir, dir, false), newer)
				c.before.mustMatch(t, dir)
			} else {
				mustWrite(t, resultFor(dir, dir, false), "")
				c.kept.mustMatch(t, dir)
			}
		})
	}
}

func TestWriteLeavesCurrentFilesAlone(t *testing.T) {
	dir := outputs(asCheckedOut(freshCode), staleContract).create(t, t.TempDir())
	code, then := filepath.Join(dir, GoFileName), time.Unix(1e9, 0)
	if err := os.Chtimes(code, then, then); err != nil {
		t.Fatal(err)
	}
	changes := mustWrite(t, resultFor(dir, dir, true), "")
	if len(changes) != 1 || changes[0] != (Change{Path: filepath.Join(dir, contract.FileName)}) {
		t.Errorf("got changes %v, want only the contract", changes)
	}
	if info, err := os.Stat(code); err != nil || !info.ModTime().Equal(then) {
		t.Errorf("the current file was touched (%v)", err)
	}
}

func TestWriteIsAllOrNothing(t *testing.T) {
	before := outputs(staleCode, staleContract)
	dir := before.create(t, t.TempDir())

	failed := resultFor(dir, dir, true)
	failed.Diagnostics = []Diagnostic{{Message: "a mistake"}}
	mustWrite(t, failed, "a mistake")
	before.mustMatch(t, dir)

	other := outputs("package q", "").create(t, t.TempDir())
	two := resultFor(dir, dir, true)
	two.Packages = append(two.Packages, resultFor(other, other, true).Packages...)
	mustWrite(t, two, "did not write this file")
	before.mustMatch(t, dir)

	// This name is short enough for a file, but too long for the temporary file's longer name.
	unwritable := resultFor(dir, dir, true)
	unwritable.Packages[0].Files[1].Path = filepath.Join(dir, strings.Repeat("n", 250))
	if _, err := unwritable.Write(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "writing ") {
		t.Errorf("got %v, want a failure to write", err)
	}
	before.mustMatch(t, dir)
}

func TestWriteStaysInsideTheModule(t *testing.T) {
	before := outputs(staleCode, staleContract)
	for name, c := range map[string]struct {
		arrange func(t *testing.T, root, actual string) (moduleDir, dir string)
		refusal string
	}{
		"no module": {func(_ *testing.T, _, actual string) (string, string) { return "", actual }, "outside the module"},
		"vendor":    {func(_ *testing.T, root, actual string) (string, string) { return root, actual }, "belongs to a dependency"},
		"module cache": {func(t *testing.T, root, actual string) (string, string) {
			t.Setenv("GOMODCACHE", root)
			return actual, actual
		}, "belongs to a dependency"},
		"linked folder": {func(t *testing.T, _, actual string) (string, string) {
			moduleDir := t.TempDir()
			return moduleDir, link(t, actual, filepath.Join(moduleDir, "p"))
		}, "outside the module"},
		"linked file": {func(t *testing.T, _, actual string) (string, string) {
			dir := t.TempDir()
			link(t, filepath.Join(actual, GoFileName), filepath.Join(dir, GoFileName))
			return dir, dir
		}, "will not replace a link"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			actual := before.create(t, filepath.Join(root, "vendor", "p"))
			moduleDir, dir := c.arrange(t, root, actual)
			mustWrite(t, resultFor(moduleDir, dir, true), c.refusal)
			if _, err := resultFor(moduleDir, dir, false).Write(t.Context()); err != nil {
				t.Fatal(err)
			}
			before.mustMatch(t, actual)
		})
	}
}

func link(t *testing.T, target, name string) string {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip("this account cannot make links:", err)
	}
	return name
}
