package login

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// pending is a request that the user has approved. It waits in a cookie while they are at the provider.
type pending struct {
	Request         request
	Verifier, Nonce string
	Expires         time.Time
}

// maxRequestSize leaves room for the rest of a pending request in a cookie of 4,096 bytes.
const maxRequestSize = 3600

const browserCookie = "mcp-browser"

// pendingCookie has a name for each sign-in, so that several can be under way in one browser.
func pendingCookie(state string) string { return "mcp-login-" + digest(state)[:12] }

// identifyBrowser returns a secret that only this browser knows, and gives it one if need be.
func (e *endpoints) identifyBrowser(w http.ResponseWriter, r *http.Request) string {
	secret := e.cookie(r, browserCookie)
	if secret == "" {
		secret = rand.Text()
	}
	e.setCookie(w, browserCookie, secret)
	return secret
}

// consentPurpose binds a consent form to the browser that it was shown in.
func consentPurpose(browser string) string { return "consent " + browser }

const startAgain = "this sign-in has expired, is finished, or began in another browser; start again from your application, with cookies allowed"

func (e *endpoints) consent(w http.ResponseWriter, r *http.Request) {
	req, err := openSigned[request](e.keys, consentPurpose(e.cookie(r, browserCookie)), r.PostFormValue("request"))
	if err != nil {
		showProblem(w, http.StatusForbidden, startAgain, "")
		return
	}
	if r.PostFormValue("decision") != "allow" {
		http.Redirect(w, r, e.errorURL(req, "access_denied", "the user declined"), http.StatusSeeOther)
		return
	}
	// The state exists only from here on, so no link can lead past the consent page.
	state := rand.Text()
	p := pending{Request: req, Verifier: oauth2.GenerateVerifier(), Nonce: rand.Text(), Expires: time.Now().Add(stepTime)}
	e.setCookie(w, pendingCookie(state), e.keys.cookies.encrypt(state, p))
	http.Redirect(w, r, e.provider.signInURL(state, p.Verifier, p.Nonce), http.StatusSeeOther)
}

func (e *endpoints) isHTTPS() bool { return strings.HasPrefix(e.issuer, "https:") }

// cookieName adds the prefix by which browsers keep other hosts of a domain from setting a cookie.
func (e *endpoints) cookieName(name string) string {
	if e.isHTTPS() {
		return "__Host-" + name
	}
	return name
}

func (e *endpoints) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(e.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie deletes the cookie if value is "".
func (e *endpoints) setCookie(w http.ResponseWriter, name, value string) {
	cookie := &http.Cookie{
		Name: e.cookieName(name), Value: value, Path: "/", MaxAge: int(stepTime / time.Second),
		Secure: e.isHTTPS(), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
