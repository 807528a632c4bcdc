package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Dial connects to the server at endpoint: by Streamable HTTP, by the older
// HTTP+SSE if that is what answers, or by WebSocket (see [WithWebSocket]). The
// context bounds connecting, not the life of the client.
//
// After a failed connection, 429 or 503, Dial and each request wait and try
// again, on a new connection if need be. A call that may have run is repeated
// only if the server lists its tool as read-only or idempotent.
func Dial(ctx context.Context, endpoint string, opts ...Option) (*Client, error) {
	c := newClient(opts)
	u, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "ws", "wss"}, u.Scheme) {
		// The error from Parse would show the URL, which may hold a secret.
		return nil, errors.New("the URL is malformed; it must start with http://, https://, ws:// or wss://, and a host")
	}
	isWebSocket := strings.HasPrefix(u.Scheme, "ws")
	if isWebSocket && c.webSocket == nil {
		return nil, errors.New("a WebSocket URL needs the option client.WithWebSocket(websocket.Transport)")
	}
	c.extractCredentials(u)
	c.dial = func(ctx context.Context) (*connection, error) {
		if isWebSocket {
			return c.dialWith(ctx, u, c.webSocket)
		}
		return c.dialHTTP(ctx, u)
	}
	err = c.retry(ctx, retryPolicy{}, func(ctx context.Context) error {
		_, err := c.connected(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// extractCredentials moves a URL's user and password to a header, and records
// the secrets that errors must not show.
func (c *Client) extractCredentials(u *url.URL) {
	if password, _ := u.User.Password(); u.User != nil && c.header.Get("Authorization") == "" {
		(&http.Request{Header: c.header}).SetBasicAuth(u.User.Username(), password)
		c.secrets.add(password)
	}
	u.User = nil
	for _, values := range c.header {
		for _, value := range values {
			c.secrets.add(value)
		}
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		_, value, _ := strings.Cut(pair, "=")
		decoded, _ := url.QueryUnescape(value)
		c.secrets.add(value)
		c.secrets.add(decoded)
	}
}

// dialHTTP tries Streamable HTTP and then falls back to HTTP+SSE, as the spec describes.
func (c *Client) dialHTTP(ctx context.Context, u *url.URL) (*connection, error) {
	conn, err := c.dialWith(ctx, u, func(endpoint string, httpClient *http.Client) mcp.Transport {
		return &streamable{mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: httpClient}}
	})
	var f *failure
	if !errors.As(err, &f) || !slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, f.status) {
		return conn, err
	}
	// An endpoint that streams something other than MCP may never send a first event.
	limited, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, sseErr := c.dialWith(limited, u, func(endpoint string, httpClient *http.Client) mcp.Transport {
		return &mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: httpClient}
	})
	if sseErr == nil || errors.Is(sseErr, errOtherOrigin) ||
		errors.As(sseErr, &f) && (f.temporary || f.status == http.StatusUnauthorized || f.status == http.StatusForbidden) {
		return conn, sseErr
	}
	return nil, err
}

func (c *Client) dialWith(ctx context.Context, u *url.URL, transport func(string, *http.Client) mcp.Transport) (conn *connection, err error) {
	ctx, a, end := startAttempt(ctx)
	defer end()
	roundTrips := &roundTripper{client: c, origin: originOf(u)}
	raw, err := transport(u.String(), &http.Client{Transport: roundTrips}).Connect(ctx)
	if err == nil {
		conn, err = c.handshake(ctx, raw, explainLoss)
	}
	switch f := a.failure.Load(); {
	case err == nil:
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case f != nil:
		connecting := *f
		connecting.mayHaveRun = false
		return nil, &connecting
	default:
		return nil, withoutURL(err)
	}
	revision := conn.session.InitializeResult().ProtocolVersion
	roundTrips.revision.Store(&revision)
	if stream, ok := raw.(*streamableConn); ok && revision < firstStatelessRevision && (c.answer != nil || c.log != nil) {
		stream.listen(ctx)
	}
	return conn, nil
}

func explainLoss(err error) error {
	return fmt.Errorf("the connection to the server was lost: %w", withoutURL(err))
}

// withoutURL removes the URL from an error, because its query may hold a secret.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
