package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A sign-in takes three requests from the browser. authorize shows the consent page,
// consent sends the user to the provider, and callback sends them back to the client.
// Until the last, all state is in the browser, so strangers can make the server store nothing.

// request is a client's authorization request, once it has been checked.
type request struct {
	Client      string // the digest of its ID
	ClientName  string
	RedirectURI string
	State       string
	Challenge   string
	Scopes      []string
}

// stepTime is how long the user has for the consent page, and then for the provider's.
const stepTime = 10 * time.Minute

var (
	s256Challenge = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)
	scopeList     = regexp.MustCompile(`^[ !#-\[\]-~]*$`)
	stateText     = regexp.MustCompile(`^[ -~]*$`)
)

func (e *endpoints) authorize(w http.ResponseWriter, r *http.Request) {
	query := withoutEmpty(r.URL.Query())
	id, redirectURI := query.Get("client_id"), query.Get("redirect_uri")
	client, err := e.findClient(r, id)
	switch {
	case err != nil:
	case !client.hasRedirect(redirectURI):
		err = errors.New("the application's redirect_uri is not one that it has registered")
	case !e.isSafeRedirect(redirectURI):
		err = errors.New(redirectRule)
	}
	if err != nil {
		showProblem(w, http.StatusBadRequest, err.Error(), "")
		return
	}

	req := request{
		Client: digest(id), ClientName: plainName(client.Name), RedirectURI: redirectURI,
		State: query.Get("state"), Challenge: query.Get("code_challenge"), Scopes: parseScopes(query.Get("scope")),
	}
	if len(req.Scopes) == 0 {
		req.Scopes = []string{defaultScope}
	}
	// Anyone can register any redirect URI, so the user is not sent there without choosing to go.
	if code, problem := e.checkRequest(query, req); code != "" {
		showProblem(w, http.StatusBadRequest, problem, e.errorURL(req, code, problem))
		return
	}
	e.showConsent(w, id, req, sign(e.keys, consentPurpose(e.identifyBrowser(w, r)), req, time.Now().Add(stepTime)))
}

func (e *endpoints) findClient(r *http.Request, id string) (clientInfo, error) {
	if e.config.NoClientDocuments || !isDocumentURL(id) {
		return registeredClient(id)
	}
	if client, ok := e.documents.cached(id); ok {
		return client, nil
	}
	release, ok := e.holdOutgoing(r)
	if !ok {
		return clientInfo{}, errors.New(busyMessage)
	}
	defer release()
	client, err := e.documents.fetch(r.Context(), id)
	if err != nil {
		return clientInfo{}, fmt.Errorf("the document that describes the application cannot be used: %w", err)
	}
	return client, nil
}

const busyMessage = "the server is busy; reload this page in a moment"

// checkRequest returns an OAuth error code and its description, or "".
func (e *endpoints) checkRequest(query url.Values, req request) (code, problem string) {
	isRepeated := func(name string) bool { return len(query[name]) > 1 }
	switch {
	case slices.ContainsFunc([]string{"client_id", "redirect_uri", "response_type", "scope", "state", "code_challenge", "code_challenge_method"}, isRepeated):
		return "invalid_request", "the request repeats a parameter"
	case query.Get("response_type") != "code" || query.Has("response_mode") && query.Get("response_mode") != "query":
		return "unsupported_response_type", "the response_type must be code, with the response_mode query"
	case query.Get("code_challenge_method") != "S256" || !s256Challenge.MatchString(req.Challenge):
		return "invalid_request", "the request needs a PKCE code_challenge, with the code_challenge_method S256"
	case !query.Has("resource") || !e.areOurs(query["resource"]):
		return "invalid_target", "the resource must be " + e.config.Resource
	case !scopeList.MatchString(query.Get("scope")):
		return "invalid_scope", "the scope has characters that are not allowed"
	case !stateText.MatchString(req.State) || len(e.keys.cookies.encrypt("", req)) > maxRequestSize:
		return "invalid_request", "the state must be ASCII, and together with the scope and the redirect_uri under about 2,400 characters"
	case slices.Contains(strings.Fields(query.Get("prompt")), "none"):
		return "interaction_required", "the user must consent to each sign-in"
	}
	return "", ""
}

// responseURL returns the client's redirect URI with a response, which names the issuer as RFC 9207 describes.
func (e *endpoints) responseURL(req request, response url.Values) string {
	response.Set("iss", e.issuer)
	if req.State != "" {
		response.Set("state", req.State)
	}
	if strings.Contains(req.RedirectURI, "?") {
		return req.RedirectURI + "&" + response.Encode()
	}
	return req.RedirectURI + "?" + response.Encode()
}

func (e *endpoints) errorURL(req request, code, description string) string {
	return e.responseURL(req, url.Values{"error": {code}, "error_description": {description}})
}
