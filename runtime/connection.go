package runtime

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// handler is a [Server] as the transport sees it.
type handler struct{ *Server }

func (h handler) Open(conn *transport.Conn) transport.Receiver {
	return &connection{server: h.Server, conn: conn}
}

func (h handler) NeedsSessions() bool {
	if h.config.sessions != nil {
		return *h.config.sessions
	}
	return h.registry.Load().needsSessions
}

// connection receives the messages of one client. It answers what it can on the
// fast path, and gives the rest to a session of the SDK, which it opens when first needed.
type connection struct {
	server *Server
	conn   *transport.Conn

	// Copies of what the client has told the SDK, which the fast path needs too.
	handshake  atomic.Pointer[mcp.InitializeParams]
	askedLevel atomic.Pointer[logLevel]
	spokeNewer atomic.Bool // it has made a request of 2026-07-28 on the fast path

	open sync.Once
	sdk  *sdkConn // nil until it is needed, and if the connection closed before that
}

// Serve answers a request.
func (c *connection) Serve(r *transport.Request) {
	if c.serveFast(r) {
		if r.Revision != "" {
			c.spokeNewer.Store(true)
		}
	} else if sdk := c.connectSDK(r.Method); sdk != nil {
		sdk.serve(r)
	} else {
		r.Fail(transport.ErrConnectionEnded)
	}
}

// maxNotification is the size of the largest that is read. The protocol has none near it.
const maxNotification = 64 << 10

// Receive takes a notification, or the answer to a question.
func (c *connection) Receive(from transport.Sender, m *wire.Message) {
	switch sdk := c.connectSDK(m.Method); {
	case sdk == nil:
	case m.Response:
		if response, err := jsonrpc.DecodeMessage(m.Raw); err == nil {
			sdk.forward(response)
		}
	case len(m.Raw) <= maxNotification:
		sdk.notify(from, m)
	}
}

// Close ends the SDK's session, if there is one.
func (c *connection) Close() {
	c.open.Do(func() {}) // none may be opened from now on
	if c.sdk != nil {
		c.server.dropSubscriptions(c.sdk)
		_ = c.sdk.Close() // always nil
	}
}

// revisionOf returns the revision in which the fast path can answer m, if there is one.
func (c *connection) revisionOf(m *wire.Message) (revision string, ok bool) {
	if m.Revision != "" {
		return m.Revision, m.Revision == transport.Stateless
	}
	if handshake := c.handshake.Load(); handshake != nil {
		return handshake.ProtocolVersion, true
	}
	return c.conn.PostRevision, c.conn.PostRevision != ""
}

// isSessionless reports an older client over HTTP without a session. Nothing can
// reach it but the replies to its requests, and their progress.
func (c *connection) isSessionless() bool {
	return c != nil && c.conn.PostRevision != "" && c.conn.PostRevision < transport.Stateless
}

// logLevel returns the level that an older client wants, or "" for none.
func (c *connection) logLevel() logLevel {
	if level := c.askedLevel.Load(); level != nil {
		return *level
	} else if c.isSessionless() {
		return "info"
	}
	return ""
}

func (c *connection) sdkSession() *mcp.ServerSession {
	if sdk := c.connectSDK(""); sdk != nil {
		return sdk.session
	}
	return nil
}

type connectionKey struct{}

// connectionFrom returns nil for a request that did not come through the transport.
func connectionFrom(ctx context.Context) *connection {
	c, _ := ctx.Value(connectionKey{}).(*connection)
	return c
}

// connectSDK returns the SDK's side of the connection, or nil if it has closed.
func (c *connection) connectSDK(method string) *sdkConn {
	c.open.Do(func() {
		// The session begins as it would be now if it had seen every message.
		var state mcp.ServerSessionState
		switch {
		case c.isSessionless() && method != "initialize":
			state.NegotiatedProtocolVersion, state.LogLevel = c.conn.PostRevision, c.logLevel()
		case c.spokeNewer.Load():
			state.NegotiatedProtocolVersion = transport.Stateless
		}
		if revision := state.NegotiatedProtocolVersion; revision != "" {
			state.InitializeParams = &mcp.InitializeParams{ProtocolVersion: revision}
		}
		// Only now, so that it comes before the middleware that the user has added.
		c.server.joinOnce.Do(func() { c.server.sdk.AddReceivingMiddleware(joinTransport) })
		c.sdk = newSDKConn(c.conn)
		ctx := context.WithValue(c.conn.Values, connectionKey{}, c)
		c.sdk.session, _ = c.server.sdk.Connect(ctx, c.sdk, &mcp.ServerSessionOptions{State: &state}) // only sdkConn.Connect could fail
	})
	return c.sdk
}

// remember notes what a request that the SDK has accepted says of the client. c may be nil.
func (c *connection) remember(params mcp.Params) {
	if c == nil {
		return
	}
	switch params := params.(type) {
	case *mcp.InitializeParams:
		c.handshake.Store(params)
	case *setLevelParams:
		c.askedLevel.Store(new(params.Level))
	}
}
