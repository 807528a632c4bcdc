package oidc_test

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/oidc"
)

const resource = "https://mcp.example.com/mcp"

type claims = map[string]any

type issuer struct {
	*httptest.Server
	t   *testing.T
	key atomic.Pointer[jose.JSONWebKey]

	headerType jose.ContentType
}

// newIssuer's tests must not run in parallel. go-jose shares a WaitGroup among its
// first callers, which panics if only some of them are under synctest.
func newIssuer(t *testing.T) *issuer {
	i := &issuer{t: t}
	i.rotate()
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var document any = claims{"issuer": i.URL, "jwks_uri": i.URL + "/keys"}
		if r.URL.Path == "/keys" {
			document = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}}
		}
		_ = json.NewEncoder(w).Encode(document)
	}))
	t.Cleanup(i.Close)
	return i
}

func newKey() *jose.JSONWebKey {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return &jose.JSONWebKey{Key: key, KeyID: rand.Text()}
}

func (i *issuer) rotate() { i.key.Store(newKey()) }

func (i *issuer) token(changes claims) string { return i.signed(jose.ES256, i.key.Load(), changes) }

func (i *issuer) signed(algorithm jose.SignatureAlgorithm, key any, changes claims) string {
	all := claims{"iss": i.URL, "aud": resource, "sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	payload, _ := json.Marshal(all)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, new(jose.SignerOptions).WithType(cmp.Or(i.headerType, "JWT")))
	if err != nil {
		i.t.Fatal(err)
	}
	signature, _ := signer.Sign(payload)
	token, _ := signature.CompactSerialize()
	return token
}

// serve returns a function that calls a server with a token, and checks the whole response.
func (i *issuer) serve(c oidc.Config) func(token string, wants ...string) {
	c.Issuer, c.Resource = i.URL, resource
	auth, err := oidc.Auth(i.t.Context(), c)
	if err != nil {
		i.t.Fatal(err)
	}
	handler := runtime.NewServer(testservice.Tools(), auth, runtime.WithLogger(slog.New(slog.NewTextHandler(io.Discard, nil)))).Handler()
	return func(token string, wants ...string) {
		i.t.Helper()
		req := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"caller"}}`))
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, req)
		for _, want := range wants {
			testservice.Contains(i.t, fmt.Sprintln("status", response.Code, response.Header().Get("WWW-Authenticate"), response.Body), want)
		}
	}
}

const served, refused = "id=ada", `status 401 Bearer error="invalid_token", resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource/mcp"`

func TestWhichTokensAreGood(t *testing.T) {
	i := newIssuer(t)
	call := i.serve(oidc.Config{})
	call(i.token(nil), served)
	call(i.token(claims{"aud": []string{"other", resource}}), served)

	payload := strings.Split(i.token(nil), ".")[1]
	for token, want := range map[string]string{
		i.token(claims{"iss": "https://other.example.com"}):                                  "it needs the issuer " + i.URL,
		i.token(claims{"aud": "https://other.example.com"}):                                  "the audience " + resource,
		i.token(claims{"aud": nil}):                                                          "the audience " + resource,
		i.token(claims{"nbf": time.Now().Add(time.Hour).Unix()}):                             "not valid yet",
		i.token(claims{"exp": time.Now().Add(-time.Second).Unix()}):                          "has expired",
		i.token(claims{"exp": nil}):                                                          "has no expiry",
		i.token(claims{"sub": nil}):                                                          "whose it is",
		i.token(claims{"cnf": claims{"jkt": "x"}}):                                           "bound to a key",
		i.signed(jose.ES256, newKey(), nil):                                                  "not signed with a current key",
		i.signed(jose.HS256, make([]byte, 32), nil):                                          "not a JWT signed with RS256",
		base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + payload + ".": "not a JWT signed with",
		"an-api-key": "not a JWT",
	} {
		call(token, refused, want)
	}
	i.serve(oidc.Config{Algorithms: []string{"RS256"}})(i.token(nil), refused, "signed with RS256;")
	i.serve(oidc.Config{Audience: "api://tasks"})(i.token(claims{"aud": "api://tasks"}), served)
}

func TestScopesAndClaims(t *testing.T) {
	i := newIssuer(t)
	verify, err := oidc.NewVerifier(t.Context(), oidc.Config{Issuer: i.URL, Resource: resource})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []claims{{"scope": "read  write"}, {"scp": "read write"}, {"scp": []string{"read", "write"}}} {
		c["team"] = "red"
		caller, err := verify(t.Context(), i.token(c))
		if got := fmt.Sprintln(caller.ID, caller.Scopes, caller.Claims["team"], caller.Expires.After(time.Now()), err); got != "ada [read write] red true <nil>\n" {
			t.Errorf("%v gives %s", c, got)
		}
	}
}

// inProcessVerifier is for tests that run on synctest's clock. It has already
// fetched the issuer's keys.
func (i *issuer) inProcessVerifier(t *testing.T) runtime.Verifier {
	verify, err := oidc.NewVerifier(t.Context(), oidc.Config{Issuer: i.URL, Resource: resource, Transport: testservice.InProcess{Handler: i.Config.Handler}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := verify(t.Context(), i.token(nil)); err != nil {
		t.Fatal(err)
	}
	synctest.Wait() // The library returns before it has stored the keys that it fetched.
	return verify
}

func TestALargeIntegerClaimIsNotRounded(t *testing.T) {
	i := newIssuer(t)
	synctest.Test(t, func(t *testing.T) {
		caller, err := i.inProcessVerifier(t)(t.Context(), i.token(claims{"orgs": []any{claims{"id": int64(1234567890123456789)}, 7, 0.5}}))
		testservice.Contains(t, fmt.Sprintf("%v %v %T", err, caller.Claims["orgs"], caller.Claims["exp"]), "<nil> [map[id:1234567890123456789] 7 0.5] float64")
	})
}

func TestANewKeyWorksAtOnce(t *testing.T) {
	i := newIssuer(t)
	synctest.Test(t, func(t *testing.T) {
		verify := i.inProcessVerifier(t)
		i.rotate()
		if _, err := verify(t.Context(), i.token(nil)); err != nil {
			t.Error(err)
		}
	})
}

func TestAWithdrawnKeyStopsWorking(t *testing.T) {
	i := newIssuer(t)
	synctest.Test(t, func(t *testing.T) {
		verify, old := i.inProcessVerifier(t), i.token(nil)
		i.rotate()
		if _, err := verify(t.Context(), old); err != nil {
			t.Errorf("the keys were fetched again early: %v", err)
		}
		time.Sleep(5*time.Minute + time.Second) // The default KeyMaxAge passes on synctest's clock.
		// This call fetches the keys, but may be checked before they are stored.
		_, _ = verify(t.Context(), old)
		synctest.Wait()
		_, err := verify(t.Context(), old)
		testservice.Contains(t, fmt.Sprint(err), "not signed with a current key")
	})
}

func TestWhileTheIssuerIsDown(t *testing.T) {
	i := newIssuer(t)
	call := i.serve(oidc.Config{KeyMaxAge: time.Nanosecond})
	call(i.token(nil), served)
	i.Close()
	call(i.token(nil), served)
	i.rotate()
	call(i.token(nil), "status 503", "could not be checked")

	_, err := oidc.Auth(t.Context(), oidc.Config{Issuer: i.URL, Resource: resource})
	testservice.Contains(t, fmt.Sprint(err), "discovering the keys of "+i.URL)
	i.serve(oidc.Config{KeysURL: i.URL + "/keys"})(i.token(nil), "status 503")
}

func TestConfigMistakes(t *testing.T) {
	_, err := oidc.Auth(t.Context(), oidc.Config{Issuer: "http://login.example.com"})
	testservice.Contains(t, fmt.Sprint(err), "Issuer must be an https URL")
	testservice.Contains(t, fmt.Sprint(err), "Resource must be an https URL")
}
