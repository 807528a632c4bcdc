// Package oidc accepts the access tokens of an OAuth or OpenID Connect issuer,
// if they are signed JWTs.
//
//	auth, err := oidc.Auth(ctx, oidc.Config{
//		Issuer:   "https://login.example.com",
//		Resource: "https://mcp.example.com/mcp",
//	})
//	…
//	srv := runtime.NewServer(service, auth)
package oidc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/mcpgen/mcpgen/runtime"
)

// Config says which tokens to accept. Only Issuer and Resource are required.
type Config struct {
	// Issuer must equal the "iss" claim of tokens exactly.
	Issuer string
	// Resource is the URL that clients connect to.
	Resource string
	// Audience is what tokens must have in "aud". The default is Resource.
	Audience string
	// Scopes is as in [runtime.ResourceMetadata].
	Scopes []string

	// KeysURL is the issuer's "jwks_uri". Set it if the issuer lacks OpenID Connect discovery.
	KeysURL string
	// Algorithms lists the accepted signing algorithms. The default is every RSA,
	// ECDSA and EdDSA one. "none" and shared secrets are never accepted.
	Algorithms []string
	// KeyMaxAge is how often the issuer's keys are fetched again, so that a withdrawn
	// key stops working. The default is five minutes. A token signed with a new
	// key causes a fetch at once.
	KeyMaxAge time.Duration
	// Transport sends requests to the issuer. The default is [http.DefaultTransport].
	Transport http.RoundTripper
}

var defaultAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

// Auth returns the option that verifies tokens and tells clients where to get one.
func Auth(ctx context.Context, c Config) (runtime.Option, error) {
	verify, err := NewVerifier(ctx, c)
	if err != nil {
		return nil, err
	}
	metadata := runtime.ResourceMetadata{Resource: c.Resource, AuthorizationServers: []string{c.Issuer}, Scopes: c.Scopes}
	return runtime.WithOptions(runtime.WithBearerAuth(verify), runtime.WithResourceMetadata(metadata)), nil
}

// NewVerifier returns only the verifier, for a server that also accepts API keys.
// A caller's ID is the token's "sub", and its Scopes are in "scope" or "scp".
//
// NewVerifier contacts the issuer, unless c has a KeysURL.
func NewVerifier(ctx context.Context, c Config) (runtime.Verifier, error) {
	if err := errors.Join(checkURL("Issuer", c.Issuer), checkURL("Resource", c.Resource)); err != nil {
		return nil, err
	}
	c.Audience, c.KeyMaxAge = cmp.Or(c.Audience, c.Resource), cmp.Or(c.KeyMaxAge, 5*time.Minute)
	if c.Transport == nil {
		c.Transport = http.DefaultTransport
	}
	if len(c.Algorithms) == 0 {
		c.Algorithms = defaultAlgorithms
	}
	if c.KeysURL == "" {
		var document struct {
			KeysURL string `json:"jwks_uri"`
		}
		provider, err := oidc.NewProvider(withTransport(ctx, c.Transport), c.Issuer)
		if err == nil {
			err = provider.Claims(&document)
		}
		if err != nil {
			return nil, fmt.Errorf("oidc: discovering the keys of %s: %w", c.Issuer, err)
		}
		c.KeysURL = document.KeysURL
	}
	if err := checkURL("KeysURL", c.KeysURL); err != nil {
		return nil, err
	}
	v := &verifier{c, newKeys(ctx, c)}
	return v.verify, nil
}

func checkURL(field, text string) error {
	if u, err := url.Parse(text); err == nil && u.Host != "" && u.Fragment == "" {
		ip, _ := netip.ParseAddr(u.Hostname())
		if u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || ip.IsLoopback()) {
			return nil
		}
	}
	return fmt.Errorf("oidc: %s must be an https URL, or an http one on localhost; got %q", field, text)
}

type verifier struct {
	Config
	keys *keys
}

func (v *verifier) verify(ctx context.Context, raw string) (runtime.Caller, error) {
	signature := &signatureCheck{keys: v.keys}
	token, err := oidc.NewVerifier(v.Issuer, signature, &oidc.Config{ClientID: v.Audience, SupportedSigningAlgs: v.Algorithms}).Verify(ctx, raw)
	if err != nil {
		return runtime.Caller{}, v.explain(err, signature)
	}
	claims, err := readClaims(token)
	switch {
	case err != nil || token.Subject == "":
		return runtime.Caller{}, runtime.Errorf(`the token does not say whose it is; have the issuer add the claim "sub"`)
	case claims["cnf"] != nil:
		return runtime.Caller{}, runtime.Errorf("the token is bound to a key, which this server cannot check; get a plain bearer token")
	}
	return runtime.Caller{ID: token.Subject, Scopes: append(scopesIn(claims["scope"]), scopesIn(claims["scp"])...), Claims: claims, Expires: token.Expiry}, nil
}

// explain returns an error that tells the caller what to fix. The library's own
// messages refer to ID tokens and quote the token.
func (v *verifier) explain(err error, signature *signatureCheck) error {
	_, expired := errors.AsType[*oidc.TokenExpiredError](err)
	switch {
	case !signature.called:
		return runtime.Errorf("the token is not a JWT signed with %s; get one from %s", strings.Join(v.Algorithms, ", "), v.Issuer)
	case errors.Unwrap(signature.err) != nil: // Only a failure to fetch the keys wraps another error.
		return signature.err
	case signature.err != nil:
		return runtime.Errorf("the token is not signed with a current key of %s; sign in again", v.Issuer)
	case expired:
		return runtime.Errorf("the token has expired, or has no expiry; get a new one")
	}
	return runtime.Errorf("the token is not for this server, or not valid yet; it needs the issuer %s and the audience %s", v.Issuer, v.Audience)
}

// scopesIn reads a claim that is a list of scopes, or a string of them separated by spaces.
func scopesIn(claim any) (list []string) {
	switch claim := claim.(type) {
	case string:
		return strings.Fields(claim)
	case []any:
		for _, item := range claim {
			list = append(list, scopesIn(item)...)
		}
	}
	return list
}
