package transport

import (
	"context"
	"sync"
	"time"
)

// A group is the work that shuts down together: that of one connection, or of
// one HTTP server.
type group struct {
	closing context.Context // ends when nothing new is accepted
	alive   context.Context // ends when what was accepted must stop
	close   context.CancelCauseFunc
	abort   context.CancelCauseFunc

	mu      sync.RWMutex // orders join and close
	members sync.WaitGroup
	jobs    chan Job // for idle goroutines; nil if the group may never end, and so must leave none
}

func newGroup(ends bool) *group {
	g := new(group)
	if ends {
		g.jobs = make(chan Job)
	}
	g.alive, g.abort = context.WithCancelCause(context.Background())
	g.closing, g.close = context.WithCancelCause(g.alive)
	return g
}

// join adds a member, unless the group is closing.
func (g *group) join() bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.closing.Err() != nil {
		return false
	}
	g.members.Add(1)
	return true
}

func (g *group) leave() { g.members.Done() }

// drain waits for the members, at most for timeout. Shortly before the end it
// aborts those that are left, so that their clients still get a reply.
func (g *group) drain(timeout time.Duration) {
	g.mu.Lock()
	g.close(ErrShutdown)
	g.mu.Unlock()
	empty := make(chan struct{})
	go func() {
		g.members.Wait()
		close(empty)
	}()
	grace := min(timeout/4, 500*time.Millisecond)
	for _, wait := range []time.Duration{timeout - grace, grace} {
		select {
		case <-empty:
		case <-time.After(wait):
		}
		g.abort(ErrShutdown)
	}
}
