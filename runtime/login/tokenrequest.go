package login

import (
	"context"
	"crypto/subtle"
	"mime"
	"net/http"
	"net/url"

	"github.com/zitadel/oidc/v3/pkg/oidc"
)

// tokenRequest is a request to the token or revocation endpoint, from a client that has authenticated.
type tokenRequest struct {
	url.Values        // only the body's, since proxies log URLs
	client     string // the digest of its ID
}

// serveClient answers a client's request with what handle returns. An *oidc.Error is sent as it is.
// Any other error is the store's or the provider's, and goes only to the log.
//
// zitadel's package op is not used for this, because it writes every refusal to the default
// logger. Nothing limits that, so a stranger could fill the log.
func serveClient[R any](e *endpoints, handle func(context.Context, tokenRequest) (R, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var response R
		req, err := readTokenRequest(r)
		if err == nil {
			response, err = handle(r.Context(), req)
		}
		refusal, isRefusal := err.(*oidc.Error) //nolint:errorlint // One that is wrapped is the provider's.
		switch {
		case err == nil:
			writeJSON(w, http.StatusOK, response)
		case !isRefusal:
			reference := e.logFailure(r.Context(), "a token request failed", err)
			writeJSON(w, http.StatusServiceUnavailable, oidc.ErrServerError().WithDescription("try again shortly (reference %s)", reference))
		case refusal.ErrorType == oidc.InvalidClient:
			w.Header().Set("WWW-Authenticate", `Basic realm="oauth"`)
			writeJSON(w, http.StatusUnauthorized, refusal)
		default:
			writeJSON(w, http.StatusBadRequest, refusal)
		}
	}
}

func readTokenRequest(r *http.Request) (tokenRequest, error) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/x-www-form-urlencoded" || r.ParseForm() != nil {
		return tokenRequest{}, oidc.ErrInvalidRequest().WithDescription("the body must be a form of at most 16 KiB")
	}
	form := withoutEmpty(r.PostForm)
	for name, values := range form {
		if len(values) > 1 && name != "resource" {
			return tokenRequest{}, oidc.ErrInvalidRequest().WithDescription("the request repeats a parameter")
		}
	}
	id, secret, isBasic := r.BasicAuth()
	if isBasic { // Our IDs and secrets need no escaping, but a document's URL does.
		id, _ = url.QueryUnescape(id)
	} else {
		id, secret = form.Get("client_id"), form.Get("client_secret")
	}
	if !isAuthentic(id, secret) {
		return tokenRequest{}, oidc.ErrInvalidClient().WithDescription("the client is unknown, or its secret is wrong")
	}
	return tokenRequest{Values: form, client: digest(id)}, nil
}

// isAuthentic does not fetch a client's document again. Such a client has no secret, and its grant names it.
func isAuthentic(id, secret string) bool {
	client, err := registeredClient(id)
	if err != nil {
		return isDocumentURL(id)
	}
	return client.SecretDigest == "" || subtle.ConstantTimeCompare([]byte(digest(secret)), []byte(client.SecretDigest)) == 1
}
