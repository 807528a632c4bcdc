package websocket_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/websocket"
)

func serveGuarded(t *testing.T, keys *testservice.Keys) func(token string) mcp.Transport {
	server := httptest.NewServer(websocket.Handler(runtime.NewServer(testservice.Guarded(), runtime.WithBearerAuth(keys.Verify))))
	t.Cleanup(server.Close)
	return func(token string) mcp.Transport {
		return &websocket.ClientTransport{URL: server.URL, Header: http.Header{"Authorization": {"Bearer " + token}}}
	}
}

func TestEachCallIsAuthorizedAndLimited(t *testing.T) {
	for _, revision := range []string{"2026-07-28", "2025-11-25"} {
		var keys testservice.Keys
		as := serveGuarded(t, &keys)
		ada, bob := testservice.Connect(t, as("ada+read+write"), revision, nil), testservice.Connect(t, as("bob"), revision, nil)
		testservice.Contains(t, ada("refund", nil), `"n":1`)
		testservice.Contains(t, bob("refund", nil), "needs the scope read and write")
		testservice.Contains(t, bob("launch", nil), `"n":1`)
		testservice.Contains(t, bob("launch", nil), "try again in")

		keys.Revoke("ada+read+write")
		testservice.Contains(t, ada("refund", nil), "has been revoked")
		_, err := as("ada+read+write").Connect(t.Context())
		testservice.Contains(t, fmt.Sprint(err), "401")
	}
}

func TestEachCallHasItsOwnCopyOfTheCurrentToken(t *testing.T) {
	service := runtime.NewService(bind.Service{Tools: []bind.Tool{
		testservice.Tool("meddle", 0, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
			token := auth.TokenInfoFromContext(ctx)
			seen := fmt.Sprint(token.UserID, token.Extra["check"])
			token.UserID = "bob"
			return bind.Text(seen), nil
		}),
	}})
	for _, throughSDK := range []bool{false, true} {
		var checks atomic.Int64
		srv := runtime.NewServer(service, runtime.WithBearerAuth(func(context.Context, string) (runtime.Caller, error) {
			return runtime.Caller{ID: "ada", Claims: map[string]any{"check": checks.Add(1)}}, nil
		}))
		if throughSDK {
			srv.SDK()
		}
		server := httptest.NewServer(websocket.Handler(srv))
		t.Cleanup(server.Close)
		call := testservice.Connect(t, &websocket.ClientTransport{URL: server.URL, Header: http.Header{"Authorization": {"Bearer key"}}}, "2025-11-25", nil)
		for range 2 {
			got := call("meddle", nil)
			testservice.Contains(t, got, fmt.Sprint("ada", checks.Load()))
		}
	}
}

func TestAConnectionEndsWithItsToken(t *testing.T) {
	t.Parallel()
	conn, err := serveGuarded(t, new(testservice.Keys))("ada+brief").Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	stillOpen := time.AfterFunc(time.Minute, func() { conn.Close() })
	if _, err := conn.Read(t.Context()); err == nil || !stillOpen.Stop() {
		t.Errorf("the server did not close the connection: %v", err)
	}
}
