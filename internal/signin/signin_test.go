package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpgen/mcpgen/internal/logintest"
)

// issuer is a server that is its own issuer, and has no registration.
type issuer struct {
	*Server
	URL string

	mu              sync.Mutex
	authorization   url.Values
	response        string // to an authorization request
	tokenRequests   []url.Values
	revoked, answer string // answer replaces that of the token endpoint
	hasNoMetadata   bool
}

func newIssuer(t *testing.T) *issuer {
	i := new(issuer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.mu.Lock()
		defer i.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		switch _ = r.ParseForm(); r.URL.Path {
		case "/.well-known/oauth-protected-resource/mcp":
			fmt.Fprintf(w, `{"resource": "%s/mcp", "authorization_servers": [%[1]q], "scopes_supported": ["read"]}`, i.URL)
		case "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration":
			if i.hasNoMetadata {
				http.NotFound(w, r)
				return
			}
			fmt.Fprintf(w, `{"issuer": %q, "authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token", "revocation_endpoint": "%[1]s/revoke",
				"code_challenge_methods_supported": ["S256"], "token_endpoint_auth_methods_supported": ["client_secret_post"],
				"authorization_response_iss_parameter_supported": true}`, i.URL)
		case "/authorize":
			i.authorization = r.Form
			http.Redirect(w, r, r.Form.Get("redirect_uri")+"?"+i.response+"&state="+r.Form.Get("state"), http.StatusFound)
		case "/token":
			if i.tokenRequests = append(i.tokenRequests, r.Form); i.answer != "" {
				http.Error(w, i.answer, http.StatusBadRequest)
				return
			}
			fmt.Fprintf(w, `{"access_token": "access-%d", "refresh_token": "refresh-%[1]d", "expires_in": 600}`, len(i.tokenRequests))
		case "/revoke":
			i.revoked = r.Form.Get("token")
		}
	}))
	t.Cleanup(server.Close)
	i.URL, i.response = server.URL, "code=c&iss="+server.URL
	i.Server, _ = FindIn(filepath.Join(t.TempDir(), "logins"), i.URL+"/mcp")
	return i
}

func (i *issuer) login(t *testing.T, client Client, scopes ...string) error {
	challenge := `Bearer resource_metadata="` + i.URL + `/.well-known/oauth-protected-resource/mcp"`
	_, err := i.Login(t.Context(), Request{Challenge: challenge, Client: client, Scopes: scopes, Open: func(address string) {
		browser := logintest.NewBrowser(t, nil)
		callback := browser.Get(address).Location()
		if stray := browser.Get(callback + "x&error=access_denied"); stray.Status != http.StatusBadRequest {
			t.Errorf("a response with another state got status %d", stray.Status)
		}
		browser.Get(callback)
	}})
	return err
}

func signedIn(t *testing.T) *issuer {
	i := newIssuer(t)
	if err := i.login(t, Client{ID: "cli", Secret: "hush"}); err != nil {
		t.Fatal(err)
	}
	return i
}

func TestASignInIsStoredPrivatelyForItsServerAlone(t *testing.T) {
	i := signedIn(t)
	for path, want := range map[string]os.FileMode{i.file: 0o600, filepath.Dir(i.file): 0o700} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v", path, info, err)
		}
	}
	for address, isSame := range map[string]bool{
		" " + i.URL + "/mcp/": true, strings.Replace(i.URL, "http", "WS", 1) + "/mcp": true,
		i.URL: false, i.URL + "/mcp/other": false, i.URL + "/mcp?team=2": false, "http://127.0.0.1/mcp": false, strings.Replace(i.URL, "http", "https", 1) + "/mcp": false,
	} {
		server, _ := FindIn(filepath.Dir(i.file), address)
		if _, err := server.Tokens(); isSame && err != nil || !isSame && !errors.Is(err, ErrSignedOut) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestTokensTravelOnlyOverTLSOrLoopback(t *testing.T) {
	if _, err := FindIn(t.TempDir(), "http://mcp.test/mcp"); err == nil || !strings.Contains(err.Error(), "needs an https URL") {
		t.Errorf("got %v", err)
	}
	remote, _ := FindIn(t.TempDir(), "https://mcp.test/mcp")
	for address, isAllowed := range map[string]bool{"https://issuer.test/a": true, "http://localhost/a": false, "file://localhost/a": false} {
		if u, _ := url.Parse(address); (remote.checkURL(u) == nil) != isAllowed {
			t.Errorf("%s: got %v", address, remote.checkURL(u))
		}
	}
}

func TestAnotherNameForTheServerIsExplained(t *testing.T) {
	i := newIssuer(t)
	i.Server, _ = FindIn(t.TempDir(), strings.Replace(i.URL, "127.0.0.1", "localhost", 1)+"/mcp")
	if err := i.login(t, Client{ID: "cli"}); err == nil || !strings.Contains(err.Error(), `its URL is "`+i.URL+`/mcp"`) {
		t.Errorf("got %v", err)
	}
}

func TestANamedClientAndEarlierScopesAreKept(t *testing.T) {
	if err := newIssuer(t).login(t, Client{}); !errors.Is(err, ErrNeedsClient) {
		t.Errorf("without a client: got %v", err)
	}
	i := signedIn(t)
	if err := errors.Join(i.login(t, Client{}, "write"), i.login(t, Client{}, "admin")); err != nil {
		t.Fatal(err)
	}
	scopes := slices.Sorted(strings.FieldsSeq(i.authorization.Get("scope"))) // The SDK sends them in any order.
	if got := i.authorization; got.Get("client_id") != "cli" || !slices.Equal(scopes, []string{"admin", "read", "write"}) {
		t.Errorf("the request was %v", got)
	}
}

func TestCommandsThatRenewAtOnceRedeemOneRefreshToken(t *testing.T) {
	i := signedIn(t)
	var commands []*Tokens
	for range 8 {
		tokens, _ := i.Tokens()
		commands = append(commands, tokens)
	}
	var running sync.WaitGroup
	for _, tokens := range commands {
		running.Go(func() {
			if err := tokens.Renew(); err != nil || tokens.token.AccessToken != "access-2" {
				t.Errorf("got %v, %v", tokens.token, err)
			}
		})
	}
	running.Wait()
	if got := i.tokenRequests[1:]; len(got) != 1 || got[0].Get("refresh_token") != "refresh-1" || got[0].Get("resource") != i.URL+"/mcp" {
		t.Errorf("the refreshes were %v", got)
	}
	if err := i.Logout(t.Context()); err != nil || i.revoked != "refresh-2" {
		t.Errorf("got %v, and %q was revoked", err, i.revoked)
	}
	if err := i.Logout(t.Context()); !errors.Is(err, ErrSignedOut) {
		t.Errorf("a second logout: got %v", err)
	}
}

func TestOnlyARefusalEndsASignIn(t *testing.T) {
	i := signedIn(t)
	tokens, _ := i.Tokens()
	i.answer = "error=server_error&error_description=refresh-1"
	if err := tokens.Renew(); err == nil || errors.Is(err, ErrSignedOut) || strings.Contains(err.Error(), "refresh-1") {
		t.Errorf("in an outage: got %v", err)
	}
	i.answer = "error=invalid_grant&"
	if err := tokens.Renew(); !errors.Is(err, ErrSignedOut) || len(i.tokenRequests) != 3 {
		t.Errorf("after a refusal: got %v", err)
	}
}

func TestADamagedFileIsReplacedByLogin(t *testing.T) {
	i := signedIn(t)
	if err := os.WriteFile(i.file, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := i.Tokens(); !errors.Is(err, errDamaged) {
		t.Errorf("got %v", err)
	}
	loginErr := i.login(t, Client{ID: "cli"})
	if _, err := i.Tokens(); err != nil || loginErr != nil {
		t.Errorf("got %v and %v", loginErr, err)
	}
}

func TestAnErrorIsShownOnlyIfItIsTheIssuers(t *testing.T) {
	i := newIssuer(t)
	for iss, isShown := range map[string]bool{"&iss=" + i.URL: true, "&iss=https://other.test": false, "": false} {
		i.response = "error=access_denied&error_description=words" + iss
		err := i.login(t, Client{ID: "cli"})
		if err == nil || strings.Contains(err.Error(), "words") != isShown || !strings.Contains(err.Error(), "iss") || len(i.tokenRequests) > 0 {
			t.Errorf("with %q: got %v, after %d token requests", iss, err, len(i.tokenRequests))
		}
	}
}

func TestAnotherSpellingOfTheServersURLSignsIn(t *testing.T) {
	i := newIssuer(t)
	for path, isSame := range map[string]bool{"/mcp/": true, "/mcp?team=2": true, "/mcp/other": false} {
		i.Server, _ = FindIn(t.TempDir(), i.URL+path)
		i.authorization = nil
		err := i.login(t, Client{ID: "cli"})
		if got := i.authorization.Get("resource"); (got == i.URL+"/mcp") != isSame || isSame && err != nil {
			t.Errorf("%s: got the resource %q, and %v", path, got, err)
		}
	}
}

func TestARememberedSecretGoesToNoOtherIssuer(t *testing.T) {
	for _, hasNoMetadata := range []bool{false, true} {
		first, second := newIssuer(t), newIssuer(t)
		first.hasNoMetadata, second.file = hasNoMetadata, first.file
		if err := errors.Join(first.login(t, Client{ID: "cli", Secret: "hush"}), first.login(t, Client{})); err != nil {
			t.Fatal(err)
		}
		if err := second.login(t, Client{}); err == nil || !strings.Contains(err.Error(), "does not match") || len(second.tokenRequests) > 0 {
			t.Errorf("got %v, after the requests %v", err, second.tokenRequests)
		}
	}
}

func TestANewSignInRevokesThatOfAnotherClient(t *testing.T) {
	i := signedIn(t)
	running, _ := i.Tokens()
	if err := i.login(t, Client{}); err != nil || i.revoked != "" {
		t.Errorf("with the same client: got %v, and %q was revoked", err, i.revoked)
	}
	if err := i.login(t, Client{ID: "other"}); err != nil || i.revoked != "refresh-2" {
		t.Errorf("with another client: got %v, and %q was revoked", err, i.revoked)
	}
	if token, err := running.Token(); err != nil || token.AccessToken != "access-3" {
		t.Errorf("a command that is still running got %v, %v", token, err)
	}
}

// serveInProcess answers every request of the test with handle, so that nothing is dialled.
func serveInProcess(t *testing.T, handle http.HandlerFunc) {
	network := http.DefaultTransport
	t.Cleanup(func() { http.DefaultTransport = network })
	http.DefaultTransport = logintest.Handlers(func(string) http.Handler { return handle })
}

func TestAServerCannotPointToAnInsecureURL(t *testing.T) {
	for server, insecure := range map[string]string{"https://mcp.test": "http://localhost", "http://localhost": "http://other.test"} {
		serveInProcess(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.String(), insecure) {
				t.Errorf("%s was fetched", r.URL)
			}
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"issuer": %q, "authorization_endpoint": "%s/authorize", "token_endpoint": "%[1]s/token", "code_challenge_methods_supported": ["S256"]}`, server, insecure)
		})
		s, _ := FindIn(t.TempDir(), server+"/mcp")
		ctx, cancel := context.WithCancel(t.Context())
		_, err := s.Login(ctx, Request{Challenge: `Bearer resource_metadata="` + insecure + `/m"`, Client: Client{ID: "cli"}, Open: func(string) { cancel() }})
		if cancel(); err == nil || !strings.Contains(strings.ToLower(err.Error()), "https") || errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", server, err)
		}
	}
}

func TestAServerCannotPublishAnotherQuery(t *testing.T) {
	serveInProcess(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"resource": "https://mcp.test/mcp?team=1"}`)
	})
	s, _ := FindIn(t.TempDir(), "https://mcp.test/mcp?team=2")
	if got := s.publishedURL(t.Context(), s.tokenClient(), `Bearer resource_metadata="https://mcp.test/m"`); got != s.url {
		t.Errorf("got %s", got)
	}
}

func TestALogoutThatTheIssuerRefusesSaysSo(t *testing.T) {
	i := signedIn(t)
	serveInProcess(t, http.NotFound)
	logoutErr := i.Logout(t.Context())
	if _, err := i.Tokens(); !errors.Is(logoutErr, ErrNotRevoked) || !errors.Is(err, ErrSignedOut) {
		t.Errorf("got %v and %v", logoutErr, err)
	}
}
