// Sdkclient signs in to a server with go-sdk's own client, for .ci/outside/login.test.mjs.
// It prints each URL that the user must visit, reads the URL at which their browser ends,
// and prints the result of each tool that its arguments name.
//
//	sdkclient URL REDIRECT_URI TOOL...
package main

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, endpoint, redirectURI string, tools []string) error {
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "go-sdk", RedirectURIs: []string{redirectURI}},
		},
		AuthorizationCodeFetcher: visit,
		NewTokenSource: func(ctx context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			token.AccessToken, token.Expiry = "expired", time.Now() // No call works without a refresh.
			return config.TokenSource(ctx, token), nil
		},
	})
	if err != nil {
		return err
	}
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint, OAuthHandler: handler}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "go-sdk"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	for _, tool := range tools {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool})
		if err != nil {
			return err
		}
		fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	}
	return nil
}

func visit(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	fmt.Println(args.URL)
	var line string
	if _, err := fmt.Scanln(&line); err != nil {
		return nil, err
	}
	end, err := url.Parse(line)
	if err != nil {
		return nil, err
	}
	return &auth.AuthorizationResult{Code: end.Query().Get("code"), State: end.Query().Get("state"), Iss: end.Query().Get("iss")}, nil
}
