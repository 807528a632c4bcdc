package login

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/oauth2"

	"github.com/mcpgen/mcpgen/runtime"
)

// Upstream returns the provider's access tokens for the user whose call or task ctx
// belongs to, and refreshes them as needed. Use it to call the provider's API as that user:
//
//	client := oauth2.NewClient(ctx, login.Upstream(ctx))
//
// Its Token method fails if the caller has not signed in, or the sign-in has ended.
// Those errors are safe to show. Never return a token from a tool.
func Upstream(ctx context.Context) oauth2.TokenSource { return upstreamSource{ctx} }

type authKey struct{}

type upstreamSource struct{ ctx context.Context }

func (s upstreamSource) Token() (*oauth2.Token, error) {
	a, _ := s.ctx.Value(authKey{}).(*Auth)
	caller := runtime.CallerFrom(s.ctx)
	if a == nil || caller.Claims[grantClaim] == nil {
		return nil, runtime.Errorf("this needs a user who has signed in to the server over HTTP")
	}
	g, err := a.grantOf(s.ctx, caller)
	if err == nil && !g.Upstream.Valid() {
		g, err = a.grants.update(s.ctx, g.id, func(ctx context.Context, g *grant) error {
			if g.Upstream.Valid() { // Another call has refreshed it.
				return nil
			}
			return a.askProvider(ctx, g)
		})
	}
	if errors.Is(err, errEnded) {
		return nil, errSignInAgain
	} else if err != nil {
		return nil, fmt.Errorf("login: getting the user's token for %s: %w", a.provider.name, err)
	}
	return &oauth2.Token{AccessToken: g.Upstream.AccessToken, TokenType: g.Upstream.TokenType, Expiry: g.Upstream.Expiry}, nil
}
