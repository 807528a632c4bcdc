package login

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

const (
	metadataPath  = "/.well-known/oauth-authorization-server"
	authorizePath = "/oauth/authorize"
	consentPath   = "/oauth/consent"
	callbackPath  = "/oauth/callback"
	registerPath  = "/oauth/register"
	tokenPath     = "/oauth/token"
	revokePath    = "/oauth/revoke"
)

const (
	maxBodySize = 16 << 10
	bodyTimeout = 10 * time.Second
	// maxOutgoing limits the requests that strangers can have the server make at once.
	maxOutgoing = 128
)

// endpoints serves an Auth for one server.
type endpoints struct {
	*Auth
	server   *transport.Server // for its logger, resources and trusted proxies
	outgoing *share.Pool
	rates    rate.Table
}

// Handler serves the pages and endpoints for signing in to srv, which must have [Auth.Option].
// It is for a mux of your own: give it "/oauth/" and "/.well-known/".
func (a *Auth) Handler(srv *runtime.Server) http.Handler {
	e := &endpoints{Auth: a, server: srv.Handler().(*transport.Server), outgoing: share.NewPool(maxOutgoing)}
	sameOrigin := http.NewCrossOriginProtection()
	_ = sameOrigin.AddTrustedOrigin(a.issuer) // It is an origin. A proxy may have changed the Host.

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+authorizePath, e.authorize)
	mux.Handle("POST "+consentPath, sameOrigin.Handler(http.HandlerFunc(e.consent)))
	mux.HandleFunc("GET "+callbackPath, e.callback)
	handleForAnyOrigin(mux, http.MethodGet, metadataPath, e.metadata)
	handleForAnyOrigin(mux, http.MethodPost, registerPath, e.register)
	handleForAnyOrigin(mux, http.MethodPost, tokenPath, serveClient(e, e.token))
	handleForAnyOrigin(mux, http.MethodPost, revokePath, serveClient(e, e.revoke))
	mux.Handle("/.well-known/", srv.MetadataHandler())

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // Not every ResponseWriter has deadlines.
		}
		http.MaxBytesHandler(mux, maxBodySize).ServeHTTP(w, r)
	})
}

// handleForAnyOrigin lets clients that are web pages use an endpoint. None of these reads a cookie.
func handleForAnyOrigin(mux *http.ServeMux, method, path string, handle http.HandlerFunc) {
	mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		handle(w, r)
	})
	mux.HandleFunc("OPTIONS "+path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*, Authorization")
		w.WriteHeader(http.StatusNoContent)
	})
}

func (e *endpoints) metadata(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, map[string]any{
		"issuer":                                         e.issuer,
		"authorization_endpoint":                         e.issuer + authorizePath,
		"token_endpoint":                                 e.issuer + tokenPath,
		"registration_endpoint":                          e.issuer + registerPath,
		"revocation_endpoint":                            e.issuer + revokePath,
		"scopes_supported":                               []string{defaultScope},
		"response_types_supported":                       []string{"code"},
		"response_modes_supported":                       []string{"query"},
		"grant_types_supported":                          grantTypes,
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          authMethods,
		"revocation_endpoint_auth_methods_supported":     authMethods,
		"authorization_response_iss_parameter_supported": true,
		"client_id_metadata_document_supported":          !e.config.NoClientDocuments,
	})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // It fails only if the client has left.
}

// withoutEmpty drops the parameters that have no value, which OAuth treats as absent.
func withoutEmpty(params url.Values) url.Values {
	for name, values := range params {
		if params[name] = slices.DeleteFunc(values, func(value string) bool { return value == "" }); len(params[name]) == 0 {
			delete(params, name)
		}
	}
	return params
}

// areOurs reports whether each of resources is a URL of this server. As the
// specification asks, the case of the scheme and the host does not matter.
func (e *endpoints) areOurs(resources []string) bool {
	ours := make([]string, len(e.server.Resources))
	for i, resource := range e.server.Resources {
		ours[i] = resource.URL
	}
	return !slices.ContainsFunc(resources, func(resource string) bool {
		u, err := url.Parse(resource)
		if err != nil || strings.Contains(resource, "#") {
			return true
		}
		makeCanonical(u)
		return !slices.ContainsFunc(ours, func(our string) bool { return oauthex.MatchesResource([]string{u.String()}, our) })
	})
}

// outgoingRate keeps one address, or one user's clients, from using up what the provider allows this server.
var outgoingRate = rate.Limit{Calls: 300, Per: time.Minute}

// holdOutgoing counts a request that r makes the server send, against the rate and the share of r's address.
func (e *endpoints) holdOutgoing(r *http.Request) (release func(), ok bool) {
	account := transport.Sender{Address: e.server.Address(r)}.Account()
	if e.rates.Take(rate.Key{Kind: "outgoing", Caller: account}, outgoingRate, time.Now()) > 0 {
		return nil, false
	}
	hold := e.outgoing.Hold(account)
	return hold.Release, hold.Take(1)
}
