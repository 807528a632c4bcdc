package mcpgo_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/metrics"
	"github.com/mcpgen/mcpgen/runtime/mcpgo"
)

var (
	revisions = []string{"2025-11-25", "2026-07-28"}
	quiet     = runtime.WithLogger(slog.New(slog.DiscardHandler))
)

func serverWith(service *runtime.Service, opts ...runtime.Option) *server.MCPServer {
	s := server.NewMCPServer("theirs", "1", server.WithLogging(), server.WithElicitation())
	mcpgo.AddTo(s, service, append([]runtime.Option{quiet}, opts...)...)
	return s
}

func connect(t *testing.T, transport sdk.Transport, revision string, opts *sdk.ClientOptions) *sdk.ClientSession {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, opts)
	session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// overStdio serves s on pipes. mcp-go has one stdio session for the whole process, so these tests do not run in parallel.
func overStdio(t *testing.T, s *server.MCPServer) sdk.Transport {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = server.NewStdioServer(s).Listen(t.Context(), serverIn, serverOut) // it ends with the test
	}()
	t.Cleanup(func() { <-done })
	return &sdk.IOTransport{Reader: clientIn, Writer: clientOut}
}

func call(t *testing.T, session *sdk.ClientSession, tool, args string) string {
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		return err.Error()
	}
	delete(result.Meta, sdk.MetaKeyServerInfo)
	return toJSON([]any{result.IsError, result.Content, result.StructuredContent, result.Meta["mcpgen/problems"]})
}

func toJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// handle sends one request as bytes, and returns the reply.
func handle(ctx context.Context, s *server.MCPServer, method, params string) string {
	return toJSON(s.HandleMessage(ctx, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)))
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %s in:\n%s", want, got)
	}
}

func TestToolsAreListedAndAnswerAsOnOurOwnServer(t *testing.T) {
	for _, revision := range revisions {
		near, far := sdk.NewInMemoryTransports()
		go runtime.NewServer(testservice.Everything(), quiet).ServeTransport(t.Context(), far) //nolint:errcheck // the client sees any failure
		web := httptest.NewServer(server.NewStreamableHTTPServer(serverWith(testservice.Everything())))
		t.Cleanup(web.Close)
		ours, theirs := connect(t, near, revision, nil), connect(t, &sdk.StreamableClientTransport{Endpoint: web.URL}, revision, nil)

		list := func(session *sdk.ClientSession) string {
			result, err := session.ListTools(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			for _, tool := range result.Tools {
				if toJSON(tool.Annotations) == toJSON(new(sdk.ToolAnnotations)) { // older versions of mcp-go always send the key
					tool.Annotations = nil
				}
			}
			return toJSON(result.Tools)
		}
		if got, want := list(theirs), list(ours); got != want {
			t.Errorf("%s: the tools are\n%s\nnot\n%s", revision, got, want)
		}
		for _, c := range [][2]string{
			{"echo", `{"text":"<é>","n":"7"}`}, {"echo", `{"txt":1,"n":-1}`}, {"echo", `null`}, {"wrapped", `{}`}, {"count", `{}`},
			{"blocks", `{"text":"image"}`}, {"blocks", `{}`}, {"result", `{"text":"shared"}`}, {"fail", `{"text":"public"}`}, {"delete", `{}`},
		} {
			if got, want := call(t, theirs, c[0], c[1]), call(t, ours, c[0], c[1]); got != want {
				t.Errorf("%s: %s gives\n%s\nnot\n%s", revision, c, got, want)
			}
		}
		for _, how := range []string{"panic", "private"} {
			if got := call(t, theirs, "fail", `{"text":"`+how+`"}`); strings.Contains(got, "hunter2") || !strings.Contains(got, "internal error") {
				t.Errorf("%s: got %s", how, got)
			}
		}
	}
}

func TestQuestionsProgressAndLogsReachTheClient(t *testing.T) {
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) {
			heard := make(chan string, 10)
			session := connect(t, overStdio(t, serverWith(testservice.Everything())), revision, &sdk.ClientOptions{
				ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
					return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"text": strings.ToLower(req.Params.Message[:3])}}, nil
				},
				ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
					heard <- fmt.Sprint(req.Params.Progress, " of ", req.Params.Total)
				},
				LoggingMessageHandler: func(_ context.Context, req *sdk.LoggingMessageRequest) { //nolint:staticcheck // still in the protocol
					heard <- toJSON(req.Params.Data)
				},
			})
			contains(t, call(t, session, "tip", `{}`), "note=any")

			meta := sdk.Meta{"progressToken": "p", sdk.MetaKeyLogLevel: "warning"} //nolint:staticcheck // still in the protocol
			if revision == revisions[0] {
				_ = session.SetLoggingLevel(t.Context(), &sdk.SetLoggingLevelParams{Level: "warning"}) //nolint:staticcheck // still in the protocol
			}
			if _, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "count", Meta: meta}); err != nil {
				t.Fatal(err)
			}
			for _, want := range []string{"1 of 1", `"msg":"counted"`} {
				select {
				case got := <-heard:
					contains(t, got, want)
				case <-time.After(time.Minute):
					t.Fatal("the client never heard", want)
				}
			}
		})
	}
}

func TestScopesAndAliases(t *testing.T) {
	s := serverWith(testservice.Guarded())
	ada := mcpgo.ContextWithCaller(t.Context(), runtime.Caller{ID: "ada", Scopes: []string{"read", "write"}})
	for ctx, isAllowed := range map[context.Context]bool{ada: true, t.Context(): false} {
		list := handle(ctx, s, "tools/list", `{}`)
		if strings.Contains(list, `"refund"`) != isAllowed || strings.Contains(list, "give_back") {
			t.Errorf("allowed is %t, but the list is %s", isAllowed, list)
		}
		for _, name := range []string{"refund", "give_back"} {
			if got := handle(ctx, s, "tools/call", `{"name":"`+name+`"}`); strings.Contains(got, "structuredContent") != isAllowed {
				t.Errorf("allowed is %t, but %s gives %s", isAllowed, name, got)
			}
		}
	}
	for _, want := range []string{"structuredContent", "structuredContent", "error"} {
		contains(t, strings.ToLower(handle(ada, s, "tools/call", `{"name":"find"}`)), strings.ToLower(want)) // its rate is 2/h
	}
}

func TestTheServersOwnMiddlewareApplies(t *testing.T) {
	s := serverWith(testservice.Tools())
	const echo = `{"name":"echo","arguments":{"text":"sent","n":9007199254740993}}`
	contains(t, handle(t.Context(), s, "tools/call", echo), "9007199254740993")
	s.Use(func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if args := req.GetArguments(); args != nil {
				args["text"] = "forced"
			}
			req.Header = http.Header{"Team": {"blue"}}
			return next(mcpgo.ContextWithCaller(ctx, runtime.Caller{ID: "ada"}), req)
		}
	})
	got := handle(t.Context(), s, "tools/call", echo)
	contains(t, got, `"text":"forced"`)
	contains(t, got, "9007199254740993")
	contains(t, handle(t.Context(), s, "tools/call", `{"name":"caller"}`), "id=ada local=false team=blue")
}

func TestOptionsApply(t *testing.T) {
	var log strings.Builder
	s := serverWith(metrics.MCPService(), runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil))), runtime.WithEdit(func(d *runtime.Draft) {
		if d.Name == "query" {
			d.Argument("force").Hide()
		}
	}))
	contains(t, handle(t.Context(), s, "tools/call", `{"name":"query","arguments":{"text":"x","insist":false}}`), "insist: unknown argument")
	contains(t, log.String(), `is not served" prompt=explain`)
}
