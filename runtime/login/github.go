package login

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/oauth2"
)

// GitHub signs users in with an OAuth app or a GitHub App. Use it with [Organization].
func GitHub(clientID, secret string, scopes ...string) Provider {
	return Provider{
		name: "GitHub", issuer: "https://github.com/login/oauth",
		clientID: clientID, secret: secret, scopes: append([]string{"read:org"}, scopes...),
		setUp: func(_ context.Context, p *provider) error {
			p.oauth.Endpoint = oauth2.Endpoint{AuthURL: p.issuer + "/authorize", TokenURL: p.issuer + "/access_token", AuthStyle: oauth2.AuthStyleInParams}
			p.identify = p.identifyOnGitHub
			return nil
		},
	}
}

func (p *provider) identifyOnGitHub(ctx context.Context, token *oauth2.Token, _ string) (User, error) {
	var account struct {
		ID          int64
		Login, Name string
	}
	if err := p.get(ctx, token, "https://api.github.com/user", &account); err != nil {
		return User{}, err
	}
	if account.ID == 0 {
		return User{}, errors.New("GitHub did not say who the user is")
	}
	// The ID is the number, since a login can be given up and taken by someone else.
	user := User{ID: strconv.FormatInt(account.ID, 10), Name: account.Name, Claims: map[string]any{"login": account.Login, "name": account.Name}}

	const pageSize, maxPages = 100, 10
	for page := 1; page <= maxPages; page++ {
		var memberships []struct {
			State        string
			Organization struct{ Login string }
		}
		url := fmt.Sprintf("https://api.github.com/user/memberships/orgs?state=active&per_page=%d&page=%d", pageSize, page)
		if err := p.get(ctx, token, url, &memberships); err != nil {
			return User{}, err
		}
		for _, membership := range memberships {
			if membership.State == "active" { // An invitation is "pending".
				user.Groups = append(user.Groups, membership.Organization.Login)
			}
		}
		if len(memberships) < pageSize {
			break
		}
	}
	return user, nil
}
