package runtime_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

// serveDirectly gives a handler one request of a local client, without a network.
func serveDirectly(ctx context.Context, handler http.Handler, method string, params object) *httptest.ResponseRecorder {
	p := &process{url: "http://localhost/mcp", revision: newer}
	_, body := p.request(method, params)
	return p.serve(ctx, handler, http.MethodPost, body)
}

// serve is do without a network.
func (p *process) serve(ctx context.Context, handler http.Handler, method, body string) *httptest.ResponseRecorder {
	req, response := p.newRequest(ctx, method, body), httptest.NewRecorder()
	req.Host, req.RemoteAddr = "localhost", "127.0.0.1:1"
	handler.ServeHTTP(response, req)
	return response
}

// sleeper returns a service whose tool ignores its context for n seconds.
func sleeper() *runtime.Service {
	return serviceOfTools(testservice.Tool("deaf", 0, func(_ context.Context, _ *bind.Request, in *testservice.Args) (bind.Result, error) {
		time.Sleep(time.Duration(in.N) * time.Second)
		if in.Text != "" {
			return nil, runtime.Errorf("%s", in.Text)
		}
		return nil, nil
	}))
}

func textLogger(w io.Writer) *slog.Logger { return slog.New(slog.NewTextHandler(w, nil)) }

func TestStuckCallsMakeTheServerUnhealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log logBuffer
		srv := runtime.NewServer(sleeper(), runtime.WithMaxRequests(4), runtime.WithCallTimeout(time.Second), runtime.WithLogger(textLogger(&log)))
		healthAfter := func(wait time.Duration) int {
			time.Sleep(wait)
			response := httptest.NewRecorder()
			srv.HealthHandler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/healthz", nil))
			return response.Code
		}
		for _, want := range []int{http.StatusOK, http.StatusServiceUnavailable} {
			reply := serveDirectly(t.Context(), srv.Handler(), "tools/call", object{"name": "deaf", "arguments": object{"n": 60}})
			contains(t, reply.Body.String(), "deaf timed out after 1s")
			equal(t, healthAfter(2*time.Second), want)
		}
		contains(t, log.String(), "a call is stuck", "tool=deaf", "2 of 4 slots are held by stuck calls, most of them to deaf")
		equal(t, strings.Count(log.String(), "a call is stuck"), 1)
		equal(t, healthAfter(time.Minute), http.StatusOK)
	})
}

func TestTheAuditRecordsHowTheFunctionEnded(t *testing.T) {
	for _, test := range []struct {
		arguments object
		hangsUp   bool
		want      string
	}{
		{object{"n": 3}, true, "ok"},
		{object{"n": 3, "text": "sold out"}, true, "failed"},
		{object{"n": 8}, false, "ok"},           // after its timeout
		{object{"n": 60}, true, "cancelled ok"}, // the record does not wait for ever
		{object{"n": 60}, false, "timeout ok"},
	} {
		for _, takesSDK := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				var audit logBuffer
				srv := runtime.NewServer(sleeper(), runtime.WithCallTimeout(5*time.Second), runtime.WithAudit(textLogger(&audit)), runtime.WithLogger(textLogger(io.Discard)))
				if takesSDK {
					srv.SDK()
				}
				ctx, hangUp := context.WithCancel(t.Context())
				defer hangUp()
				if test.hangsUp {
					time.AfterFunc(time.Second, hangUp)
				}
				reply := serveDirectly(ctx, srv.Handler(), "tools/call", object{"name": "deaf", "arguments": test.arguments})
				contains(t, reply.Body.String(), "It may still have taken effect")
				time.Sleep(time.Hour)
				var outcomes []string
				for _, word := range strings.Fields(audit.String()) {
					if outcome, ok := strings.CutPrefix(word, "outcome="); ok {
						outcomes = append(outcomes, outcome)
					}
				}
				equal(t, strings.Join(outcomes, " "), test.want)
			})
		}
	}
}

func TestAHiddenEntryHasTheHeadersOfAnUnknownOne(t *testing.T) {
	hidesAll := runtime.WithFilter(func(context.Context, runtime.Caller, runtime.Entry) bool { return false })
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.as("ada")
		for _, test := range []struct{ method, key, hidden, absent string }{
			{"tools/call", "name", "echo", "zzzz"},     // the fast path has it
			{"tools/call", "name", "delete", "zzzzzz"}, // the SDK has it
			{"prompts/get", "name", "review", "zzzzzz"},
			{"resources/read", "uri", "shop://policy", "shop://zzzzzz"},
		} {
			answer := func(name string) string {
				p.lastID = 0
				response, body := p.exchange(test.method, object{test.key: name})
				response.Header.Del("Date")
				return fmt.Sprint(response, strings.ReplaceAll(body, name, "NAME"))
			}
			equal(t, answer(test.hidden), answer(test.absent))
		}
	}, hidesAll)
}

func TestFiltersAndRatesCoverWhatIsAddedThroughTheSDK(t *testing.T) {
	readOnly := runtime.WithFilter(func(_ context.Context, _ runtime.Caller, e runtime.Entry) bool {
		return e.Hints&runtime.ReadOnly != 0 && !strings.Contains(e.Name, "secret")
	})
	inBothEras(t, func(t *testing.T, o *office) {
		ran := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran"}}}, nil
		}
		read := func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "ran"}}}, nil
		}
		schema := object{"type": "object", "properties": object{"region": object{"type": "string", "x-mcp-header": "Region"}}}
		o.SDK().AddTool(&mcp.Tool{Name: "wipe", InputSchema: schema}, ran)
		o.SDK().AddTool(&mcp.Tool{Name: "peek", InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, ran)
		o.SDK().AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "secret://{id}"}, read)
		o.SDK().AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "open://{id}"}, read)
		o.SDK().AddPrompt(&mcp.Prompt{Name: "secret"}, nil)

		p := o.as("ada")
		lists := p.lists()
		contains(t, lists, `"peek"`, "open://{id}")
		for _, unwanted := range []string{"wipe", "secret", "placeholder"} {
			lacks(t, lists, unwanted)
		}
		equal(t, p.call("wipe", object{"region": "north"}).text(), `error -32602: unknown tool "wipe"`)
		contains(t, p.call("mcpgen.placeholder", nil).text(), "unknown tool")
		contains(t, p.ask("prompts/get", object{"name": "secret"}).text(), "unknown prompt")
		contains(t, p.ask("resources/read", object{"uri": "secret://1"}).text(), "Resource not found")
		if o.revision == newer {
			contains(t, p.call("peek", object{"region": "north"}).text(), "header mismatch")
		}
		contains(t, p.ask("resources/read", object{"uri": "open://1"}).raw, `"cacheScope":"private"`, "ran")
		equal(t, p.call("peek", nil).text(), "ran")
		contains(t, p.call("peek", nil).text(), "error 429: peek did not run: this server allows you 2 calls")
		contains(t, o.audit.String(), "name=wipe outcome=hidden", "name=peek outcome=ok")
	}, readOnly, runtime.WithRateLimit(2, time.Hour))
}

func TestACallThatAsksCountsOnce(t *testing.T) {
	withClients(t, func(t *testing.T, _ *runtime.Server, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		session := connect(&mcp.ClientOptions{ElicitationHandler: answering(nil, "accept")})
		contains(t, callText(t, session, "survey", nil), "run 1")                                      // in three rounds
		if text := callText(t, session, "delete", nil); !strings.Contains(text, "Too Many Requests") { // over HTTP, the SDK shows only the status
			contains(t, text, "this server allows you 1 call")
		}
	}, runtime.WithRateLimit(1, time.Minute))
}

func TestAStateThatIsUsedAgainCountsAgain(t *testing.T) {
	handler := runtime.NewServer(testservice.Everything(), runtime.WithRateLimit(1, time.Minute)).Handler()
	call := func(state string) string {
		params := object{"name": "delete", "_meta": object{mcp.MetaKeyClientCapabilities: object{"elicitation": object{}}}}
		if state != "" {
			params["requestState"], params["inputResponses"] = state, object{"confirm": object{"action": "accept", "content": object{"confirm": true}}}
		}
		return serveDirectly(t.Context(), handler, "tools/call", params).Body.String()
	}
	_, state, _ := strings.Cut(call(""), `"requestState":"`)
	state, _, _ = strings.Cut(state, `"`)
	contains(t, call(state), "run 1")
	contains(t, call(state), "this server allows you 1 call")
}

func TestAnObserversPanicFailsOneRequest(t *testing.T) {
	for _, when := range []string{"begins", "ends"} {
		var outcomes []runtime.Outcome
		srv := runtime.NewServer(testservice.Tools(), runtime.WithLogger(textLogger(io.Discard)),
			runtime.WithObserver(func(ctx context.Context, e *runtime.Event) (context.Context, func()) {
				return ctx, func() { outcomes = append(outcomes, e.Outcome) }
			}),
			runtime.WithObserver(func(ctx context.Context, _ *runtime.Event) (context.Context, func()) {
				if when == "begins" {
					panic(testservice.Secret)
				}
				return ctx, func() { panic(testservice.Secret) }
			}))
		for _, method := range []string{"tools/call", "tools/list", "server/discover"} {
			contains(t, serveDirectly(t.Context(), srv.Handler(), method, object{"name": "echo"}).Body.String(), "internal error (reference")
		}
		refused := httptest.NewRecorder()
		srv.Handler().ServeHTTP(refused, httptest.NewRequest(http.MethodPost, "/", nil))
		equal(t, refused.Code, http.StatusForbidden)
		equal(t, len(outcomes), 4) // the outer one is still told
	}
}

// A bare proxy_pass of nginx adds no header, and names the server's own address as the host.
func TestARequestOfHTTP10IsTakenForAProxys(t *testing.T) {
	t.Parallel()
	for opts, want := range map[string]int{"local": http.StatusForbidden, "anonymous": http.StatusOK} {
		p := start(t, "http", newer, opts)
		conn, err := net.Dial("tcp", p.host())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		const body = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
		fmt.Fprintf(conn, "POST /mcp HTTP/1.0\r\nHost: %s\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", p.host(), len(body), body)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		equal(t, response.StatusCode, want)
	}
}

func TestEndOfInputEndsAServerWhoseOutputIsUnread(t *testing.T) {
	t.Parallel()
	unread, out := io.Pipe()
	defer time.AfterFunc(hung, func() {
		t.Error("the server is still running")
		unread.Close()
	}).Stop()
	call := routes[0].request("tools/call", `"name":"echo"`)
	lines := slices.Concat([]string{call}, slices.Repeat([]string{"{"}, 5000), []string{call})
	in := io.NopCloser(strings.NewReader(strings.Join(lines, "\n")))
	srv := runtime.NewServer(testservice.Tools(), runtime.WithDrainTimeout(100*time.Millisecond))
	equal(t, srv.ServeTransport(t.Context(), &mcp.IOTransport{Reader: in, Writer: out}), nil)
}

func TestTheReplyTakesAFormThatTheClientAccepts(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.as("ada")
		for accept, want := range map[string]string{
			"":                  "200 application/json",
			"application/json":  "200 application/json",
			"text/event-stream": "200 text/event-stream",
			"*/*":               "200 text/event-stream", // since there is progress
			"text/html":         "406 application/json",
		} {
			p.header.Set("Accept", accept)
			response, body := p.exchange("tools/call", object{"name": "count", "_meta": object{"progressToken": 1}})
			equal(t, fmt.Sprint(response.StatusCode, " ", response.Header.Get("Content-Type")), want)
			equal(t, strings.Contains(body, "Done."), response.StatusCode == http.StatusOK)
		}
	})
}
