package transport

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/internal/wire"
)

const methodListen = "subscriptions/listen"

// Request is a request in flight. It counts against its caller's share from when
// it is read until its reply is written and every [Request.Retain] is released.
type Request struct {
	*wire.Message
	Sender *Sender

	conn   *Conn
	group  *group
	out    replier
	values context.Context
	ending ending

	slot, ownMemory share.Hold
	memory          *share.Hold // ownMemory, unless the message was charged as it was read

	slowState
	reserved                    atomic.Int64 // the part of memory that Reserve and Claim took
	references                  atomic.Int32
	answered, cancelledByClient atomic.Bool
	hasTurn                     atomic.Bool // to make a reply for which there is no room
}

// A replier takes the messages about one request.
type replier interface {
	sender
	// reply writes the reply, which is an error if failure is set, and reports whether it could.
	reply(r *Request, message []byte, failure *Refusal) bool
}

// newRequest takes what a request needs from its caller's share, and lists it.
func (c *Conn) newRequest(m *wire.Message, p *packet, out replier, slotTimeout time.Duration) (*Request, *Refusal) {
	s := c.server
	if p.isMember {
		p.group.members.Add(1)
	} else if !p.group.join() {
		return nil, errClosing
	}
	r := &Request{Message: m, Sender: p.from, conn: c, group: p.group, out: out, values: p.values}
	r.references.Store(1)

	// A request that listens for as long as its client likes must not use up the
	// slots for calls, and a ping must not take a busy server for a dead one.
	bytes, hasSlot := s.overhead, false
	if m.Method == methodListen || m.Method == "ping" {
		bytes, hasSlot = s.takeStream(&r.slot, p.account)
	} else {
		r.slot = s.slots.Hold(p.account)
		hasSlot = r.slot.Wait(p.group.alive, 1, slotTimeout, slotTimeout)
	}
	bytes += p.headerSize + cap(m.Raw)
	r.ownMemory = s.memory.Hold(p.account)
	r.memory = &r.ownMemory
	if p.memory != nil && !p.Batch {
		r.memory, p.memory, bytes = p.memory, nil, 0
	}
	switch {
	case !hasSlot || !r.memory.Wait(p.group.alive, bytes, slotTimeout, slotTimeout):
		r.Release()
		return nil, ErrBusy
	case !s.list(r):
		r.Release()
		return nil, errSameID
	case m.Method == methodListen:
		r.endWith(p.group.closing)
	}
	s.slow.add(r)
	return r, nil
}

// Closing returns a context that ends when the server begins to shut down.
func (r *Request) Closing() context.Context { return r.group.closing }

// Conn returns the request's connection.
func (r *Request) Conn() *Conn { return r.conn }

// Reserve charges the request's caller for more memory. It may wait for room,
// and reports whether there was any.
func (r *Request) Reserve(bytes int) bool {
	if r.hasTurn.Load() {
		return true
	}
	ok := r.memory.Wait(r.Context(), bytes, 0, r.conn.server.TransferTimeout/2)
	if ok {
		r.reserved.Add(int64(bytes))
	}
	return ok
}

// Claim is Reserve for a result that exists already, and so cannot be refused.
// It may go past the caller's share, and beyond that waits for a turn (overflow.go).
func (r *Request) Claim(bytes int) {
	switch {
	case r.hasTurn.Load():
	case r.memory.Overdraw(bytes):
		r.reserved.Add(int64(bytes))
	default:
		r.takeTurn()
	}
}

// Account names the share that the request counts against.
func (r *Request) Account() string { return r.Sender.Account() }

// keepReply puts a reply in the place of what was reserved to make it, and reports
// whether there is room. A function that is still running keeps what it has.
func (r *Request) keepReply(message []byte) bool {
	reserved := 0
	if r.references.Load() == 1 {
		reserved = int(r.reserved.Swap(0))
	}
	if more := cap(message) - reserved; more < 0 {
		r.memory.Give(-more)
	} else if more > 0 && len(message) > smallReply && !r.memory.Overdraw(more) {
		r.memory.Give(reserved)
		return false
	}
	return true
}

// Send sends a notification or a request that belongs to r.
func (r *Request) Send(message []byte) error {
	if len(message) > smallReply {
		if !r.memory.Overdraw(cap(message)) {
			return Rejected("the client has not read its earlier messages")
		}
		defer r.memory.Give(cap(message))
	}
	return r.conn.server.send(r.out, message)
}

// smallReply is the size up to which a message is covered by its request's overhead.
const smallReply = 4 << 10

// Reply answers the request with a whole JSON-RPC message, which it does not
// keep. Only the first Reply or Fail counts. It reports whether the message's memory
// may be used again: after a failed write, HTTP/2 may still be reading it.
func (r *Request) Reply(message []byte) bool { return r.answer(message, nil) }

// Fail answers the request with an error.
func (r *Request) Fail(why *Refusal) { r.answer(wire.Reply(r.ID, why.Err), why) }

// Refuse is Fail for a request that was not looked at, which the handler is told of.
func (r *Request) Refuse(why *Refusal) {
	r.conn.server.handler.Refused(r.Context(), *r.Sender, r.Message, why)
	r.Fail(why)
}

func (r *Request) answer(message []byte, failure *Refusal) bool {
	if r.answered.Swap(true) {
		return false
	}
	defer r.Release()
	s := r.conn.server
	s.slow.remove(r)
	s.unlist(r) // before the reply leaves, since the client may then use the id again
	if len(message) >= s.MessageSize {
		message, failure = r.failure(s.errReplyTooLarge())
	} else if !r.keepReply(message) {
		err := r.replyLater(message, failure)
		if err == nil {
			r.endTurn()
			return true
		}
		message, failure = r.lost(err)
	}
	r.endTurn()
	return r.out.reply(r, message, failure)
}

func (r *Request) failure(err *jsonrpc.Error) ([]byte, *Refusal) {
	return wire.Reply(r.ID, err), &Refusal{Err: err}
}

func (r *Request) cancelForClient() {
	r.cancelledByClient.Store(true)
	r.cancel(nil)
}

// Retain keeps the request's slot and memory past its reply, until a matching
// Release. It reports false if they have been given back already.
func (r *Request) Retain() bool {
	for n := r.references.Load(); n > 0; n = r.references.Load() {
		if r.references.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

// Release undoes one Retain.
func (r *Request) Release() {
	if r.references.Add(-1) == 0 {
		r.cancel(nil)
		r.endTurn()
		r.memory.Release()
		r.slot.Release()
		r.group.leave()
	}
}
