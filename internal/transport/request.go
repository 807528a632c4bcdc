package transport

import (
	"context"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/wire"
)

const methodListen = "subscriptions/listen"

// Request is a request in flight. It counts against the limits from when it is
// read until its reply is written and every [Request.Hold] is released.
type Request struct {
	Sender Sender
	// Sessionless reports that it came from an older client over HTTP without
	// a session, so that nothing but the reply and its progress can reach it.
	Sessionless bool
	// Revision is set on the lane over HTTP, where there may be no session to ask.
	Revision string

	door   *Door
	group  *group
	load   load
	holds  atomic.Int32
	values context.Context // the HTTP request's, or else the connection's
	ctx    context.Context
	cancel context.CancelCauseFunc

	overHTTP  bool // Streamable HTTP, where the SDK writes the reply
	refusal   atomic.Pointer[Refusal]
	withdrawn atomic.Bool // the client cancelled it
	batch     *batch      // on a stream: where its reply waits for the others
	opens     *session    // over HTTP: the session that it is to start
	level     *askedLevel // of its connection or session, if it has one
	voice     *voice      // on the lane
}

// From returns the request being served, or nil if it did not pass a door.
func From(ctx context.Context) *Request {
	r, _ := ctx.Value(requestKey{}).(*Request)
	return r
}

// Hold keeps the request's slot until a matching Release. A nil request has none.
func (r *Request) Hold() {
	if r != nil {
		r.holds.Add(1)
	}
}

// Release undoes one Hold.
func (r *Request) Release() {
	if r != nil && r.holds.Add(-1) == 0 {
		r.cancel(nil)
		r.door.budget.give(r.load)
		r.group.leave()
	}
}

// requestContext adds a request, and the values of the HTTP request that
// carried it, to the SDK's context for it.
type requestContext struct {
	context.Context
	request *Request
}

func (c requestContext) Value(key any) any {
	if key == (requestKey{}) {
		return c.request
	}
	if v := c.Context.Value(key); v != nil || c.request.values == nil {
		return v
	}
	return c.request.values.Value(key)
}

// loadOf returns what a request takes from the budget. One that listens for as
// long as the client likes must not use up the slots for calls, and a ping must
// not take a busy server for a dead one.
func (d *Door) loadOf(m *wire.Message, account string) load {
	l := load{account: account}.plus(d.budget.cost(len(m.Raw)))
	if m.Method == methodListen || m.Method == "ping" {
		return l.plus(load{streams: 1})
	}
	return l.plus(load{requests: 1})
}

// enter puts r in the table, held once. The caller has taken r.load from the
// budget and is a member of r.group. If the id is in use, enter releases r.
func (d *Door) enter(k key, r *Request) bool {
	r.door = d
	r.ctx, r.cancel = context.WithCancelCause(r.group.alive)
	r.group.members.Add(1)
	r.Hold()
	d.mu.Lock()
	_, taken := d.inFlight[k]
	if !taken {
		d.inFlight[k] = r
	}
	d.mu.Unlock()
	if taken {
		r.Release()
	}
	return !taken
}

// retire takes a request out of the table, which frees its id. The caller
// inherits the table's hold.
func (d *Door) retire(k key) *Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.inFlight[k]
	delete(d.inFlight, k)
	return r
}

// unlist frees the id of r, unless a later request has it by now.
func (d *Door) unlist(k key, r *Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.inFlight[k] == r {
		delete(d.inFlight, k)
	}
}

func (d *Door) hold(k key) *Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.inFlight[k]
	r.Hold()
	return r
}

// withdraw cancels a request at its client's wish.
func (d *Door) withdraw(k key) {
	if r := d.hold(k); r != nil {
		r.withdrawn.Store(true)
		r.cancel(nil)
		r.Release()
	}
}

func (d *Door) idsIn(s scope) (ids []jsonrpc.ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for k := range d.inFlight {
		if k.scope == s {
			ids = append(ids, k.id)
		}
	}
	return ids
}
