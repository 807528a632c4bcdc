package tasks

import (
	"context"
	"sync"
	"time"
)

// turnsPerCaller is how many of a caller's requests and results are at the store at
// once. A database has few connections, and serves those who wait for one in order.
const turnsPerCaller = 4

// turns makes each caller wait in a line of its own for the store.
type turns struct {
	mu    sync.Mutex
	lines map[string]*line // by account, while anyone is in them
}

type line struct {
	members int
	atStore chan struct{}
}

// take waits for a turn, which lasts until done is called. It reports false if ctx
// ended or the store's timeout passed first.
func (t *turns) take(ctx context.Context, account string) (done func(), ok bool) {
	t.mu.Lock()
	l := t.lines[account]
	if l == nil {
		l = &line{atStore: make(chan struct{}, turnsPerCaller)}
		t.lines[account] = l
	}
	l.members++
	t.mu.Unlock()

	select {
	case l.atStore <- struct{}{}:
		ok = true
	case <-ctx.Done():
	case <-time.After(storeTimeout):
	}
	return func() {
		if ok {
			<-l.atStore
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if l.members--; l.members == 0 {
			delete(t.lines, account)
		}
	}, ok
}
