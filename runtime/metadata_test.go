package runtime_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/sse"
)

func (o *office) published(path string) string {
	response := httptest.NewRecorder()
	o.MetadataHandler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/.well-known/oauth-protected-resource"+path, nil))
	return response.Body.String()
}

func TestStepUp(t *testing.T) {
	m := metadata
	m.StepUp = []string{"write"}
	inBothEras(t, func(t *testing.T, o *office) {
		contains(t, o.published("/mcp"), `"scopes_supported":["read"]`)
		reader := o.as("bob+read")
		contains(t, reader.lists(), `"refund"`, `"balance"`, `"ledger"`, `"account"`)
		lacks(t, o.as("cy").lists(), `"refund"`)
		for _, r := range scoped() {
			response, _ := reader.exchange(r.method, r.params)
			equal(t, response.StatusCode, http.StatusForbidden)
		}
	}, runtime.WithResourceMetadata(m))
}

func TestAChallengeKeepsTheScopesThatTheCallerHas(t *testing.T) {
	t.Parallel()
	for want, m := range map[string]runtime.ResourceMetadata{
		"openid basic export read write":                     {Scopes: []string{"openid", "basic"}, StepUp: []string{"write", "export", "delete"}},
		"openid api://x/basic api://x/read api://x/write":    {Scopes: []string{"openid", "basic"}, ScopePrefix: "api://x/"},
		"https://other.example/a api://x/read api://x/write": {Scopes: []string{"https://other.example/a"}, ScopePrefix: "api://x/"},
	} {
		m.Resource, m.AuthorizationServers = metadata.Resource, metadata.AuthorizationServers
		o := openOffice(t, newer, runtime.WithResourceMetadata(m))
		response, _ := o.as("bob+read+export+role").exchange("tools/call", object{"name": "refund"})
		contains(t, response.Header.Get("WWW-Authenticate"), `scope="`+want+`"`)
		contains(t, o.published("/mcp"), `"scopes_supported":`+toJSON(strings.Fields(want)[:len(m.Scopes)]))
	}
}

func TestEachRouteHasItsOwnMetadata(t *testing.T) {
	t.Parallel()
	for _, prefix := range []string{"", "/shop"} {
		m := metadata
		m.Resource = "https://mcp.example.com" + prefix + "/mcp"
		o := openOffice(t, older, runtime.WithResourceMetadata(m), runtime.WithRoute("/sse", sse.Handler))
		for route, handler := range map[string]http.Handler{"/sse": sse.Handler(o.Server), "/mcp": o.Handler()} {
			response := httptest.NewRecorder()
			handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+route, nil))
			contains(t, response.Header().Get("WWW-Authenticate"), `/oauth-protected-resource`+prefix+route+`"`)
			contains(t, o.published(prefix+route), `"resource":"https://mcp.example.com`+prefix+route+`"`)
		}
	}
}
