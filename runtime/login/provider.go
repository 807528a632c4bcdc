package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// Provider is an identity provider, and this server's registration with it.
// Each function that returns one takes any further scopes that [Upstream] needs.
type Provider struct {
	name, issuer     string
	clientID, secret string
	scopes           []string
	// setUp fills in the endpoints, and the way to find out who a token's user is.
	setUp func(context.Context, *provider) error
}

// provider is a Provider that is ready for use.
type provider struct {
	name, issuer string
	oauth        oauth2.Config
	params       []oauth2.AuthCodeOption
	client       *http.Client
	// identify returns a token's user. nonce is "" if the token does not come from a sign-in.
	identify func(ctx context.Context, token *oauth2.Token, nonce string) (User, error)
	// usesIDTokens is set if only a new token brings news of the user.
	usesIDTokens bool
}

const providerTimeout = 10 * time.Second

// errSignedOut means that the provider no longer vouches for the user. Any other
// error from a provider may be temporary.
var errSignedOut = errors.New("the identity provider has ended the sign-in")

func (p Provider) connect(ctx context.Context, transport http.RoundTripper, callback string) (*provider, error) {
	ready := &provider{
		name: p.name, issuer: p.issuer,
		oauth: oauth2.Config{
			ClientID: strings.TrimSpace(p.clientID), ClientSecret: strings.TrimSpace(p.secret),
			RedirectURL: callback, Scopes: slices.Clone(p.scopes),
		},
		client: &http.Client{Transport: transport, Timeout: providerTimeout, CheckRedirect: refuseRedirects},
	}
	return ready, p.setUp(ctx, ready)
}

func refuseRedirects(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func (p *provider) signInURL(state, verifier, nonce string) string {
	params := append(slices.Clone(p.params), oauth2.S256ChallengeOption(verifier))
	if p.usesIDTokens {
		params = append(params, oauth2.SetAuthURLParam("nonce", nonce))
	}
	return p.oauth.AuthCodeURL(state, params...)
}

func (p *provider) exchange(ctx context.Context, code, verifier string) (*oauth2.Token, error) {
	token, err := p.oauth.Exchange(context.WithValue(ctx, oauth2.HTTPClient, p.client), code, oauth2.VerifierOption(verifier))
	return token, withoutBody(err)
}

// renew returns a token by which identify learns what the provider says of the user now.
func (p *provider) renew(ctx context.Context, old *oauth2.Token) (*oauth2.Token, error) {
	switch {
	case old.Valid() && (old.RefreshToken == "" || !p.usesIDTokens):
		return old, nil
	case old.RefreshToken == "":
		return nil, fmt.Errorf("%w: its token has expired, and it gave no refresh token", errSignedOut)
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, p.client)
	token, err := p.oauth.TokenSource(ctx, &oauth2.Token{RefreshToken: old.RefreshToken}).Token()
	return token, withoutBody(err)
}

// withoutBody keeps only the status and code of a token endpoint's error, since its body may quote a token.
func withoutBody(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return err
	}
	err = fmt.Errorf("the provider's token endpoint answered %d %.40q", refusal.Response.StatusCode, refusal.ErrorCode)
	if slices.Contains([]string{"invalid_grant", "interaction_required", "access_denied", "bad_refresh_token"}, refusal.ErrorCode) {
		return fmt.Errorf("%w: %w", errSignedOut, err)
	}
	return err
}

// get reads JSON from the provider's API as the token's user.
func (p *provider) get(ctx context.Context, token *oauth2.Token, url string, result any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + token.AccessToken}, "Accept": {"application/json"}}
	resp, err := p.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusUnauthorized {
		return fmt.Errorf("%w: %s answered 401", errSignedOut, url)
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d", url, resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, 4<<20))
	if err != nil {
		return err
	}
	return decodeJSON(body, result)
}
