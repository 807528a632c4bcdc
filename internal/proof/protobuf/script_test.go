package protobuf

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/gocmd"
	_ "github.com/mcpgen/mcpgen/internal/proof/protobuf/oracle" // the scripts compile it, so a change must invalidate their cached results
)

var update = flag.Bool("update", false, "rewrite the files that the scripts compare with")

// TestScripts runs each file in testdata as the module example.com/shop. Besides testscript's
// commands, and the programs protoc and protoc-gen-*, they have:
//
//	generate               run mcpgen, and print the diagnostics; after !, expect it to fail
//	replace FILE OLD NEW   edit a file
//	serve                  build and start the server
//	call TOOL [JSON]       print a result's text; after !, expect an error result
//	read URI               print a resource; after !, print the error
//	listing TOOL           print the tool as it is listed
func TestScripts(t *testing.T) {
	bin := t.TempDir()
	goOutput(t, "build", "-o", bin, "./protoc", "google.golang.org/protobuf/cmd/protoc-gen-go",
		"google.golang.org/grpc/cmd/protoc-gen-go-grpc", "connectrpc.com/connect/cmd/protoc-gen-connect-go")
	// Each script joins the repository's workspace, whose packages are already in the build cache.
	t.Setenv("GOWORK", "")
	t.Setenv("GOFLAGS", "-buildvcs=false")
	work := "go 1.26.0\nuse (\n.\n" + goOutput(t, "list", "-m", "-f", `{{printf "%q" .Dir}}`) + "\n)\n"
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS", "CGO_ENABLED"}
	values := strings.Split(goOutput(t, append([]string{"env"}, names...)...), "\n")
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			for i, value := range values {
				env.Setenv(names[i], value)
			}
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Values[serverKey{}] = new(server)
			write := func(name, text string) error {
				return os.WriteFile(filepath.Join(env.WorkDir, name), []byte(text), 0o666)
			}
			sums, err := os.ReadFile("../../../go.work.sum")
			return errors.Join(err, write("go.work", work), write("go.work.sum", string(sums)), write("go.mod", "module example.com/shop\ngo 1.26.0\n"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"generate": script{t}.generate, "replace": replace, "serve": script{t}.serve,
			"call": script{t}.call, "read": script{t}.read, "listing": script{t}.listing,
		},
	})
}

func goOutput(t *testing.T, args ...string) string {
	t.Helper()
	out, err := gocmd.Go{}.Run(t.Context(), args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

type (
	script    struct{ *testing.T }
	serverKey struct{}
	server    struct{ *mcp.ClientSession }
)

func serverOf(ts *testscript.TestScript) *server { return ts.Value(serverKey{}).(*server) }

func expect(ts *testscript.TestScript, failure, failed bool) {
	if failed != failure {
		ts.Fatalf("failed is %t", failed)
	}
}

func (s script) generate(ts *testscript.TestScript, neg bool, _ []string) {
	result, err := generator.Generate(s.Context(), generator.Config{Dir: ts.MkAbs(".")}, "./...")
	ts.Check(err)
	out := ts.Stdout()
	for _, d := range result.Diagnostics {
		fmt.Fprintln(out, d)
	}
	if expect(ts, neg, result.Failed()); !neg {
		_, err = result.Write(s.Context())
		ts.Check(err)
	}
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"))), 0o666))
}

func (s script) serve(ts *testscript.TestScript, _ bool, _ []string) {
	binary := ts.MkAbs("server.exe")
	ts.Check(ts.Exec("go", "build", "-ldflags=-s -w", "-o", binary))
	client := mcp.NewClient(&mcp.Implementation{Name: "script", Version: "1"}, nil)
	session, err := client.Connect(s.Context(), &mcp.CommandTransport{Command: exec.Command(binary)}, nil)
	ts.Check(err)
	serverOf(ts).ClientSession = session
	ts.Defer(func() { _ = session.Close() })
}

func (s script) call(ts *testscript.TestScript, neg bool, args []string) {
	args = append(args, "{}")
	result, err := serverOf(ts).CallTool(s.Context(), &mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(args[1])})
	ts.Check(err)
	for _, block := range result.Content {
		fmt.Fprintln(ts.Stdout(), block.(*mcp.TextContent).Text)
	}
	expect(ts, neg, result.IsError)
}

func (s script) read(ts *testscript.TestScript, neg bool, args []string) {
	result, err := serverOf(ts).ReadResource(s.Context(), &mcp.ReadResourceParams{URI: args[0]})
	if err != nil {
		fmt.Fprintln(ts.Stdout(), err)
	} else {
		fmt.Fprintln(ts.Stdout(), result.Contents[0].Text)
	}
	expect(ts, neg, err != nil)
}

func (s script) listing(ts *testscript.TestScript, _ bool, args []string) {
	out := json.NewEncoder(ts.Stdout())
	out.SetEscapeHTML(false)
	for tool, err := range serverOf(ts).Tools(s.Context(), nil) {
		if ts.Check(err); tool.Name == args[0] {
			ts.Check(out.Encode(tool))
			return
		}
	}
	ts.Fatalf("there is no tool %s", args[0])
}
