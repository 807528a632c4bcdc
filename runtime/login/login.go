// Package login lets people sign in to a server with an ordinary identity provider,
// such as Google, GitHub, Entra or Okta.
//
// MCP clients expect to register themselves, which those providers do not allow. So
// this package makes the server an OAuth authorization server of its own. It asks
// for the user's consent, sends them to the provider, and issues its own tokens.
//
//	auth, err := login.New(ctx, login.Config{
//		Resource: "https://mcp.example.com/mcp",
//		Provider: login.Google(id, secret),
//		Allow:    login.Domain("example.com"),
//	})
//	…
//	srv := runtime.NewServer(service, auth.Option())
//
// Register https://mcp.example.com/oauth/callback with the provider as the redirect URI.
package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// Config says who may sign in, and where. Resource, Provider and Allow are required.
type Config struct {
	// Resource is the URL that clients connect to. The pages and endpoints for
	// signing in are at /oauth/ on the same host.
	Resource string
	// Provider is where users sign in: [Google], [GitHub], [Entra] or [OIDC].
	Provider Provider
	// Allow reports whether a user may use the server, as [Domain] does. It is called
	// at each sign-in and each refresh, with what the provider says at that time.
	Allow func(User) bool

	// Scopes returns the scopes that a user may have, and is called after Allow.
	// Without it users have none.
	Scopes func(User) []string
	// StepUp are the scopes that a token gets only when its client asks for them by name,
	// which it does when a call needs one. The user then consents again.
	StepUp []string

	// DB is a SQLite or PostgreSQL database that keeps sign-ins across restarts and
	// shares them among replicas. Without it they are kept in memory.
	DB *sql.DB
	// Key is a random secret of at least 32 bytes, which signs tokens and encrypts what
	// is stored. It is required with DB. Changing it signs everyone out.
	Key []byte

	// TokenLifetime is how long an access token lasts, and so how long a user whom the
	// provider has removed keeps access. The default is ten minutes.
	TokenLifetime time.Duration
	// RedirectSchemes allows redirect URIs with these schemes, such as "cursor".
	// The MCP specification allows only https, and http on the user's own machine.
	RedirectSchemes []string
	// NoClientDocuments makes clients register instead of naming a metadata document.
	// Set it if the server cannot reach the internet directly.
	NoClientDocuments bool
	// Transport sends requests to the provider. The default is [http.DefaultTransport].
	Transport http.RoundTripper
}

// Auth signs users in and verifies their tokens.
type Auth struct {
	config    Config
	issuer    string // the origin of the Resource
	provider  *provider
	keys      keys
	grants    *grants
	documents *documents
}

// New checks c and prepares its database. It contacts the provider, unless that is GitHub.
func New(ctx context.Context, c Config) (*Auth, error) {
	c.Resource = strings.TrimSpace(c.Resource)
	if err := c.check(); err != nil {
		return nil, err
	}
	c.TokenLifetime = cmp.Or(c.TokenLifetime, 10*time.Minute)
	if c.DB == nil && len(c.Key) == 0 {
		c.Key = []byte(rand.Text())
	}
	resource, _ := url.Parse(c.Resource)
	makeCanonical(resource)
	c.Resource = resource.String()
	a := &Auth{config: c, issuer: resource.Scheme + "://" + resource.Host, documents: newDocuments()}
	// Nothing that was issued or stored for one server or provider is good for another.
	a.keys = deriveKeys(c.Key, c.Resource+" "+c.Provider.issuer)

	var err error
	if a.provider, err = c.Provider.connect(ctx, c.Transport, a.issuer+callbackPath); err != nil {
		return nil, fmt.Errorf("login: %w", err)
	}
	var records store = newMemoryStore()
	if c.DB != nil {
		if records, err = openSQLStore(ctx, c.DB); err != nil {
			return nil, fmt.Errorf("login: preparing the table mcp_login_grants: %w", err)
		}
	}
	a.grants = &grants{store: records, cipher: a.keys.grants}
	return a, nil
}

const minKeySize = 32

func (c *Config) check() error {
	var problems []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf("login: "+format, args...))
		}
	}
	require(isSecureURL(c.Resource), "Resource must be an https URL, or an http one on localhost; got %q", c.Resource)
	require(c.Provider.issuer != "", "Provider is required, as in login.Google(id, secret) or login.OIDC(issuer, id, secret)")
	require(c.Provider.issuer == "" || c.Provider.clientID != "", "the Provider's client ID is empty")
	require(!slices.Contains(c.StepUp, defaultScope), "StepUp cannot have the scope %q, which stands for all the others", defaultScope)
	require(c.Allow != nil, `Allow is required, as in login.Domain("example.com"); nobody gets in by default`)
	require(len(c.Key) >= minKeySize || len(c.Key) == 0 && c.DB == nil,
		"Key must have at least %d bytes, and is required with DB; got %d. Make one with: openssl rand -hex 32", minKeySize, len(c.Key))
	require(c.TokenLifetime == 0 || c.TokenLifetime >= time.Second && c.TokenLifetime <= 24*time.Hour,
		"TokenLifetime must be from a second to a day; got %v", c.TokenLifetime)
	for _, scheme := range c.RedirectSchemes {
		u, err := url.Parse(scheme + ":x")
		require(err == nil && u.Scheme == scheme && u.Opaque == "x" && !slices.Contains([]string{"http", "https", "javascript", "data", "file"}, scheme),
			`RedirectSchemes must name applications' schemes in lower case, such as "cursor"; got %q`, scheme)
	}
	return errors.Join(problems...)
}

// isSecureURL reports whether text is an https URL, or an http one on this machine.
func isSecureURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Hostname() != "" && u.User == nil && !strings.Contains(text, "#") && (u.Scheme == "https" || isLoopbackURL(u))
}

func isLoopbackURL(u *url.URL) bool { return u.Scheme == "http" && isLoopbackHost(u) }

func isLoopbackHost(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || address.IsLoopback()
}

// makeCanonical gives u the form that clients send: a host in lower case, without a default port or a final slash.
func makeCanonical(u *url.URL) {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
	u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/"), strings.TrimSuffix(u.RawPath, "/")
}

// Option returns the option that makes a server require a sign-in, and makes its Run
// serve the pages and endpoints for one. It also allows the host of the Resource.
func (a *Auth) Option() runtime.Option {
	resource, _ := url.Parse(a.config.Resource) // It has been checked.
	options := []runtime.Option{
		runtime.WithAllowedHosts(resource.Hostname()),
		runtime.WithBearerAuth(a.Verify),
		runtime.WithResourceMetadata(runtime.ResourceMetadata{
			Resource: a.config.Resource, AuthorizationServers: []string{a.issuer},
			Scopes: []string{defaultScope}, StepUp: a.config.StepUp, OnChallenge: a.expectStepUp,
		}),
		runtime.WithRoute("/oauth/", a.Handler),
		runtime.WithRoute(metadataPath, a.Handler),
		runtime.WithContextValue(authKey{}, a),
	}
	if len(a.config.StepUp) > 0 {
		options = append(options, runtime.WithFilter(a.isWithinReach))
	}
	return runtime.WithOptions(options...)
}
