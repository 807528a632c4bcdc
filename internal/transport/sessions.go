package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/share"
)

// sessions holds the sessions of older HTTP clients, and ends those that are idle.
type sessions struct {
	slots   *share.Pool
	timeout time.Duration

	mu   sync.Mutex
	open map[string]*session
}

type session struct {
	conn           Conn
	owner, account string
	slot           share.Hold
	alive          context.Context
	end            context.CancelFunc
	left           sync.WaitGroup // counts the users

	// These are guarded by the lock of sessions.
	scopes    []string // that its subscriptions were made with
	users     int      // HTTP requests, open streams among them
	idleSince time.Time
	expiry    *time.Timer

	mu       sync.Mutex
	listener *HTTPRequest // the GET on which it is sent notifications, if there is one
}

// openSession returns a new session that is in use, and that lasts no longer than
// the HTTP server. It makes room by ending idle ones, whose clients can start anew.
// It returns nil if there is still no room.
func (s *Server) openSession(h *HTTPRequest) *session {
	ss, g, account := &s.sessions, h.group, h.from.Account()
	n := &session{owner: h.from.Owner(), account: account, slot: ss.slots.Hold(account), users: 1}
	n.conn = Conn{Values: context.Background(), SessionID: rand.Text(), server: s, ids: idSpace{conn: &n.conn}, out: n, memory: s.memory.Hold(account)}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for {
		hasSlot := n.slot.Take(1)
		if hasSlot && n.conn.Keep(s.overhead/4) {
			break
		}
		n.slot.Release()
		idle := ss.chooseToEvict(account, hasSlot) // a caller that has used up its memory cannot take another's
		if idle == nil {
			return nil
		}
		ss.end(idle)
	}
	n.left.Add(1)
	n.conn.receiver = s.handler.Open(&n.conn)
	ss.open[n.conn.SessionID] = n
	n.expiry = time.AfterFunc(ss.timeout, func() { ss.expire(n) })
	n.alive, n.end = context.WithCancel(g.alive)
	n.conn.end = n.end
	context.AfterFunc(n.alive, func() {
		ss.remove(n)
		if g.alive.Err() == nil { // otherwise they are told of the shutdown
			s.cancelAll(n.conn.ids)
		}
		n.left.Wait()
		n.conn.close()
	})
	return n
}

// chooseToEvict returns the longest idle session of the caller that has the most,
// so that nobody can push out the sessions of a caller that has fewer. It is called
// with the lock held.
func (ss *sessions) chooseToEvict(newcomer string, onlyItsOwn bool) (found *session) {
	count := map[string]int{}
	for _, s := range ss.open {
		count[s.account]++
	}
	for _, s := range ss.open {
		if s.users > 0 || s.account != newcomer && (onlyItsOwn || count[s.account] <= count[newcomer]) {
			continue
		}
		if found == nil || cmp.Or(cmp.Compare(count[found.account], count[s.account]), s.idleSince.Compare(found.idleSince)) < 0 {
			found = s
		}
	}
	return found
}

// use keeps a session from expiring until leave. It returns nil for an id that
// is unknown or another caller's. If the sender comes to listen with fewer
// scopes than it subscribed with, the session ends.
func (ss *sessions) use(id string, from Sender, listens bool) *session {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s := ss.open[id]
	switch {
	case s == nil || s.owner != from.Owner():
		return nil
	case listens && !holds(from.Token, s.scopes):
		ss.end(s)
		return nil
	}
	s.users++
	s.left.Add(1)
	return s
}

func (ss *sessions) leave(s *session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s.users--
	s.left.Done()
	if s.users == 0 {
		s.idleSince = time.Now()
	}
}

// expire ends s if it has been idle for long enough, and otherwise looks again later.
func (ss *sessions) expire(s *session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	switch left := ss.timeout - time.Since(s.idleSince); {
	case s.alive.Err() != nil:
	case s.users > 0:
		s.expiry.Reset(ss.timeout)
	case left > 0:
		s.expiry.Reset(left)
	default:
		ss.end(s)
	}
}

// noteScopes remembers the scopes with which a packet subscribes, if it does.
func (ss *sessions) noteScopes(s *session, p *packet) {
	for i := range p.Messages {
		if p.from.Token != nil && p.Messages[i].Method == "resources/subscribe" {
			ss.mu.Lock()
			s.scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.scopes, p.from.Token.Scopes))))
			ss.mu.Unlock()
		}
	}
}

func (ss *sessions) remove(s *session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.end(s)
}

// end is called with the lock held.
func (ss *sessions) end(s *session) {
	delete(ss.open, s.conn.SessionID)
	s.expiry.Stop()
	s.slot.Release()
	s.conn.memory.Release()
	s.end()
}

// stream answers a GET with the messages that belong to no request.
func (s *session) stream(h *HTTPRequest) {
	if _, takesEvents := accepts(h.Header); !takesEvents {
		h.Refuse(http.StatusNotAcceptable, "the header Accept must have text/event-stream")
		return
	}
	closing, ok := h.countStream()
	if !ok {
		return
	}
	if !s.replaceListener(nil, h) {
		h.Refuse(http.StatusConflict, "the session has an open stream already")
		return
	}
	defer s.replaceListener(h, nil)
	for {
		s.write(comment)
		select {
		case <-time.After(mcp.DefaultStreamKeepAlive):
			continue
		case <-closing.Done():
		case <-s.alive.Done():
		case <-h.Context().Done():
		}
		return
	}
}

func (s *session) replaceListener(from, to *HTTPRequest) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listener != from {
		return false
	}
	s.listener = to
	return true
}

func (s *session) send(message []byte) bool { return s.write(eventStart, message, eventEnd) }

func (s *session) write(parts ...[]byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listener != nil && s.listener.WriteEvent(parts...) == nil
}
