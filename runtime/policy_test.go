package runtime_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

type request struct {
	method string
	params object
}

// scoped returns every way to reach an entry that needs scopes.
func scoped() []request {
	return []request{
		{"tools/call", object{"name": "refund"}},
		{"tools/call", object{"name": "give_back"}},
		{"prompts/get", object{"name": "balance"}},
		{"prompts/get", object{"name": "total"}},
		{"resources/read", object{"uri": "office://ledger"}},
		{"resources/read", object{"uri": "account://1"}},
		{"completion/complete", completion("prompt", "name", "total")},
		{"completion/complete", completion("resource", "uri", "account://{text}")},
	}
}

func (p *process) lists() (all string) {
	for _, kind := range []string{"tools", "prompts", "resources", "resources/templates"} {
		all += p.ask(kind+"/list", object{}).raw
	}
	return all
}

func TestScopes(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		ada, bob := o.as("ada+read+write"), o.as("bob+read")
		for _, r := range scoped() {
			contains(t, ada.ask(r.method, r.params).raw, `"result"`)
			response, body := bob.exchange(r.method, r.params)
			equal(t, response.StatusCode, http.StatusForbidden)
			contains(t, response.Header.Get("WWW-Authenticate"), `Bearer error="insufficient_scope", scope="read write", `+metadataParam)
			contains(t, body, fmt.Sprintf(`"id":%d,"error":{"code":403`, bob.lastID), "it needs the scope write; sign in again")
		}
		// Nothing is learnt from bad arguments or a near miss either.
		equal(t, bob.call("refund", object{"n": -1}).status, http.StatusForbidden)
		equal(t, bob.call("refnud", nil).text(), `error -32602: unknown tool "refnud"`)
		contains(t, ada.call("refnud", nil).text(), `did you mean "refund"`)

		all, some := ada.lists(), bob.lists()
		for _, name := range []string{`"refund"`, `"balance"`, `"ledger"`, `"account"`} {
			contains(t, all, name)
			lacks(t, some, name)
		}
		for _, unwanted := range []string{"give_back", "total", `"public"`} {
			lacks(t, all+ada.ask("resources/read", object{"uri": "office://ledger"}).raw, unwanted)
		}

		bob.header.Set("Mcp-Name", "echo")
		lacks(t, bob.call("refund", nil).raw, `"result"`)
	}, runtime.WithResourceMetadata(metadata))
}

func TestEachCallInABatchIsAuthorized(t *testing.T) {
	t.Parallel()
	bob := openOffice(t, oldest).as("bob")
	_, refused := bob.request("tools/call", object{"name": "refund"})
	_, served := bob.request("tools/call", object{"name": "caller"})
	bob.send("[" + refused + "," + served + "]")
	contains(t, bob.next().raw, "needs the scope read and write", "id=bob")

	bob.send(`{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"echo","name":"refund"}}`)
	contains(t, bob.next().text(), `"name" twice`)
}

func TestScopesFailClosed(t *testing.T) {
	t.Parallel()
	const unknownCaller = "the caller is not known: the server needs runtime.WithBearerAuth"
	adopter := mcp.NewServer(&mcp.Implementation{Name: "own"}, &mcp.ServerOptions{
		CompletionHandler: func(context.Context, *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return new(mcp.CompleteResult), nil
		},
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	testservice.Guarded().AddTo(adopter)
	adopted := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return adopter }, &mcp.StreamableHTTPOptions{Stateless: true})
	client := func(handler http.Handler) *process {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return (&office{t: t, url: server.URL, revision: newer}).as("ada")
	}
	for _, handler := range []http.Handler{adopted, runtime.NewServer(testservice.Guarded(), runtime.WithAnonymousAccess()).Handler()} {
		anonymous := client(handler)
		known := client(auth.RequireBearerToken(func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
			return &auth.TokenInfo{Scopes: []string{"read", "write"}, Expiration: time.Now().Add(time.Hour)}, nil
		}, nil)(handler))
		for _, r := range scoped() {
			contains(t, anonymous.ask(r.method, r.params).text(), "error 403", unknownCaller)
			contains(t, known.ask(r.method, r.params).raw, `"result"`)
		}
		_, acknowledged := anonymous.exchange("subscriptions/listen", object{"notifications": object{"resourceSubscriptions": []string{"office://ledger", "account://1"}}})
		contains(t, acknowledged, `"notifications":{}`)
		lacks(t, anonymous.lists(), "refund")
		contains(t, known.lists(), "refund")
		lacks(t, known.lists(), "give_back")
	}

	_, err := runtimetest.Connect(t, runtime.NewServer(testservice.Guarded())).Session().CallTool(t.Context(), &mcp.CallToolParams{Name: "refund"})
	contains(t, fmt.Sprint(err), unknownCaller)
	contains(t, runtimetest.New(t, testservice.Guarded()).Call("give_back", nil).Text, `"n":1`)
}

func TestAFormerNameCanClash(t *testing.T) {
	srv, guarded := runtime.NewServer(testservice.Tools(), runtime.WithLocalCaller()), testservice.Guarded()
	other := runtime.NewService(bind.Service{Package: "example.com/other", Tools: []bind.Tool{testservice.Tool("find", 0, nil)}})
	srv.Add(guarded)
	srv.Remove(guarded)
	_, err := runtimetest.Connect(t, srv).Session().CallTool(t.Context(), &mcp.CallToolParams{Name: "find"})
	contains(t, fmt.Sprint(err), `unknown tool "find"`)
	srv.Add(other)
	defer func() {
		contains(t, fmt.Sprint(recover()), `tool "find" is in both example.com/other and github.com/mcpgen/mcpgen/runtime/internal/testservice/office`)
	}()
	srv.Add(guarded)
}

func TestWhatAFilterHidesLooksUnknown(t *testing.T) {
	toolsets := runtime.WithFilter(func(_ context.Context, c runtime.Caller, e runtime.Entry) bool {
		return e.Groups == nil || slices.Contains(e.Groups, c.Header.Get("Toolset"))
	})
	readOnly := runtime.WithFilter(func(_ context.Context, c runtime.Caller, e runtime.Entry) bool {
		if c.Header.Get("Mode") == "panic" {
			panic(testservice.Secret)
		}
		return c.Header.Get("Mode") != "read" || e.Hints&runtime.ReadOnly != 0
	})
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.as("ada")
		for name, ask := range map[string]func(name string) message{
			"experiment":      func(name string) message { return p.call(name, object{"n": -1}) },
			"trial":           func(name string) message { return p.call(name, nil) },
			"sample://1":      func(uri string) message { return p.ask("resources/read", object{"uri": uri}) },
			"sample://%2E%2E": func(uri string) message { return p.ask("resources/read", object{"uri": uri}) },
			"sample://{text}": func(uri string) message { return p.ask("completion/complete", completion("resource", "uri", uri)) },
		} {
			hidden, absent := ask(name), ask("x"+name)
			equal(t, fmt.Sprint(hidden.status, hidden.text()), fmt.Sprint(absent.status, strings.Replace(absent.text(), "x"+name, name, 1)))
		}
		lacks(t, p.lists(), "experiment")
		contains(t, o.audit.String(), "name=experiment requested=trial outcome=hidden")

		p.header.Set("Toolset", "lab")
		contains(t, p.lists(), "experiment", "sample://")
		contains(t, p.call("trial", nil).text(), `"n":1`)
		p.header.Set("Mode", "read")
		lacks(t, p.lists(), `"update"`)
		contains(t, p.call("update", nil).text()+p.call("echo", nil).text(), `unknown tool "update"`, `"n":1`)
		p.header.Set("Mode", "panic")
		contains(t, p.ask("tools/list", object{}).text(), "internal error")
		contains(t, p.call("echo", nil).text(), "internal error")
	}, toolsets, readOnly)
}

func TestHeadersDoNotGiveAHiddenToolAway(t *testing.T) {
	t.Parallel()
	o := openOffice(t, newer, runtime.WithFilter(func(_ context.Context, c runtime.Caller, _ runtime.Entry) bool { return c.ID == "ada" }))
	for header, arguments := range map[string]object{"Unrelated": {"text": "a"}, "Mcp-Param-Text": nil} {
		ada, bob := o.as("ada"), o.as("bob")
		ada.header.Set(header, "b")
		bob.header.Set(header, "b")
		contains(t, ada.call("routed", arguments).text(), "header mismatch")
		hidden, absent := bob.call("routed", arguments), bob.call("absent", arguments)
		equal(t, fmt.Sprint(hidden.status, hidden.text()), fmt.Sprint(absent.status, strings.Replace(absent.text(), "absent", "routed", 1)))
	}
}

func TestAnotherServerAlsoReadsAResourceForItsSubscriber(t *testing.T) {
	adopter := mcp.NewServer(&mcp.Implementation{Name: "own"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	testservice.Guarded().AddTo(adopter)
	signedIn := auth.RequireBearerToken(func(_ context.Context, user string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: user, Expiration: time.Now().Add(time.Hour)}, nil
	}, nil)
	choose := func(*http.Request) *mcp.Server { return adopter }
	server := httptest.NewServer(signedIn(mcp.NewStreamableHTTPHandler(choose, &mcp.StreamableHTTPOptions{Stateless: true})))
	t.Cleanup(server.Close)

	bob := (&office{t: t, url: server.URL, revision: older}).as("bob")
	contains(t, bob.ask("resources/subscribe", object{"uri": "desk://bob"}).raw, `"result"`)
	contains(t, bob.ask("resources/subscribe", object{"uri": "desk://ada"}).raw, `"error"`)

	bob = (&office{t: t, url: server.URL, revision: newer}).as("bob")
	_, listen := bob.request("subscriptions/listen", object{"notifications": object{"resourceSubscriptions": []string{"desk://ada", "desk://bob"}}})
	response := bob.do(t.Context(), http.MethodPost, listen)
	defer response.Body.Close()
	go bob.readLines(response.Body, response.StatusCode)
	contains(t, bob.next().raw, `"resourceSubscriptions":["desk://bob"]`)

	// The SDK's HTTP+SSE handler has the token only in the context.
	events := signedIn(mcp.NewSSEHandler(choose, nil))
	asBob := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer bob")
		events.ServeHTTP(w, r)
	}))
	defer asBob.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bob"}, nil).
		Connect(t.Context(), &mcp.SSEClientTransport{Endpoint: asBob.URL}, &mcp.ClientSessionOptions{ProtocolVersion: older})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	equal(t, session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "sample://1"}) == nil, true)
	equal(t, session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "desk://ada"}) == nil, false)
}

func TestOnlyWhoMayReadAResourceHearsOfIt(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		uris := []string{"office://ledger", "desk://ada", "sample://1", "desk://bob"}
		ada, bob := o.as("ada+read+write"), o.as("bob")
		ada.watch(uris...)
		bob.watch(uris...)
		for _, uri := range uris {
			o.ResourceChanged(uri)
		}
		contains(t, ada.notice()+ada.notice(), "office://ledger", "desk://ada")
		contains(t, bob.notice(), "desk://bob")
		contains(t, o.audit.String(), "caller=bob address=127.0.0.1 method=resources/subscribe name=office://ledger outcome=forbidden")
	}, runtime.WithFilter(func(_ context.Context, _ runtime.Caller, e runtime.Entry) bool { return e.Groups == nil }))
}

func TestAnEntrysRate(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		ada := o.as("ada")
		contains(t, ada.call("search", object{"n": -1}).text(), "Invalid arguments") // which costs nothing
		contains(t, ada.call("search", nil).text(), `"n":1`)
		contains(t, ada.call("find", nil).text(), `"n":1`)
		response, body := o.as("ada+read").exchange("tools/call", object{"name": "find"})
		equal(t, response.StatusCode, http.StatusTooManyRequests)
		seconds := response.Header.Get("Retry-After")
		wait, _ := time.ParseDuration(seconds + "s")
		equal(t, wait.Round(10*time.Minute), 30*time.Minute)
		contains(t, body, fmt.Sprint("search did not run: it allows you 2 calls every 1h0m0s; try again in ", wait), `"retryAfterSeconds":`+seconds)
		contains(t, ada.call("echo", nil).text(), `"n":1`)
		contains(t, o.as("bob").call("search", nil).text(), `"n":1`)
	})
}

func TestAQuestionDoesNotUseUpTheRate(t *testing.T) {
	c := runtimetest.New(t, testservice.Guarded()).Confirming()
	contains(t, c.Call("launch", nil).Text, `"n":1`)
	_, err := c.Session().CallTool(t.Context(), &mcp.CallToolParams{Name: "launch"})
	contains(t, fmt.Sprint(err), "it allows you 1 call every 1h0m0s; try again in")
}

func TestTheServersRate(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		ada := o.as("ada")
		contains(t, ada.call("echo", nil).raw, `"result"`)
		contains(t, ada.ask("resources/read", object{"uri": "desk://ada"}).raw, `"result"`)
		refused := ada.call("update", nil)
		equal(t, refused.status, http.StatusTooManyRequests)
		contains(t, refused.text(), "error 429: update did not run: this server allows you 2 calls")
		contains(t, o.as("bob").call("echo", nil).raw, `"result"`)
	}, runtime.WithRateLimit(2, time.Hour))
}

// The requests here are never sent: they go straight to the handler.
func TestAnonymousCallersAreToldApartByAddress(t *testing.T) {
	handler := runtime.NewServer(testservice.Tools(), runtime.WithAnonymousAccess(), runtime.WithRateLimit(1, time.Hour)).Handler()
	var statuses []int
	for _, peer := range []string{"192.0.2.1:1", "192.0.2.1:2", "192.0.2.2:1", "[2001:db8::1]:1", "[2001:db8::2]:1", "[2001:db8:1::1]:1"} {
		p, response := &process{url: "http://localhost/mcp", revision: newer}, httptest.NewRecorder()
		_, body := p.request("tools/call", object{"name": "echo"})
		req := p.newRequest(t.Context(), http.MethodPost, body)
		req.Host, req.RemoteAddr = "localhost", peer
		handler.ServeHTTP(response, req)
		statuses = append(statuses, response.Code)
	}
	equal(t, fmt.Sprint(statuses), "[200 429 200 200 429 200]")
}

func TestOneCallerCannotTakeEverySlot(t *testing.T) {
	getsTwoSlots := func(t *testing.T, o *office) {
		ada, bob := o.as("ada"), o.as("bob")
		for range 2 {
			_, body := ada.request("tools/call", object{"name": "wait", "arguments": object{"n": forever}, "_meta": object{"progressToken": ada.lastID}})
			ada.send(body)
			equal(t, ada.next().Method, "notifications/progress")
		}
		response, body := ada.exchange("tools/call", object{"name": "echo"})
		contains(t, fmt.Sprint(response.StatusCode, " ", response.Header.Get("Retry-After"), " ", body), "429 1 ", "busy")
		contains(t, bob.call("echo", nil).raw, `"result"`)
		contains(t, o.audit.String(), "caller=ada address=127.0.0.1 method=tools/call name=echo outcome=busy")
	}
	for name, limit := range map[string]runtime.Option{"half of all": runtime.WithMaxRequests(4), "as set": runtime.WithMaxRequestsPerCaller(2)} {
		t.Run(name, func(t *testing.T) { inBothEras(t, getsTwoSlots, limit, runtime.WithDrainTimeout(100*time.Millisecond)) })
	}
}

func TestDepthLimitCanBeSet(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		var nested any = "a"
		for range 40 { // within the default, and past what the transport leaves to the decoder
			nested = []any{nested}
		}
		_, body := o.as("ada").exchange("tools/call", object{"name": "echo", "arguments": object{"text": nested}})
		contains(t, body, "nested more than 10 levels deep")
	}, runtime.WithMaxDepth(10))
}
