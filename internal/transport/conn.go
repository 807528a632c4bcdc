package transport

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// Conn is the connection of one client: a stream such as standard input, an
// HTTP session, or a single POST that belongs to no session.
type Conn struct {
	// Values has the context values of whatever opened the connection. A session has none.
	Values context.Context
	// SessionID is set for an HTTP session.
	SessionID string
	// PostRevision is set for a single POST, to the revision that its headers name.
	PostRevision string

	server   *Server
	receiver Receiver
	ids      idSpace
	out      sender     // for messages that belong to no request; it may be nil
	link     any        // which may limit the revisions
	memory   share.Hold // for what the receiver keeps
	end      func()     // nil for a single POST
	closed   atomic.Bool
}

// An idSpace is where a client's request ids are unique, and where its cancel
// notices apply. It is the zero value if no other message can refer to a request.
type idSpace struct {
	conn *Conn
	// An older HTTP client without a session is still given a session id, so that
	// it can cancel its own calls.
	unstoredID, owner string
}

type requestKey struct {
	ids idSpace
	id  jsonrpc.ID
}

// A sender writes one message to a client, and reports whether it could.
type sender interface {
	send(message []byte) bool
}

// Send sends a notification or a request that belongs to none of the client's
// requests.
func (c *Conn) Send(message []byte) error { return c.server.send(c.out, message) }

func (s *Server) send(out sender, message []byte) error {
	if len(message) >= s.MessageSize {
		return Rejected(s.errTooLarge().Message)
	}
	if out == nil || !out.send(message) {
		return Rejected("the client has no stream open")
	}
	return nil
}

// codeRejected tells the SDK that one message failed, not the connection.
const codeRejected = -32005

// Rejected returns the error for a message that cannot be sent.
func Rejected(why string) error { return &jsonrpc.Error{Code: codeRejected, Message: why} }

// Keep charges the connection's caller for memory that the receiver keeps
// between requests, and reports whether there is room.
func (c *Conn) Keep(bytes int) bool {
	ok := c.memory.Take(bytes)
	if c.closed.Load() {
		c.memory.Release()
	}
	return ok
}

// Overhead returns what each request is charged besides its contents.
func (c *Conn) Overhead() int { return c.server.overhead }

// Forget undoes [Conn.Keep].
func (c *Conn) Forget(bytes int) { c.memory.Give(bytes) }

// Supports reports whether the connection can carry a protocol revision.
func (c *Conn) Supports(revision string) bool {
	if c.SessionID != "" {
		return revision < Stateless
	}
	return supports(c.link, revision)
}

// End ends a session, or has a stream drain and close. It does not wait.
func (c *Conn) End() {
	if c.end != nil {
		c.end()
	}
}

func (c *Conn) close() {
	c.closed.Store(true)
	c.receiver.Close()
	c.memory.Release()
}

// accept passes one message of a packet to the receiver, unless it refuses it.
// If the message is a request, its reply will go to out. It waits for a slot at
// most for the given time.
func (c *Conn) accept(m *wire.Message, p *packet, out replier, slotTimeout time.Duration) (*Request, *Refusal) {
	if m.Err != nil {
		return nil, &Refusal{Err: m.Err}
	}
	if id := m.Cancels(); id.IsValid() {
		c.server.cancel(requestKey{c.ids, id})
	}
	if !m.IsCall() {
		c.receiver.Receive(*p.from, m)
		return nil, nil
	}
	if p.refusal != nil {
		return nil, p.refusal
	}
	r, refusal := c.newRequest(m, p, out, slotTimeout)
	if refusal == nil {
		c.receiver.Serve(r)
	}
	return r, refusal
}

// list enters r in the table of requests in flight, unless its id is in use.
func (s *Server) list(r *Request) bool {
	if r.conn.ids == (idSpace{}) {
		return true
	}
	key := requestKey{r.conn.ids, r.ID}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inFlight[key] != nil {
		return false
	}
	s.inFlight[key] = r
	return true
}

func (s *Server) unlist(r *Request) {
	if r.conn.ids != (idSpace{}) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.inFlight, requestKey{r.conn.ids, r.ID})
	}
}

// cancel cancels a request at its client's wish.
func (s *Server) cancel(key requestKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.inFlight[key]; r != nil {
		r.cancelForClient()
	}
}

func (s *Server) cancelAll(ids idSpace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, r := range s.inFlight {
		if key.ids == ids {
			r.cancelForClient()
		}
	}
}
