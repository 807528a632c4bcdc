package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/paged"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/shop"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

type nextFunc = func(context.Context) error

func note(text string) mcp.Content { return &mcp.TextContent{Text: text} }

// annotating adds to each result, before and after the function.
func annotating(ctx context.Context, _ runtime.Call, next nextFunc) error {
	runtime.Attach(ctx, note("before"))
	runtime.SetMeta(ctx, "com.example/cost", 1)
	err := next(ctx)
	runtime.Attach(ctx, note("after"))
	runtime.SetMeta(ctx, "com.example/cost", 2)
	return err
}

func TestAdditionsReachTheClient(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{newer, older} {
		for _, throughSDK := range []bool{false, true} {
			srv := runtime.NewServer(testservice.Everything(), runtime.WithMiddleware(annotating), runtime.WithLogger(slog.New(slog.DiscardHandler)))
			if throughSDK {
				srv.SDK()
			}
			server := httptest.NewServer(srv.Handler())
			c, err := client.Dial(t.Context(), server.URL, client.WithRevision(revision))
			if err != nil {
				t.Fatal(err)
			}
			res, err := c.Call(t.Context(), "wrapped", nil)
			if err != nil || res.Text() != string(res.Structured())+"\nbefore\nafter" || res.Meta["com.example/cost"] != 2.0 {
				t.Errorf("a tool gives %+v, %v", res.CallToolResult, err)
			}
			res, err = c.Call(t.Context(), "fail", json.RawMessage(`{"text":"public"}`))
			if err != nil || !res.IsError || len(res.Content) != 1 || res.Meta["com.example/cost"] != nil {
				t.Errorf("a failure gives %+v, %v", res.CallToolResult, err)
			}
			prompt, err := c.Prompt(t.Context(), "review", map[string]string{"text": "a", "n": "1"})
			if err != nil || len(prompt.Messages) != 1 || prompt.Meta["com.example/cost"] != 2.0 {
				t.Errorf("a prompt gives %+v, %v", prompt, err)
			}
			read, err := c.Read(t.Context(), "shop://policy")
			if err != nil || len(read.Contents) != 1 || read.Meta["com.example/cost"] != 2.0 {
				t.Errorf("a resource gives %+v, %v", read, err)
			}
			c.Close()
			server.Close()
		}
	}
}

func TestAdditionsAreStoredWithATask(t *testing.T) {
	c := runtimetest.New(t, testservice.Tasks(), runtime.WithMiddleware(annotating))
	if res := c.Call("export", nil); !res.Task || res.Text != "Done.\nbefore\nafter" {
		t.Errorf("got %+v", res)
	}
}

// servingOne returns a client of a server whose only tool, "one", runs call.
func servingOne(t *testing.T, call func(context.Context) (bind.Result, error), opts ...runtime.Option) *runtimetest.Client {
	tool := testservice.Tool("one", runtime.ReadOnly, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) { return call(ctx) })
	return runtimetest.New(t, runtime.NewService(bind.Service{Name: "test", Tools: []bind.Tool{tool}}), opts...)
}

func TestAdditionsLeaveTheFunctionsOwnResultAlone(t *testing.T) {
	own := &mcp.CallToolResult{Content: append(make([]mcp.Content, 0, 8), note("own")), Meta: mcp.Meta{"own": 1}}
	c := servingOne(t, func(ctx context.Context) (bind.Result, error) {
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() {
				runtime.Attach(ctx, note("more"))
				runtime.SetMeta(ctx, "com.example/more", true)
			})
		}
		group.Wait()
		return bind.ToolResult{CallToolResult: own}, nil
	})
	for range 2 {
		if text := c.Call("one", nil).Text; text != "own\nmore\nmore" || len(own.Meta) != 1 || own.Content[:2][1] != nil {
			t.Errorf("got %q, and the function's result is now %+v", text, own)
		}
	}
}

func TestARetryDropsWhatTheFailedRunAttached(t *testing.T) {
	runs := 0
	c := servingOne(t, func(ctx context.Context) (bind.Result, error) {
		runs++
		runtime.Attach(ctx, note(strings.Repeat("I", runs)))
		if runs == 1 {
			return nil, errors.New("deadlock")
		}
		return bind.Text("ok"), nil
	}, runtime.WithMiddleware(annotating, func(ctx context.Context, _ runtime.Call, next nextFunc) error {
		if next(ctx) == nil {
			return nil
		}
		return next(ctx)
	}))
	if text := c.Call("one", nil).Text; text != "ok\nbefore\nII\nafter" {
		t.Errorf("got %q", text)
	}
}

func TestAdditionsThatCannotBeSent(t *testing.T) {
	for want, add := range map[string]func(context.Context){
		"runtime.Attach is nil":                func(ctx context.Context) { runtime.Attach(ctx, (*mcp.ImageContent)(nil)) },
		`"a/b" in its _meta cannot be written`: func(ctx context.Context) { runtime.SetMeta(ctx, "a/b", math.NaN()) },
		"larger than the limit of 4096 bytes":  func(ctx context.Context) { runtime.Attach(ctx, note(strings.Repeat("x", 5000))) },
	} {
		c := servingOne(t, func(ctx context.Context) (bind.Result, error) {
			add(ctx)
			return nil, nil
		}, runtime.WithMaxMessageSize(4096))
		if res := c.Call("one", nil); !res.IsError || !strings.Contains(res.Text, "did run, but") || !strings.Contains(res.Text, want) {
			t.Errorf("got %q, want %q", res.Text, want)
		}
		add(t.Context()) // outside a call, as in a unit test of the function
	}
}

func TestMiddlewareSeesTheFunctionsValue(t *testing.T) {
	var before, after any
	watch := runtime.WithMiddleware(func(ctx context.Context, call runtime.Call, next nextFunc) error {
		before = call.Result()
		err := next(ctx)
		after = call.Result()
		return err
	})
	c := runtimetest.New(t, testservice.Everything(), watch)
	check := func(_ runtimetest.Result, want any) {
		t.Helper()
		if before != nil || !reflect.DeepEqual(after, want) {
			t.Errorf("got %#v and then %#v, want nil and then %#v", before, after, want)
		}
	}
	check(c.Call("echo", `{"text":"a","n":2}`), shop.Reply{Text: "a", N: 2})
	check(c.Call("count", nil), nil)
	check(c.Read("shop://policy"), "# Returns")
	check(c.Call("fail", `{"text":"public"}`), nil)
	check(c.Prompt("review", map[string]string{"text": "a", "n": "1"}), "Review 1 of a")

	c = runtimetest.New(t, paged.MCPService(&paged.Source{Rows: numberedRows(3), Text: "text"}), watch)
	check(c.Call("sliced", `{"limit":1}`), numberedRows(3))
	check(c.Call("document", nil), "text")
}

func TestMiddlewareCanChangeTheItemsOfASlice(t *testing.T) {
	source := new(paged.Source)
	c := runtimetest.New(t, paged.MCPService(source), runtime.WithMiddleware(func(ctx context.Context, call runtime.Call, next nextFunc) error {
		source.Rows = []paged.Row{{Note: "private"}}
		err := next(ctx)
		call.Result().([]paged.Row)[0].Note = "redacted"
		return err
	}))
	for _, tool := range []string{"sliced", "limited"} {
		if text := c.Call(tool, nil).Text; !strings.Contains(text, "redacted") {
			t.Errorf("%s sent %s", tool, text)
		}
	}
}
