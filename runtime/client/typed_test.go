package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/sse"
	"github.com/mcpgen/mcpgen/runtime/websocket"
)

type object = map[string]any

func shop() http.Handler {
	server := runtime.NewServer(testservice.Everything(), runtime.WithPageSize(2), runtime.WithLogger(slog.New(slog.DiscardHandler)))
	routes := http.NewServeMux()
	routes.Handle("/", server.Handler())
	routes.Handle("/sse", sse.Handler(server))
	routes.Handle("/ws", websocket.Handler(server))
	return routes
}

// everyWay runs test on each transport over HTTP, with and without sessions.
func everyWay(t *testing.T, test func(t *testing.T, connect func(...client.Option) *client.Client)) {
	for _, way := range [][3]string{
		{"http", "/", ""}, {"http", "/", "2025-11-25"}, {"http", "/sse", ""}, {"ws", "/ws", ""}, {"ws", "/ws", "2025-11-25"},
	} {
		t.Run(strings.Join(way[:], " "), func(t *testing.T) {
			server := httptest.NewServer(shop())
			t.Cleanup(server.Close)
			test(t, func(opts ...client.Option) *client.Client {
				opts = append(opts, client.WithRevision(way[2]), client.WithWebSocket(websocket.Transport))
				return dialURL(t, way[0]+"://"+server.Listener.Addr().String()+way[1], opts...)
			})
		})
	}
}

func dialURL(t *testing.T, url string, opts ...client.Option) *client.Client {
	t.Helper()
	c, err := client.Dial(t.Context(), url, opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

// is returns a function that checks that a request returned want and no error.
func is[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v; want %#v", got, err, want)
		}
	}
}

func TestTypedRequests(t *testing.T) {
	everyWay(t, func(t *testing.T, connect func(...client.Option) *client.Client) {
		c, ctx := connect(), t.Context()
		args := testservice.Args{Text: "é 100%25?", N: 1<<31 - 1, List: []string{"a&b", "c"}}
		is(t, args)(client.Call[testservice.Args](ctx, c, "echo", args))
		is(t, args)(client.Read[testservice.Args](ctx, c, "item://{text}{?n,list*}", args))
		is(t, []any{json.Number("9223372036854775807")})(client.CallWrapped[[]any](ctx, c, "wrapped", nil))
		is(t, "waited")(client.Call[string](ctx, c, "wait", nil))
		is(t, "# Returns")(client.Read[string](ctx, c, "shop://policy", nil))

		prompt, err := client.Prompt(ctx, c, "review", object{"text": "007", "n": 2, "list": nil})
		if err != nil || prompt.Messages[0].Content.(*mcp.TextContent).Text != "Review 2 of 007" {
			t.Errorf("got %+v, %v", prompt, err)
		}
		all, err := c.Lists(ctx)
		is(t, []int{5, 4, 3})([]int{len(all.Resources), len(all.Templates), len(all.Prompts)}, err)
	})
}

func TestErrorsAreTyped(t *testing.T) {
	c, ctx := dial(t, shop()), t.Context()
	bad := object{"text": "x", "n": "many"}
	_, toolErr := client.Call[string](ctx, c, "echo", bad)
	_, promptErr := client.Prompt(ctx, c, "review", bad)
	_, resourceErr := client.Read[string](ctx, c, "item://{text}{?n}", bad)
	for _, err := range []error{toolErr, promptErr, resourceErr} {
		wantError(t, err, `n: must be an integer`)
		if refusal, ok := errors.AsType[*client.ArgumentError](err); !ok || refusal.Problems[0].Path != "/n" || refusal.Problems[0].Code != "type" {
			t.Errorf("got %#v, want the problem with n", err)
		}
	}
	_, err := client.Call[string](ctx, c, "fail", object{"text": "public"})
	if !errors.As(err, new(*client.ToolError)) || errors.As(err, new(*client.ArgumentError)) || err.Error() != "sold out" {
		t.Errorf("got %#v, want the tool's error", err)
	}
	_, err = client.Call[string](ctx, c, "fail", object{"text": "protocol"})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != 4711 {
		t.Errorf("got %#v, want the protocol error", err)
	}
	_, err = client.Call[[]int](ctx, c, "echo", nil)
	wantError(t, err, "echo ran, but its result is not what this client expects")
	_, err = client.Call[string](ctx, c, "echo", []int{1})
	wantError(t, err, "not a JSON object")
	c.Close()
	_, err = c.Call(ctx, "echo", nil)
	wantError(t, err, "the client is closed")
}

func TestProgressAndLogComeBeforeTheResult(t *testing.T) {
	everyWay(t, func(t *testing.T, connect func(...client.Option) *client.Client) {
		var heard []string
		c := connect(
			client.WithProgress(func(_ context.Context, p client.Progress) { heard = append(heard, fmt.Sprint(p)) }),
			client.WithLog("info", func(m client.LogMessage) { heard = append(heard, m.Level) }))
		_, err := c.Call(t.Context(), "count", []byte(`{"n":2,"text":"rows"}`))
		is(t, []string{"{1 2 rows}", "{2 2 rows}", "warning"})(heard, err)
	})
}

func TestQuestions(t *testing.T) {
	everyWay(t, func(t *testing.T, connect func(...client.Option) *client.Client) {
		var (
			mu    sync.Mutex
			asked []string
		)
		c := connect(client.WithAnswers(func(_ context.Context, q client.Question) (any, error) {
			mu.Lock()
			defer mu.Unlock()
			switch asked = append(asked, q.Text); {
			case q.Text == "Any note?":
				return nil, errors.New("no keyboard")
			case !strings.Contains(string(q.Form), `"properties":{"text"`):
				return nil, client.ErrDeclined
			}
			return testservice.Args{Text: "ada"}, nil
		}))
		is(t, "run 1 name=ada town=ada colour=ada")(client.Call[string](t.Context(), c, "survey", nil))
		_, err := client.Call[string](t.Context(), c, "delete", object{"n": 1, "text": "it"})
		wantError(t, err, "declined")
		// The answer is optional, but failing to get one must not count as declining.
		if text, err := client.Call[string](t.Context(), c, "tip", nil); err == nil {
			t.Errorf("got %q, want no run", text)
		}
		mu.Lock()
		defer mu.Unlock()
		if !slices.Equal(asked, []string{"Name?", "Town?", "Colour, ada?", "Delete it?", "Any note?"}) {
			t.Errorf("was asked %q", asked)
		}
	})
}

func TestQuestionOutsideItsRequestIsHeard(t *testing.T) {
	server := newServer()
	server.AddTool(&mcp.Tool{Name: "ask", InputSchema: json.RawMessage(schema)}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := req.Session.Elicit(t.Context(), &mcp.ElicitParams{Message: "Sure?"})
		if err != nil {
			return nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer.Action}}}, nil
	})
	c := dial(t, handler(server, false), client.WithAnswers(func(context.Context, client.Question) (any, error) { return nil, nil }))
	is(t, "accept")(client.Call[string](t.Context(), c, "ask", nil))
}

func TestNilAnswerConfirms(t *testing.T) {
	everyWay(t, func(t *testing.T, connect func(...client.Option) *client.Client) {
		c := connect(client.WithAnswers(func(_ context.Context, q client.Question) (any, error) {
			is(t, `{"type":"object","properties":{}}`)(string(q.Form), nil)
			return nil, nil
		}))
		is(t, "run 1")(client.Call[string](t.Context(), c, "delete", nil))
	})
}
