package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// onBothPaths serves one tool to a caller with a token, on the fast path and through the SDK.
func onBothPaths(t *testing.T, tool func(context.Context) string, test func(*testing.T, *process), opts ...runtime.Option) {
	service := runtime.NewService(bind.Service{Tools: []bind.Tool{
		testservice.Tool("tool", 0, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
			return bind.Text(tool(ctx)), nil
		}),
	}})
	verify := func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: "ada", Expiration: time.Now().Add(time.Hour)}, nil
	}
	for _, path := range []string{"fast", "SDK"} {
		t.Run(path, func(t *testing.T) {
			srv := runtime.NewServer(service, opts...)
			if path == "SDK" {
				srv.SDK()
			}
			server := httptest.NewServer(auth.RequireBearerToken(verify, nil)(srv.Handler()))
			defer server.Close()
			p := &process{t: t, url: server.URL, revision: older, header: http.Header{"Authorization": {"Bearer secret"}}, inbox: make(chan message, 1)}
			p.shakeHands()
			test(t, p)
		})
	}
}

func TestTheCallerStaysAsItWasVerified(t *testing.T) {
	onBothPaths(t, func(ctx context.Context) string {
		auth.TokenInfoFromContext(ctx).UserID = "bob"
		return runtime.CallerFrom(ctx).ID
	}, func(t *testing.T, p *process) {
		equal(t, p.call("tool", nil).text(), "ada")
	})
}

func TestAContextThatIsLoggedShowsNothingOfItsRequest(t *testing.T) {
	check := func(ctx context.Context) string {
		data, err := json.Marshal(ctx)
		if logged := fmt.Sprintf("%s %+v", data, ctx); err != nil || strings.Contains(logged, "secret") || strings.Contains(logged, "Arguments") {
			t.Errorf("got %s, %v", logged, err)
		}
		return "checked"
	}
	onBothPaths(t, check, func(t *testing.T, p *process) {
		equal(t, p.call("tool", object{"text": "secret"}).text(), "checked")
	}, runtime.WithObserver(func(ctx context.Context, _ *runtime.Event) (context.Context, func()) {
		check(ctx)
		return ctx, func() {}
	}))
}

func TestTheSDKFindsTheTokenThatTheServerVerified(t *testing.T) {
	userOf := func(ctx context.Context) string { return auth.TokenInfoFromContext(ctx).UserID }
	verifier := runtime.WithBearerAuth(func(context.Context, string) (runtime.Caller, error) { return runtime.Caller{ID: "eve"}, nil })
	onBothPaths(t, userOf, func(t *testing.T, p *process) { equal(t, p.call("tool", nil).text(), "eve") }, verifier)

	route := transport.Handler(runtime.NewServer(testservice.Everything(), verifier), func(w http.ResponseWriter, r *transport.Request) {
		fmt.Fprint(w, userOf(r.Context()))
	})
	request, response := httptest.NewRequest(http.MethodGet, "http://localhost/own", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer secret")
	route.ServeHTTP(response, request)
	equal(t, response.Body.String(), "eve")
}
