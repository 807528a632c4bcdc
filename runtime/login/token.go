package login

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

type tokenResponse struct {
	TokenType    string `json:"token_type"`
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token"`
	ExpiresIn    int    `json:"expires_in"`
	// Scope is sent even if it is empty. Without it, a client assumes that it has all that it asked for.
	Scope oidc.SpaceDelimitedArray `json:"scope"`
}

func (e *endpoints) token(ctx context.Context, req tokenRequest) (*tokenResponse, error) {
	// Many OAuth libraries name no resource here. That is safe, since a grant is for this server alone.
	if !e.areOurs(req.Values["resource"]) {
		return nil, oidc.ErrInvalidTarget().WithDescription("the resource must be %s", e.config.Resource)
	}
	switch oidc.GrantType(req.Get("grant_type")) {
	case oidc.GrantTypeCode:
		return e.exchangeCode(ctx, req)
	case oidc.GrantTypeRefreshToken:
		return e.refresh(ctx, req)
	case "":
		return nil, oidc.ErrInvalidRequest().WithDescription("the request names no grant_type")
	}
	return nil, oidc.ErrUnsupportedGrantType().WithDescription("the grant_type must be authorization_code or refresh_token")
}

var codeVerifier = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`)

func (e *endpoints) exchangeCode(ctx context.Context, req tokenRequest) (*tokenResponse, error) {
	code, g, err := e.findGrant(ctx, authorizationCode, req.Get("code"), req.client)
	switch verifier := req.Get("code_verifier"); {
	case err != nil:
		return nil, err
	case req.Has("redirect_uri") && req.Get("redirect_uri") != g.Request.RedirectURI: // OAuth 2.1 lets a client leave it out.
		return nil, oidc.ErrInvalidGrant().WithDescription("the redirect_uri is not that of the authorization request")
	case !codeVerifier.MatchString(verifier) || oidc.NewSHACodeChallenge(verifier) != g.Request.Challenge:
		return nil, oidc.ErrInvalidGrant().WithDescription("the code_verifier does not match the code_challenge")
	}
	return e.redeem(ctx, code, g, nil)
}

func (e *endpoints) refresh(ctx context.Context, req tokenRequest) (*tokenResponse, error) {
	token, g, err := e.findGrant(ctx, refreshToken, req.Get("refresh_token"), req.client)
	if err != nil {
		return nil, err
	}
	return e.redeem(ctx, token, g, parseScopes(req.Get("scope")))
}

// revoke ends the whole grant. As RFC 7009 asks, a token that is not good is no error.
func (e *endpoints) revoke(ctx context.Context, req tokenRequest) (struct{}, error) {
	if !req.Has("token") {
		return struct{}{}, oidc.ErrInvalidRequest().WithDescription("the request names no token")
	}
	for _, purpose := range []string{refreshToken, accessToken} {
		_, g, err := e.findGrant(ctx, purpose, req.Get("token"), req.client)
		if err == nil {
			err = e.grants.end(ctx, g.id)
		}
		if !errors.Is(err, oidc.ErrInvalidGrant()) {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}

func (e *endpoints) findGrant(ctx context.Context, purpose, text, client string) (credential, *grant, error) {
	if text == "" {
		return credential{}, nil, oidc.ErrInvalidRequest().WithDescription("the request names no %s", purpose)
	}
	invalid := oidc.ErrInvalidGrant().WithDescription("the %s is unknown, expired, revoked or another client's; sign in again", purpose)
	c, err := openSigned[credential](e.keys, purpose, text)
	if err != nil {
		return c, nil, invalid
	}
	g, err := e.grants.get(ctx, c.Grant)
	if errors.Is(err, errEnded) || err == nil && g.Request.Client != client {
		return c, nil, invalid
	}
	return c, g, err
}

// redeem uses up a code or a refresh token of a grant, and issues new tokens.
func (e *endpoints) redeem(ctx context.Context, c credential, found *grant, narrowTo []string) (*tokenResponse, error) {
	g, err := e.grants.update(ctx, found.id, func(changing context.Context, g *grant) error {
		switch {
		case c.Generation != g.Generation: // Two parties have it, and we cannot tell which is the thief.
			return fmt.Errorf("%w: a code or refresh token was used twice", errEnded)
		case time.Now().Before(g.StepUpUntil):
			g.StepUpUntil = time.Time{}
			return oidc.ErrInvalidGrant().WithDescription("a refresh cannot add the scope that was just asked for; sign in again")
		case c.Generation > 0:
			if e.rates.Take(rate.Key{Kind: "refresh", Caller: g.owner}, outgoingRate, time.Now()) > 0 {
				return fmt.Errorf("the user %q refreshes too often", g.User.ID)
			}
			if err := e.askProvider(changing, g); err != nil {
				return err
			}
		}
		if ctx.Err() != nil { // The client has left, and will try again with the same token.
			return ctx.Err()
		}
		g.Generation, g.expires = g.Generation+1, time.Now().Add(idleTime)
		return nil
	})
	if errors.Is(err, errEnded) {
		e.log(ctx, "a sign-in ended", "user", found.User.ID, "client", found.Request.ClientName, "reason", err)
		return nil, oidc.ErrInvalidGrant().WithDescription("the sign-in has ended; sign in again")
	} else if err != nil {
		return nil, err
	}
	return e.issue(g, narrowTo), nil
}

// issue returns the tokens of g's generation. If narrowTo has any scopes, the access token gets no others.
func (a *Auth) issue(g *grant, narrowTo []string) *tokenResponse {
	scopes := a.grantable(g.Allowed, g.Request.Scopes)
	if len(narrowTo) > 0 {
		scopes = a.grantable(scopes, narrowTo)
	}
	expires := time.Now().Add(a.config.TokenLifetime)
	response := &tokenResponse{
		TokenType:    oidc.BearerToken,
		AccessToken:  sign(a.keys, accessToken, credential{Grant: g.id, Generation: g.Generation, Scopes: scopes, Expires: expires.UnixMilli()}, expires),
		RefreshToken: sign(a.keys, refreshToken, credential{Grant: g.id, Generation: g.Generation}, g.expires),
		ExpiresIn:    int(a.config.TokenLifetime / time.Second),
		Scope:        scopes,
	}
	// Clients compare the scope with what they asked for.
	if slices.Contains(g.Request.Scopes, defaultScope) && (len(narrowTo) == 0 || slices.Contains(narrowTo, defaultScope)) {
		response.Scope = append(response.Scope, defaultScope)
	}
	return response
}
