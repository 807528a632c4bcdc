package transport

import (
	"sync"
	"time"
)

// slowAfter is about how long a request runs before it counts as slow.
const slowAfter = 5 * time.Millisecond

// slowWatch finds the requests that are slow. Only they need timers, for their
// timeout and to keep their connection alive, and only they need to be stopped at
// shutdown. Arranging that for every request would be a tenth of the cost of a small call.
type slowWatch struct {
	mu      sync.Mutex
	pending []*Request // those that are not answered and not yet slow
	isSet   bool       // a timer will call check
}

// slowState is a request's part of the watch, and is guarded by its lock.
type slowState struct {
	position int32 // in pending, counting from 1
	wasSeen  bool
	whenSlow Timed
}

func (w *slowWatch) add(r *Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, r)
	r.position = int32(len(w.pending))
	if !w.isSet {
		w.isSet = true
		time.AfterFunc(slowAfter, w.check)
	}
}

func (w *slowWatch) remove(r *Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.removeLocked(r)
}

func (w *slowWatch) removeLocked(r *Request) {
	if r.position == 0 {
		return
	}
	last := len(w.pending) - 1
	moved := w.pending[last]
	w.pending[r.position-1], moved.position = moved, r.position
	w.pending[last], w.pending, r.position = nil, w.pending[:last], 0
}

// check marks as slow the requests that it also saw the last time.
func (w *slowWatch) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := len(w.pending) - 1; i >= 0; i-- {
		r := w.pending[i]
		if !r.wasSeen {
			r.wasSeen = true
			continue
		}
		w.removeLocked(r)
		r.becomeSlow()
	}
	w.isSet = len(w.pending) > 0
	if w.isSet {
		time.AfterFunc(slowAfter, w.check)
	}
}

// becomeSlow sets up what a quick request does without. It is called with the watch's lock held.
func (r *Request) becomeSlow() {
	r.endWith(r.group.alive)
	if out, ok := r.out.(*response); ok {
		out.noteSlow()
	}
	if r.whenSlow != nil {
		r.whenSlow.SetTimer()
	}
}

// Timed is something whose timer a quick request can do without.
type Timed interface {
	// SetTimer must not block.
	SetTimer()
}

// WhenSlow has t's timer set once the request has gone unanswered for a few
// milliseconds. It replaces any earlier one.
func (r *Request) WhenSlow(t Timed) {
	w := &r.conn.server.slow
	w.mu.Lock()
	defer w.mu.Unlock()
	r.whenSlow = t
	if r.position == 0 {
		t.SetTimer()
	}
}
