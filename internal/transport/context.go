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
func (r *Request) Context() context.Context { return requestContext{r} }

// From returns the request that ctx belongs to, or nil.
func From(ctx context.Context) *Request {
	r, _ := ctx.Value(contextKey{}).(*Request)
	return r
}

type contextKey struct{}

// requestContext has no exported field, so that a context that is logged does not
// show the request's token or arguments.
type requestContext struct{ request *Request }

func (requestContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c requestContext) Done() <-chan struct{}     { return c.request.ending.get().Done() }

func (c requestContext) Err() error {
	if made := c.request.ending.made.Load(); made != nil {
		return made.Err()
	}
	return nil
}

func (c requestContext) Value(key any) any {
	if key == (contextKey{}) {
		return c.request
	}
	// Package context asks for the cause of the end as a value, which must not be that of the HTTP request.
	if v := c.request.ending.get().Value(key); v != nil {
		return v
	}
	return c.request.values.Value(key)
}

// ending is what ends a request's context. Most requests are answered before
// anything waits for that, so it is made only when it is needed.
type ending struct{ made atomic.Pointer[cancellable] }

type cancellable struct {
	context.Context
	cancel context.CancelCauseFunc
}

// newCancellable gives it no parent. Only a request that proves slow is tied to its group, by endWith.
func newCancellable() *cancellable {
	ctx, cancel := context.WithCancelCause(context.Background())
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
