package transport

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/internal/wire"
)

const (
	// unstored begins a session id behind which nothing is kept.
	unstored = "stateless-"
	// maxHandshake bounds what a session keeps of its client.
	maxHandshake = 64 << 10
	// httpSlotTimeout is how long a request waits for a slot. A client can have its
	// reply a moment before the slot of that call is free.
	httpSlotTimeout = 100 * time.Millisecond
)

// ServeHTTP serves Streamable HTTP to clients of every revision.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.Guard(w, r, serveStreamable) }

func serveStreamable(h *HTTPRequest) {
	s := h.server
	revision, refusal := headerRevision(h.Header)
	if refusal != nil {
		h.refuse(nil, refusal)
		return
	}
	var ids idSpace
	var stored *session
	switch id := header(h.Header, sessionHeader); {
	case id == "" || revision >= Stateless:
	case strings.HasPrefix(id, unstored):
		ids = idSpace{unstoredID: id, owner: h.from.Owner()}
	default:
		if stored = s.sessions.use(id, h.from, h.Method == http.MethodGet); stored == nil {
			h.refuse(nil, ErrConnectionEnded)
			return
		}
		defer s.sessions.leave(stored)
		ids = stored.conn.ids
	}

	switch {
	case h.Method == http.MethodPost:
		h.post(revision, ids, stored)
	case h.Method == http.MethodGet && stored != nil:
		stored.stream(h)
	case h.Method == http.MethodDelete && ids != (idSpace{}):
		s.cancelAll(ids)
		if stored != nil {
			s.sessions.remove(stored)
		}
		h.w.WriteHeader(http.StatusNoContent)
	default:
		// Older clients try GET at every start, so this is no refusal to report.
		h.w.Header().Set("Allow", http.MethodPost)
		http.Error(h.w, "without a session there is only POST", http.StatusMethodNotAllowed)
	}
}

// post answers a POST. stored is its session, if it has one.
func (h *HTTPRequest) post(revision string, ids idSpace, stored *session) {
	s := h.server
	out := &response{h: h, newer: revision >= Stateless}
	p := new(packet)
	defer p.release()
	if !h.readBody(p) {
		return
	}
	p.isMember = true
	first := &p.Messages[0]
	if refusal := out.check(p, revision); refusal != nil {
		h.refuse(first, refusal)
		return
	}

	if !out.newer && ids == (idSpace{}) && first.Method == "initialize" && first.IsCall() && !p.Batch {
		if !s.handler.NeedsSessions() || len(first.Raw) > maxHandshake {
			out.sessionID = unstored + rand.Text()
		} else if stored = s.openSession(h); stored != nil {
			out.sessionID = stored.conn.SessionID
			defer func() {
				s.sessions.leave(stored)
				if out.sessionID == "" {
					s.sessions.remove(stored) // the handshake failed
				}
			}()
		} else {
			h.refuse(first, ErrBusy)
			return
		}
	}
	var conn *Conn
	if stored != nil {
		conn = &stored.conn
		s.sessions.noteScopes(stored, p)
	} else {
		conn = &Conn{Values: p.values, PostRevision: cmp.Or(revision, unnamedRevision), server: s, ids: ids, memory: s.memory.Hold(p.account)}
		if first.Method == methodListen && first.IsCall() {
			conn.out = out // any other response carries only what belongs to its request
		}
		conn.receiver = s.handler.Open(conn)
		defer conn.close()
	}

	if p.Batch {
		out.written = make(chan struct{})
		h.acceptBatch(conn, p, out)
		p.arrived()
		out.wait(nil)
		return
	}
	out.writtenOrSlow.Add(1)
	r, refusal := conn.accept(first, p, out, httpSlotTimeout)
	p.arrived()
	switch {
	case refusal != nil:
		out.sessionID = ""
		h.refuse(first, refusal)
	case r == nil:
		h.w.WriteHeader(http.StatusAccepted)
	default:
		out.wait(r)
	}
}

func (h *HTTPRequest) acceptBatch(conn *Conn, p *packet, out *response) {
	b := &batch{sender: out, server: h.server, waiting: len(p.Messages), finish: func(array []byte) { out.reply(nil, array, nil) }}
	timeout := httpSlotTimeout
	for i := range p.Messages {
		m := &p.Messages[i]
		switch r, refusal := conn.accept(m, p, b, timeout); {
		case refusal != nil:
			timeout = 0
			h.server.handler.Refused(p.values, *p.from, m, refusal)
			b.add(nil, m.ID, wire.Reply(m.ID, refusal.Err))
		case r == nil:
			b.add(nil, m.ID, nil)
		}
	}
}
