package testservice

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
)

// Run serves [Everything] on loopback. It returns the URL's host, and a function
// that shuts the server down and waits for it.
func Run(t *testing.T, opts ...runtime.Option) (host string, stop func()) {
	t.Helper()
	urls := make(chan string, 1)
	logger := slog.New(slog.NewTextHandler(io.Discard, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == "url" {
			urls <- a.Value.String()
		}
		return a
	}}))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		defer close(urls)
		if err := runtime.NewServer(Everything(), append(opts, runtime.WithLogger(logger))...).Run(ctx, "127.0.0.1:0"); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return strings.TrimSuffix(strings.TrimPrefix(<-urls, "http://"), "/mcp"), stop
}

// Connect connects a client whose user confirms every question, and returns a
// function that calls a tool and gives the text of its result or error.
func Connect(t *testing.T, transport mcp.Transport, revision string, progress chan<- float64) func(tool string, args map[string]any) string {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { progress <- req.Params.Progress },
	})
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return func(tool string, args map[string]any) string {
		res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": 1}, Name: tool, Arguments: args})
		if err != nil {
			return err.Error()
		}
		return res.Content[0].(*mcp.TextContent).Text
	}
}

// Contains fails the test unless got holds want.
func Contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%.1000s", want, got)
	}
}

// InProcess is an HTTP transport that calls a handler directly, as if over
// loopback. It uses no socket, so it works in a synctest bubble. It cannot stream.
type InProcess struct{ http.Handler }

// RoundTrip implements [http.RoundTripper].
func (p InProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.RemoteAddr = "127.0.0.1:1"
	response := httptest.NewRecorder()
	p.ServeHTTP(response, req)
	return response.Result(), nil
}
