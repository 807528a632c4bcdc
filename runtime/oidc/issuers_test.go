package oidc_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/oidc"
	"github.com/mcpgen/mcpgen/runtime/sse"
)

func (i *issuer) verifier(c oidc.Config) func(claims) string {
	c.Issuer, c.Resource = i.URL, resource
	verify, err := oidc.NewVerifier(i.t.Context(), c)
	if err != nil {
		i.t.Fatal(err)
	}
	return func(changes claims) string {
		caller, err := verify(i.t.Context(), i.token(changes))
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(caller.Scopes)
	}
}

// The claims of each token are those that its issuer documents. The audience is a client ID throughout.
func TestAccessTokensAndIDTokensOfEachIssuer(t *testing.T) {
	const app, idToken = "app-id", "is an ID token"
	i := newIssuer(t)
	verify := i.verifier(oidc.Config{Audience: app})
	for name, test := range map[string]struct {
		claims claims
		want   string
	}{
		"Entra user":        {claims{"aud": app, "azp": "client", "azpacr": "0", "scp": "read write", "tid": "t", "ver": "2.0"}, "[read write]"},
		"Entra application": {claims{"aud": app, "azp": "client", "azpacr": "1", "roles": []string{"Reader"}, "ver": "2.0"}, "[]"},
		"Entra version 1":   {claims{"aud": app, "appid": "client", "appidacr": "1", "ver": "1.0"}, "[]"},
		"Entra ID token":    {claims{"aud": app, "tid": "t", "roles": []string{"Reader"}, "ver": "2.0"}, idToken},
		"Okta":              {claims{"aud": app, "jti": "AT.x", "cid": "client", "scp": []string{"read"}}, "[read]"},
		"Okta ID token":     {claims{"aud": app, "jti": "ID.x", "amr": []string{"pwd"}, "at_hash": "x"}, idToken},
		"Auth0":             {claims{"aud": []string{app, i.URL + "/userinfo"}, "azp": "client", "scope": "openid read"}, "[openid read]"},
		"Auth0 machine":     {claims{"aud": app, "azp": "client", "gty": "client-credentials"}, "[]"},
		"Auth0 ID token":    {claims{"aud": app, "name": "Ada", "sid": "s"}, idToken},
		"Keycloak":          {claims{"aud": []string{app, "account"}, "typ": "Bearer", "nonce": "n", "scope": "read"}, "[read]"},
		"Keycloak ID token": {claims{"aud": app, "typ": "ID", "azp": app}, idToken},
		"Keycloak refresh":  {claims{"aud": app, "typ": "Refresh", "scope": "read"}, idToken},
		"Cognito":           {claims{"aud": nil, "token_use": "access", "client_id": app, "scope": "read"}, "[read]"},
		"Cognito other app": {claims{"aud": nil, "token_use": "access", "client_id": "other"}, "not for this server"},
		"Cognito other API": {claims{"aud": "https://other.example.com", "token_use": "access", "client_id": app}, "not for this server"},
		"Cognito ID token":  {claims{"aud": app, "token_use": "id"}, idToken},
		"Google ID token":   {claims{"aud": app, "azp": app, "email": "ada@example.com"}, idToken},
		"at_hash and scope": {claims{"aud": app, "at_hash": "x", "scope": "read"}, idToken},
		"no audience":       {claims{"aud": nil, "client_id": app, "scope": "read"}, "not for this server"},
		"logout token":      {claims{"aud": app, "client_id": app, "events": claims{}}, idToken},
	} {
		if got := verify(test.claims); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	testservice.Contains(t, i.verifier(oidc.Config{})(claims{"nonce": "n"}), idToken)
	i.headerType = "at+jwt"
	testservice.Contains(t, verify(claims{"aud": app}), "[]")
}

func TestScopesFromRolesAndHierarchies(t *testing.T) {
	verify := newIssuer(t).verifier(oidc.Config{ScopePrefix: "api://shop/", ScopesFrom: func(c runtime.Caller) []string {
		if slices.Contains(oidc.Strings(c.Claims["roles"]), "admin") || c.Has("write") {
			return []string{"read", "write"}
		}
		return c.Scopes
	}})
	testservice.Contains(t, verify(claims{"roles": []string{"admin"}}), "[read write]")
	testservice.Contains(t, verify(claims{"scope": "api://shop/write"}), "[read write]")
	testservice.Contains(t, verify(claims{"scp": "read", "roles": []string{"not admin"}}), "[read]")
}

func (i *issuer) server(c oidc.Config, opts ...runtime.Option) *runtime.Server {
	c.Issuer, c.Resource = i.URL, resource
	auth, err := oidc.Auth(i.t.Context(), c)
	if err != nil {
		i.t.Fatal(err)
	}
	return runtime.NewServer(testservice.Guarded(), append(opts, auth)...)
}

func respond(handler http.Handler, method, path, token string) string {
	req := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund"}}`))
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, req)
	return fmt.Sprintln("status", response.Code, response.Header().Get("WWW-Authenticate"), response.Body)
}

func TestClientsAreNotToldToAskForScopesThatComeFromRoles(t *testing.T) {
	srv := newIssuer(t).server(oidc.Config{ScopesFrom: func(runtime.Caller) []string { return []string{"read"} }})
	if got := respond(srv.MetadataHandler(), http.MethodGet, "/.well-known/oauth-protected-resource/mcp", ""); strings.Contains(got, "scopes_supported") {
		t.Error(got)
	}
}

func TestATokenForAnotherRouteOfTheServer(t *testing.T) {
	i := newIssuer(t)
	token := i.token(claims{"aud": "https://mcp.example.com/sse"})
	withRoute := sse.Handler(i.server(oidc.Config{}, runtime.WithRoute("/sse", sse.Handler)))
	testservice.Contains(t, respond(withRoute, http.MethodPost, "/sse", token), "there is no such session")
	testservice.Contains(t, respond(i.server(oidc.Config{}).Handler(), http.MethodPost, "/mcp", token), refused)
}

func TestOnlyTheLogSaysWhatARefusedTokenHeld(t *testing.T) {
	i := newIssuer(t)
	var log strings.Builder
	handler := i.server(oidc.Config{}, runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))).Handler()
	for claim, value := range map[string]string{"aud": "api://other", "iss": "https://other.example.com"} {
		token := i.token(claims{claim: value})
		if got := respond(handler, http.MethodPost, "/mcp", token); !strings.Contains(got, refused) || strings.Contains(got, value) {
			t.Error(got)
		}
		if !strings.Contains(log.String(), value) || strings.Contains(log.String(), token) {
			t.Error(&log)
		}
	}
}
