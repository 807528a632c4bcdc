package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

func connect(t *testing.T, transport mcp.Transport, revision string, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, opts)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func pipe(t *testing.T, srv *runtime.Server) mcp.Transport {
	near, far := mcp.NewInMemoryTransports()
	go srv.ServeTransport(t.Context(), far) //nolint:errcheck // the client sees any failure
	return near
}

// withClients runs a test with the SDK's client, on a pipe and over HTTP, in
// both kinds of revision.
func withClients(t *testing.T, test func(*testing.T, *runtime.Server, func(*mcp.ClientOptions) *mcp.ClientSession), opts ...runtime.Option) {
	for _, over := range []string{"pipe", "http"} {
		for _, revision := range []string{newer, older} {
			t.Run(over+" "+revision, func(t *testing.T) {
				srv := runtime.NewServer(testservice.Everything(), opts...)
				server := httptest.NewServer(srv.Handler())
				t.Cleanup(server.Close)
				test(t, srv, func(opts *mcp.ClientOptions) *mcp.ClientSession {
					if over == "pipe" {
						return connect(t, pipe(t, srv), revision, opts)
					}
					return connect(t, &mcp.StreamableClientTransport{Endpoint: server.URL}, revision, opts)
				})
			})
		}
	}
}

// callText returns a tool's text, or the error's.
func callText(t *testing.T, session *mcp.ClientSession, tool string, args any) string {
	res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return err.Error()
	}
	return res.Content[0].(*mcp.TextContent).Text
}

func returning(result bind.Result, err error) bind.Tool {
	return testservice.Tool("extra", 0, func(context.Context, *bind.Request, *testservice.Args) (bind.Result, error) { return result, err })
}

func extraService() *runtime.Service {
	return runtime.NewService(bind.Service{Package: "example.com/extra", Instructions: "And more.", Tools: []bind.Tool{returning(bind.Text("more"), nil)}})
}

func panicOf(f func()) (value string) {
	defer func() { value = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestResults(t *testing.T) {
	c := runtimetest.New(t, testservice.Tools())
	const unsent = " did run, but its result cannot be sent: "
	for call, want := range map[[2]string]string{
		{"count", "nothing"}:     "Done.",
		{"blocks", "no blocks"}:  "",
		{"result", "shared"}:     `{"a":1}`,
		{"quote", "NaN"}:         "quote" + unsent + "price is NaN",
		{"result", "own NaN"}:    "result" + unsent + "it holds NaN",
		{"blocks", "nil block"}:  "blocks" + unsent + "content[1] is nil.",
		{"result", "nil result"}: "result" + unsent + "the result is nil.",
		{"quote", "panic"}:       "internal error (reference",
	} {
		res := c.Call(call[0], object{"text": call[1]})
		contains(t, res.Text, want)
		equal(t, res.IsError, len(want) > 10)
	}
	res, err := c.Session().CallTool(t.Context(), &mcp.CallToolParams{Name: "blocks", Arguments: object{"text": "image"}})
	equal(t, err, nil)
	equal(t, toJSON(res.Content), `[{"type":"image","mimeType":"image/png","data":"cG5n"}]`)

	var calls sync.WaitGroup
	for range 20 { // for the race detector: the SDK writes to results
		calls.Go(func() { equal(t, string(c.Call("result", object{"text": "shared"}).JSON), `{"a":1}`) })
	}
	calls.Wait()
}

type lookupError struct{ cause error }

func (e *lookupError) Error() string { return "lookup failed: " + e.cause.Error() }
func (e *lookupError) Unwrap() error { return e.cause }

func TestWhatTheModelSeesOfAnError(t *testing.T) {
	private, public := errors.New(testservice.Secret), testservice.ErrSoldOut
	const hidden = "internal error (reference"
	for i, test := range []struct {
		err  error
		want string
	}{
		{private, hidden},
		{context.Canceled, hidden},
		{(*lookupError)(nil), hidden},
		{fmt.Errorf("upstream: %w", &jsonrpc.Error{Code: 1, Message: testservice.Secret}), hidden},
		{&jsonrpc.Error{Data: []byte("{")}, hidden},
		{runtime.Errorf("%w", private), hidden},
		{runtime.Errorf("near %.20w", private), hidden},
		{public, "sold out"},
		{fmt.Errorf("%s: %w", testservice.Secret, public), "sold out"},
		{runtime.Errorf("no order %d", 7), "no order 7"},
		{fmt.Errorf("%s: %w", testservice.Secret, runtime.Errorf("no order")), "no order"},
		{runtime.Errorf("no warehouse: %w", private), "no warehouse"},
		{runtime.Errorf("no warehouse (%w); try later", private), "no warehouse (internal error); try later"},
		{runtime.Errorf("a: %w, b: %w", private, private), "a: internal error, b"},
		{runtime.Errorf("BK-1: %w", public), "BK-1: sold out"},
		{runtime.Errorf("BK-1: %w", fmt.Errorf("%w: %w", private, public)), "BK-1: sold out"},
		{runtime.Errorf("outer: %w", runtime.Errorf("inner: %w", private)), "outer: inner"},
		{errors.Join(public, private, runtime.Errorf("closed")), "sold out\nclosed"},
		{&lookupError{private}, "lookup failed"},
	} {
		var log logBuffer
		service := runtime.NewService(bind.Service{
			Errors: []bind.PublicError{bind.ErrorValue(&testservice.ErrSoldOut), bind.ErrorType[*lookupError]},
			Tools:  []bind.Tool{returning(nil, test.err)},
		})
		res := runtimetest.New(t, service, runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))).Call("extra", nil)
		if !res.IsError || res.Text != test.want && (test.want != hidden || !strings.HasPrefix(res.Text, hidden)) {
			t.Errorf("%d: got %q; want %q", i, res.Text, test.want)
		}
		if test.want != hidden && errors.Is(test.err, private) {
			contains(t, log.String(), testservice.Secret)
		}
	}
	equal(t, errors.Is(runtime.Errorf("x: %w", private), private), true)
}

func TestLongErrorIsCutToFit(t *testing.T) {
	service := runtime.NewService(bind.Service{Tools: []bind.Tool{returning(nil, runtime.Errorf("%s", strings.Repeat("é<", 5000)))}})
	res := runtimetest.New(t, service, runtime.WithMaxMessageSize(4096)).Call("extra", nil)
	contains(t, res.Text, "é<é<", "…")
}

func TestRepairFollowsHintsAndOptions(t *testing.T) {
	c := runtimetest.New(t, testservice.Tools(), runtime.WithIgnoredArguments("trace"))
	equal(t, c.Call("update", `{"n":"5","trace":1}`).Text, `{"text":"","n":5}`)
	equal(t, c.Call("echo", `{"n":null}`).Text, `{"text":"","n":1}`)
	contains(t, c.Call("update", `{"n":null}`).Text, "Invalid arguments for update: 1 problem.")

	strict := runtimetest.New(t, testservice.Tools(), runtime.WithStrictArguments())
	equal(t, strict.Call("echo", `{"n":"5"}`).Problems[0].Code, "type")
}

func TestMiddleware(t *testing.T) {
	var seen []string
	record := func(name string) runtime.Middleware {
		return func(ctx context.Context, call runtime.Call, next func(context.Context) error) error {
			seen = append(seen, fmt.Sprint(name, " ", call.Kind, " ", call.Name, " ", call.Arguments, " ", ctx.Value(userKey{})))
			return next(context.WithValue(ctx, userKey{}, name))
		}
	}
	guard := func(ctx context.Context, call runtime.Call, next func(context.Context) error) error {
		if call.Hints&runtime.Destructive != 0 {
			return runtime.Errorf("read-only today")
		}
		if err := next(ctx); errors.Is(err, testservice.ErrSoldOut) {
			return runtime.Errorf("try another shop")
		}
		return nil
	}
	c := runtimetest.New(t, testservice.Everything(), runtime.WithMiddleware(record("a"), record("b")), runtime.WithMiddleware(guard))
	c.Call("echo", `{"n":-1}`)
	c.Call("echo", `{"n":"2"}`)
	c.Read("shop://policy")
	equal(t, strings.Join(seen, "\n"), "a tool echo &{ 2 []} <nil>\nb tool echo &{ 2 []} a\na resource shop://policy &{} <nil>\nb resource shop://policy &{} a")
	equal(t, c.Call("update", nil).Text, "read-only today")
	equal(t, c.Call("fail", `{"text":"public"}`).Text, "try another shop")
	contains(t, c.Call("fail", nil).Text, "internal error") // a swallowed error is no success
}

func TestAddAndRemoveWhileServing(t *testing.T) {
	withClients(t, func(t *testing.T, srv *runtime.Server, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		changed := make(chan bool, 1000)
		session := connect(&mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- true }})
		extra := extraService()
		eventually(t, "a notice", func() bool { // the client's stream opens in its own time
			srv.Add(extra)
			equal(t, callText(t, session, "extra", nil), "more")
			equal(t, connect(nil).InitializeResult().Instructions, "Sells things.\n\nAnd more.")
			srv.Remove(extra)
			contains(t, callText(t, session, "extra", nil), `unknown tool "extra"`)
			select {
			case <-changed:
				return true
			case <-time.After(time.Second):
				return false
			}
		})
	})
}

func TestTemplatesThatMatchTheSameURIsClash(t *testing.T) {
	service := func(pkg, uri string) *runtime.Service {
		return runtime.NewService(bind.Service{Package: pkg, Templates: []bind.Template{{Name: pkg, URI: uri, InputSchema: `{"type":"object"}`}}})
	}
	srv := runtime.NewServer(service("a", "user://{id}"))
	srv.Add(service("b", "user://{id}/posts"))
	equal(t, panicOf(func() { srv.Add(service("c", "user://{name}")) }), "runtime: user://{name} in c matches the same URIs as user://{id} in a")
}

func TestNameClashNamesBothAndAddsNothing(t *testing.T) {
	srv := runtime.NewServer(testservice.Tools())
	clashing := runtime.NewService(bind.Service{Package: "example.com/extra", Tools: []bind.Tool{returning(nil, nil), testservice.Tool("echo", 0, nil)}})
	equal(t, panicOf(func() { srv.Add(clashing) }), `runtime: tool "echo" is in both github.com/mcpgen/mcpgen/runtime/internal/testservice/shop and example.com/extra`)
	srv.Remove(clashing)
	c := runtimetest.Connect(t, srv)
	contains(t, c.Call("extra", nil).Text, "unknown tool")
	equal(t, c.Call("echo", nil).IsError, false)
}

func TestBadOptionsPanic(t *testing.T) {
	equal(t, panicOf(func() { runtime.WithMaxRequests(0) }), "runtime: WithMaxRequests needs a positive value; got 0")
	equal(t, panicOf(func() { runtime.WithStateKey([]byte("short")) }), "runtime: WithStateKey needs at least 32 bytes; got 5")
}

func TestOnlyCapabilitiesThatTheServerHas(t *testing.T) {
	for _, revision := range []string{newer, older} {
		tools := connect(t, pipe(t, runtime.NewServer(testservice.Tools(), runtime.WithVersion("1.2.3"))), revision, nil)
		equal(t, toJSON(tools.InitializeResult().Capabilities), `{"logging":{},"tools":{"listChanged":true}}`)
		equal(t, toJSON(tools.InitializeResult().ServerInfo), `{"name":"shop","version":"1.2.3"}`)
		_, err := tools.ListPrompts(t.Context(), nil)
		contains(t, fmt.Sprint(err), "method not found")

		all := connect(t, pipe(t, runtime.NewServer(testservice.Everything())), revision, nil)
		contains(t, toJSON(all.InitializeResult().Capabilities), `"completions":{}`, `"prompts":{`, `"subscribe":true`)
	}
}

func TestListsArePaged(t *testing.T) {
	service := testservice.Tools()
	srv := runtime.NewServer(service, runtime.WithPageSize(3))
	session := runtimetest.Connect(t, srv).Session()
	first, err := session.ListTools(t.Context(), nil)
	equal(t, err, nil)
	equal(t, len(first.Tools), 3)
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		equal(t, err, nil)
		names = append(names, tool.Name)
	}
	equal(t, strings.Join(names, " "), "blocks caller count echo fail print quote repeat result stubborn update wait wrapped")

	_, err = session.ListTools(t.Context(), &mcp.ListToolsParams{Cursor: "nonsense"})
	contains(t, fmt.Sprint(err), "invalid cursor")

	srv.Remove(service)
	rest, err := session.ListTools(t.Context(), &mcp.ListToolsParams{Cursor: first.NextCursor})
	equal(t, err, nil)
	equal(t, len(rest.Tools), 0)
}

func TestSDKBeneath(t *testing.T) {
	srv := runtime.NewServer(testservice.Tools(), runtime.WithLogger(slog.New(slog.DiscardHandler)))
	srv.SDK().AddTool(&mcp.Tool{Name: "own", InputSchema: object{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		panic(testservice.Secret)
	})
	srv.SDK().AddResource(&mcp.Resource{URI: "own://a"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "mine"}}}, nil
	})
	c := runtimetest.Connect(t, srv)
	contains(t, c.Call("own", nil).Text, "internal error (reference")
	equal(t, c.Read("own://a").Text, "mine")
}

func TestAddTo(t *testing.T) {
	existing := mcp.NewServer(&mcp.Implementation{Name: "old"}, nil)
	testservice.Everything().AddTo(existing, runtime.WithLogger(slog.New(slog.DiscardHandler)))
	near, far := mcp.NewInMemoryTransports()
	if _, err := existing.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session := connect(t, near, older, &mcp.ClientOptions{ElicitationHandler: answering(nil, "accept")})
	equal(t, callText(t, session, "echo", object{"n": "3"}), `{"text":"","n":3}`)
	contains(t, callText(t, session, "fail", object{"text": "panic"}), "internal error")
	held, _ := holdStubborn(t)
	contains(t, callText(t, session, "stubborn", held), "timed out")
	equal(t, callText(t, session, "caller", nil), "id= local=false team=")
	equal(t, callText(t, session, "delete", nil), "run 1")
	_, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "file:///a/%2E%2E/b"})
	contains(t, fmt.Sprint(err), `must not have a ".." segment`)
}

func TestHelpersAreHarmlessOutsideACall(t *testing.T) {
	runtime.Progress(t.Context(), 1, 2, "")
	runtime.Log(t.Context(), slog.LevelError, "nobody listens")
	runtime.ResourceChanged(t.Context(), "shop://policy")
	equal(t, toJSON(runtime.CallerFrom(t.Context())), toJSON(runtime.Caller{}))
}

func TestProgressIsThinnedButEnds(t *testing.T) {
	const items = 50_000
	reports := make(chan float64, items)
	session := connect(t, pipe(t, runtime.NewServer(testservice.Tools())), newer, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { reports <- req.Params.Progress },
	})
	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": 1}, Name: "count", Arguments: object{"n": items}})
	equal(t, err, nil)
	count := 1
	for <-reports < items {
		count++
	}
	if count < 100 || count > items/10 {
		t.Errorf("got %d reports", count)
	}
}

func TestNoGoroutineOutlivesItsClient(t *testing.T) {
	before := goruntime.NumGoroutine()
	withClients(t, func(t *testing.T, _ *runtime.Server, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		for range 20 {
			session := connect(&mcp.ClientOptions{ElicitationHandler: answering(nil, "accept")})
			equal(t, session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "shop://policy"}), nil)
			contains(t, callText(t, session, "delete", nil), "run")
		}
	})
	// Ending late is a leak too: the SDK's own timers would end some after 30 seconds.
	deadline := time.Now().Add(mcp.DefaultStreamKeepAlive / 2)
	eventually(t, "the goroutines end", func() bool { return goruntime.NumGoroutine() <= before || time.Now().After(deadline) })
	if after := goruntime.NumGoroutine(); after > before {
		t.Errorf("%d goroutines before, %d after", before, after)
	}
}
