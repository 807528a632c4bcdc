package openapi

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/gocmd"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/runtime/client"
)

var documents = flag.String("documents", "testdata", "the `folder` of documents and their calls")

func TestImportedServersSendValidRequests(t *testing.T) {
	scripts := must(filepath.Glob(filepath.Join(*documents, "*.calls")))
	if scripts == nil {
		t.Fatalf("%s has no file NAME.calls", *documents)
	}
	for _, script := range scripts {
		name := strings.TrimSuffix(script, ".calls")
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			document, err := os.ReadFile(name + ".yaml")
			if err != nil {
				document = must(os.ReadFile(name + ".json"))
			}
			cmd := exec.CommandContext(context.WithoutCancel(t.Context()), build(t, document), newMock(t, document).URL+basePath)
			server := must(client.Start(t.Context(), cmd))
			defer server.Close()
			follow(t, server, string(must(os.ReadFile(script))))
		})
	}
}

// follow makes each call of a script, and compares the result with the line after it.
func follow(t *testing.T, server *client.Client, script string) {
	calls := regexp.MustCompile(`(?m)^(\w+) (\{.*)\r?\n(.*)`).FindAllStringSubmatch(script, -1)
	if calls == nil {
		t.Fatal("the script has no calls")
	}
	for _, call := range calls {
		result := must(server.Call(t.Context(), call[1], json.RawMessage(call[2])))
		got := result.Text()
		want, wantsError := strings.CutPrefix(strings.TrimSpace(call[3]), "error: ")
		if result.IsError != wantsError || wantsError && !strings.Contains(got, want) || !wantsError && got != want {
			t.Errorf("%s %s\n got: %s\nwant: %s", call[1], call[2], got, call[3])
		}
		if strings.Contains(got, secret) || strings.Contains(got, stackTrace) {
			t.Errorf("%s gave away too much: %s", call[1], got)
		}
	}
	t.Logf("made %d calls", len(calls))
}

// build imports a whole document into a new module, and returns a program that serves it.
func build(t *testing.T, document []byte) string {
	dir, root := t.TempDir(), must(filepath.Abs("../../.."))
	goMod := regexp.MustCompile(`(?m)^(module|tool) .*`).ReplaceAll(must(os.ReadFile(filepath.Join(root, "go.mod"))), nil)
	for name, content := range map[string][]byte{
		"go.mod":  fmt.Appendf(nil, "module example.com/gateway\n%s\nrequire %[2]s v0.0.0\nreplace %[2]s => %[3]q\n", goMod, self.Module, root),
		"go.sum":  must(os.ReadFile(filepath.Join(root, "go.sum"))),
		"main.go": must(os.ReadFile("testdata/main.go")),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	imported := must(generator.ImportOpenAPI(document, generator.OpenAPIConfig{Dir: filepath.Join(dir, "api"), All: true}))
	if err := imported.Write(); err != nil {
		t.Fatal(err)
	}
	for _, note := range imported.Notes {
		if *documents == "testdata" { // these have nothing that import leaves out
			t.Error(note)
		}
	}
	result := must(generator.Generate(t.Context(), generator.Config{Dir: dir}, "./api"))
	for _, d := range result.Diagnostics {
		t.Error(d)
	}
	must(result.Write(t.Context()))
	program := filepath.Join(dir, "server.exe")
	if _, err := (gocmd.Go{Dir: dir}).Run(t.Context(), "build", "-o", program, "."); err != nil {
		t.Fatal(err)
	}
	return program
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
