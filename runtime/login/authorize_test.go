package login

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/internal/logintest"
)

func TestSignIn(t *testing.T) {
	f := newFixture(t)
	challenge := f.Call("", "who").Header.Get("WWW-Authenticate")
	contains(t, challenge, `resource_metadata="https://mcp.test/.well-known/oauth-protected-resource/mcp"`)
	contains(t, f.Get(origin+"/.well-known/oauth-protected-resource/mcp").Body, `"authorization_servers":["https://mcp.test"]`)
	contains(t, f.Get(origin+metadataPath).Body, `"code_challenge_methods_supported":["S256"]`)

	response, _ := url.Parse(f.SignIn(f.Request()).Location())
	if query := response.Query(); response.Host != "app.test" || query.Get("state") != "a state" || query.Get("iss") != origin {
		t.Fatalf("the user is sent to %s", response)
	}
	tokens := f.Exchange(response.Query().Get("code"))
	if tokens.Scope != "read default" || tokens.Seconds != 600 || tokens.Refresh == "" || tokens.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("got %v %s", tokens.Header, tokens.Body)
	}
	contains(t, f.Call(tokens.Access, "who").Body, "ada with [read]")
	contains(t, f.log.String(), `msg="a user signed in" user=ada`)
}

func TestBadRequestsAreExplainedWithoutARedirect(t *testing.T) {
	f := newFixture(t)
	for _, c := range [][3]string{
		{"client_id", "nobody", "does not know the application"},
		{"redirect_uri", "", "not one that it has registered"},
		{"code_challenge", "", "needs a PKCE code_challenge"},
		{"code_challenge", "short", "needs a PKCE code_challenge"},
		{"code_challenge_method", "", "needs a PKCE code_challenge"},
		{"code_challenge_method", "plain", "needs a PKCE code_challenge"},
		{"resource", "", "resource must be https://mcp.test/mcp"},
		{"resource", "https://other.test/mcp", "resource must be"},
		{"resource", origin, "resource must be"},
		{"resource", origin + "/mcp/more", "resource must be"},
		{"resource", origin + "/mcp#", "resource must be"},
		{"response_type", "token", "response_type must be code"},
		{"response_mode", "fragment", "response_type must be code"},
		{"scope", `"`, "characters that are not allowed"},
		{"state", strings.Repeat("s", 3000), "under about 2,400 characters"},
		{"state", "é", "state must be ASCII"},
		{"client_id", encodeID(clientInfo{Name: strings.Repeat("n", maxClientIDSize), RedirectURIs: []string{logintest.RedirectURI}}), "does not know the application"},
		{"prompt", "none", "must consent to each sign-in"},
	} {
		t.Run(fmt.Sprintf("%s=%.20s", c[0], c[1]), func(t *testing.T) { refusesPage(t, f.Get(f.Request(c[0], c[1])), http.StatusBadRequest, c[2]) })
	}
	refusesPage(t, f.Get(f.Request()+"&state=again"), http.StatusBadRequest, "repeats a parameter")
	refusesPage(t, f.Get(f.Request()+"&resource=https://other.test/mcp"), http.StatusBadRequest, "resource must be")
	f.Code("resource", "HTTPS://MCP.test/mcp", "state", strings.Repeat("s", 2000))
}

func TestRedirectURIsAreExactButForALoopbackPort(t *testing.T) {
	f := newFixture(t)
	f.Register(`{"redirect_uris": ["https://app.test/done", "http://localhost/cb", "http://127.0.0.1:1/cb", "http://[::1]/cb?a=b"]}`)
	for _, uri := range []string{"https://app.test/done", "http://localhost:5123/cb", "http://127.0.0.1:5123/cb", "http://127.0.0.1/cb", "http://[::1]:5123/cb?a=b"} {
		if got := f.SignIn(f.Request("redirect_uri", uri)).Location(); !strings.HasPrefix(got, uri) || !strings.Contains(got, "code=") {
			t.Errorf("%s: the user is sent to %q", uri, got)
		}
	}
	for _, uri := range []string{
		"https://app.test/done/", "https://app.test/Done", "https://app.test:8443/done", "https://app.test/done?next=1", "http://app.test/done",
		"https://app.test.other.test/done", "http://localhost:5123/other", "https://localhost:5123/cb", "http://localhost:1@other.test/cb", "http://127.0.0.2:1/cb",
	} {
		page := f.Get(f.Request("redirect_uri", uri))
		refusesPage(t, page, http.StatusBadRequest, "not one that it has registered")
		if strings.Contains(page.Body, "href") {
			t.Errorf("%s: the page has a link", uri)
		}
	}
}

func TestRegistrationRefusals(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.RedirectSchemes = []string{"editor"} })
	for _, uri := range []string{
		"http://app.test/done", "javascript:alert(1)", "other://done", "https://app.test/#x", "https://u@app.test/", "https://аpp.test/", "/done",
		`https://app.test/\other.test`, "https://app.test/a b", "https://app.test/" + strings.Repeat("p", maxRedirectURISize),
	} {
		contains(t, f.Register(fmt.Sprintf(`{"redirect_uris": [%q]}`, uri)).Body, "invalid_redirect_uri")
		// An ID holds its registration, so one that is made by hand must be checked too.
		f.ID = encodeID(clientInfo{RedirectURIs: []string{uri}})
		refusesPage(t, f.Get(f.Request("redirect_uri", uri)), http.StatusBadRequest, "redirect URI must be an https URL")
	}
	contains(t, f.Register(`{"client_name": "`+strings.Repeat("n", maxBodySize)+`"}`).Body, "at most 16 KiB")
	contains(t, f.Register(`{"redirect_uris": [`+strings.Repeat(`"https://app.test/done",`, 100)+`"https://app.test/"]}`).Body, "register fewer")
	contains(t, f.Register(`{"token_endpoint_auth_method": "private_key_jwt"}`).Body, "must be one of none")
	contains(t, f.Register(`{"redirect_uris": ["other://done", "editor://done"]}`).Body, `"redirect_uris":["editor://done"]`)
	contains(t, f.SignIn(f.Request("redirect_uri", "editor://done")).Location(), "editor://done?code=")
}

func TestTheConsentPage(t *testing.T) {
	f := newFixture(t)
	f.Register(`{"client_name": "<b>Bank</b>\u202e\n app", "redirect_uris": ["https://app.test/done", "http://localhost/cb", "https://127.0.0.1/cb"]}`)
	page := f.Get(f.Request("scope", "write <i>"))
	for _, want := range []string{"<bdi>&lt;b&gt;Bank&lt;/b&gt; app</bdi>", "<strong>app.test</strong>", "<code>write</code>", "&lt;i&gt;", "Nobody has checked it"} {
		contains(t, page.Body, want)
	}
	contains(t, page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
	contains(t, page.Header.Get("X-Frame-Options"), "DENY")
	contains(t, page.Header.Get("Set-Cookie"), "__Host-")
	contains(t, page.Header.Get("Set-Cookie"), "HttpOnly; Secure; SameSite=Lax")
	for uri, isLocal := range map[string]bool{"http://localhost:1/cb": true, "https://127.0.0.1/cb": true, "https://app.test/done": false} {
		if body := f.Get(f.Request("redirect_uri", uri)).Body; strings.Contains(body, "a program on this device") != isLocal {
			t.Errorf("%s: got %s", uri, body)
		}
	}

	contains(t, f.Decide(page, "deny").Location(), "https://app.test/done?error=access_denied")
	if f.provider.Behavior().LastRequest != nil {
		t.Error("the user was sent to the provider without consenting")
	}
	f.Code()
	contains(t, f.Get(f.Request()).Body, "<form") // An earlier consent does not skip the page.
}

func TestASignInIsBoundToItsBrowser(t *testing.T) {
	f := newFixture(t)
	other := logintest.NewBrowser(t, f.transport)
	page := f.Get(f.Request())
	refusesPage(t, other.Decide(page, "allow"), http.StatusForbidden, "began in another browser")
	other.Get(f.Request()) // It now has a cookie of its own.
	refusesPage(t, other.Decide(page, "allow"), http.StatusForbidden, "began in another browser")
	refusesPage(t, f.Decide(page, "allow", "Sec-Fetch-Site", "cross-site", "Origin", "https://other.test"), http.StatusForbidden, "cross-origin")

	// Someone who has consented passes the link to the provider on to a user who has not.
	toProvider := f.Decide(page, "allow").Location()
	refusesPage(t, other.Get(other.Get(toProvider).Location()), http.StatusForbidden, "began in another browser")

	first, second := f.Approve(f.Request()), f.Approve(f.Request())
	contains(t, f.Get(first).Location(), "code=")
	contains(t, f.Get(second).Location(), "code=")
	refusesPage(t, f.Get(first), http.StatusForbidden, "is finished")
}

func TestEachStepExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		page, code, tokens := f.Get(f.Request()), f.Code(), f.Tokens()
		approved := f.Decide(page, "allow")
		callback := f.Get(approved.Location()).Location()
		time.Sleep(codeTime + time.Second)
		refusesTokens(t, f.Exchange(code), "invalid_grant", "expired")

		time.Sleep(stepTime)
		// The cookies are sent by hand, since the server must not rely on the browser to drop them.
		refusesPage(t, f.Decide(page, "allow", "Cookie", page.Header.Get("Set-Cookie")), http.StatusForbidden, "has expired")
		refusesPage(t, f.Send(http.MethodGet, callback, "", "Cookie", approved.Header.Get("Set-Cookie")), http.StatusForbidden, "has expired")
		f.refusesCall(t, tokens.Access, "the token has expired")

		tokens = f.Refresh(tokens.Refresh)
		contains(t, f.Call(tokens.Access, "who").Body, "ada")
		time.Sleep(idleTime + time.Second)
		refusesTokens(t, f.Refresh(tokens.Refresh), "invalid_grant", "expired")
		if f.Code(); len(f.stored()) != 1 {
			t.Errorf("%d grants are stored, want only the new one", len(f.stored()))
		}
	})
}

func TestStrangersStoreNothingAndCannotFloodTheLog(t *testing.T) {
	f := newFixture(t)
	f.setClaim("groups", "strangers")
	for range 2 * logRate.Calls {
		stranger := logintest.NewClient(t, f.transport, origin)
		refusesPage(t, stranger.SignIn(stranger.Request()), http.StatusForbidden, "The account ada is not allowed")
	}
	if lines := strings.Count(f.log.String(), "Allow refused a user"); len(f.stored()) != 0 || lines == 0 || lines >= 2*logRate.Calls {
		t.Errorf("%d grants are stored, and %d lines logged", len(f.stored()), lines)
	}
}

func TestOneAddressCannotFloodTheProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		for range outgoingRate.Calls {
			refusesPage(t, f.Get(strings.Replace(f.Approve(f.Request()), "code=", "code=wrong", 1)), http.StatusBadGateway, "failed")
		}
		callback := f.Approve(f.Request())
		refusesPage(t, f.Get(callback), http.StatusTooManyRequests, "reload this page")
		time.Sleep(time.Second)
		contains(t, f.Get(callback).Location(), "code=")
	})
}

func TestAUsersSignInsAreBounded(t *testing.T) {
	f := newFixture(t)
	inUse := f.Tokens()
	for range maxGrantsPerUser + 5 {
		f.Code()
	}
	if len(f.stored()) != maxGrantsPerUser {
		t.Errorf("%d grants are stored", len(f.stored()))
	}
	contains(t, f.Call(inUse.Access, "who").Body, "ada")
}

func TestMemoryIsBounded(t *testing.T) {
	store := newMemoryStore()
	for i := range maxGrantsInMemory + 1 {
		err := store.insert(t.Context(), record{id: fmt.Sprint(i), owner: fmt.Sprint(i), expires: time.Now().Add(time.Hour)})
		if isRefused := err != nil && strings.Contains(err.Error(), "set Config.DB"); isRefused != (i == maxGrantsInMemory) {
			t.Fatalf("grant %d: got %v", i, err)
		}
	}
}

func TestWebPagesMayUseOnlyTheEndpointsWithoutCookies(t *testing.T) {
	f := newFixture(t)
	for path, want := range map[string]string{metadataPath: "*", registerPath: "*", tokenPath: "*", revokePath: "*", authorizePath: "", consentPath: "", callbackPath: ""} {
		if got := f.Send(http.MethodOptions, origin+path, "", "Origin", "https://app.test").Header.Get("Access-Control-Allow-Origin"); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestTheResourceIsPublishedAsClientsWriteIt(t *testing.T) {
	for typed, want := range map[string]string{"HTTPS://MCP.test:443/mcp/": origin + "/mcp", origin + "/": origin} {
		f := newFixture(t, func(c *Config) { c.Resource = " " + typed + "\r\n" })
		contains(t, f.Get(origin+"/.well-known/oauth-protected-resource"+strings.TrimPrefix(want, origin)).Body, `"resource":"`+want+`"`)
		contains(t, f.Get(origin+metadataPath).Body, `"issuer":"`+origin+`"`)
		f.Code("resource", want)
		f.Code("resource", typed)
	}
}
