package runtime

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// roundContext is the context of one round of a call. It is like that of
// [context.WithDeadline], and when it ends early, the call is interrupted. Most
// calls are over too soon to need the timer, so that is set only once something
// waits for the context, or the call proves slow.
type roundContext struct {
	parent   context.Context
	call     *call
	deadline time.Time

	once  sync.Once
	timed atomic.Pointer[timedContext]
}

type timedContext struct {
	context.Context
	cancel context.CancelFunc
	stop   func() bool // keeps the call from being interrupted
}

func (k *call) newRoundContext(parent context.Context, timeout time.Duration) *roundContext {
	c := &roundContext{parent: parent, call: k, deadline: time.Now().Add(timeout)}
	if k.source != nil {
		k.source.WhenSlow(c.setTimer)
	} else {
		c.setTimer()
	}
	return c
}

func (c *roundContext) setTimer() {
	c.once.Do(func() {
		ctx, cancel := context.WithDeadline(c.parent, c.deadline)
		c.timed.Store(&timedContext{ctx, cancel, context.AfterFunc(ctx, func() { c.call.interrupt(ctx) })})
	})
}

// end ends the context without interrupting the call.
func (c *roundContext) end() {
	c.once.Do(func() {})
	if t := c.timed.Load(); t != nil {
		t.stop()
		t.cancel()
	}
}

// hasEnded is Err without setting the timer. It is for use during the round.
func (c *roundContext) hasEnded() bool { return c.current().Err() != nil }

func (c *roundContext) current() context.Context {
	if t := c.timed.Load(); t != nil {
		return t.Context
	}
	return c.parent
}

// withTimer returns the context that says when this one ends.
func (c *roundContext) withTimer() context.Context {
	c.setTimer()
	if c.timed.Load() == nil { // the round was over first
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return ctx
	}
	return c.current()
}

func (c *roundContext) Deadline() (time.Time, bool) {
	if earlier, ok := c.parent.Deadline(); ok && earlier.Before(c.deadline) {
		return earlier, true
	}
	return c.deadline, true
}

func (c *roundContext) Done() <-chan struct{} { return c.withTimer().Done() }
func (c *roundContext) Err() error            { return c.withTimer().Err() }
func (c *roundContext) Value(key any) any     { return c.current().Value(key) }
