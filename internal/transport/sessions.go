package transport

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessions expires and caps the sessions of older HTTP clients.
type sessions struct {
	limit   int
	timeout time.Duration

	mu       sync.Mutex
	open     map[string]*session
	reserved int // handshakes under way
}

type session struct {
	sdk       *mcp.ServerSession // nil until the handshake succeeds
	owner     string
	scopes    []string // that its subscriptions were made with
	users     int      // HTTP requests, open streams among them
	idleSince time.Time
	expiry    *time.Timer
	level     askedLevel
}

// reserve makes room for a session, at the cost of an idle one if need be: its
// client can start anew. It returns nil if all are in use.
func (ss *sessions) reserve(owner string) *session {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if len(ss.open)+ss.reserved >= ss.limit {
		oldest := ss.leastMissed()
		if oldest == nil {
			return nil
		}
		ss.end(oldest)
	}
	ss.reserved++
	return &session{owner: owner, users: 1}
}

// leastMissed returns the longest idle session of the owner that has most, so
// that one caller cannot push out the others'. It is called with the lock held.
func (ss *sessions) leastMissed() (found *session) {
	count := map[string]int{}
	for _, s := range ss.open {
		count[s.owner]++
	}
	for _, s := range ss.open {
		if s.users == 0 && (found == nil || cmp.Or(cmp.Compare(count[found.owner], count[s.owner]), s.idleSince.Compare(found.idleSince)) < 0) {
			found = s
		}
	}
	return found
}

// start opens a reserved session, to last no longer than g.
func (ss *sessions) start(s *session, sdk *mcp.ServerSession, g *group) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if s.users == 0 { // the handshake's request is already over
		go sdk.Close()
		return
	}
	ss.reserved--
	ss.open[sdk.ID()] = s
	s.sdk = sdk
	s.expiry = time.AfterFunc(ss.timeout, func() {
		ss.mu.Lock()
		defer ss.mu.Unlock()
		if s.users == 0 {
			ss.end(s)
		}
	})
	go func() {
		defer context.AfterFunc(g.alive, func() { _ = sdk.Close() })()
		_ = sdk.Wait() // however it ends
		ss.mu.Lock()
		defer ss.mu.Unlock()
		ss.end(s)
	}()
}

// use keeps a session from expiring until rest. It returns nil for an id that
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
	return s
}

func (ss *sessions) subscribe(s *session, from Sender) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if from.Token != nil {
		s.scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.scopes, from.Token.Scopes))))
	}
}

func (ss *sessions) rest(s *session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s.users--
	switch {
	case s.sdk == nil:
		ss.reserved--
	case s.users == 0 && ss.open[s.sdk.ID()] == s:
		s.idleSince = time.Now()
		s.expiry.Reset(ss.timeout)
	}
}

// end is called with the lock held.
func (ss *sessions) end(s *session) {
	delete(ss.open, s.sdk.ID())
	s.expiry.Stop()
	go s.sdk.Close()
}
