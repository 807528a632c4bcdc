package runtime

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/transport"
)

const (
	// stuckAfter is how long a function may go on once its context has ended, before it counts as stuck.
	stuckAfter = time.Second
	// reportAfter is how long the observers wait to learn how such a function ends.
	reportAfter = 30 * time.Second
	// reportAfterShutdown is shorter, since the process is about to end.
	reportAfterShutdown = 100 * time.Millisecond
	stuckLogInterval    = time.Minute
)

// interruption is the reply to a call whose context has ended.
func (k *call) interruption(ctx context.Context) *reply {
	e := k.function()
	why, outcome := "was cancelled", OutcomeCancelled
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded):
		why, outcome = "timed out after "+k.timeout(e).String(), OutcomeTimeout
	case errors.Is(cause, transport.ErrShutdown):
		why = "was interrupted because the server is shutting down"
	}
	rep := failed("%s %s. It may still have taken effect, so check before you try again.", e.Name, why)
	rep.outcome = outcome
	return rep
}

// Interrupt answers a call whose context has ended while its function runs.
func (k *call) Interrupt(ctx context.Context) {
	rep := k.inProtocolForm(k.interruption(ctx))
	k.mu.Lock()
	to := k.responder
	k.responder = nil
	if to != nil {
		k.overdue.add(ctx, k, rep)
	}
	k.mu.Unlock()
	if rep.outcome == OutcomeTimeout {
		k.config.Logger.WarnContext(ctx, "a call timed out", k.logAttr(), "timeout", k.timeout(k.function()))
	}
	if to != nil {
		to.respond(rep)
	}
}

// overdueCalls holds the calls that have been answered and whose functions have not returned.
type overdueCalls struct {
	mu     sync.Mutex
	calls  map[*call]*overdueCall
	logged map[*entry]time.Time
}

type overdueCall struct {
	isStuck               bool
	stuckTimer, lateTimer *time.Timer
	report                func() // tells the observers of the interruption
}

func (o *overdueCalls) add(ctx context.Context, k *call, rep *reply) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.calls == nil {
		o.calls, o.logged = map[*call]*overdueCall{}, map[*entry]time.Time{}
	}
	wait := reportAfter
	if errors.Is(context.Cause(ctx), transport.ErrShutdown) {
		wait = reportAfterShutdown
	}
	c := &overdueCall{report: func() {
		if k.observed != nil {
			k.observed.end(ctx, k, rep)
		}
	}}
	c.stuckTimer, c.lateTimer = time.AfterFunc(stuckAfter, func() { o.markStuck(ctx, k, c) }), time.AfterFunc(wait, c.report)
	o.calls[k] = c
}

func (o *overdueCalls) remove(k *call) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.calls[k].stuckTimer.Stop()
	o.calls[k].lateTimer.Stop()
	delete(o.calls, k)
}

func (o *overdueCalls) markStuck(ctx context.Context, k *call, c *overdueCall) {
	o.mu.Lock()
	c.isStuck = true
	isNews := time.Since(o.logged[k.entry]) >= stuckLogInterval
	if isNews {
		o.logged[k.entry] = time.Now()
	}
	o.mu.Unlock()
	if isNews {
		k.config.Logger.WarnContext(ctx, "a call is stuck: its context has ended, but its function has not returned", k.logAttr(),
			"hint", "have the function take a context.Context and stop when it ends; until then the call keeps its slot")
	}
}

// stuck returns how many requests are stuck, and the name of the entry that has most of them.
func (o *overdueCalls) stuck() (count int, worst string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	counts := map[string]int{}
	for k, c := range o.calls {
		if name := k.entry.Name; c.isStuck && k.source != nil {
			count++
			counts[name]++
			if counts[name] > counts[worst] {
				worst = name
			}
		}
	}
	return count, worst
}

// report tells the observers of every overdue call now, since the process may end.
func (o *overdueCalls) report() {
	o.mu.Lock()
	var reports []func()
	for _, c := range o.calls {
		reports = append(reports, c.report)
	}
	o.mu.Unlock()
	for _, report := range reports {
		report()
	}
}
