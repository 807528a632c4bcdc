package client_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/client"
)

const schema = `{"type":"object","properties":{"z":{"type":"integer","maximum":9007199254740993},"a":{"type":"string"}}}`

// TestMain lets the test binary stand in for a server.
func TestMain(m *testing.M) {
	behaviour, isChild := os.LookupEnv("CLIENT_TEST_SERVER")
	if !isChild {
		os.Exit(m.Run())
	}
	fmt.Print(os.Getenv("CLIENT_TEST_BANNER"))
	switch behaviour {
	case "crash":
		os.Exit(3)
	case "mute":
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "fragile": // as Python's SDK 1.9.1 is: it reads one more line after an unknown method, and exits
		stdin := bufio.NewReader(os.Stdin)
		first, _ := stdin.ReadString('\n')
		if strings.Contains(first, "server/discover") {
			_, _ = stdin.ReadString('\n')
			os.Exit(1)
		}
		_ = newServer().Run(context.Background(), &mcp.IOTransport{Reader: io.NopCloser(io.MultiReader(strings.NewReader(first), stdin)), Writer: os.Stdout})
	default:
		_ = newServer().Run(context.Background(), &mcp.StdioTransport{})
	}
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "plain"}, &mcp.ServerOptions{PageSize: 1})
	add := func(name string, answer func(json.RawMessage) any) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(schema)},
			func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{StructuredContent: answer(req.Params.Arguments)}, nil
			})
	}
	add("echo", func(args json.RawMessage) any { return args })
	add("exit", func(json.RawMessage) any { os.Exit(7); return nil })
	add("flood", func(json.RawMessage) any { return strings.Repeat("x", mcp.DefaultMaxLineLength) })
	return server
}

func child(behaviour, banner string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "CLIENT_TEST_SERVER="+behaviour, "CLIENT_TEST_BANNER="+banner, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func start(t *testing.T, banner string, opts ...client.Option) *client.Client {
	t.Helper()
	c, err := client.Start(t.Context(), child("serve", banner), opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func dial(t *testing.T, handler http.Handler, opts ...client.Option) *client.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return dialURL(t, server.URL, opts...)
}

func handler(server *mcp.Server, stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless})
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestOrderAndDigitsSurvive(t *testing.T) {
	for name, c := range map[string]*client.Client{
		"stdio":              start(t, ""),
		"HTTP":               dial(t, handler(newServer(), true)),
		"HTTP with sessions": dial(t, handler(newServer(), false)),
	} {
		t.Run(name, func(t *testing.T) {
			tools, err := c.Tools(t.Context())
			if err != nil || len(tools) != 3 {
				t.Fatalf("got %d tools, %v; want one from each of 3 pages", len(tools), err)
			}
			if got := string(tools[2].Input()); got != schema {
				t.Errorf("got schema %s, want %s", got, schema)
			}
			var calls sync.WaitGroup
			for i := range 20 {
				calls.Go(func() {
					args := fmt.Sprintf(`{"z":18446744073709551615,"a":"%d"}`, i)
					result, err := c.Call(t.Context(), "echo", json.RawMessage(args))
					if err != nil {
						t.Error(err)
					} else if got := string(result.Structured()); got != args {
						t.Errorf("got %s, want %s", got, args)
					}
				})
			}
			calls.Wait()
		})
	}
}

func TestOlderRevisionIsNamedInHeader(t *testing.T) {
	var last string
	var mu sync.Mutex
	next := handler(newServer(), false)
	c := dial(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		last = r.Header.Get("Mcp-Protocol-Version")
		mu.Unlock()
		next.ServeHTTP(w, r)
	}))
	if _, err := c.Call(t.Context(), "echo", nil); err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	if last != "2025-11-25" {
		t.Errorf("got revision %q, want 2025-11-25", last)
	}
}

func TestStrayOutputIsReportedAndSkipped(t *testing.T) {
	for banner, want := range map[string][]string{
		"one\r\n\ntwo\n":            {"one", "two"},
		"no newline":                {"no newline"},
		`{"level":"info"}` + "\n":   {`{"level":"info"}`},
		`{"id":1,"error":"logged"}`: {`{"id":1,"error":"logged"}`},
		"\ufeff":                    nil,
	} {
		var got []string
		c := start(t, banner, client.WithStrayOutput(func(text string) { got = append(got, text) }))
		if _, err := c.Call(t.Context(), "echo", nil); err != nil {
			t.Errorf("after %q: %v", banner, err)
		}
		c.Close()
		if !slices.Equal(got, want) {
			t.Errorf("after %q: got %q, want %q", banner, got, want)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	t.Run("exit at start", func(t *testing.T) {
		var stray string
		_, err := client.Start(t.Context(), child("crash", "last words"), client.WithStrayOutput(func(text string) { stray = text }))
		wantError(t, err, "the server exited without answering (exit status 3)")
		if stray != "last words" {
			t.Errorf("got stray output %q", stray)
		}
	})
	t.Run("exit during a call", func(t *testing.T) {
		c := start(t, "")
		for range 2 {
			_, err := c.Call(t.Context(), "exit", nil)
			wantError(t, err, "the server exited without answering (exit status 7)")
		}
	})
	t.Run("huge message", func(t *testing.T) {
		_, err := start(t, "").Call(t.Context(), "flood", nil)
		wantError(t, err, "more than 16 MiB")
	})
	t.Run("silence", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		cmd := child("mute", "")
		if _, err := client.Start(ctx, cmd); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the deadline", err)
		}
		if cmd.ProcessState == nil {
			t.Error("the child was left running")
		}
	})
	t.Run("hang-up", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		defer server.Close()
		_, err := client.Dial(t.Context(), server.URL+"?key=secret", quickly)
		wantError(t, err, "no answer from the server")
		if strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%v shows the query", err)
		}
	})
	t.Run("wrong path", func(t *testing.T) {
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		_, err := client.Dial(t.Context(), server.URL)
		wantError(t, err, "404 Not Found (\"404 page not found\"); check the URL's path")
	})
	t.Run("endless pages", func(t *testing.T) {
		server := newServer()
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
				if method == "tools/list" {
					return &mcp.ListToolsResult{NextCursor: "again"}, nil
				}
				return next(ctx, method, req)
			}
		})
		_, err := dial(t, handler(server, true)).Tools(t.Context())
		wantError(t, err, "never ends")
	})
}

func TestOwnHTTPTransportIsUsed(t *testing.T) {
	server := newServer()
	web := httptest.NewTLSServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	defer web.Close()
	// Only this transport trusts the server's certificate.
	c, err := client.Dial(t.Context(), web.URL, client.WithHTTPTransport(web.Client().Transport))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	got, err := client.Call[map[string]string](t.Context(), c, "echo", map[string]string{"a": "b"})
	if err != nil || got["a"] != "b" {
		t.Errorf("echo = %v, %v; want a=b", got, err)
	}
}
