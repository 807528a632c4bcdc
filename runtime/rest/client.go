// Package rest sends a tool's arguments to an HTTP API, and returns the response
// as text for the model. The code that `mcpgen import` writes for an OpenAPI
// document calls it.
//
// Arguments come from a model, so none can change a request's host or route, or
// add a header. Credentials are removed from all that comes back.
package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

// DefaultMaxResponseSize is the default of [Config.MaxResponseSize].
const DefaultMaxResponseSize = 1 << 20

// Config says where and how requests are sent.
type Config struct {
	// BaseURL goes before each operation's path, as in https://api.example.com/v2. It is required.
	BaseURL string
	// HTTPClient sends the requests. The default is [http.DefaultClient].
	HTTPClient *http.Client
	// MaxResponseSize limits a response's body, in bytes after decompression.
	MaxResponseSize int64
	// Servers has the base URL for each [Operation.Server].
	Servers map[string]string
}

// Client calls one API. It is safe for concurrent use.
type Client struct {
	http     http.Client
	baseURLs map[string]string // by Operation.Server
	maxSize  int64
}

// NewClient returns a client, or an error if a URL or the size limit is not valid.
func NewClient(cfg Config) (*Client, error) {
	if cfg.MaxResponseSize < 0 {
		return nil, errors.New("rest: MaxResponseSize is negative")
	}
	c := &Client{
		http: *cmp.Or(cfg.HTTPClient, http.DefaultClient), baseURLs: map[string]string{},
		maxSize: cmp.Or(cfg.MaxResponseSize, DefaultMaxResponseSize),
	}
	c.http.CheckRedirect = limitRedirects(c.http.CheckRedirect)
	var err error
	if c.baseURLs[""], err = parseBaseURL(cfg.BaseURL); err != nil {
		return nil, fmt.Errorf("rest: BaseURL %w", err)
	}
	for server, baseURL := range cfg.Servers {
		if c.baseURLs[server], err = parseBaseURL(baseURL); err != nil {
			return nil, fmt.Errorf("rest: Servers[%q] %w", server, err)
		}
	}
	return c, nil
}

// parseBaseURL returns a URL without its final slash. Its errors do not quote the URL, which may hold a secret.
func parseBaseURL(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return "", errors.New("must be a URL that starts with https:// or http://")
	case u.User != nil || strings.ContainsAny(text, "?#"):
		return "", errors.New("must have no user name, query or fragment")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// limitRedirects follows a redirect only within one origin, since net/http would send an API key's
// header to any host. Nor does it let a write become a GET, whose success would pass for the write's.
func limitRedirects(next func(*http.Request, []*http.Request) error) func(*http.Request, []*http.Request) error {
	const maxRedirects = 10
	return func(req *http.Request, via []*http.Request) error {
		last := via[len(via)-1]
		sameOrigin := req.URL.Scheme == last.URL.Scheme && strings.EqualFold(req.URL.Host, last.URL.Host)
		keepsMeaning := req.Method == last.Method || req.Response.StatusCode == http.StatusSeeOther
		switch {
		case !sameOrigin || !keepsMeaning || len(via) >= maxRedirects:
			return http.ErrUseLastResponse
		case next != nil:
			return next(req, via)
		}
		return nil
	}
}

// Do sends one request and returns the body of a 2xx response. It takes the values from the JSON of
// args, which is nil if the operation has no arguments. An error that the model can act on is public,
// as from [runtime.Errorf].
func (c *Client) Do(ctx context.Context, op Operation, args any) (string, error) {
	baseURL, ok := c.baseURLs[op.Server]
	if !ok {
		return "", fmt.Errorf("rest: %s %s has a server of its own; set Config.Servers[%q]", op.Method, op.Path, op.Server)
	}
	req, err := newRequest(ctx, baseURL, op, args)
	if err != nil {
		return "", err
	}
	hidden, err := authenticate(req, op.Security)
	if err != nil {
		return "", err
	}
	built := req.Clone(ctx) // many transports change the request that they are given
	resp, err := c.http.Do(req)
	hidden = append(hidden, addedSecrets(built, req)...)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err // the URL may hold an API key
		}
		err = hidden.redactError(err)
		if op.Method == http.MethodGet || op.Method == http.MethodHead {
			return "", runtime.Errorf("the API did not answer: %w", err)
		}
		return "", runtime.Errorf("the API did not answer, and the request may have taken effect: %w", err)
	}
	defer resp.Body.Close()
	return c.read(resp, append(hidden, addedSecrets(built, resp.Request)...))
}
