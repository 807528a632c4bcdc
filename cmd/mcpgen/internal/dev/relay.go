package dev

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// relay is a connection that outlasts the processes behind it. It numbers the
// requests of both sides anew, since several processes, and over HTTP several
// hosts, each count from one.
type relay struct {
	server *Server
	// general takes what belongs to no request of the host's. If nil, that is dropped.
	general *outbox

	mu        sync.Mutex
	closed    bool
	lastID    int64
	current   *process          // nil until a request needs one
	running   map[*process]bool // those not yet told to stop
	calls     map[string]*call  // by the relay's ID
	questions map[string]question
	paused    map[string]*process // by the state with which the host will call again
	session   session
}

// call is a request of the host's that has no answer yet.
type call struct {
	request      message // as the host sent it
	number       int64
	out          *outbox
	process      *process // nil while it waits for one
	acknowledged bool
}

func (c *call) id() json.RawMessage { return raw(c.number) }

// question is a request of a process's that has no answer yet.
type question struct {
	process *process
	id      json.RawMessage
}

// answerWithin is how long an old process waits for the user to answer its question.
const answerWithin = 10 * time.Minute

func (s *Server) newRelay(general *outbox) *relay {
	r := &relay{
		server: s, general: general,
		running: map[*process]bool{}, calls: map[string]*call{}, questions: map[string]question{}, paused: map[string]*process{},
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relays[r] = true
	return r
}

// edit holds the lock for do, and then stops the old processes that have nothing left to do.
func (r *relay) edit(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
	if len(r.running) == 1 && r.running[r.current] && !r.closed {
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
		if !busy[p] || r.closed {
			delete(r.running, p)
			p.stop()
		}
	}
}

// request passes on a host's request. All that belongs to it goes to out.
func (r *relay) request(m message, out *outbox) (abandon func()) {
	c := &call{request: m, out: out}
	r.edit(func() {
		if r.closed {
			out.put(noServer(m))
			return
		}
		c.number = r.nextID()
		r.calls[string(c.id())] = c
		state := string(field(m.Params, "requestState"))
		if p := r.paused[state]; p != nil { // only it has the key to that state
			delete(r.paused, state)
			r.send(c, p)
		} else {
			r.sendWaiting()
		}
	})
	return func() { r.edit(func() { r.cancel(c) }) }
}

func (r *relay) nextID() int64 {
	r.lastID++
	return r.lastID
}

func (r *relay) inOrder() []*call {
	return slices.SortedFunc(maps.Values(r.calls), func(a, b *call) int { return int(a.number - b.number) })
}

// sendWaiting gives the current process the calls that have none, and starts it if need be.
func (r *relay) sendWaiting() {
	for _, c := range r.inOrder() {
		if c.process != nil {
			continue
		}
		if r.current == nil && !r.startProcess() {
			return
		}
		r.send(c, r.current)
	}
}

func (r *relay) startProcess() bool {
	if r.closed {
		return false
	}
	b := r.server.acquire()
	if b == nil {
		return false
	}
	r.current = r.server.start(b, r.fromServer, r.ended)
	r.running[r.current] = true
	for _, m := range r.session.setup {
		if m.ID != nil {
			m.ID = raw(r.nextID()) // no call has it, so its answer is dropped
		}
		r.current.input.put(m)
	}
	return true
}

func (r *relay) send(c *call, p *process) {
	m := c.request
	m.ID = c.id()
	if field(m.Params, "_meta", "progressToken") != nil {
		m.Params = with(m.Params, m.ID, "_meta", "progressToken")
	}
	c.process = p
	p.input.put(m)
}

func (r *relay) cancel(c *call) {
	if r.calls[string(c.id())] != nil {
		delete(r.calls, string(c.id()))
		c.withdraw()
	}
}

func (c *call) withdraw() {
	if c.process != nil {
		c.process.input.put(message{Method: methodCancelled, Params: with(nil, c.id(), "requestId")})
		c.process = nil
	}
}

// fromHost passes on a notification, or the answer to a question.
func (r *relay) fromHost(m message) {
	r.edit(func() {
		switch m.Method {
		case "":
			if q, ok := r.questions[string(m.ID)]; ok {
				delete(r.questions, string(m.ID))
				m.ID = q.id
				q.process.input.put(m)
			}
		case methodCancelled:
			for _, c := range r.calls {
				if string(c.request.ID) == string(field(m.Params, "requestId")) {
					r.cancel(c)
					if c.out != r.general {
						c.out.close()
					}
				}
			}
		default:
			r.session.remember(m)
			if r.current != nil {
				r.current.input.put(m)
			}
		}
	})
}

func (r *relay) fromServer(p *process, m message) {
	r.edit(func() {
		switch {
		case m.Method == "":
			r.answer(p, m)
		case m.ID != nil:
			q := question{p, m.ID}
			m.ID = raw(r.nextID())
			r.questions[string(m.ID)] = q
			r.tell(p, m)
		default:
			r.notify(p, m)
		}
	})
}

func (r *relay) answer(p *process, m message) {
	c := r.calls[string(m.ID)]
	if c == nil || c.process != p {
		return
	}
	if c.acknowledged && !r.closed { // the next build may have what this one lacks
		return
	}
	delete(r.calls, string(m.ID))
	if m.Error == nil {
		r.session.remember(c.request)
	}
	if state := string(field(m.Result, "requestState")); state != "" {
		r.paused[state] = p
		time.AfterFunc(answerWithin, func() { r.edit(func() { delete(r.paused, state) }) })
	}
	m.ID = c.request.ID
	c.out.put(offerAllLists(c.request, m))
}

func (r *relay) notify(p *process, m message) {
	subscription := field(m.Params, "_meta", mcp.MetaKeySubscriptionID)
	switch {
	case subscription != nil:
		if c := r.calls[string(subscription)]; c != nil && c.process == p {
			c.publish(m)
		}
	case m.Method == "notifications/progress":
		if c := r.calls[string(field(m.Params, "progressToken"))]; c != nil {
			m.Params = with(m.Params, field(c.request.Params, "_meta", "progressToken"), "progressToken")
			c.out.put(m)
		}
	case m.Method == methodCancelled:
		for id, q := range r.questions {
			if q.process == p && string(q.id) == string(field(m.Params, "requestId")) {
				delete(r.questions, id)
				m.Params = with(m.Params, json.RawMessage(id), "requestId")
				r.tell(p, m)
				break
			}
		}
	default:
		r.tell(p, m)
	}
}

// tell sends what does not say which call it belongs to. An HTTP host may have
// no general stream, so it goes with the process's latest call if there is one.
func (r *relay) tell(p *process, m message) {
	out := r.general
	for _, c := range r.inOrder() {
		if c.process == p && c.request.Method != methodListen {
			out = c.out
		}
	}
	if out != nil {
		out.put(m)
	}
}

// ended fails the calls of a process that is gone. The next request starts another.
func (r *relay) ended(p *process, how string) {
	r.edit(func() {
		if r.running[p] {
			r.server.say("the server exited (%s); the next request starts it again", how)
		}
		delete(r.running, p)
		if r.current == p {
			r.current = nil
		}
		maps.DeleteFunc(r.paused, func(_ string, owner *process) bool { return owner == p })
		maps.DeleteFunc(r.questions, func(_ string, q question) bool { return q.process == p })
		for id, c := range r.calls {
			if c.process != p {
				continue
			}
			if c.process = nil; !c.acknowledged || r.closed {
				delete(r.calls, id)
				c.out.put(refusal(c.request.ID, jsonrpc.CodeInternalError, "the server exited without answering ("+how+")"))
			}
		}
	})
}

// swap leaves the current process to finish its calls, and tells the host to list again.
func (r *relay) swap() {
	r.edit(func() {
		r.current = nil
		for _, c := range r.inOrder() {
			if c.request.Method == methodListen {
				c.withdraw()
			}
		}
		r.sendWaiting()
		r.announce()
	})
}

// close stops every process. Each still answers the calls that it has.
func (r *relay) close() {
	r.edit(func() {
		r.closed = true
		for id, c := range r.calls {
			if c.process == nil {
				delete(r.calls, id)
				c.out.put(noServer(c.request))
			}
		}
	})
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	delete(r.server.relays, r)
}

func noServer(request message) message {
	return refusal(request.ID, jsonrpc.CodeInternalError, "mcpgen dev has no running server to answer this")
}
