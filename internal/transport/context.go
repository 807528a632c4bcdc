package transport

import (
	"context"
	"sync/atomic"
	"time"
)

// Context has the values of the HTTP request or the connection that carried the
// request. It ends when the client cancels, when draining can wait no longer, or
// once the request is released. A listen's ends as soon as shutdown begins. A
// request whose context has ended must still be answered.
func (r *Request) Context() context.Context { return (*requestContext)(r) }

// From returns the request that ctx belongs to, or nil.
func From(ctx context.Context) *Request {
	r, _ := ctx.Value(contextKey{}).(*Request)
	return r
}

type contextKey struct{}

// requestContext is a request in its role as a context.
type requestContext Request

func (*requestContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c *requestContext) Done() <-chan struct{}     { return c.ending.get().Done() }

func (c *requestContext) Err() error {
	if made := c.ending.made.Load(); made != nil {
		return made.Err()
	}
	return nil
}

func (c *requestContext) Value(key any) any {
	if key == (contextKey{}) {
		return (*Request)(c)
	}
	// Package context asks for the cause of the end as a value, which must not come from c.values.
	if v := c.ending.get().Value(key); v != nil {
		return v
	}
	return c.values.Value(key)
}

// String keeps a context that is printed from showing the request.
func (*requestContext) String() string { return "transport.Request.Context" }

// ending is what ends a request's context. Most requests are answered before
// anything waits for that, so it is made only when it is needed.
type ending struct{ made atomic.Pointer[cancellable] }

type cancellable struct {
	context.Context
	cancel context.CancelCauseFunc
}

func newCancellable() *cancellable {
	ctx, cancel := context.WithCancelCause(context.Background()) // see becomeSlow
	return &cancellable{ctx, cancel}
}

// alreadyEnded is shared by the requests that ended without a cause before anything waited.
var alreadyEnded = func() *cancellable {
	c := newCancellable()
	c.cancel(nil)
	return c
}()

func (e *ending) get() *cancellable {
	if e.made.Load() == nil {
		e.made.CompareAndSwap(nil, newCancellable())
	}
	return e.made.Load()
}

// cancel ends the request's context. Only the first cause counts.
func (r *Request) cancel(cause error) {
	if cause != nil || !r.ending.made.CompareAndSwap(nil, alreadyEnded) {
		r.ending.get().cancel(cause)
	}
}

// endWith has the request's context end when the group's context does.
func (r *Request) endWith(group context.Context) {
	stop := context.AfterFunc(group, func() { r.cancel(context.Cause(group)) })
	context.AfterFunc(r.Context(), func() { stop() })
}
