package transport

import (
	"sync"
	"time"
)

// slowAfter is about how long a request runs before it counts as slow.
const slowAfter = 5 * time.Millisecond

// slowWatch finds the requests that are slow. Only they need timers, for their
// timeout and to keep their connection alive. Setting those for every request
// would be a tenth of the cost of a small call.
type slowWatch struct {
	mu    sync.Mutex
	young []*Request // those that are not answered and not yet slow
	isSet bool       // a timer will call look
}

// slowState is a request's part of the watch, and is guarded by its lock.
type slowState struct {
	position int // in young, counting from 1
	wasSeen  bool
	whenSlow func()
}

func (w *slowWatch) add(r *Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.young = append(w.young, r)
	r.position = len(w.young)
	if !w.isSet {
		w.isSet = true
		time.AfterFunc(slowAfter, w.look)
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
	last := len(w.young) - 1
	moved := w.young[last]
	w.young[r.position-1], moved.position = moved, r.position
	w.young[last], w.young, r.position = nil, w.young[:last], 0
}

// look marks as slow the requests that it also saw the last time.
func (w *slowWatch) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := len(w.young) - 1; i >= 0; i-- {
		r := w.young[i]
		if !r.wasSeen {
			r.wasSeen = true
			continue
		}
		w.removeLocked(r)
		if out, ok := r.out.(*response); ok {
			out.news <- isSlow
		}
		if r.whenSlow != nil {
			r.whenSlow()
		}
	}
	w.isSet = len(w.young) > 0
	if w.isSet {
		time.AfterFunc(slowAfter, w.look)
	}
}

// WhenSlow has f called once the request has gone unanswered for a few
// milliseconds. It replaces any earlier function. f must not block.
func (r *Request) WhenSlow(f func()) {
	w := &r.conn.server.slow
	w.mu.Lock()
	defer w.mu.Unlock()
	r.whenSlow = f
	if r.position == 0 {
		f()
	}
}
