package transport

import (
	"net/http"
	"slices"
	"strings"
)

func (d *Door) welcomes(origin string) bool {
	return slices.Contains(d.AllowedOrigins, strings.ToLower(origin))
}

// shareWithOrigin lets a page of a listed origin read the response, and reports
// whether r was the browser's question beforehand, which has no token.
func (d *Door) shareWithOrigin(h http.Header, r *http.Request) (preflight bool) {
	if d.AllowedOrigins == nil {
		return false
	}
	h.Add("Vary", "Origin")
	origin := r.Header.Get("Origin")
	if !d.welcomes(origin) {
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
