// Package deadline has a context and a listener whose timeouts cost almost nothing unless they are needed.
package deadline

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Context is like that of [context.WithTimeout]. Most work is over too soon to need
// the timer, so that is set only once something waits for the context, or by SetTimer.
type Context struct {
	parent   context.Context
	deadline time.Time
	work     Work

	once  sync.Once
	timed atomic.Pointer[timedContext]
}

type timedContext struct {
	context.Context
	cancel context.CancelFunc
	stop   func() bool // keeps the work from being interrupted
}

// Work is what a context sets a limit for.
type Work interface {
	// Interrupt is called on a goroutine of its own, with the context that has ended.
	Interrupt(ctx context.Context)
}

// After returns a context that ends after timeout, with parent, or by End. If it ends
// before End and its timer is set, it interrupts work, which may be nil.
func After(parent context.Context, timeout time.Duration, work Work) *Context {
	return &Context{parent: parent, deadline: time.Now().Add(timeout), work: work}
}

// SetTimer sets the timer, unless it is set or End has been called.
func (c *Context) SetTimer() {
	c.once.Do(func() {
		t := new(timedContext)
		t.Context, t.cancel = context.WithDeadline(c.parent, c.deadline)
		if c.work != nil {
			t.stop = context.AfterFunc(t.Context, func() { c.work.Interrupt(t.Context) })
		}
		c.timed.Store(t)
	})
}

// End ends the context without interrupting the work.
func (c *Context) End() {
	c.once.Do(func() {})
	if t := c.timed.Load(); t != nil {
		if t.stop != nil {
			t.stop()
		}
		t.cancel()
	}
}

// HasEnded is Err without setting the timer. It is for use before End.
func (c *Context) HasEnded() bool { return c.current().Err() != nil }

func (c *Context) current() context.Context {
	if t := c.timed.Load(); t != nil {
		return t.Context
	}
	return c.parent
}

// withTimer returns the context that says when this one ends.
func (c *Context) withTimer() context.Context {
	c.SetTimer()
	if c.timed.Load() == nil { // End came first.
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return ctx
	}
	return c.current()
}

// Deadline implements [context.Context].
func (c *Context) Deadline() (time.Time, bool) {
	if earlier, ok := c.parent.Deadline(); ok && earlier.Before(c.deadline) {
		return earlier, true
	}
	return c.deadline, true
}

// Done implements [context.Context].
func (c *Context) Done() <-chan struct{} { return c.withTimer().Done() }

// Err implements [context.Context].
func (c *Context) Err() error { return c.withTimer().Err() }

// Value implements [context.Context].
func (c *Context) Value(key any) any { return c.current().Value(key) }
