package login

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	pages = template.Must(template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(pageStyle) },
	}).Parse(pageSource))
	styleHash = sha256.Sum256([]byte(pageStyle))
)

// pagePolicy has no form-action, which browsers would also apply to the redirects that follow the form.
var pagePolicy = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) + "'"

type consentPage struct {
	Client, Publisher        string
	Server                   string
	RedirectURI, Destination string
	IsLocal                  bool
	HasDefaultScope          bool
	Scopes                   []string
	Provider                 string
	ProviderScopes           []string
	Request                  string
}

func (e *endpoints) showConsent(w http.ResponseWriter, clientID string, req request, signed string) {
	redirect, _ := url.Parse(req.RedirectURI) // It has been checked.
	page := consentPage{
		Client: req.ClientName, Server: destinationOf(e.issuer),
		RedirectURI: req.RedirectURI, Destination: destinationOf(req.RedirectURI), IsLocal: redirect.Scheme != "https" || isLoopbackHost(redirect),
		HasDefaultScope: slices.Contains(req.Scopes, defaultScope),
		Scopes:          slices.DeleteFunc(slices.Clone(req.Scopes), func(scope string) bool { return scope == defaultScope }),
		Provider:        e.provider.name, ProviderScopes: e.provider.oauth.Scopes,
		Request: signed,
	}
	if isDocumentURL(clientID) {
		page.Publisher = destinationOf(clientID)
	}
	show(w, http.StatusOK, "consent", page)
}

// destinationOf returns the part of a checked URI that says who receives it.
func destinationOf(uri string) string {
	u, _ := url.Parse(uri)
	if u.Scheme != "https" && u.Scheme != "http" {
		return u.Scheme + ":"
	}
	return u.Host
}

type problemPage struct {
	Problem, Destination string
	ReturnURL            template.URL
}

// showProblem explains why a sign-in cannot go on. Any returnURL must lead to a checked redirect URI.
func showProblem(w http.ResponseWriter, status int, problem, returnURL string) {
	page := problemPage{Problem: strings.ToUpper(problem[:1]) + problem[1:], ReturnURL: template.URL(returnURL)}
	if returnURL != "" {
		page.Destination = destinationOf(returnURL)
	}
	show(w, status, "problem", page)
}

func show[Page consentPage | problemPage](w http.ResponseWriter, status int, name string, page Page) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", pagePolicy)
	w.Header().Set("X-Frame-Options", "DENY")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	_ = pages.ExecuteTemplate(w, name, page) // It fails only if the browser has left.
}
