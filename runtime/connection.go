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
	spokeNewer atomic.Bool // it has made a request of 2026-07-28 or later
	spokeOlder atomic.Bool // it has sent initialize

	// A session of the SDK belongs to the revision of its first request. A client may
	// use both kinds, as one does that gives up on server/discover and sends initialize.
	older, newer lazySDK
}

// lazySDK is a session of the SDK that is opened when first needed.
type lazySDK struct {
	open sync.Once
	conn *sdkConn // nil until it is needed, and if the connection closed before that
}

// Serve answers a request.
func (c *connection) Serve(r *transport.Request) {
	isNewer := r.Revision >= transport.Stateless
	if !isNewer && r.Method == methodInitialize {
		c.spokeOlder.Store(true)
	}
	if !c.serveFast(r) {
		if sdk := c.connectSDK(isNewer); sdk != nil {
			sdk.serve(r)
		} else {
			r.Fail(transport.ErrConnectionEnded)
		}
	}
	if isNewer {
		c.spokeNewer.Store(true)
	}
}

const methodInitialize = "initialize"

// maxNotification is the size of the largest that is read. The protocol has none near it.
const maxNotification = 64 << 10

// Receive takes a notification, or the answer to a question.
func (c *connection) Receive(from transport.Sender, m *wire.Message) {
	switch sdk := c.connectSDK(false); {
	case sdk == nil:
	case m.Response:
		if response, err := jsonrpc.DecodeMessage(m.Raw); err == nil {
			sdk.forward(response)
		}
	case len(m.Raw) <= maxNotification:
		sdk.notify(from, m)
	}
}

// Close ends the SDK's sessions, if there are any.
func (c *connection) Close() {
	for _, sdk := range []*lazySDK{&c.older, &c.newer} {
		sdk.open.Do(func() {}) // none may be opened from now on
		if sdk.conn != nil {
			c.server.dropSubscriptions(sdk.conn)
			_ = sdk.conn.Close() // always nil
		}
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

func (c *connection) sdkSession(isNewer bool) *mcp.ServerSession {
	if sdk := c.connectSDK(isNewer); sdk != nil {
		return sdk.session
	}
	return nil
}

type sdkConnKey struct{}

// sdkConnFrom returns nil for a request that did not come through the transport.
func sdkConnFrom(ctx context.Context) *sdkConn {
	sdk, _ := ctx.Value(sdkConnKey{}).(*sdkConn)
	return sdk
}

// connectSDK returns the SDK's session for a message, or nil if the connection has closed.
// A message that names no newer revision belongs to the handshake, if there was one.
func (c *connection) connectSDK(isNewer bool) *sdkConn {
	sdk := &c.older
	if isNewer || c.spokeNewer.Load() && !c.spokeOlder.Load() {
		sdk = &c.newer
	}
	sdk.open.Do(func() {
		// The session begins as it would be now if it had seen every message.
		var state mcp.ServerSessionState
		switch {
		case c.isSessionless() && !c.spokeOlder.Load():
			state.NegotiatedProtocolVersion, state.LogLevel = c.conn.PostRevision, c.logLevel()
		case sdk == &c.newer && c.spokeNewer.Load():
			state.NegotiatedProtocolVersion = transport.Stateless
		}
		if revision := state.NegotiatedProtocolVersion; revision != "" {
			state.InitializeParams = &mcp.InitializeParams{ProtocolVersion: revision}
		}
		// Only now, so that it comes before the middleware that the user has added.
		c.server.joinOnce.Do(func() { c.server.sdk.AddReceivingMiddleware(joinTransport) })
		sdk.conn = newSDKConn(c)
		ctx := context.WithValue(c.conn.Values, sdkConnKey{}, sdk.conn)
		sdk.conn.session, _ = c.server.sdk.Connect(ctx, sdk.conn, &mcp.ServerSessionOptions{State: &state}) // only sdkConn.Connect could fail
	})
	return sdk.conn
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
