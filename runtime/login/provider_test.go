package login

import (
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/internal/logintest"
)

func TestConfigMistakes(t *testing.T) {
	f := newFixture(t)
	for want, change := range map[string]func(*Config){
		"Resource must be an https URL":   func(c *Config) { c.Resource = "http://mcp.test/mcp" },
		"Provider is required":            func(c *Config) { c.Provider = Provider{} },
		"client ID is empty":              func(c *Config) { c.Provider = Google("", "") },
		"nobody gets in by default":       func(c *Config) { c.Allow = nil },
		"Key must have at least 32 bytes": func(c *Config) { c.Key = []byte("short") },
		"is required with DB; got 0":      func(c *Config) { c.DB = new(sql.DB) },
		`such as "cursor"; got "https"`:   func(c *Config) { c.RedirectSchemes = []string{"https"} },
		"which is not an https URL": func(c *Config) {
			insecure := logintest.NewProvider()
			insecure.Change(func(b *logintest.Behavior) { b.KeysURL = "http://provider.test/keys" })
			c.Transport = logintest.Handlers(func(string) http.Handler { return insecure })
		},
		"TokenLifetime must be":       func(c *Config) { c.TokenLifetime = 600 },
		"RedirectSchemes must name":   func(c *Config) { c.RedirectSchemes = []string{"javascript"} },
		"StepUp cannot have":          func(c *Config) { c.StepUp = []string{"default"} },
		"must be the GUID":            func(c *Config) { c.Provider = Entra("common", "id", "") },
		"issuer must be an https URL": func(c *Config) { c.Provider = OIDC("http://provider.test", "id", "") },
		"with any final slash":        func(c *Config) { c.Provider = OIDC("https://provider.test/", "id", "") },
	} {
		config := f.auth.config
		config.Key = nil
		change(&config)
		if _, err := New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The fixture's provider stands in for each of these, at its host.
func TestAllowTrustsOnlyWhatTheProviderVouchesFor(t *testing.T) {
	const id, secret, tenant = logintest.ClientID, logintest.ClientSecret, "0a1b2c3d-0000-1111-2222-333344445555"
	memberships := func(state string) any {
		return []any{map[string]any{"state": state, "organization": map[string]string{"login": "Acme"}}}
	}
	for _, c := range []struct {
		provider         Provider
		allow            func(User) bool
		claim            string
		member, outsider any
		asks, caller     string
	}{
		{Google(id, secret), Domain("Example.com"), "hd", "example.com", nil, "access_type=offline", "ada"},
		{Entra(strings.ToUpper(tenant), id, secret), Tenant(tenant), "tid", tenant, "another", "offline_access", "ada"},
		{GitHub(id, secret, "repo"), Organization("acme"), "memberships", memberships("active"), memberships("pending"), "read%3Aorg+repo", "9007199254740993"},
	} {
		t.Run(c.provider.name, func(t *testing.T) {
			f := newFixture(t, func(config *Config) { config.Provider, config.Allow = c.provider, c.allow })
			f.setClaim("id", int64(9007199254740993))
			f.setClaim("email", "ada@example.com")
			f.setClaim("email_verified", true)
			f.setClaim(c.claim, c.member)
			tokens := f.Refresh(f.Tokens().Refresh)
			contains(t, f.Call(tokens.Access, "who").Body, c.caller+" with")
			contains(t, f.provider.Behavior().LastRequest.Encode(), c.asks)

			f.setClaim(c.claim, c.outsider)
			refusesPage(t, f.SignIn(f.Request()), http.StatusForbidden, "is not allowed to use this server")
			refusesTokens(t, f.Refresh(tokens.Refresh), "invalid_grant", "the sign-in has ended")
			f.refusesCall(t, tokens.Access, "the sign-in has ended")
		})
	}
	if Domain("")(User{}) || Tenant("")(User{}) || Group("")(User{Groups: []string{""}}) {
		t.Error("a setting that is empty lets someone in")
	}
	if user := userOf(map[string]any{"email": "ada@example.com"}); user.Email != "" {
		t.Error("an address that is not verified is used")
	}
}

func TestBadAnswersOfTheProvider(t *testing.T) {
	for claim, value := range map[string]any{"iss": "https://other.test", "aud": "another", "nonce": "replayed", "exp": 1, "sub": "eve", "": nil} {
		f := newFixture(t)
		f.provider.Change(func(b *logintest.Behavior) {
			b.IDTokenClaims, b.HasWrongKey = map[string]any{claim: value}, claim == ""
		})
		refusesPage(t, f.SignIn(f.Request()), http.StatusBadGateway, "Signing in with provider.test failed (reference")
		contains(t, f.log.String(), "the provider's ID token")
	}
	f := newFixture(t)
	refusesPage(t, f.Get(strings.Replace(f.Approve(f.Request()), "provider.test", "other.test", 1)), http.StatusBadGateway, "failed")
	contains(t, f.log.String(), "the response is from the issuer")
	contains(t, f.Get(f.Approve(f.Request())+"&error=access_denied").Location(), "https://app.test/done?error=access_denied")
	refusesPage(t, f.Get(f.Approve(f.Request())+"&error=invalid_scope"), http.StatusBadGateway, "failed")
	contains(t, f.log.String(), `the provider answered \"invalid_scope\"`)
}

func TestARefreshForAnotherUserEndsTheSignIn(t *testing.T) {
	f := newFixture(t)
	tokens := f.Tokens()
	f.setClaim("sub", "eve")
	refusesTokens(t, f.Refresh(tokens.Refresh), "invalid_grant", "the sign-in has ended")
	contains(t, f.log.String(), "it now names another user")
}

func TestWithoutARefreshTokenASignInEndsWithTheProvidersToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.provider.Change(func(b *logintest.Behavior) { b.NeverRefreshes = true })
		tokens := f.Refresh(f.Tokens().Refresh)
		contains(t, f.Call(tokens.Access, "who").Body, "ada")
		time.Sleep(time.Hour)
		refusesTokens(t, f.Refresh(tokens.Refresh), "invalid_grant", "the sign-in has ended")
		contains(t, f.log.String(), "it gave no refresh token")
	})
}

func TestARefreshAsksTheProvider(t *testing.T) {
	f := newFixture(t)
	tokens := f.Tokens()
	f.provider.Change(func(b *logintest.Behavior) { b.IsDown = true })
	refusesTokens(t, f.Refresh(tokens.Refresh), "server_error", "try again shortly (reference")

	f.provider.Change(func(b *logintest.Behavior) { b.IsDown = false })
	tokens = f.Refresh(tokens.Refresh) // The outage has not used it up.
	contains(t, f.Call(tokens.Access, "who").Body, "ada")

	f.provider.Change(func(b *logintest.Behavior) { b.HasRemovedUser = true })
	refusesTokens(t, f.Refresh(tokens.Refresh), "invalid_grant", "the sign-in has ended")
	f.refusesCall(t, tokens.Access, "the sign-in has ended")
}

func TestAnErrorOfTheProvidersKeysDoesNotReachTheClient(t *testing.T) {
	f := newFixture(t)
	tokens, config := f.Tokens(), f.auth.config
	config.Key = nil
	config.Transport = logintest.Handlers(func(string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/keys" {
				http.Error(w, `{"error": "invalid_client", "error_description": "inner details"}`, http.StatusTooManyRequests)
				return
			}
			f.provider.ServeHTTP(w, r)
		})
	})
	restarted, err := New(t.Context(), config) // It has not fetched the keys yet.
	if err != nil {
		t.Fatal(err)
	}
	f.auth.provider = restarted.provider
	refusesTokens(t, f.Refresh(tokens.Refresh), "server_error", "try again shortly")
	contains(t, f.log.String(), "inner details")
}

func TestAProviderMustSayWhoTheUserIs(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Provider, c.Allow = GitHub(logintest.ClientID, logintest.ClientSecret), Everyone })
	refusesPage(t, f.SignIn(f.Request()), http.StatusBadGateway, "failed")
	contains(t, f.log.String(), "did not say who the user is")

	f = newFixture(t)
	access, _ := openSigned[credential](f.auth.keys, accessToken, f.Tokens().Access)
	g, _ := f.auth.grants.get(t.Context(), access.Grant) // Its token is stored without the ID token.
	if _, err := f.auth.provider.identify(t.Context(), g.Upstream, "a nonce"); err == nil || !strings.Contains(err.Error(), "ID token is not valid") {
		t.Errorf("a sign-in without an ID token: got %v", err)
	}
	f.setClaim("sub", nil)
	if _, err := f.auth.provider.identify(t.Context(), g.Upstream, ""); !errors.Is(err, errSignedOut) {
		t.Errorf("user info without a subject: got %v", err)
	}
}
