package rest

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Credential returns a token or a key. It is called for each request with the context of the tool's
// call, so it can refresh a token or choose the caller's own. A nil Credential is none.
type Credential func(ctx context.Context) (string, error)

// Secret returns a Credential that never changes, or nil if secret is empty.
func Secret(secret string) Credential {
	if strings.TrimSpace(secret) == "" {
		return nil
	}
	return func(context.Context) (string, error) { return secret, nil }
}

// Scheme is a credential and its place in a request.
type Scheme struct {
	in         Location
	name       string
	prefix     string
	credential Credential
}

const basicPrefix = "Basic "

// Bearer sends a token in the Authorization header.
func Bearer(token Credential) Scheme { return Scheme{Header, "Authorization", "Bearer ", token} }

// Basic sends a credential of the form user:password in the Authorization header.
func Basic(login Credential) Scheme { return Scheme{Header, "Authorization", basicPrefix, login} }

// HeaderKey sends an API key in a header.
func HeaderKey(name string, key Credential) Scheme { return Scheme{Header, name, "", key} }

// QueryKey sends an API key in the query.
func QueryKey(name string, key Credential) Scheme { return Scheme{Query, name, "", key} }

// CookieKey sends an API key in a cookie.
func CookieKey(name string, key Credential) Scheme { return Scheme{cookie, name, "", key} }

// authenticate adds the first set of credentials that is complete, and returns the secrets that it sent.
func authenticate(req *http.Request, security [][]Scheme) (sent secrets, err error) {
	i := slices.IndexFunc(security, func(schemes []Scheme) bool {
		return !slices.ContainsFunc(schemes, func(s Scheme) bool { return s.credential == nil })
	})
	if i < 0 {
		return nil, nil
	}
	for _, s := range security[i] {
		secret, err := s.credential(req.Context())
		if err != nil {
			return nil, fmt.Errorf("rest: cannot get the credential for %s: %w", s.name, err)
		}
		secret = strings.TrimSpace(secret) // one that was read from a file ends in a newline
		if s.prefix == basicPrefix {
			secret = base64.StdEncoding.EncodeToString([]byte(secret))
		}
		switch s.in {
		case Header:
			req.Header.Set(s.name, s.prefix+secret)
		case Query:
			req.URL.RawQuery = strings.TrimPrefix(req.URL.RawQuery+"&"+escape(s.name)+"="+escape(secret), "&")
		default:
			req.AddCookie(&http.Cookie{Name: s.name, Value: secret}) //nolint:gosec // a request's cookie has no attributes
		}
		sent = append(append(sent, secret), secretsIn(s.prefix+secret)...)
	}
	return sent, nil
}
