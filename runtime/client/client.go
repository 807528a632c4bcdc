// Package client connects to any MCP server, as a child process or at a URL.
// Generated typed clients and the mcpgen command are built on it.
//
// The package wraps go-sdk's client. It adds typed calls, retries that never
// repeat a side effect, and errors that name their cause. Schemas and results
// keep the server's key order and every digit of their numbers.
package client

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	*options
	// dial replaces a broken connection. It is nil unless the client came from Dial.
	dial    func(context.Context) (*connection, error)
	dialing chan struct{} // a lock that can be waited for with a context
	conn    atomic.Pointer[connection]
	secrets secrets

	lifetime context.Context // ends with Close
	end      context.CancelFunc

	lastProgressToken atomic.Int64
	progressContexts  sync.Map // maps each progress token to the context of its request
}

var (
	errClosed   = errors.New("the client is closed")
	errProtocol = errors.New("the server's reply breaks the protocol")
)

func newClient(opts []Option) *Client {
	c := &Client{options: newOptions(opts), dialing: make(chan struct{}, 1)}
	c.lifetime, c.end = context.WithCancel(context.Background())
	return c
}

// Connect connects over any transport of the SDK, such as an in-memory one. The
// client does not reconnect or retry. The context bounds connecting, not the
// life of the client.
func Connect(ctx context.Context, transport mcp.Transport, opts ...Option) (*Client, error) {
	c := newClient(opts)
	raw, err := transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := c.handshake(ctx, raw, explainLoss)
	if err != nil {
		return nil, err
	}
	c.conn.Store(conn)
	return c, nil
}

// Close ends the connection. If the server is a child process, Close waits for it to exit.
func (c *Client) Close() error {
	c.end()
	c.dialing <- struct{}{}
	defer func() { <-c.dialing }()
	return c.conn.Load().close()
}

// Server returns the name, capabilities and instructions that the server sent on connecting.
func (c *Client) Server() *mcp.InitializeResult { return c.conn.Load().session.InitializeResult() }

// connected returns the current connection, after replacing it if it is broken.
func (c *Client) connected(ctx context.Context) (*connection, error) {
	select {
	case c.dialing <- struct{}{}:
		defer func() { <-c.dialing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	old := c.conn.Load()
	switch {
	case c.lifetime.Err() != nil:
		return nil, errClosed
	case c.dial == nil || old != nil && !old.broken.Load():
		return old, nil
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	c.conn.Store(conn)
	if old != nil {
		go old.close() // Closing waits for its remaining requests.
	}
	return conn, nil
}

// whileOpen returns a context that also ends with Close.
func (c *Client) whileOpen(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(c.lifetime, cancel)
	return ctx, func() { stop(); cancel() }
}
