package share

import (
	"context"
	"slices"
	"time"
)

// standstill is how long a hold waits in a line that does not move.
const standstill = 3 * time.Second

type waiter struct {
	hold    *Hold
	wants   int
	has     int
	granted chan struct{}
}

// Wait is [Hold.Take] that waits for room: for at least the shortest time, and
// up to the longest while others keep taking and giving back large amounts.
func (h *Hold) Wait(ctx context.Context, n int, shortest, longest time.Duration) bool {
	p := h.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if h.take(n) {
		return true
	}
	w, start := p.enqueue(h, n), time.Now()
	for p.wake(); slices.Contains(p.waiters, w); {
		left := min(max(shortest, p.moved.Sub(start)+standstill), longest) - time.Since(start)
		if left <= 0 || ctx.Err() != nil {
			p.dequeue(slices.Index(p.waiters, w))
			return false
		}
		p.mu.Unlock()
		select {
		case <-w.granted:
		case <-time.After(left):
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return true
}

// The methods below are called with the lock held.

func (p *Pool) enqueue(h *Hold, n int) *waiter {
	if h.serial == 0 {
		p.serial++
		h.serial = p.serial
	}
	w := &waiter{hold: h, wants: n, has: h.shared, granted: make(chan struct{})}
	i, _ := slices.BinarySearchFunc(p.waiters, h.serial, func(w *waiter, serial int) int { return w.hold.serial - serial })
	p.waiters = slices.Insert(p.waiters, i, w)
	p.stall(h.account, w.has)
	return w
}

func (p *Pool) dequeue(i int) {
	p.stall(p.waiters[i].hold.account, -p.waiters[i].has)
	p.waiters = slices.Delete(p.waiters, i, i+1)
}

func (p *Pool) stall(name string, n int) {
	p.stalled += n
	if a := p.account(name); a.held > 0 {
		a.stalled += n
		p.setAccount(name, a)
	}
}

// wake serves the waiters for whom there is room.
func (p *Pool) wake() {
	for i := 0; i < len(p.waiters); {
		if w := p.waiters[i]; w.hold.take(w.wants) || w.lead() {
			p.dequeue(i)
			close(w.granted)
		} else {
			i++
		}
	}
}

// lead ends a deadlock. Uploads that have each been read in part can fill the
// pool, and none gives anything back before it has finished. So one hold at a time
// may grow as if those that wait held nothing.
func (w *waiter) lead() bool {
	h, p := w.hold, w.hold.pool
	if p.stalled == 0 || p.leader != nil && p.leader != h {
		return false
	}
	a, n := p.account(h.account), h.capped(w.wants)
	if !h.fitsShared(n, a.held-a.stalled+w.has, p.shared-p.stalled+w.has) {
		return false
	}
	p.leader = h
	h.book(n, 0)
	return true
}
