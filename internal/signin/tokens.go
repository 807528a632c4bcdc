package signin

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// ErrSignedOut means that the user has not signed in to the server, or that the sign-in has ended.
var ErrSignedOut = errors.New("you are not signed in")

// Tokens is an [oauth2.TokenSource] for a stored sign-in. It stores each token that it renews.
type Tokens struct {
	server *Server
	mu     sync.Mutex
	token  *oauth2.Token
}

// Tokens returns the server's tokens, after renewing them if they have expired.
func (s *Server) Tokens() (*Tokens, error) {
	r, err := s.read()
	if err != nil {
		return nil, err
	}
	if r.Token == nil {
		return nil, ErrSignedOut
	}
	t := &Tokens{server: s, token: r.Token}
	if _, err := t.Token(); err != nil {
		return nil, err
	}
	return t, nil
}

// Token implements [oauth2.TokenSource].
func (t *Tokens) Token() (*oauth2.Token, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r, err := t.server.read(); err == nil && r.Token != nil { // A new sign-in may have revoked the one that t began with.
		t.token = r.Token
	}
	if !t.token.Valid() {
		if err := t.renew(); err != nil {
			return nil, err
		}
	}
	return t.token, nil
}

// Renew replaces a token that the server has refused although it has not expired.
func (t *Tokens) Renew() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.renew()
}

func (t *Tokens) renew() error {
	unlock, err := t.server.lock()
	if err != nil {
		return err
	}
	defer unlock()
	r, err := t.server.read()
	switch {
	case err != nil:
		return err
	case r.Token.Valid() && r.Token.AccessToken != t.token.AccessToken: // Another process has renewed it.
		t.token = r.Token
		return nil
	case r.Token == nil || r.Token.RefreshToken == "":
		return ErrSignedOut
	}
	if r.Token, err = t.server.refresh(r); err != nil && !errors.Is(err, ErrSignedOut) {
		return err
	}
	if err := errors.Join(err, t.server.write(r)); err != nil {
		return err
	}
	t.token = r.Token
	return nil
}

// refresh cannot be interrupted, since the new refresh token would be lost. It goes through
// package clientcredentials because oauth2.Config cannot name the resource, as MCP requires.
func (s *Server) refresh(r record) (*oauth2.Token, error) {
	config := clientcredentials.Config{
		ClientID: r.ClientID, ClientSecret: r.ClientSecret, TokenURL: r.TokenURL, AuthStyle: r.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {r.Token.RefreshToken}, "resource": {r.Resource}},
	}
	token, err := config.Token(context.WithValue(context.Background(), oauth2.HTTPClient, s.tokenClient()))
	refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case isRefusal && (refusal.ErrorCode == "invalid_grant" || refusal.ErrorCode == "invalid_client"):
		return nil, ErrSignedOut
	case isRefusal: // Its body may quote the token.
		return nil, fmt.Errorf("renewing the sign-in: the issuer answered %d %.40q", refusal.Response.StatusCode, refusal.ErrorCode)
	case err != nil:
		return nil, fmt.Errorf("renewing the sign-in: %w", err)
	}
	return token, nil
}
