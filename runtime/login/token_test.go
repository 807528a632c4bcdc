package login

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/internal/logintest"
)

func TestACodeNeedsEverythingOfItsRequest(t *testing.T) {
	f := newFixture(t)
	code := f.Code()
	for _, c := range [][4]string{
		{"code_verifier", "", "invalid_grant", "code_verifier does not match"},
		{"code_verifier", strings.Repeat("v", 43), "invalid_grant", "code_verifier does not match"},
		{"redirect_uri", "https://app.test/other", "invalid_grant", "redirect_uri is not that of"},
		{"resource", "https://other.test/mcp", "invalid_target", "resource must be"},
		{"client_id", logintest.NewClient(t, f.transport, origin).ID, "invalid_grant", "another client's"},
		{"client_id", "", "invalid_client", "the client is unknown"},
		{"code", code[:len(code)-2], "invalid_grant", "unknown"},
		{"grant_type", "client_credentials", "unsupported_grant_type", "must be authorization_code"},
		{"code", strings.Repeat("c", maxBodySize), "invalid_request", "at most 16 KiB"},
	} {
		refusesTokens(t, f.Exchange(code, c[0], c[1]), c[2], c[3])
	}
	inURL := url.Values{"client_id": {f.ID}, "grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {f.Verifier}}
	contains(t, f.Post(origin+tokenPath+"?"+inURL.Encode(), nil).Body, "invalid_client")
	contains(t, f.Post(origin+tokenPath, url.Values{"code": {code, code}}).Body, "repeats a parameter")

	// None of those has used the code up. A second use ends the grant.
	tokens := f.Exchange(code)
	contains(t, f.Call(tokens.Access, "who").Body, "ada")
	refusesTokens(t, f.Exchange(code), "invalid_grant", "the sign-in has ended")
	f.refusesCall(t, tokens.Access, "the sign-in has ended")

	f.Verifier = "guessable"
	refusesTokens(t, f.Exchange(f.Code()), "invalid_grant", "code_verifier does not match")
}

func TestAClientWithASecretMustSendIt(t *testing.T) {
	f := newFixture(t)
	f.Register(`{"redirect_uris": ["https://app.test/done"]}`)
	tokens := f.Tokens()
	for _, secret := range []string{"", "wrong"} {
		refusesTokens(t, f.Refresh(tokens.Refresh, "client_secret", secret), "invalid_client", "its secret is wrong")
	}
	info, _ := registeredClient(f.ID)
	info.SecretDigest = ""
	refusesTokens(t, f.Refresh(tokens.Refresh, "client_id", encodeID(info)), "invalid_grant", "another client's")

	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(f.ID+":"+f.Secret))
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {tokens.Refresh}}
	contains(t, f.Post(origin+tokenPath, form, "Authorization", basic).Body, "access_token")
}

func TestRefreshTokensRotateAndAReusedOneEndsTheGrant(t *testing.T) {
	f := newFixture(t)
	first, unrelated := f.Tokens(), f.Tokens()
	refusesTokens(t, f.Refresh(first.Refresh, "resource", "https://other.test/mcp"), "invalid_target", "resource must be")
	second := f.Refresh(first.Refresh)
	contains(t, f.Call(second.Access, "who").Body, "ada")

	refusesTokens(t, f.Refresh(first.Refresh), "invalid_grant", "the sign-in has ended")
	refusesTokens(t, f.Refresh(second.Refresh), "invalid_grant", "sign in again")
	f.refusesCall(t, second.Access, "the sign-in has ended")
	contains(t, f.log.String(), "was used twice")
	contains(t, f.Call(unrelated.Access, "who").Body, "ada")
}

func TestOnlyThisServersAccessTokensAreBearers(t *testing.T) {
	key := []byte(strings.Repeat("k", minKeySize))
	f := newFixture(t, func(c *Config) { c.Key = key })
	tokens := f.Tokens()
	access, _ := openSigned[credential](f.auth.keys, accessToken, tokens.Access)
	g, _ := f.auth.grants.get(t.Context(), access.Grant)
	elsewhere := newFixture(t, func(c *Config) { c.Key, c.Resource = key, origin+"/other" })
	for _, token := range []string{tokens.Refresh, f.Code(), g.Upstream.AccessToken, g.Upstream.RefreshToken, elsewhere.auth.issue(g, nil).AccessToken} {
		f.refusesCall(t, token, "the token is unknown")
	}
	refusesTokens(t, f.Refresh(tokens.Access), "invalid_grant", "unknown")
	refusesTokens(t, f.Exchange(tokens.Refresh), "invalid_grant", "unknown")
}

func TestRevocation(t *testing.T) {
	f := newFixture(t)
	f.setClaim("sub", "urn:user:ada")
	byAccess, byRefresh := f.Tokens(), f.Tokens()
	if other := logintest.NewClient(t, f.transport, origin); other.Revoke(byAccess.Access).Status != http.StatusOK || f.Revoke("junk").Status != http.StatusOK {
		t.Error("a token that is not the client's is an error")
	}
	contains(t, f.Post(origin+revokePath, url.Values{"client_id": {f.ID}}).Body, "the request names no token")
	for token, tokens := range map[string]logintest.Tokens{byAccess.Access: byAccess, byRefresh.Refresh: byRefresh} {
		contains(t, f.Call(tokens.Access, "who").Body, "urn:user:ada")
		f.Revoke(token)
		f.refusesCall(t, tokens.Access, "the sign-in has ended")
		refusesTokens(t, f.Refresh(tokens.Refresh), "invalid_grant", "revoked")
	}
}

func TestScopes(t *testing.T) {
	f := newFixture(t)
	for asked, want := range map[string]string{
		"": "[read]", "openid offline_access": "[read]", "write": "[write]", "default write admin": "[read write]", "unknown": "[]",
	} {
		contains(t, f.Call(f.Tokens("scope", asked).Access, "who").Body, want)
	}
	narrowed := f.Refresh(f.Tokens("scope", "default write").Refresh, "scope", "write")
	contains(t, f.Call(narrowed.Access, "who").Body, "[write]")
	contains(t, f.Call(f.Refresh(narrowed.Refresh).Access, "who").Body, "[read write]")
	tokens := f.Refresh(f.Tokens().Refresh, "scope", "default write")
	contains(t, f.Call(tokens.Access, "who").Body, "[read]")
	if list := f.MCP(tokens.Access, "tools/list", "{}").Body; !strings.Contains(list, `"edit"`) || strings.Contains(list, `"wipe"`) {
		t.Errorf("want edit, which the user can step up to, and not wipe: %s", list)
	}
	f.setClaim("groups", []string{"staff", "interns"})
	contains(t, f.Call(f.Refresh(tokens.Refresh).Access, "who").Body, "[]")
}

func TestARefreshInAnswerToAChallengeLeadsToASignIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		tokens := f.Tokens()
		contains(t, f.Call(tokens.Access, "edit").Header.Get("WWW-Authenticate"), `scope="default write"`)
		refusesTokens(t, f.Refresh(tokens.Refresh), "invalid_grant", "a refresh cannot add the scope")

		// A client that does not step up keeps its sign-in.
		for _, waits := range [][2]time.Duration{{0, stepUpTime}, {10*time.Minute - 10*time.Second, 0}} {
			tokens = f.Refresh(tokens.Refresh)
			time.Sleep(waits[0])
			contains(t, f.Call(tokens.Access, "edit").Body, "needs the scope write")
			time.Sleep(waits[1])
		}
		contains(t, f.Refresh(tokens.Refresh).Scope, "read")
	})
}

func TestAParameterWithoutAValueIsAbsent(t *testing.T) {
	f := newFixture(t)
	contains(t, f.SignIn(f.Request()+"&response_mode=&scope=&resource=").Location(), "code=")
	form := url.Values{"client_id": {f.ID}, "grant_type": {"authorization_code"}, "code": {f.Code()}, "code_verifier": {f.Verifier}, "redirect_uri": {""}, "resource": {""}}
	contains(t, f.Post(origin+tokenPath, form).Body, "access_token")
	contains(t, f.Post(origin+revokePath, url.Values{"client_id": {f.ID}, "token": {""}}).Body, "names no token")
	contains(t, f.Register(`{"redirect_uris": ["https://app.test/done"], "token_endpoint_auth_method": ""}`).Body, "client_secret_basic")
}

// A client drops its tokens after invalid_grant, and its registration after invalid_client.
func TestAMalformedRequestIsNotBlamedOnTheGrantOrTheClient(t *testing.T) {
	f := newFixture(t)
	refusesTokens(t, f.Refresh(""), "invalid_request", "names no refresh token")
	refusesTokens(t, f.Exchange(""), "invalid_request", "names no authorization code")
	refusesTokens(t, f.Exchange("code", "grant_type", ""), "invalid_request", "names no grant_type")
	contains(t, f.Send(http.MethodPost, origin+tokenPath, `{"client_id": "`+f.ID+`"}`, "Content-Type", "application/json").Body, "must be a form")
}

// Without a scope in the response, a client assumes that it has all that it asked for.
func TestATokenWithoutScopesSaysSo(t *testing.T) {
	contains(t, newFixture(t).Tokens("scope", "admin").Body, `"scope":""`)
}

func TestOneUserCannotFloodTheProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		tokens, second := f.Tokens(), f.Tokens()
		for range outgoingRate.Calls {
			tokens = f.Refresh(tokens.Refresh)
		}
		refusesTokens(t, f.Refresh(second.Refresh), "server_error", "try again shortly")
		contains(t, f.log.String(), "refreshes too often")
		f.setClaim("sub", "bob")
		contains(t, f.Refresh(f.Tokens().Refresh).Body, "access_token")
		f.setClaim("sub", "ada")
		time.Sleep(time.Second)
		contains(t, f.Refresh(second.Refresh).Body, "access_token")
	})
}

func TestARefreshThatItsClientGaveUpCanBeRepeated(t *testing.T) {
	f := newFixture(t)
	tokens := f.Tokens()
	ctx, leave := context.WithCancel(t.Context())
	f.auth.config.Allow = func(User) bool { leave(); return true }
	req := tokenRequest{Values: url.Values{"refresh_token": {tokens.Refresh}}, client: digest(f.ID)}
	if _, err := (&endpoints{Auth: f.auth}).refresh(ctx, req); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	contains(t, f.Refresh(tokens.Refresh).Body, "access_token")
}

// failingStore cannot write until a given time.
type failingStore struct {
	store
	until time.Time
}

func (s *failingStore) replace(ctx context.Context, r record) (bool, error) {
	if time.Now().Before(s.until) {
		return false, errors.New("the database is restarting")
	}
	return s.store.replace(ctx, r)
}

func TestASignInSurvivesADatabaseThatFailsDuringARefresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		tokens, db := f.Tokens(), &failingStore{store: f.auth.grants.store}
		f.auth.grants.store = db
		f.auth.config.Allow = func(User) bool { // By now the provider has replaced its refresh token.
			db.until = time.Now().Add(3 * time.Second)
			return true
		}
		contains(t, f.Refresh(f.Refresh(tokens.Refresh).Refresh).Body, "access_token")

		db.until = time.Now().Add(time.Hour)
		refused := f.Refresh(tokens.Refresh)
		if refusesTokens(t, refused, "server_error", "try again shortly"); strings.Contains(refused.Body, "database") {
			t.Errorf("the client is told %s", refused.Body)
		}
	})
}
