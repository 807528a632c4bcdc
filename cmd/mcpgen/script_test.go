package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpgen/mcpgen/internal/gocmd"
	"github.com/mcpgen/mcpgen/internal/modcache"
	"github.com/mcpgen/mcpgen/internal/self"
	_ "github.com/mcpgen/mcpgen/runtime" // the scripts compile it, so a change must invalidate their cached results
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcpgen": main, "plain": servePlain, "desk": serveDesk, "mute": func() { _, _ = io.Copy(io.Discard, os.Stdin) }})
}

// TestScripts runs each file in testdata. Besides testscript's own, they have:
//
//	module                 make the folder a module that depends on this checkout
//	exits N PROGRAM ARGS   run a program and expect that exit status
//	replace FILE OLD NEW   edit a file
//	crlf FILE              give a file CRLF line endings and a byte order mark
//	await                  wait until the desk's wait tool has been called
//	plain [BANNER]         a stdio server made with go-sdk alone; $PLAIN_URL is the same over HTTP
//	desk                   a stdio server with every primitive; at $DESK_HOST it has /mcp, /sse, /ws and /private
//	mute                   a program that reads its input and never answers
func TestScripts(t *testing.T) {
	source, err := self.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOROOT", "CGO_ENABLED"}
	settings, err := gocmd.Go{}.Run(t.Context(), append([]string{"env"}, names...)...)
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return plainServer() }, nil))
	t.Cleanup(web.Close)
	desk := httptest.NewServer(deskRoutes())
	t.Cleanup(desk.Close)

	modcache.Fill(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(settings, "\n") {
				env.Setenv(names[i], value)
			}
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOTOOLCHAIN", "local")
			env.Setenv("CHECKOUT", source.Checkout)
			env.Setenv("HERE", build.Default.GOOS+"/"+build.Default.GOARCH)
			env.Setenv("PLAIN_URL", web.URL)
			env.Setenv("DESK_HOST", desk.Listener.Addr().String())
			env.Setenv("DESK_PORT", strconv.Itoa(desk.Listener.Addr().(*net.TCPAddr).Port))
			started, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			env.Defer(func() { started.Close() })
			env.Values["started"] = started
			env.Setenv("AWAIT_ADDR", started.Addr().String())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"module": cmdModule, "exits": cmdExits, "replace": cmdReplace, "crlf": cmdCRLF, "await": cmdAwait},
	})
}

func cmdModule(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(writeModule(ts.MkAbs("."), ts.Getenv("CHECKOUT")))
}

func writeModule(dir, checkout string) error {
	own, modErr := os.ReadFile(filepath.Join(checkout, "go.mod"))
	sums, sumErr := os.ReadFile(filepath.Join(checkout, "go.sum"))
	goMod := strings.Replace(string(own), "module "+self.Module, "module example.com/shop", 1)
	goMod += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", self.Module, checkout)
	return errors.Join(modErr, sumErr, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o666), os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o666))
}

func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(interface{ ExitCode() int }); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func cmdReplace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}

func cmdCRLF(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("\ufeff"+strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")), 0o666))
}

func cmdAwait(ts *testscript.TestScript, _ bool, _ []string) {
	started := ts.Value("started").(*net.TCPListener)
	ts.Check(started.SetDeadline(time.Now().Add(time.Minute)))
	conn, err := started.Accept()
	ts.Check(err)
	ts.Check(conn.Close())
}

func servePlain() {
	fmt.Print(strings.Join(os.Args[1:], "\n"))
	fmt.Fprintln(os.Stderr, "plain is up")
	_ = plainServer().Run(context.Background(), &mcp.StdioTransport{})
}

func plainServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "plain"}, &mcp.ServerOptions{Instructions: "For tests."})
	add := func(tool mcp.Tool, schema string, answer func(args json.RawMessage) *mcp.CallToolResult) {
		tool.InputSchema = json.RawMessage(schema)
		server.AddTool(&tool, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return answer(req.Params.Arguments), nil
		})
	}
	const anything = `{"type":"object"}`
	add(mcp.Tool{Name: "echo", Description: "Returns its\narguments.\x1b[2J", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		`{"type":"object","required":["zip"],"$defs":{"row":{"type":"object","properties":{"next":{"$ref":"#/$defs/row"}}}},"properties":{
			"zip":{"type":"string","description":"A postcode."},
			"id":{"type":"integer","default":9007199254740993},
			"tags":{"type":"array","items":{"enum":["a","b"]}},
			"rows":{"type":"array","items":{"$ref":"#/$defs/row"}}}}`,
		func(args json.RawMessage) *mcp.CallToolResult {
			return &mcp.CallToolResult{StructuredContent: args, Content: []mcp.Content{&mcp.TextContent{Text: string(args)}}}
		})
	add(mcp.Tool{Name: "fail"}, anything, func(json.RawMessage) *mcp.CallToolResult {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "out of stock"}}}
	})
	add(mcp.Tool{Name: "media"}, anything, func(json.RawMessage) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.TextContent{Text: "red\x1b[31m\rbell\a \u009b\u202e"},
			&mcp.ImageContent{MIMEType: "image/png", Data: []byte("png")},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "note://1", Text: "A note."}},
		}}
	})
	add(mcp.Tool{Name: "quit"}, anything, func(json.RawMessage) *mcp.CallToolResult { os.Exit(7); return nil })
	return server
}
