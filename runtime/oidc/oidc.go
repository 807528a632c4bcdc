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
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime"
)

// Config says which tokens to accept. Only Issuer and Resource are required.
type Config struct {
	// Issuer must equal the "iss" claim of tokens exactly.
	Issuer string
	// Resource is the URL that clients connect to.
	Resource string
	// Audience is what tokens must have in "aud". The default is Resource, or the URL
	// of another route of the server. For Cognito's tokens without "aud", it is the client's ID.
	Audience string

	// Scopes and StepUp are what clients ask for at first and later, as in [runtime.ResourceMetadata].
	Scopes, StepUp []string
	// ScopePrefix is what the issuer wants before each scope, such as "api://ID/" for
	// Entra. Clients are told to ask with it, and it is removed from a token's scopes.
	ScopePrefix string
	// ScopesFrom returns a caller's scopes, for roles, groups and scopes that imply others.
	// The caller that it gets has the token's own Scopes and Claims. With ScopesFrom,
	// clients ask only for Scopes and StepUp, since the issuer may not know the rest.
	ScopesFrom func(runtime.Caller) []string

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
	metadata := runtime.ResourceMetadata{
		Resource: c.Resource, AuthorizationServers: []string{c.Issuer},
		Scopes: c.Scopes, StepUp: c.StepUp, ScopePrefix: c.ScopePrefix,
	}
	if c.ScopesFrom != nil { // An empty list, unlike nil, is not filled in from the entries.
		metadata.Scopes, metadata.StepUp = append([]string{}, c.Scopes...), append([]string{}, c.StepUp...)
	}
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
	rules := &oidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: v.Algorithms}
	token, err := oidc.NewVerifier(v.Issuer, signature, rules).Verify(ctx, raw)
	if err != nil {
		return runtime.Caller{}, v.explain(err, signature)
	}
	claims, err := readClaims(token)
	switch {
	case err != nil || token.Subject == "":
		return runtime.Caller{}, runtime.Errorf(`the token does not say whose it is; have the issuer add the claim "sub"`)
	case !v.isAudience(ctx, token.Audience, claims):
		return runtime.Caller{}, fmt.Errorf("%w (it has %q)", runtime.Errorf("the token is not for this server; it needs the audience %s", v.Audience), token.Audience)
	case !isAccessToken(raw, claims, v.Audience):
		return runtime.Caller{}, runtime.Errorf("the token is an ID token, or another kind that grants no access; send the access token")
	case claims["cnf"] != nil:
		return runtime.Caller{}, runtime.Errorf("the token is bound to a key, which this server cannot check; get a plain bearer token")
	}
	caller := runtime.Caller{ID: token.Subject, Claims: claims, Expires: token.Expiry}
	for scope := range strings.FieldsSeq(strings.Join(append(Strings(claims["scope"]), Strings(claims["scp"])...), " ")) {
		caller.Scopes = append(caller.Scopes, strings.TrimPrefix(scope, v.ScopePrefix))
	}
	if v.ScopesFrom != nil {
		caller.Scopes = v.ScopesFrom(caller)
	}
	return caller, nil
}

func (v *verifier) isAudience(ctx context.Context, audience []string, claims map[string]any) bool {
	if len(audience) == 0 && claims["token_use"] == "access" { // Cognito adds "aud" only if the client names a resource.
		return claims["client_id"] == v.Audience
	}
	isRoute := func(route transport.Resource) bool { return slices.Contains(audience, route.URL) }
	return slices.Contains(audience, v.Audience) || v.Audience == v.Resource && slices.ContainsFunc(transport.ResourcesFrom(ctx), isRoute)
}

// explain returns an error that tells the caller what to fix. The library's own
// messages refer to ID tokens and may quote the token.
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
	// The signature is good, so the library's message holds only the issuer's own claims.
	return fmt.Errorf("%w (%s)", runtime.Errorf("the token is from another issuer, or not valid yet; it needs the issuer %s", v.Issuer), err.Error())
}
