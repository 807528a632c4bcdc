package target

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpgen/mcpgen/internal/shellwords"
	"github.com/mcpgen/mcpgen/internal/signin"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// login returns the user's sign-in to the target. It is nil if the target cannot have one, or has other credentials.
func (t *Target) login() *signin.Server {
	u, err := url.Parse(strings.TrimSpace(t.Name))
	if header, _ := t.Header(); !t.IsURL() || err != nil || u.User != nil || header.Get("Authorization") != "" {
		return nil
	}
	server, _ := signin.Find(t.Name) // If it fails, `mcpgen login` would too.
	return server
}

// dial connects to the target's URL, with the tokens of `mcpgen login` if there are any.
func (t *Target) dial(ctx context.Context, opts []client.Option) (*client.Client, error) {
	server := t.login()
	if server == nil {
		return client.Dial(ctx, t.Name, opts...)
	}
	tokens, err := server.Tokens()
	if errors.Is(err, signin.ErrSignedOut) {
		return client.Dial(ctx, t.Name, opts...)
	} else if err != nil {
		return nil, err
	}
	opts = append(opts, client.WithTokenSource(tokens))
	c, err := client.Dial(ctx, t.Name, opts...)
	// A token may not say when it expires, and the clocks may differ.
	if refusal := refusalOf(err); refusal.Status == http.StatusUnauthorized && tokens.Renew() == nil {
		return client.Dial(ctx, t.Name, opts...)
	}
	return c, err
}

// refusalOf returns the HTTP status in err, or the zero StatusError.
func refusalOf(err error) client.StatusError {
	if refusal, ok := errors.AsType[*client.StatusError](err); ok {
		return *refusal
	}
	return client.StatusError{}
}

// Challenge returns the WWW-Authenticate header with which the target refuses a caller without a token, or "".
func (t *Target) Challenge(ctx context.Context) (string, error) {
	opts, err := t.options()
	if err != nil {
		return "", err
	}
	c, err := client.Dial(ctx, t.Name, opts...)
	if err == nil {
		defer c.Close()
		_, err = c.Lists(ctx)
	}
	if refusal := refusalOf(err); refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden {
		return refusal.Challenge, nil
	}
	return "", err
}

// withLoginAdvice adds to err the command that would get the token that the server wants.
func (t *Target) withLoginAdvice(err error) error {
	refusal := refusalOf(err)
	if refusal.Status == http.StatusUnauthorized && t.Headers == nil {
		err = fmt.Errorf("%w; --header adds it", err)
	}
	if err == nil || t.login() == nil {
		return err
	}
	address := strings.TrimSpace(t.Name)
	if strings.Contains(address, "?") { // A query may hold a secret.
		address = "URL"
	}
	switch scopes := signin.MissingScopes(refusal.Challenge); {
	case len(scopes) > 0:
		return fmt.Errorf("%w\nTo ask for it, run: %s", err, shellwords.Join("mcpgen", "login", address, "--scope", strings.Join(scopes, " ")))
	case strings.Contains(refusal.Challenge, "resource_metadata") || errors.Is(err, signin.ErrSignedOut):
		return fmt.Errorf("%w\nTo sign in, run: %s", err, shellwords.Join("mcpgen", "login", address))
	case refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w\nIf the server uses OAuth, sign in with: %s", err, shellwords.Join("mcpgen", "login", address))
	}
	return err
}
