package transport

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// Lane is the direct lane: a way past the SDK, which parses and copies each
// message several times. The door offers it only admitted requests that the SDK
// would hand to a handler without comment. It returns nil to decline one.
type Lane func(m *wire.Message) Answer

// Answer returns the whole reply to a call, or the error to send in its place.
type Answer func(ctx context.Context, call *Call) (reply []byte, err error)

// Call is a request on the lane.
type Call struct {
	*wire.Message
	Meta    mcp.Meta           // decoded
	Newer   bool               // its revision is [Stateless]
	Session *mcp.ServerSession // nil over HTTP without one

	answer Answer
	buffer *[]byte
	voice  voice
}

// direct returns m as a call on the lane, or nil if it is for the SDK.
func (d *Door) direct(m *wire.Message, session *mcp.ServerSession) *Call {
	if !m.Plain || m.Revision != "" && m.Revision != Stateless {
		return nil
	}
	answer := d.Lane(m)
	if answer == nil {
		return nil
	}
	call := &Call{Message: m, Newer: m.Revision != "", Session: session, answer: answer}
	var ok bool
	if call.Meta, ok = d.metas.decode(m.Meta, call.Newer); !ok {
		return nil
	}
	return call
}

// buffers holds the memory of earlier replies.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

const maxPooled = 1 << 20

// Buffer returns an empty slice to append the reply to.
func (c *Call) Buffer() []byte {
	c.buffer = buffers.Get().(*[]byte)
	return *c.buffer
}

// recycle is for a reply that has been written. After a failed write, HTTP/2 may
// still be reading it.
func (c *Call) recycle(reply []byte) {
	if c.buffer != nil && cap(reply) <= maxPooled {
		clear(reply)
		*c.buffer = reply[:0]
		buffers.Put(c.buffer)
	}
}

// run answers a call, whose notifications go to notify.
func (c *Call) run(r *Request, notify func(context.Context, jsonrpc.Message) error) (reply []byte, code int64) {
	c.voice.notify, c.voice.level = notify, c.logLevel(r)
	r.voice = &c.voice
	defer c.voice.silence()
	reply, err := c.answer(requestContext{r.ctx, r}, c)
	if err == nil {
		return reply, 0
	}
	protocol, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		protocol = wire.Errorf(jsonrpc.CodeInternalError, "%v", err)
	} else if protocol.Code == jsonrpc.CodeMethodNotFound {
		protocol = wire.Errorf(protocol.Code, "method not found: %q", c.Method) // the SDK's words, whatever the error's own
	}
	return encodeResponse(&jsonrpc.Response{ID: c.ID, Error: protocol}), protocol.Code
}

// direct starts a call on the lane, and reports whether m was one.
func (s *stream) direct(m *wire.Message) bool {
	// The first request tells the SDK which era the connection is in.
	if s.session.InitializeParams() == nil {
		return false
	}
	call := s.door.direct(m, s.session)
	if call == nil {
		return false
	}
	if r := s.door.hold(key{s.scope, m.ID}); r != nil { // unless the stream has just broken
		r.Go(func() {
			defer r.Release()
			reply, _ := call.run(r, s.Write)
			if s.reply(context.Background(), call.ID, reply); s.closed.Err() == nil {
				call.recycle(reply)
			}
		})
		// A client that sends one call at a time is waiting, so there is nothing to
		// read. The call can have this thread, and need not wait for another to wake.
		if s.door.budget.requests() == 1 {
			runtime.Gosched()
		}
	}
	return true
}

//nolint:staticcheck // logging is deprecated, and still in the protocol
type (
	logLevel       = mcp.LoggingLevel
	setLevelParams = mcp.SetLoggingLevelParams
)

// askedLevel is the log level that an older client has set. The SDK keeps its own to itself.
type askedLevel = atomic.Pointer[logLevel]

func (c *Call) logLevel(r *Request) logLevel {
	switch {
	case c.Newer:
		level, _ := c.Meta[mcp.MetaKeyLogLevel].(string) //nolint:staticcheck // as above
		return logLevel(level)
	case r.Sessionless:
		return "info"
	}
	if level := r.level.Load(); level != nil {
		return *level
	}
	return ""
}

// voice is the transport of a session that only carries the notifications of one
// call on the lane, so that the SDK words them as ever. Few calls need one.
type voice struct {
	notify func(context.Context, jsonrpc.Message) error
	level  logLevel

	connect sync.Once
	session *mcp.ServerSession
	closed  chan struct{}
}

// bare has no lists, and so nothing to announce to its sessions.
var bare = sync.OnceValue(func() *mcp.Server { return mcp.NewServer(new(mcp.Implementation), nil) })

// Voice returns the session for the request's progress and log, given the one
// that it came with. It returns nil if the call is over.
func (r *Request) Voice(own *mcp.ServerSession) *mcp.ServerSession {
	if r == nil || r.voice == nil {
		return own
	}
	v := r.voice
	v.connect.Do(func() {
		v.closed = make(chan struct{})
		v.session, _ = bare().Connect(context.Background(), v, &mcp.ServerSessionOptions{State: &mcp.ServerSessionState{LogLevel: v.level}})
	})
	return v.session
}

func (v *voice) silence() {
	if v.connect.Do(func() {}); v.session != nil {
		close(v.closed)
	}
}

func (v *voice) Connect(context.Context) (mcp.Connection, error)    { return v, nil }
func (v *voice) SessionID() string                                  { return "" }
func (v *voice) Write(ctx context.Context, m jsonrpc.Message) error { return v.notify(ctx, m) }
func (v *voice) Close() error                                       { return nil }

func (v *voice) Read(context.Context) (jsonrpc.Message, error) {
	<-v.closed
	return nil, io.EOF
}
