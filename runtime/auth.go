package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpgen/mcpgen/internal/transport"
)

// Verifier says whose a bearer token is: it fills in the ID, and any Scopes,
// Claims and Expires. It is asked for every request, so a revoked token stops
// working at once.
//
// For a bad token it returns [ErrInvalidToken] or another error of [Errorf],
// whose text the user gets with status 401. Any other error means that the token
// could not be checked: it is logged, and the status is 503.
type Verifier func(ctx context.Context, token string) (Caller, error)

// ErrInvalidToken is what a [Verifier] returns for a token that it does not know.
var ErrInvalidToken = Errorf("the token is unknown or has been revoked; check it, or get a new one")

// WithBearerAuth serves only those HTTP requests that have a token that verify
// accepts. For OAuth, see package oidc.
func WithBearerAuth(verify Verifier) Option {
	if verify == nil {
		panic("runtime: WithBearerAuth needs a verifier; got nil")
	}
	return func(c *config) { c.verifier = verify }
}

// WithRecheckInterval sets how often the token of an open stream is verified
// again. The default is 30 seconds.
func WithRecheckInterval(d time.Duration) Option {
	return limit("WithRecheckInterval", d, func(c *config) *time.Duration { return &c.RecheckInterval })
}

// verify puts the verifier's answer in the transport's terms. The token reaches
// neither the log nor the reply.
func (c *core) verify(ctx context.Context, token string) (info *auth.TokenInfo, refusal *transport.Refusal) {
	scrub := func(value any) string { return strings.ReplaceAll(fmt.Sprint(value), token, withheld) }
	unverifiable := func(args ...any) *transport.Refusal {
		return transport.Unverifiable(c.internalError(ctx, "a token could not be checked", args...).reference)
	}
	defer func() {
		if value := recover(); value != nil {
			info, refusal = nil, unverifiable("panic", scrub(value), "stack", string(debug.Stack()))
		}
	}()
	caller, err := c.config.verifier(ctx, token)
	switch {
	case errors.Is(err, auth.ErrInvalidToken) || errors.Is(err, ErrInvalidToken):
		return nil, transport.InvalidToken(ErrInvalidToken.Error())
	case err != nil:
		if text, _ := new(Service).publicText(err); text != "" {
			if len(token) >= minSecret {
				text = scrub(text)
			}
			return nil, transport.InvalidToken(text)
		}
		return nil, unverifiable("error", scrub(err), "hint", "for a bad token, return runtime.ErrInvalidToken")
	case caller.ID == "":
		return nil, unverifiable("error", "the verifier returned a Caller without an ID")
	}
	return &auth.TokenInfo{UserID: caller.ID, Scopes: caller.Scopes, Extra: caller.Claims, Expiration: caller.Expires}, nil
}

// minSecret is the length below which a token in a message is more likely a
// part of some word.
const minSecret = 8

// ResourceMetadata tells OAuth clients where to get a token (RFC 9728).
type ResourceMetadata struct {
	// Resource is the URL that clients connect to, such as https://mcp.example.com/mcp.
	Resource string
	// AuthorizationServers holds the URL of each issuer.
	AuthorizationServers []string
	// Scopes are those that a client asks for at first. The default is all that
	// the server's entries need.
	Scopes []string
}

// WithResourceMetadata publishes m, and points to it in every challenge. It
// panics unless m has an absolute Resource and an authorization server.
func WithResourceMetadata(m ResourceMetadata) Option {
	u, err := url.Parse(m.Resource)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || u.Fragment != "" || len(m.AuthorizationServers) == 0 {
		panic(fmt.Sprintf("runtime: WithResourceMetadata needs an authorization server, and a Resource such as https://mcp.example.com/mcp; got %q", m.Resource))
	}
	path := "/.well-known/oauth-protected-resource"
	if u.Path != "/" {
		path += u.EscapedPath()
	}
	address := u.Scheme + "://" + u.Host + strings.TrimSuffix(path+"?"+u.RawQuery, "?")
	return func(c *config) {
		c.metadata, c.metadataPath, c.MetadataURL, c.FirstScopes = &m, path, address, m.Scopes
	}
}

// MetadataHandler serves the [ResourceMetadata] to anyone. On a mux of your own,
// give it "/.well-known/": it answers 404 at all but the metadata's path.
func (s *Server) MetadataHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m := s.config.metadata
		if m == nil || r.URL.EscapedPath() != s.config.metadataPath {
			http.NotFound(w, r)
			return
		}
		if r.Method == http.MethodOptions { // the SDK would not allow the Mcp-Protocol-Version that clients send
			w.Header().Set("Access-Control-Allow-Origin", "*")
			w.Header().Set("Access-Control-Allow-Headers", "*")
			w.WriteHeader(http.StatusNoContent)
			return
		}
		scopes := m.Scopes
		if scopes == nil {
			scopes = s.registry.Load().scopes
		}
		auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
			Resource: m.Resource, AuthorizationServers: m.AuthorizationServers,
			ScopesSupported: scopes, BearerMethodsSupported: []string{"header"},
		}).ServeHTTP(w, r)
	})
}

// WithAllowedOrigins lets web pages of these origins, such as
// "https://app.example.com", use the server (CORS). It panics on anything else,
// "*" included.
func WithAllowedOrigins(origins ...string) Option {
	origins = slices.Clone(origins)
	for i, origin := range origins {
		u, err := url.Parse(strings.ToLower(strings.TrimSpace(origin)))
		if err != nil || u.Scheme == "" || u.Host == "" || strings.Trim(u.Path, "/") != "" || strings.Contains(u.Host, "*") {
			panic(fmt.Sprintf("runtime: WithAllowedOrigins needs origins such as https://app.example.com; got %q", origin))
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme] // browsers leave it out
		origins[i] = u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPort)
	}
	return func(c *config) { c.AllowedOrigins = append(c.AllowedOrigins, origins...) }
}
