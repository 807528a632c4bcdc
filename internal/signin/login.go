package signin

import (
	"cmp"
	"context"
	"encoding/json"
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
		if len(req.Scopes) > 0 && earlier.Issuer == cmp.Or(transport.metadata.Issuer, earlier.Issuer) {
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
		r.Resource, r.RevocationURL = u.Query().Get("resource"), transport.metadata.RevocationEndpoint
		// For an issuer without metadata, the SDK appends /authorize to its URL.
		r.Issuer = cmp.Or(transport.metadata.Issuer, u.Scheme+"://"+u.Host+strings.TrimSuffix(u.Path, "/authorize"))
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
	if err := handler.Authorize(ctx, &http.Request{URL: s.publishedURL(ctx, config.Client, req.Challenge)}, refusal); err != nil {
		switch found := transport.metadata; {
		case r.Resource != "": // It got as far as the browser.
		case !strings.HasPrefix(s.url.String(), transport.resource):
			err = fmt.Errorf("the server says that its URL is %.200q; if you trust that one, use it", transport.resource)
		case found.Issuer != "" && found.RegistrationEndpoint == "" && r.Named.ID == "":
			err = errors.Join(err, ErrNeedsClient)
		}
		return "", err
	}

	scopes, _ = r.Token.Extra("scope").(string)
	return scopes, s.replace(ctx, r)
}

// publishedURL returns the URL in the metadata that a challenge points to, if that is another spelling of
// the server's own or lacks only its query. The SDK ignores metadata that does not match to the letter.
func (s *Server) publishedURL(ctx context.Context, client *http.Client, challenge string) *url.URL {
	var metadata oauthex.ProtectedResourceMetadata
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, challengeParam(challenge, "resource_metadata"), nil)
	if err != nil {
		return s.url
	}
	if resp, err := client.Do(req); err == nil {
		_ = json.NewDecoder(resp.Body).Decode(&metadata) // The SDK reports what is wrong with it.
		resp.Body.Close()
	}
	published, err := url.Parse(metadata.Resource)
	if err != nil || endpointOf(published) != endpointOf(s.url) || published.RawQuery != "" && published.RawQuery != s.url.RawQuery {
		return s.url
	}
	return published
}

// replace stores r, and revokes the sign-in that it replaces, which Logout could no longer reach. It leaves
// one of the same client alone, since some issuers would revoke the new tokens with it.
func (s *Server) replace(ctx context.Context, r record) error {
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	earlier, _ := s.read() // A damaged file has no tokens.
	if err := s.write(r); err != nil {
		return err
	}
	if earlier.Token != nil && earlier.ClientID != r.ClientID {
		_ = s.revoke(ctx, earlier) // The new sign-in is good either way.
	}
	return nil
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

// challengeParam returns the first value that a WWW-Authenticate header has for a parameter, or "".
func challengeParam(header, name string) (value string) {
	challenges, _ := oauthex.ParseWWWAuthenticate([]string{header}) // A malformed one has none.
	for _, c := range challenges {
		value = cmp.Or(value, c.Params[name])
	}
	return value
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
