package runtime

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// sdkConn is a connection of the transport in the form that the SDK takes. It
// implements [mcp.Transport] and [mcp.Connection].
type sdkConn struct {
	owner   *connection
	conn    *transport.Conn
	session *mcp.ServerSession
	inbox   chan jsonrpc.Message
	handled chan struct{} // a notification has been handled
	closed  chan struct{}
	// unawaited is how many more bytes of notifications are passed on without waiting.
	unawaited atomic.Int64

	mu         sync.Mutex
	pending    map[jsonrpc.ID]*transport.Request // nil once it has closed
	subscribed map[string]bool                   // by URI
	kept       int                               // bytes that are charged for the first request
}

func newSDKConn(owner *connection) *sdkConn {
	return &sdkConn{
		owner: owner, conn: owner.conn,
		inbox: make(chan jsonrpc.Message), handled: make(chan struct{}, 1), closed: make(chan struct{}),
		pending: map[jsonrpc.ID]*transport.Request{},
	}
}

// serve gives the SDK a request, once its caller has been charged for the SDK's copies.
func (c *sdkConn) serve(r *transport.Request) {
	memory := 2*len(r.Raw) + 3*r.DecodedSize() + c.conn.Overhead() // the last for its goroutines
	// The SDK keeps what a client says of itself in its first request.
	isKept := c.conn.PostRevision == "" && c.session.InitializeParams() == nil
	if !r.Reserve(memory) || isKept && !c.keep(len(r.Raw)-len(r.Arguments)+3*r.DecodedSize()) {
		go r.Refuse(transport.ErrBusy) // reading must not wait for a client that does not read
		return
	}
	c.mu.Lock()
	isOpen := c.pending != nil
	if isOpen {
		c.pending[r.ID] = r
	}
	c.mu.Unlock()
	if !isOpen {
		r.Fail(transport.ErrConnectionEnded)
		return
	}
	c.forward(&jsonrpc.Request{ID: r.ID, Method: r.Method, Params: paramsForSDK(r), Extra: r.Sender.Extra()})
}

// keep charges for the largest of the requests that might be the first.
func (c *sdkConn) keep(bytes int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes > c.kept {
		if !c.conn.Keep(bytes - c.kept) {
			return false
		}
		c.kept = bytes
	}
	return true
}

// minNotification is about what the SDK takes to queue one, besides its bytes.
const minNotification = 256

// notify gives the SDK a notification. The SDK would queue any number, so it waits
// until this one is handled, or for a moment, since it is not told of one that the SDK refuses.
func (c *sdkConn) notify(from transport.Sender, m *wire.Message) {
	c.forward(&jsonrpc.Request{Method: m.Method, Params: m.Params(), Extra: from.Extra()})
	if c.unawaited.Add(-int64(len(m.Raw)+minNotification)) > 0 {
		return
	}
	select {
	case <-c.handled:
	case <-c.closed:
	case <-time.After(10 * time.Millisecond):
		c.unawaited.Store(maxNotification) // or thousands of small ones would hold up the stream for a minute
	}
}

func (c *sdkConn) noteHandled() {
	select {
	case c.handled <- struct{}{}:
	default:
	}
}

func (c *sdkConn) forward(m jsonrpc.Message) {
	select {
	case c.inbox <- m:
	case <-c.closed:
	}
}

// request returns the request with this id that the SDK has not yet answered, or nil.
func (c *sdkConn) request(id jsonrpc.ID) *transport.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pending[id]
}

func (c *sdkConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *sdkConn) SessionID() string                               { return c.conn.SessionID }
func (c *sdkConn) SupportsProtocolVersion(revision string) bool    { return c.conn.Supports(revision) }

func (c *sdkConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case m := <-c.inbox:
		return m, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

// Write sends a message of the SDK's along with the request that it belongs to, if any.
func (c *sdkConn) Write(ctx context.Context, m jsonrpc.Message) error {
	if response, ok := m.(*jsonrpc.Response); ok {
		c.respond(response)
		return nil
	}
	message, err := jsonrpc.EncodeMessage(m)
	if err != nil {
		return transport.Rejected("the message is not valid JSON")
	}
	if m.(*jsonrpc.Request).IsCall() && c.conn.PostRevision != "" {
		return transport.Rejected("a client without a session cannot be sent requests")
	}
	if r := transport.From(ctx); r != nil && r.Conn() == c.conn {
		return r.Send(message)
	}
	return c.conn.Send(message)
}

func (c *sdkConn) respond(response *jsonrpc.Response) {
	c.mu.Lock()
	r := c.pending[response.ID]
	delete(c.pending, response.ID)
	c.mu.Unlock()
	switch {
	case r == nil:
	case response.Error != nil:
		r.Fail(refusalOf(r.Method, response.Error))
	default:
		message := beginReply(make([]byte, 0, len(response.Result)+64), r.ID)
		message = append(append(message, response.Result...), '}')
		// If the client is slow to read, the SDK need not keep its copies meanwhile.
		r.Go(readyReply{r, message})
	}
}

// readyReply is the job of writing a reply.
type readyReply struct {
	to      *transport.Request
	message []byte
}

func (r readyReply) Run() { r.to.Reply(r.message) }

// Close ends the connection, and answers the requests that the SDK no longer will.
func (c *sdkConn) Close() error {
	c.mu.Lock()
	pending := c.pending
	c.pending = nil
	c.mu.Unlock()
	if pending != nil {
		close(c.closed)
		c.conn.End() // the user may have closed the SDK's session
	}
	for _, r := range pending {
		go r.Fail(transport.ErrConnectionEnded) // its write may wait for a client that does not read
	}
	return nil
}

// refusalOf returns the error of a request as the SDK would send it.
func refusalOf(method string, err error) *transport.Refusal {
	if refusal, ok := errors.AsType[*transport.Refusal](err); ok {
		return refusal
	}
	if malformed := malformedParams(method, err); malformed != nil {
		return &transport.Refusal{Err: malformed}
	}
	protocol, ok := errors.AsType[*jsonrpc.Error](err)
	switch {
	case !ok:
		protocol = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	case protocol.Code == jsonrpc.CodeMethodNotFound:
		protocol = &jsonrpc.Error{Code: protocol.Code, Message: fmt.Sprintf("method not found: %.80q", method)}
	case error(protocol) != err: //nolint:errorlint // a wrapper adds its own words
		protocol = &jsonrpc.Error{Code: protocol.Code, Message: err.Error()}
	}
	return &transport.Refusal{Err: protocol}
}
