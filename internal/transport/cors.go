package transport

import (
	"net/http"
	"slices"
	"strings"
)

func (s *Server) allowsOrigin(origin string) bool {
	return slices.Contains(s.AllowedOrigins, strings.ToLower(origin))
}

// shareWithOrigin lets a page of a listed origin read the response, and reports
// whether r was a browser's preflight request, which has no token.
func (s *Server) shareWithOrigin(h http.Header, r *http.Request) (preflight bool) {
	if s.AllowedOrigins == nil {
		return false
	}
	h.Add("Vary", "Origin")
	origin := r.Header.Get("Origin")
	if !s.allowsOrigin(origin) {
		return false
	}
	h.Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions {
		h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After, WWW-Authenticate")
		return false
	}
	h.Add("Vary", "Access-Control-Request-Headers")
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers")) // Mcp-Param-* cannot be listed
	h.Set("Access-Control-Max-Age", "7200")
	return true
}
