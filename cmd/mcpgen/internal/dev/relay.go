package dev

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// relay passes messages between a host and the processes that serve it in turn.
// It gives the requests of both sides new ids, since several processes, and over
// HTTP several hosts, each count from one.
type relay struct {
	server *Server
	owner  *connection // nil for a relay that hosts without a session share

	mu        sync.Mutex
	closed    bool
	lastID    relayID
	current   *process          // nil until a request needs one
	running   map[*process]bool // those not yet told to stop
	calls     map[relayID]*call
	questions map[relayID]question
	paused    map[string]*process // by the requestState with which the host will call again
	session   session
}

// question is a process's request that the host has not yet answered.
type question struct {
	process *process
	id      jsonrpc.ID
}

// answerTimeout is how long an old process waits for the user to answer its question.
const answerTimeout = 10 * time.Minute

var (
	errNoServer  = wire.Errorf(jsonrpc.CodeInternalError, "mcpgen dev has no running server to answer this")
	errCancelled = wire.Errorf(jsonrpc.CodeInternalError, "the request was cancelled")
	errNoStream  = wire.Errorf(jsonrpc.CodeInternalError, "the request could not be sent to the client")
)

func newRelay(s *Server, owner *connection) *relay {
	return &relay{
		server: s, owner: owner,
		running: map[*process]bool{}, calls: map[relayID]*call{}, questions: map[relayID]question{}, paused: map[string]*process{},
	}
}

// update calls change with the lock held, and then stops the old processes that have nothing left to do.
func (r *relay) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	if len(r.running) == 1 && r.running[r.current] {
		return
	}
	busy := map[*process]bool{r.current: true}
	for _, c := range r.calls {
		busy[c.process] = true
	}
	for _, p := range r.paused {
		busy[p] = true
	}
	for p := range r.running {
		if !busy[p] {
			delete(r.running, p)
			p.stop()
		}
	}
}

// serve passes on a host's request, or keeps it until there is a build.
func (r *relay) serve(c *call) {
	r.update(func() {
		if r.closed {
			c.fail(errNoServer)
			return
		}
		c.id = r.nextID()
		r.calls[c.id] = c
		state := wire.Text(field(c.request.Params(), "requestState"))
		if p := r.paused[state]; p != nil { // only that process has the key to the state
			delete(r.paused, state)
			c.sendTo(p)
		} else {
			r.sendWaiting()
		}
	})

	// At shutdown the processes drain their own calls, questions and subscriptions.
	stopWatching := context.AfterFunc(c.request.Closing(), r.close)
	context.AfterFunc(c.request.Context(), func() { // it also ends after the reply
		if c.isCancelled() {
			stopWatching()
			r.update(func() { r.cancel(c) })
		}
	})
}

func (r *relay) cancel(c *call) {
	if r.calls[c.id] != nil {
		c.withdraw()
		r.fail(c, errCancelled)
	}
}

func (r *relay) fail(c *call, why *jsonrpc.Error) {
	delete(r.calls, c.id)
	c.fail(why)
}

func (r *relay) nextID() relayID {
	r.lastID++
	return r.lastID
}

func (r *relay) callsInOrder() []*call {
	return slices.SortedFunc(maps.Values(r.calls), func(a, b *call) int { return cmp.Compare(a.id, b.id) })
}

// sendWaiting gives the current process the calls that have none, and starts it if need be.
func (r *relay) sendWaiting() {
	for _, c := range r.callsInOrder() {
		if c.process != nil {
			continue
		}
		if err := r.ensureProcess(); err != nil {
			r.fail(c, wire.Errorf(jsonrpc.CodeInternalError, "the server did not start: %v", err))
		} else if r.current != nil {
			c.sendTo(r.current)
		}
	}
}

// ensureProcess starts the latest build, if there is one and no process is current.
func (r *relay) ensureProcess() (err error) {
	if r.current != nil || r.closed {
		return nil
	}
	b := r.server.acquire()
	if b == nil {
		return nil
	}
	if r.current, err = r.server.start(b, r.fromProcess, r.processEnded); err != nil {
		return err
	}
	r.running[r.current] = true
	for _, m := range r.session.setup {
		message := m.Raw
		if m.IsCall() {
			message = withField(message, r.nextID().json(), "id") // no call has this id, so the reply is dropped
		}
		r.current.send(message)
	}
	return nil
}

// fromHost passes on a notification, or the answer to a question.
func (r *relay) fromHost(m *wire.Message) {
	r.update(func() {
		switch {
		case m.Response:
			if q, ok := r.questions[relayIDOf(m)]; ok {
				delete(r.questions, relayIDOf(m))
				q.process.send(withField(m.Raw, wire.AppendID(nil, q.id), "id"))
			}
		case m.Method == methodCancelled: // the transport has ended the request's context
		default:
			r.session.remember(m)
			if r.current != nil {
				r.current.send(m.Raw)
			}
		}
	})
}

func (r *relay) fromProcess(p *process, m *wire.Message) {
	r.update(func() {
		switch {
		case m.Response:
			r.forwardResponse(p, m)
		case m.IsCall():
			r.forwardQuestion(p, m)
		default:
			r.forwardNotification(p, m)
		}
	})
}

func (r *relay) forwardResponse(p *process, m *wire.Message) {
	c := r.calls[relayIDOf(m)]
	if c == nil || c.process != p {
		return
	}
	if c.acknowledged && !r.closed { // the subscription stays, since the next build may have a list that this one lacks
		return
	}
	delete(r.calls, c.id)
	result := field(m.Raw, "result")
	if result != nil && r.owner != nil {
		r.session.remember(c.request.Message)
	}
	if state := wire.Text(field(result, "requestState")); state != "" && r.running[p] {
		r.paused[state] = p
		time.AfterFunc(answerTimeout, func() { r.update(func() { delete(r.paused, state) }) })
	}
	if c.acknowledged && result != nil {
		c.reply(withField(m.Raw, c.hostID(), "result", "_meta", mcp.MetaKeySubscriptionID))
	} else {
		c.reply(m.Raw)
	}
}

func (r *relay) forwardQuestion(p *process, m *wire.Message) {
	if r.owner == nil { // no answer could come back
		p.send(wire.Reply(m.ID, errNoStream))
		return
	}
	id := r.nextID()
	r.questions[id] = question{p, m.ID}
	output, send := r.routeFrom(p)
	output.add(func() {
		if send(withField(m.Raw, id.json(), "id")) != nil {
			r.update(func() { delete(r.questions, id) })
			p.send(wire.Reply(m.ID, errNoStream))
		}
	})
}

func (r *relay) forwardNotification(p *process, m *wire.Message) {
	forward := func(message []byte) {
		if output, send := r.routeFrom(p); output != nil {
			output.addNotification(func() { _ = send(message) }) // the host may have no stream open
		}
	}
	subscription := field(m.Meta, mcp.MetaKeySubscriptionID)
	switch {
	case subscription != nil:
		switch c := r.calls[parseRelayID(subscription)]; {
		case c == nil || c.process != p:
		case m.Method == "notifications/subscriptions/acknowledged":
			c.acknowledge(m.Raw)
		default:
			c.publish(m.Raw)
		}
	case m.Method == "notifications/progress":
		if c := r.calls[parseRelayID(field(m.Params(), "progressToken"))]; c != nil && c.progressToken() != nil {
			c.notify(withField(m.Raw, c.progressToken(), "params", "progressToken"))
		}
	case m.Method == methodCancelled:
		cancelled := question{p, m.Cancels()}
		for id, q := range r.questions {
			if q == cancelled {
				delete(r.questions, id)
				forward(withField(m.Raw, id.json(), "params", "requestId"))
			}
		}
	default:
		forward(m.Raw)
	}
}

// routeFrom returns the way to the host for a message that does not say which call
// it belongs to, or nil. An HTTP host may have no stream open but those of its
// calls, so the message goes with the process's latest call if there is one.
func (r *relay) routeFrom(p *process) (output *writeQueue, send func([]byte) error) {
	for _, c := range slices.Backward(r.callsInOrder()) {
		if c.process == p && c.request.Method != methodListen {
			return &c.from.output, c.request.Send
		}
	}
	if r.owner == nil {
		return nil, nil
	}
	return &r.owner.output, r.owner.conn.Send
}

// processEnded fails the calls of a process that has exited. The next request starts another.
func (r *relay) processEnded(p *process, status string) {
	r.update(func() {
		if r.running[p] {
			r.server.logf("the server exited (%s); the next request starts it again", status)
		}
		delete(r.running, p)
		if r.current == p {
			r.current = nil
		}
		maps.DeleteFunc(r.paused, func(_ string, owner *process) bool { return owner == p })
		maps.DeleteFunc(r.questions, func(_ relayID, q question) bool { return q.process == p })
		for _, c := range r.calls {
			if c.process != p {
				continue
			}
			c.process = nil
			if !c.acknowledged || r.closed {
				r.fail(c, wire.Errorf(jsonrpc.CodeInternalError, "the server exited without answering (%s)", status))
			}
		}
	})
}

// useLatestBuild leaves the current process to finish its calls, moves the
// subscriptions to a new one, and tells the host to list again.
func (r *relay) useLatestBuild() {
	r.update(func() {
		if r.closed {
			return
		}
		r.current = nil
		for _, c := range r.calls {
			if c.request.Method == methodListen {
				c.withdraw()
			}
		}
		r.sendWaiting()
		r.announceListChanges()
		r.announceUpdates()
	})
}

// stopProcesses fails the calls that wait for a build, and stops every process.
// Each still answers the calls that it has. A later request starts a new one.
func (r *relay) stopProcesses() {
	r.update(func() {
		for _, c := range r.calls {
			if c.process == nil {
				r.fail(c, errNoServer)
			} else if c.isCancelled() { // the process must hear of it before its input ends
				r.cancel(c)
			}
		}
		for p := range r.running {
			p.stop()
		}
		r.current = nil
		clear(r.running)
		clear(r.paused)
	})
}

// close stops the processes for good.
func (r *relay) close() {
	r.update(func() { r.closed = true })
	r.stopProcesses()
}
