package runtime_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

// runBefore adds SDK middleware that calls step before each message of a method.
func runBefore(srv *runtime.Server, method string, step func(context.Context, *mcp.ServerSession)) {
	srv.SDK().AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, got string, req mcp.Request) (mcp.Result, error) {
			if got == method {
				step(ctx, req.GetSession().(*mcp.ServerSession))
			}
			return next(ctx, got, req)
		}
	})
}

func postAsOlderClient(t *testing.T, srv *runtime.Server, body string) *httptest.ResponseRecorder {
	p := &process{url: "http://localhost/mcp", revision: older}
	return p.serve(t.Context(), srv.Handler(), http.MethodPost, body)
}

func TestNothingIsWrittenInReplyToANotification(t *testing.T) {
	for _, delay := range []time.Duration{0, time.Minute} { // before and after the HTTP handler returns
		synctest.Test(t, func(t *testing.T) {
			srv := runtime.NewServer(testservice.Tools())
			runBefore(srv, "notifications/initialized", func(ctx context.Context, session *mcp.ServerSession) {
				time.Sleep(delay)
				_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: 1}) // there is no stream for it
			})
			response := postAsOlderClient(t, srv, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
			time.Sleep(time.Hour)
			equal(t, response.Code, http.StatusAccepted)
			equal(t, response.Body.String(), "")
		})
	}
}

func TestACallWithoutASessionCarriesNoNoticeOfChangedLists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		srv := runtime.NewServer(testservice.Tools())
		runBefore(srv, "tools/call", func(context.Context, *mcp.ServerSession) {
			srv.Add(extraService())
			time.Sleep(time.Second)
		})
		response := postAsOlderClient(t, srv, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}`)
		contains(t, response.Body.String(), `"n":1`)
		lacks(t, response.Body.String(), "list_changed")
	})
}

func TestSDKMiddlewareLearnsThatTheClientHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		srv := runtime.NewServer(testservice.Tools())
		runBefore(srv, "tools/call", func(ctx context.Context, _ *mcp.ServerSession) {
			select {
			case <-ctx.Done():
			case <-time.After(time.Hour):
				t.Error("the middleware's context did not end")
			}
		})
		ctx, hangUp := context.WithTimeout(t.Context(), time.Second)
		defer hangUp()
		serveDirectly(ctx, srv.Handler(), "tools/call", object{"name": "echo"})
	})
}

func TestClosingTheSDKsSessionEndsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		srv := runtime.NewServer(testservice.Tools())
		client := connect(t, pipe(t, srv), older, nil)
		for session := range srv.SDK().Sessions() {
			session.Close()
		}
		defer time.AfterFunc(time.Hour, func() {
			t.Error("the client is still connected")
			client.Close()
		}).Stop()
		_ = client.Wait() // any end will do
	})
}

func TestAGeneratedToolCanBeRemovedThroughTheSDK(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		o.SDK().RemoveTools("update")
		extra := extraService()
		o.Add(extra)
		p := o.as("ada")
		equal(t, p.call("update", nil).text(), `error -32602: unknown tool "update"`)
		equal(t, p.call("extra", nil).text(), "more")
		contains(t, p.lists(), `"echo"`, `"extra"`)
		lacks(t, p.lists(), `"update"`)
		o.Remove(extra)
		lacks(t, p.lists(), `"extra"`)
	})
}
