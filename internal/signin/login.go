package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// Client is how the command is known to an issuer. With the zero Client, it registers itself.
type Client struct {
	// ID is one that the issuer has given out, or the URL of a Client ID Metadata Document.
	ID     string `json:"id,omitempty"`
	Secret string `json:"secret,omitempty"`
	// Port is that of the redirect URI, http://127.0.0.1:PORT/callback. Zero means any.
	Port int `json:"port,omitempty"`
}

// Request is what a sign-in needs.
type Request struct {
	// Challenge is the WWW-Authenticate header of the server's refusal, if there was one.
	Challenge string
	// Scopes are asked for besides those that the server names, and those of the present sign-in.
	Scopes []string
	Client Client
	// Open takes the user to a URL in their browser.
	Open func(url string)
}

// Login signs in, and stores the tokens. It returns the scopes that they have, if the issuer says.
func (s *Server) Login(ctx context.Context, req Request) (scopes string, err error) {
	earlier, err := s.read()
	if err != nil && !errors.Is(err, errDamaged) {
		return "", err
	}
	r, issuer := record{Named: req.Client}, ""
	if req.Client.ID == "" && earlier.Named.ID != "" {
		r.Named, issuer = earlier.Named, earlier.Issuer // Its secret must go to no other issuer.
		r.Named.Port = cmp.Or(req.Client.Port, r.Named.Port)
	}
	callback, err := listen(r.Named.Port)
	if err != nil {
		return "", err
	}
	defer callback.close()

	transport := &issuerTransport{server: s}
	config := r.Named.config(callback.url, issuer)
	config.Client = &http.Client{Transport: transport, Timeout: requestTimeout}
	config.ScopeFilter = func(named []string) []string {
		if len(req.Scopes) > 0 && earlier.Issuer == transport.metadata.Issuer {
			named = slices.Concat(named, earlier.Scopes)
		}
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(named, req.Scopes))))
	}
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		u, err := url.Parse(args.URL)
		if err != nil {
			return nil, err
		}
		if err := s.checkURL(u); err != nil {
			return nil, err
		}
		r.Resource, r.Issuer, r.RevocationURL = u.Query().Get("resource"), transport.metadata.Issuer, transport.metadata.RevocationEndpoint
		return callback.await(ctx, u.Query().Get("state"), transport.metadata, func() { req.Open(args.URL) })
	}
	config.NewTokenSource = func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		r.TokenURL, r.AuthStyle, r.ClientID, r.ClientSecret = c.Endpoint.TokenURL, c.Endpoint.AuthStyle, c.ClientID, c.ClientSecret
		r.Scopes, r.Token = c.Scopes, token
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return "", err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": {cmp.Or(req.Challenge, "Bearer")}}, Body: http.NoBody}
	if err := handler.Authorize(ctx, &http.Request{URL: s.url}, refusal); err != nil {
		switch found := transport.metadata; {
		case r.Resource != "": // It got as far as the browser.
		case !strings.HasPrefix(s.url.String(), transport.resource):
			err = fmt.Errorf("the server says that its URL is %.200q; if you trust that one, use it", transport.resource)
		case found.Issuer != "" && found.RegistrationEndpoint == "" && r.Named.ID == "":
			err = errors.Join(err, ErrNeedsClient)
		}
		return "", err
	}

	unlock, err := s.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	scopes, _ = r.Token.Extra("scope").(string)
	return scopes, s.write(r)
}

// ErrNeedsClient is part of the error for an issuer that only knows clients that someone has set up.
var ErrNeedsClient = errors.New("the issuer does not let clients register themselves")

// config returns the ways in which c can identify itself. If issuer is set, c's ID and secret are for that one alone.
func (c Client) config(redirectURL, issuer string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirectURL, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcpgen", RedirectURIs: []string{redirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
	}
	switch {
	case strings.HasPrefix(c.ID, "https://"):
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: c.ID}
	case c.ID != "":
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: c.ID, Issuer: issuer}
		if c.Secret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: c.Secret}
		}
	}
	return config
}

// MissingScopes returns the scopes that a challenge asks for, if it refuses a token for lack of them.
func MissingScopes(challenge string) []string {
	challenges, _ := oauthex.ParseWWWAuthenticate([]string{challenge}) // A malformed one asks for none.
	for _, c := range challenges {
		if c.Params["error"] == "insufficient_scope" {
			return strings.Fields(c.Params["scope"])
		}
	}
	return nil
}
