package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

var metadata = runtime.ResourceMetadata{Resource: "https://mcp.example.com/mcp", AuthorizationServers: []string{"https://login.example.com"}}

const metadataParam = `resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource/mcp"`

func TestTokensAndChallenges(t *testing.T) {
	const token = "s3cret-t0ken"
	verify := func(_ context.Context, token string) (runtime.Caller, error) {
		switch token[len(token)-1] {
		case '1':
			return runtime.Caller{}, fmt.Errorf("at %s: %w", testservice.Secret, runtime.ErrInvalidToken)
		case '2':
			return runtime.Caller{}, runtime.Errorf("\"%s\" is\nsuspended", token)
		case '3':
			return runtime.Caller{ID: "ada", Expires: time.Now()}, nil
		case '4':
			return runtime.Caller{}, fmt.Errorf("%s has no answer for %s", testservice.Secret, token)
		case '5':
			panic(token)
		case '6':
			return runtime.Caller{}, nil
		}
		return runtime.Caller{ID: "ada", Local: true}, nil
	}
	inBothEras(t, func(t *testing.T, o *office) {
		for authorization, want := range map[string]string{
			"":                      "401 Bearer " + metadataParam + ` {"jsonrpc":"2.0","error":{"code":401,"message":"this server needs a token`,
			"Basic " + token:        "401 Bearer " + metadataParam + " ",
			"Bearer":                "401 Bearer " + metadataParam + " ",
			"Bearer " + token + "1": `401 Bearer error="invalid_token", ` + metadataParam + `, error_description="the token is unknown or has been revoked`,
			"Bearer " + token + "2": `error_description="'[withheld]' is?suspended"`,
			"Bearer " + token + "3": `error_description="the token has expired`,
			"Bearer " + token + "4": `503  {"jsonrpc":"2.0","error":{"code":503,"message":"the token could not be checked`,
			"Bearer " + token + "5": "503 ",
			"Bearer " + token + "6": "503 ",
			"bearer  " + token:      "id=ada local=false",
		} {
			p := o.stranger("")
			p.header = http.Header{"Authorization": {authorization}, "X-Forwarded-For": {"192.0.2.1"}}
			response, body := p.exchange("tools/call", object{"name": "caller"})
			got := fmt.Sprint(response.StatusCode, " ", response.Header.Get("WWW-Authenticate"), " ", body)
			contains(t, got, want)
			lacks(t, got, testservice.Secret)
			lacks(t, got+o.log.String()+o.audit.String(), token)
		}
		contains(t, o.log.String(), "has no answer for [withheld]", "without an ID")
		contains(t, o.audit.String(), "address=127.0.0.1 outcome=unauthenticated")
	}, runtime.WithBearerAuth(verify), runtime.WithResourceMetadata(metadata))
}

func TestRunServesMetadataAndHealthWithoutAToken(t *testing.T) {
	t.Parallel()
	failures := make(chan error, 1)
	host, _ := testservice.Run(t, runtime.WithBearerAuth(new(testservice.Keys).Verify), runtime.WithResourceMetadata(metadata),
		runtime.WithHealthCheck(func(context.Context) error { return <-failures }))
	get := func(path string) string {
		response := (&process{t: t, url: "http://" + host + path}).do(t.Context(), http.MethodGet, "")
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return fmt.Sprintf("%d %s", response.StatusCode, body)
	}
	contains(t, get("/.well-known/oauth-protected-resource/mcp"),
		`200 {"resource":"https://mcp.example.com/mcp","authorization_servers":["https://login.example.com"]`, `"bearer_methods_supported":["header"]`)
	contains(t, get("/.well-known/oauth-protected-resource/other"), "404")
	contains(t, get("/mcp"), "401")
	failures <- nil
	equal(t, get("/healthz"), "200 ok\n")
	failures <- errors.New(testservice.Secret)
	unhealthy := get("/healthz")
	contains(t, unhealthy, "503 unhealthy (reference ")
	lacks(t, unhealthy, testservice.Secret)
}

func TestMetadataNamesTheScopes(t *testing.T) {
	atRoot := runtime.ResourceMetadata{Resource: "https://mcp.example.com/", AuthorizationServers: metadata.AuthorizationServers}
	for want, scopes := range map[string][]string{`["read","write"]`: nil, `["read"]`: {"read"}} {
		atRoot.Scopes = scopes
		o, response := openOffice(t, newer, runtime.WithResourceMetadata(atRoot)), httptest.NewRecorder()
		o.MetadataHandler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/.well-known/oauth-protected-resource", nil))
		contains(t, response.Body.String(), `"scopes_supported":`+want)
		if refusal, _ := o.stranger("").exchange("tools/list", object{}); scopes != nil {
			contains(t, refusal.Header.Get("WWW-Authenticate"), `Bearer scope="read", resource_metadata=`)
		}
	}
}

func TestPagesOfListedOrigins(t *testing.T) {
	const origin = "https://app.example.com"
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.stranger("")
		p.header = http.Header{"Origin": {origin}, "Access-Control-Request-Headers": {"authorization,mcp-param-team"}}
		preflight := p.do(t.Context(), http.MethodOptions, "")
		preflight.Body.Close()
		equal(t, preflight.StatusCode, http.StatusNoContent)
		contains(t, fmt.Sprint(preflight.Header), "Allow-Origin:["+origin+"]", "Allow-Headers:[authorization,mcp-param-team]")

		refusal, _ := p.exchange("tools/list", object{})
		contains(t, fmt.Sprint(refusal.StatusCode, refusal.Header), "401", "Allow-Origin:["+origin+"]", "Mcp-Session-Id, Retry-After, WWW-Authenticate", "Vary:[Origin]")
		p.header.Set("Authorization", "Bearer ada")
		contains(t, p.call("caller", nil).text(), "id=ada")

		for _, other := range []string{"http://app.example.com", origin + ":8443", origin + ".other.example", "null"} {
			p.header.Set("Origin", other)
			response, body := p.exchange("tools/list", object{})
			contains(t, body, "runtime.WithAllowedOrigins")
			lacks(t, fmt.Sprint(response.Header), "Access-Control")
			equal(t, p.status(http.MethodOptions, ""), http.StatusForbidden)
		}
	}, runtime.WithAllowedOrigins("https://App.example.com:443/"))
}

func TestASessionIsItsCallersAlone(t *testing.T) {
	t.Parallel()
	for _, sessions := range []runtime.Option{runtime.WithSessions(), runtime.WithoutSessions()} {
		o := openOffice(t, older, sessions)
		ada, bob := o.as("ada"), o.stranger("bob")
		id, body := ada.request("tools/call", object{"name": "wait", "arguments": object{"n": 500}, "_meta": object{"progressToken": 1}})
		ada.send(body)
		equal(t, ada.next().Method, "notifications/progress")

		bob.header.Set("Mcp-Session-Id", ada.header.Get("Mcp-Session-Id"))
		bob.status(http.MethodPost, toJSON(object{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": object{"requestId": id}}))
		bob.status(http.MethodDelete, "")
		if status := bob.status(http.MethodGet, ""); status < 400 {
			t.Errorf("another caller opened the session's stream: status %d", status)
		}
		equal(t, ada.reply(id).text(), "waited")
		contains(t, ada.call("caller", nil).text(), "id=ada")
	}
}

func TestOneCallerCannotPushOutTheOthersSessions(t *testing.T) {
	t.Parallel()
	o := openOffice(t, older, runtime.WithMaxSessions(3))
	ada := o.as("ada")
	for range 5 {
		o.as("bob")
	}
	contains(t, ada.call("caller", nil).text(), "id=ada")
}

func TestAStreamEndsWithItsToken(t *testing.T) {
	awaitEnd := func(t *testing.T, ended <-chan struct{}) {
		select {
		case <-ended:
		case <-time.After(hung):
			t.Error("the stream is still open")
		}
	}
	t.Run("revoked", func(t *testing.T) {
		inBothEras(t, func(t *testing.T, o *office) {
			ada := o.as("ada")
			ended := ada.watch("desk://ada")
			before := o.Checks.Load()
			eventually(t, "two more checks of a good token", func() bool { return o.Checks.Load() >= before+2 })
			o.ResourceChanged("desk://ada")
			contains(t, ada.notice(), "desk://ada")
			o.Revoke("ada")
			awaitEnd(t, ended)
		}, runtime.WithRecheckInterval(10*time.Millisecond))
	})
	t.Run("expired", func(t *testing.T) {
		inBothEras(t, func(t *testing.T, o *office) { awaitEnd(t, o.as("ada+brief").watch("desk://ada")) }, runtime.WithRecheckInterval(time.Hour))
	})
	t.Run("narrowed", func(t *testing.T) {
		ada := openOffice(t, older).as("ada+read+write")
		ada.ask("resources/subscribe", object{"uri": "office://ledger"})
		ada.header.Set("Authorization", "Bearer ada+read")
		equal(t, ada.status(http.MethodGet, ""), http.StatusNotFound)
	})
}

func TestRefusedTokensAreLoggedWithinALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log logBuffer
		refuse := func(_ context.Context, token string) (runtime.Caller, error) {
			return runtime.Caller{}, fmt.Errorf("%s was revoked on Monday: %w", token, runtime.ErrInvalidToken)
		}
		srv := runtime.NewServer(testservice.Tools(), runtime.WithBearerAuth(refuse), runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		for range 100 {
			req := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", nil)
			req.Header.Set("Authorization", "Bearer s3cret-t0ken")
			srv.Handler().ServeHTTP(httptest.NewRecorder(), req)
		}
		equal(t, strings.Count(log.String(), `msg="a token was refused" reason="[withheld] was revoked on Monday`), 60)
	})
}

func TestTrustedProxies(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"10.0.0.1:1", []string{"192.0.2.7"}, "192.0.2.7"},
		{"10.0.0.1:1", []string{"127.0.0.1, 192.0.2.7 ,10.1.1.1"}, "192.0.2.7"},
		{"[::1]:1", []string{"198.51.100.1", "[2001:db8::7]:443"}, "2001:db8::7"},
		{"[::ffff:10.0.0.1]:1", []string{"192.0.2.7:5000"}, "192.0.2.7"},
		{"10.0.0.1:1", []string{"192.0.2.7, unknown"}, "10.0.0.1"},
		{"10.0.0.1:1", []string{"10.0.0.2"}, "10.0.0.2"},
		{"10.0.0.1:1", nil, "10.0.0.1"},
		{"198.51.100.1:1", []string{"192.0.2.7"}, "198.51.100.1"},
	} {
		o := openOffice(t, newer, runtime.WithTrustedProxies("10.0.0.0/8", " ::1"))
		req := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", nil)
		req.RemoteAddr, req.Header["X-Forwarded-For"] = test.peer, test.forwarded
		o.Handler().ServeHTTP(httptest.NewRecorder(), req)
		contains(t, o.audit.String(), "address="+test.want+" ")
	}
	for _, proxy := range []string{"proxy.example.com", "0.0.0.0/0", ""} {
		func() {
			defer func() { contains(t, fmt.Sprint(recover()), "such as 127.0.0.1 or 10.0.0.0/8") }()
			runtime.WithTrustedProxies(proxy)
		}()
	}
}

func TestCallersBehindATrustedProxyHaveTheirOwnLimits(t *testing.T) {
	t.Parallel()
	srv := runtime.NewServer(testservice.Tools(), runtime.WithAnonymousAccess(), runtime.WithRateLimit(1, time.Hour), runtime.WithTrustedProxies("127.0.0.1"))
	call := func(address string) int {
		req := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"caller"}}`))
		req.RemoteAddr, req.Header = "127.0.0.1:1", http.Header{"Content-Type": {"application/json"}, "X-Forwarded-For": {address}}
		response := httptest.NewRecorder()
		srv.Handler().ServeHTTP(response, req)
		return response.Code
	}
	equal(t, fmt.Sprint(call("192.0.2.1"), call("192.0.2.2"), call("192.0.2.1")), "200 200 429")
}
