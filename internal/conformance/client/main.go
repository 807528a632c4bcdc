// Client is what the official conformance suite runs for its auth/* scenarios. It does what a
// user of the command does: it calls with the stored tokens, and signs in when it is told to.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/auth/extauth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpgen/mcpgen/internal/signin"
	"github.com/mcpgen/mcpgen/runtime/client"
)

const (
	// documentURL is the client ID that the suite expects. Nothing fetches it.
	documentURL = "https://conformance-test.local/client-metadata.json"
	maxSignIns  = 3
)

func main() {
	if err := run(context.Background(), os.Args[len(os.Args)-1]); err != nil {
		log.Fatal(err)
	}
}

// credentials are those of a client that the scenario has registered, if it has.
type credentials struct {
	ID     string `json:"client_id"`
	Secret string `json:"client_secret"`
}

func run(ctx context.Context, url string) error {
	var known credentials
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("MCP_CONFORMANCE_CONTEXT"), "{}")), &known); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "mcpgen-logins-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	var tokens oauth2.TokenSource
	for signIns := 0; ; signIns++ {
		err := call(ctx, url, tokens)
		refusal, ok := errors.AsType[*client.StatusError](err)
		if !ok || refusal.Challenge == "" || signIns == maxSignIns {
			return err
		}
		if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "auth/client-credentials-basic" {
			tokens, err = signInAsProgram(ctx, url, known, refusal.Challenge)
		} else {
			tokens, err = signInAsUser(ctx, dir, url, known, refusal.Challenge)
		}
		if err != nil {
			return err
		}
	}
}

func call(ctx context.Context, url string, tokens oauth2.TokenSource) error {
	c, err := client.Dial(ctx, url, client.WithTokenSource(tokens))
	if err != nil {
		return err
	}
	defer c.Close()
	if _, err := c.Tools(ctx); err != nil {
		return err
	}
	_, err = c.Call(ctx, "test-tool", nil)
	return err
}

func signInAsUser(ctx context.Context, dir, url string, known credentials, challenge string) (oauth2.TokenSource, error) {
	server, err := signin.FindIn(dir, url)
	if err != nil {
		return nil, err
	}
	_, err = server.Login(ctx, signin.Request{
		Challenge: challenge, Scopes: signin.MissingScopes(challenge),
		Client: signin.Client{ID: cmp.Or(known.ID, documentURL), Secret: known.Secret},
		Open: func(url string) { // The suite's issuer redirects at once.
			resp, err := http.Get(url)
			if err != nil {
				log.Fatal(err)
			}
			resp.Body.Close()
		},
	})
	if err != nil {
		return nil, err
	}
	return server.Tokens()
}

// signInAsProgram makes a token source with the SDK, as the user of a typed client can.
func signInAsProgram(ctx context.Context, url string, known credentials, challenge string) (oauth2.TokenSource, error) {
	handler, err := extauth.NewClientCredentialsHandler(&extauth.ClientCredentialsHandlerConfig{
		Credentials: &oauthex.ClientCredentials{ClientID: known.ID, ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: known.Secret}},
	})
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return nil, err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": {challenge}}, Body: http.NoBody}
	if err := handler.Authorize(ctx, req, refusal); err != nil {
		return nil, err
	}
	return handler.TokenSource(ctx)
}
