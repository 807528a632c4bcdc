// Package logintest has an identity provider, a browser and an OAuth client for the tests of signing in.
package logintest

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
)

// The server's registration with a Provider.
const (
	ClientID     = "the-server"
	ClientSecret = "the-servers-secret"
)

// TokenPrefix begins every access and refresh token of a Provider, so that a test can look for leaks.
const TokenPrefix = "upstream-"

// Provider is an OpenID Connect provider that signs in one user without asking. A refresh token
// works once. It answers for any host and path prefix, with that as its issuer.
type Provider struct {
	mu       sync.Mutex
	behavior Behavior
	key      ed25519.PrivateKey
	codes    map[string]url.Values // to the authorization request
	tokens   map[string]bool
}

// Behavior is what a test can change and see of a Provider.
type Behavior struct {
	Claims         map[string]any
	IDTokenClaims  map[string]any // override the claims of ID tokens
	Lifetime       int            // of access tokens, in seconds
	IsDown         bool
	HasRemovedUser bool
	HasWrongKey    bool
	NeverRefreshes bool   // it gives no refresh tokens
	KeysURL        string // replaces its own

	LastRequest url.Values // the latest authorization request
	Refreshes   int
}

// NewProvider returns a provider whose user is ada, of the group staff.
func NewProvider() *Provider {
	p := &Provider{codes: map[string]url.Values{}, tokens: map[string]bool{}}
	p.behavior = Behavior{Lifetime: 3600, Claims: map[string]any{"sub": "ada", "groups": []string{"staff"}}}
	_, p.key, _ = ed25519.GenerateKey(nil)
	return p
}

// Change calls change with the provider's behavior.
func (p *Provider) Change(change func(*Behavior)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.behavior)
}

// Behavior returns a copy of the provider's behavior.
func (p *Provider) Behavior() (b Behavior) {
	p.Change(func(now *Behavior) { b = *now })
	return b
}

// Accepts reports whether the provider has issued this access token.
func (p *Provider) Accepts(token string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tokens["access "+token]
}

var encode = base64.RawURLEncoding.EncodeToString

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	address := "https://" + r.Host + r.URL.Path
	if r.TLS == nil {
		address = "http://" + r.Host + r.URL.Path
	}
	address = strings.Replace(address, "/.well-known/", "/", 1)
	slash := strings.LastIndexByte(address, '/')
	switch issuer, endpoint := address[:slash], address[slash+1:]; {
	case p.behavior.IsDown:
		http.Error(w, "down, at "+r.PostFormValue("refresh_token"), http.StatusInternalServerError)
	case endpoint == "openid-configuration":
		reply(w, http.StatusOK, map[string]any{
			"issuer": issuer, "authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/access_token",
			"userinfo_endpoint": issuer + "/user", "jwks_uri": cmp.Or(p.behavior.KeysURL, issuer+"/keys"), "scopes_supported": []string{"openid", "offline_access"},
		})
	case endpoint == "keys":
		key := map[string]string{"kty": "OKP", "crv": "Ed25519", "kid": "1", "use": "sig", "x": encode(p.key.Public().(ed25519.PublicKey))}
		reply(w, http.StatusOK, map[string]any{"keys": []any{key}})
	case endpoint == "authorize":
		query, code := r.URL.Query(), rand.Text()
		p.codes[code], p.behavior.LastRequest = query, query
		response := url.Values{"code": {code}, "state": {query.Get("state")}, "iss": {issuer}}
		http.Redirect(w, r, query.Get("redirect_uri")+"?"+response.Encode(), http.StatusFound)
	case endpoint == "access_token":
		p.token(w, r, issuer)
	case p.behavior.HasRemovedUser || !p.tokens["access "+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]:
		w.WriteHeader(http.StatusUnauthorized)
	case endpoint == "orgs": // as on GitHub
		reply(w, http.StatusOK, p.behavior.Claims["memberships"])
	default:
		reply(w, http.StatusOK, p.behavior.Claims)
	}
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request, issuer string) {
	if _, secret, _ := r.BasicAuth(); secret+r.PostFormValue("client_secret") != ClientSecret {
		reply(w, http.StatusUnauthorized, map[string]string{"error": "invalid_client"})
		return
	}
	code, old := r.PostFormValue("code"), r.PostFormValue("refresh_token")
	request, isGood := p.codes[code], p.tokens["refresh "+old]
	delete(p.codes, code)
	delete(p.tokens, "refresh "+old)
	if old != "" {
		p.behavior.Refreshes++
	} else {
		isGood = request.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
	}
	if !isGood || p.behavior.HasRemovedUser {
		reply(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant", "error_description": "refused " + old})
		return
	}
	access, refresh := TokenPrefix+rand.Text(), TokenPrefix+rand.Text()
	p.tokens["access "+access], p.tokens["refresh "+refresh] = true, true
	if p.behavior.NeverRefreshes {
		refresh = ""
	}
	reply(w, http.StatusOK, map[string]any{
		"token_type": "Bearer", "access_token": access, "refresh_token": refresh, "expires_in": p.behavior.Lifetime,
		"id_token": p.idToken(issuer, request.Get("nonce")),
	})
}

func (p *Provider) idToken(issuer, nonce string) string {
	claims := map[string]any{"iss": issuer, "aud": ClientID, "nonce": nonce, "iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, p.behavior.Claims)
	maps.Copy(claims, p.behavior.IDTokenClaims)
	payload, _ := json.Marshal(claims)
	signed, key := encode([]byte(`{"alg":"EdDSA","kid":"1"}`))+"."+encode(payload), p.key
	if p.behavior.HasWrongKey {
		_, key, _ = ed25519.GenerateKey(nil)
	}
	return signed + "." + encode(ed25519.Sign(key, []byte(signed)))
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
