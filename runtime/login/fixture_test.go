package login

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/logintest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

const origin = "https://mcp.test"

// fixture is a server with a provider and a client. Their requests stay in the process.
type fixture struct {
	*logintest.Client
	auth      *Auth
	provider  *logintest.Provider
	transport logintest.Handlers
	log       *bytes.Buffer // the handler of slog serializes writes
}

var contains = testservice.Contains

func tool(name, scope string, answer func(context.Context) (string, error)) bind.Tool {
	tool := testservice.Tool(name, bind.ReadOnly, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
		text, err := answer(ctx)
		return bind.Text(text), err
	})
	tool.Policy.Scopes = strings.Fields(scope)
	return tool
}

func whoAmI(ctx context.Context) (string, error) {
	caller := runtime.CallerFrom(ctx)
	return caller.ID + " with [" + strings.Join(caller.Scopes, " ") + "]", nil
}

// newFixture lets in the group staff, with the scopes read and, on request, write.
func newFixture(t testing.TB, changes ...func(*Config)) *fixture {
	t.Helper()
	f := &fixture{provider: logintest.NewProvider(), log: new(bytes.Buffer)}
	mux := http.NewServeMux()
	f.transport = func(host string) http.Handler {
		if host == "mcp.test" {
			return mux
		}
		return f.provider
	}
	config := Config{
		Resource: origin + "/mcp", Transport: f.transport,
		Provider: OIDC("https://provider.test", logintest.ClientID, logintest.ClientSecret),
		Allow:    Group("staff"), StepUp: []string{"write", "admin"},
		Scopes: func(u User) []string {
			if slices.Contains(u.Groups, "interns") {
				return nil
			}
			return []string{"read", "write"}
		},
	}
	for _, change := range changes {
		change(&config)
	}
	var err error
	if f.auth, err = New(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	// A test that wants a client's document serves it. Nothing else is ever dialled.
	f.auth.documents.dialer = publicDialer{lookup: resolveTo()}

	service := runtime.NewService(bind.Service{Name: "test", Package: "example.com/test", Tools: []bind.Tool{
		tool("who", "", whoAmI), tool("edit", "write", whoAmI), tool("wipe", "admin", whoAmI), tool("upstream", "", f.callUpstream),
	}})
	srv := runtime.NewServer(service, f.auth.Option(), runtime.WithoutSessions(), runtime.WithLogger(slog.New(slog.NewTextHandler(f.log, nil))))
	mux.Handle("/mcp", srv.Handler())
	mux.Handle("/", f.auth.Handler(srv))
	f.Client = logintest.NewClient(t, f.transport, origin)
	t.Cleanup(func() {
		if strings.Contains(f.log.String(), logintest.TokenPrefix) {
			t.Errorf("the log has a token of the provider:\n%s", f.log)
		}
	})
	return f
}

func (f *fixture) callUpstream(ctx context.Context) (string, error) {
	token, err := Upstream(ctx).Token()
	if err != nil || token.RefreshToken != "" || !f.provider.Accepts(token.AccessToken) {
		return "no good token", err
	}
	return "the provider accepts it", nil
}

func (f *fixture) setClaim(name string, value any) {
	f.provider.Change(func(b *logintest.Behavior) { b.Claims[name] = value })
}

// refusesPage checks that a page shows a problem, and sends the browser nowhere.
func refusesPage(t *testing.T, page logintest.Page, status int, problem string) {
	t.Helper()
	if page.Status != status || page.Location() != "" || strings.Contains(page.Body, "<form") || !strings.Contains(page.Body, problem) {
		t.Errorf("got %d %q %s\nwant %d and %q", page.Status, page.Location(), page.Body, status, problem)
	}
}

func refusesTokens(t *testing.T, tokens logintest.Tokens, code, description string) {
	t.Helper()
	if tokens.Access != "" || tokens.Error != code || !strings.Contains(tokens.Body, description) || strings.Contains(tokens.Body, logintest.TokenPrefix) {
		t.Errorf("got %d %s\nwant %s and %q", tokens.Status, tokens.Body, code, description)
	}
}

func (f *fixture) refusesCall(t *testing.T, token, reason string) {
	t.Helper()
	if page := f.Call(token, "who"); page.Status != http.StatusUnauthorized || !strings.Contains(page.Body, reason) {
		t.Errorf("got %d %s\nwant 401 and %q", page.Status, page.Body, reason)
	}
}

func (f *fixture) stored() map[string]record { return f.auth.grants.store.(*memoryStore).records }
