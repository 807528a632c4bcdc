package differential

import (
	"bytes"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 1, "how many random packages to try")
	calls     = flag.Int("calls", 150, "how many calls to make of each tool")
	keep      = flag.String("keep", "", "write the random package to this folder, and leave it there")
)

const (
	module       = "github.com/mcpgen/mcpgen"
	toolsPerSeed = 60
)

//go:embed testdata/fixed.go
var fixedSource []byte

func TestGeneratedCodeAgreesWithReferences(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			dir := newModule(t)
			write(t, dir, "fixed.go", fixedSource)
			write(t, dir, "random.go", randomPackage(seed, toolsPerSeed))
			code := generate(t, dir)
			if formatted, err := format.Source(code); err != nil || !bytes.Equal(formatted, code) {
				t.Errorf("gofmt would change the generated code (%v)", err)
			}
			// The oracle takes the runtime's place, to reach each decoder and encoder itself.
			write(t, dir, generator.GoFileName, bytes.Replace(code, []byte("runtime.NewService("), []byte("capture("), 1))
			goCommand(t, dir, "vet", "-structtag=false", ".") // names clash on purpose
			t.Log(goCommand(t, dir, "run", "-ldflags=-s -w", ".", fmt.Sprint("-seed=", seed), fmt.Sprint("-calls=", *calls)))
		})
	}
}

// newModule makes a module with the root module's dependencies, and a copy of the oracle.
func newModule(t *testing.T) string {
	t.Helper()
	dir := *keep
	if dir == "" {
		dir = t.TempDir()
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	goMod := regexp.MustCompile(`(?m)^(module|tool) .*`).ReplaceAll(read(t, root, "go.mod"), nil)
	write(t, dir, "go.mod", fmt.Appendf(nil, "module %[1]s/internal/proof/differential\n%[2]s\nrequire %[1]s v0.0.0\nreplace %[1]s => %[3]q\n", module, goMod, root))
	write(t, dir, "go.sum", read(t, root, "go.sum"))
	sources, err := filepath.Glob("oracle/*.go")
	if err := errors.Join(err, os.MkdirAll(filepath.Join(dir, "oracle"), 0o777)); err != nil {
		t.Fatal(err)
	}
	for _, name := range sources {
		write(t, dir, name, read(t, ".", name))
	}
	t.Setenv("GOWORK", "off")
	return dir
}

func generate(t *testing.T, dir string) []byte {
	t.Helper()
	result, err := generator.Generate(t.Context(), generator.Config{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range result.Diagnostics {
		if !d.Warning {
			t.Error(d)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	write(t, dir, contract.FileName, result.Packages[0].Contract())
	return result.Packages[0].Files[0].Content
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
		t.Fatal(err)
	}
}
