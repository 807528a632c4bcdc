package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

func (e *endpoints) callback(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	state := query.Get("state")
	var p pending
	if !e.keys.cookies.decrypt(state, e.cookie(r, pendingCookie(state)), &p) || time.Now().After(p.Expires) {
		showProblem(w, http.StatusForbidden, startAgain, "")
		return
	}
	release, ok := e.holdOutgoing(r)
	if !ok {
		showProblem(w, http.StatusTooManyRequests, busyMessage, "")
		return
	}
	defer release()
	e.setCookie(w, pendingCookie(state), "")
	if query.Get("error") == "access_denied" {
		http.Redirect(w, r, e.errorURL(p.Request, "access_denied", "the user or the identity provider declined"), http.StatusSeeOther)
		return
	}

	g, user, err := e.signIn(r.Context(), p, query)
	switch {
	case errors.Is(err, errNotAllowed):
		e.log(r.Context(), "Allow refused a user", "user", user.ID, "email", user.Email, "domain", user.Domain, "tenant", user.Tenant, "groups", user.Groups)
		problem := fmt.Sprintf("the account %s is not allowed to use this server; use another, or ask the server's owner", cmp.Or(user.Email, user.Name, user.ID))
		showProblem(w, http.StatusForbidden, problem, e.errorURL(p.Request, "access_denied", err.Error()))
	case err != nil:
		problem := "signing in with " + e.provider.name + " failed (reference " + e.logFailure(r.Context(), "a sign-in failed", err) + ")"
		showProblem(w, http.StatusBadGateway, problem, e.errorURL(p.Request, "server_error", problem))
	default:
		e.server.Logger.InfoContext(r.Context(), "a user signed in", "user", user.ID, "email", user.Email,
			"client", g.Request.ClientName, "redirect", destinationOf(g.Request.RedirectURI), "address", e.server.Address(r))
		code := sign(e.keys, authorizationCode, credential{Grant: g.id}, g.expires)
		http.Redirect(w, r, e.responseURL(p.Request, url.Values{"code": {code}}), http.StatusSeeOther)
	}
}

// signIn redeems the provider's response, and stores a grant if its user is allowed.
func (e *endpoints) signIn(ctx context.Context, p pending, response url.Values) (*grant, User, error) {
	switch {
	case response.Has("iss") && response.Get("iss") != e.provider.issuer:
		return nil, User{}, fmt.Errorf("the response is from the issuer %.100q", response.Get("iss"))
	case response.Has("error"):
		return nil, User{}, fmt.Errorf("the provider answered %.40q: %.300q", response.Get("error"), response.Get("error_description"))
	}
	token, err := e.provider.exchange(ctx, response.Get("code"), p.Verifier)
	if err != nil {
		return nil, User{}, err
	}
	user, err := e.provider.identify(ctx, token, p.Nonce)
	if err != nil {
		return nil, User{}, err
	}
	g := &grant{id: rand.Text(), owner: digest(e.config.Resource + " " + user.ID), expires: time.Now().Add(codeTime), Request: p.Request, Upstream: token}
	g.Request.State = ""
	if err := e.admit(g, user); err != nil {
		return nil, user, err
	}
	return g, user, e.grants.add(ctx, g)
}

// logRate keeps strangers from flooding the log. Each message has its own allowance.
var logRate = rate.Limit{Calls: 60, Per: time.Minute}

func (e *endpoints) log(ctx context.Context, message string, args ...any) {
	if e.rates.Take(rate.Key{Name: message}, logRate, time.Now()) == 0 {
		e.server.Logger.WarnContext(ctx, message, args...)
	}
}

// logFailure logs an error that the client must not see, and returns a reference to show in its place.
func (e *endpoints) logFailure(ctx context.Context, message string, err error) (reference string) {
	reference = rand.Text()[:8]
	e.log(ctx, message, "error", err, "reference", reference)
	return reference
}
