package runtime

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpgen/mcpgen/internal/transport"
)

// ResourceMetadata tells OAuth clients where to get a token (RFC 9728), and which scopes to ask for.
type ResourceMetadata struct {
	// Resource is the URL that clients connect to, such as https://mcp.example.com/mcp.
	// A route of [WithRoute], such as /sse, is published beside it under its own URL.
	Resource string
	// AuthorizationServers holds the URL of each issuer.
	AuthorizationServers []string
	// Scopes are those that a client asks for at first. If it is nil, they are
	// the ones that the server's entries need, except for StepUp.
	Scopes []string
	// StepUp are the scopes that a client asks for only when a call needs them.
	// An entry is listed for a caller who lacks only these.
	StepUp []string
	// ScopePrefix is put before each scope that a client is told to ask for, except
	// those of OpenID Connect and those that are URIs already.
	ScopePrefix string
	// OnChallenge, if set, is called before a call is refused for the scopes that its caller lacks.
	OnChallenge func(ctx context.Context, caller Caller, missing []string)
}

// WithResourceMetadata publishes m, and points to it in every challenge. It
// panics unless m has an absolute Resource and an authorization server.
func WithResourceMetadata(m ResourceMetadata) Option {
	u, err := url.Parse(m.Resource)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || u.Fragment != "" || len(m.AuthorizationServers) == 0 {
		panic(fmt.Sprintf("runtime: WithResourceMetadata needs an authorization server, and a Resource such as https://mcp.example.com/mcp; got %q", m.Resource))
	}
	return func(c *config) { c.metadata, c.FirstScopes = &m, m.issuerScopes(m.Scopes) }
}

// resources returns the URL of the metadata's Resource, and then that of each route.
func (c *config) resources() []transport.Resource {
	if c.metadata == nil {
		return nil
	}
	resources := []transport.Resource{transport.NewResource(c.metadata.Resource, "")}
	// If a proxy maps /shop/mcp to /mcp, it also maps /shop/sse to /sse.
	u, _ := url.Parse(c.metadata.Resource)
	base := strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), "/mcp")
	for _, r := range c.routes {
		isOnePath := strings.HasPrefix(r.pattern, "/") && !strings.HasSuffix(r.pattern, "/") && !strings.Contains(r.pattern, "{")
		if isOnePath && !strings.HasPrefix(r.pattern, "/.well-known/") {
			route := url.URL{Scheme: u.Scheme, Host: u.Host, Path: base + r.pattern}
			resources = append(resources, transport.NewResource(route.String(), r.pattern))
		}
	}
	return resources
}

// MetadataHandler serves the [ResourceMetadata] to anyone. On a mux of your own,
// give it "/.well-known/": it answers 404 at all but the metadata's paths.
func (s *Server) MetadataHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(s.config.Resources, func(resource transport.Resource) bool { return resource.MetadataPath == r.URL.EscapedPath() })
		if i < 0 {
			http.NotFound(w, r)
			return
		}
		if r.Method == http.MethodOptions { // The SDK would not allow the Mcp-Protocol-Version that clients send.
			w.Header().Set("Access-Control-Allow-Origin", "*")
			w.Header().Set("Access-Control-Allow-Headers", "*")
			w.WriteHeader(http.StatusNoContent)
			return
		}
		m := s.config.metadata
		scopes := m.Scopes
		if scopes == nil {
			scopes = slices.DeleteFunc(slices.Clone(s.registry.Load().scopes), m.isStepUp)
		}
		auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
			Resource: s.config.Resources[i].URL, AuthorizationServers: m.AuthorizationServers,
			ScopesSupported: m.issuerScopes(scopes), BearerMethodsSupported: []string{"header"},
		}).ServeHTTP(w, r)
	})
}

func (m *ResourceMetadata) isStepUp(scope string) bool { return slices.Contains(m.StepUp, scope) }

var openIDScopes = []string{"openid", "profile", "email", "address", "phone", "offline_access"}

// issuerScopes returns the names by which the issuer knows scopes.
func (m *ResourceMetadata) issuerScopes(scopes []string) (names []string) {
	for _, scope := range scopes {
		if !slices.Contains(openIDScopes, scope) && !strings.Contains(scope, "://") && !strings.HasPrefix(scope, m.ScopePrefix) {
			scope = m.ScopePrefix + scope
		}
		if !slices.Contains(names, scope) {
			names = append(names, scope)
		}
	}
	return names
}

// isListed reports whether caller may use e, now or after asking for more scopes.
func (c *core) isListed(ctx context.Context, e *entry, caller Caller) bool {
	m := c.config.metadata
	isOutOfReach := func(scope string) bool {
		return !caller.Has(scope) && (m == nil || caller.ID == "" || !m.isStepUp(scope))
	}
	return !slices.ContainsFunc(e.Scopes, isOutOfReach) && !c.hides(ctx, e, caller)
}

// scopesToAskFor returns the scopes for the challenge to a caller who lacks some of e's.
// Many clients ask for exactly these, so they include the ones that the caller would lose.
func (c *core) scopesToAskFor(e *entry, caller Caller) []string {
	m := c.config.metadata
	if m == nil {
		return e.Scopes
	}
	// If both lists are given, the issuer may not know any other scope, such as one that comes from a role.
	known := m.StepUp
	if m.Scopes == nil || m.StepUp == nil {
		known = c.registry.Load().scopes
	}
	held := slices.DeleteFunc(slices.Clone(known), func(scope string) bool { return !caller.Has(scope) })
	return m.issuerScopes(slices.Concat(m.Scopes, held, e.Scopes))
}
