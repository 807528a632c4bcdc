package runtime

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
)

// Observer is called as each request begins, refused ones included. It returns
// the context to go on with, and a function for when the event is complete.
// Package otel has one.
//
// The event of a call is complete when its function returns, even if the client
// has gone or the call has timed out by then. If the function goes on for 30
// seconds more, the event ends as a timeout or a cancellation, and a second
// one follows if the function ends in another way after all.
type Observer func(ctx context.Context, event *Event) (_ context.Context, done func())

// WithObserver adds an observer. The first is outermost.
func WithObserver(observer Observer) Option {
	return func(c *config) { c.observers = append(c.observers, observer) }
}

// Event is one request or notification. It holds no argument values.
type Event struct {
	// Method is as the client wrote it. It is "" for a request that was refused unread.
	Method   string
	ID       string
	Revision string         // of the protocol, if known
	Meta     map[string]any // the request's _meta, which is not to be changed
	Caller   Caller
	// Entry is what the request is for, by its present name, if the server has it.
	Entry Entry
	// Task is the start of a task's ID. Each run of a task is an event of its own,
	// with no ID. On a request, Task is set only when the request is over.
	Task string

	// The rest is set when the request is over.
	Outcome   Outcome
	Code      int64  // of the JSON-RPC error, if the reply is one
	Reference string // to the log, for OutcomeInternal
	Duration  time.Duration

	call *call
}

// Outcome is how a request ended.
type Outcome string

// The outcomes. In those from OutcomeInvalid on, the function did not run.
const (
	OutcomeOK              Outcome = "ok"
	OutcomeAsked           Outcome = "asked"    // the client is to call again with answers
	OutcomeAccepted        Outcome = "accepted" // as a task
	OutcomeFailed          Outcome = "failed"   // with an error that the client was shown
	OutcomeInternal        Outcome = "internal" // with a private error or a panic
	OutcomeTimeout         Outcome = "timeout"
	OutcomeCancelled       Outcome = "cancelled"
	OutcomeInvalid         Outcome = "invalid" // the arguments, or the message itself
	OutcomeUnknown         Outcome = "unknown" // there is no such entry
	OutcomeHidden          Outcome = "hidden"  // by a filter
	OutcomeUnauthenticated Outcome = "unauthenticated"
	OutcomeForbidden       Outcome = "forbidden"
	OutcomeRateLimited     Outcome = "rate_limited"
	OutcomeBusy            Outcome = "busy" // or shutting down
)

// observation is an event on its way through the observers.
type observation struct {
	event Event
	start time.Time
	ends  []func()
	ended atomic.Bool
}

// begin tells the observers of a request, and returns the context that they want it to have.
func (o *observation) begin(ctx context.Context, k *call) context.Context {
	o.event = Event{Method: k.method, Revision: k.revision, Caller: k.caller(), call: k}
	if k.id.IsValid() {
		o.event.ID = fmt.Sprint(k.id.Raw())
	}
	if k.job != nil {
		o.event.Task = tasks.Label(k.job.Task.ID)
	} else if k.client != nil {
		o.event.Meta = k.client.meta()
	}
	if k.entry != nil {
		o.event.Entry = k.entry.Entry
	}
	o.start = time.Now()
	for _, observer := range k.config.observers {
		var end func()
		ctx, end = observer(ctx, &o.event)
		o.ends = append(o.ends, end)
	}
	return ctx
}

// end tells the observers how the request ended, unless they have been told. If one
// of them panics, the rest are still told, and it returns a reply in place of rep.
func (o *observation) end(ctx context.Context, k *call, rep *reply) (_ *reply, wasFirst bool) {
	if o.ended.Swap(true) {
		return rep, false
	}
	event := &o.event
	event.Outcome, event.Reference, event.Duration = rep.outcome, rep.reference, time.Since(o.start)
	if rep.err != nil {
		event.Code = refusalOf(k.method, rep.err).Err.Code
	}
	if rep.taskEntry != nil {
		event.Entry, event.Task = rep.taskEntry.Entry, rep.task
	}
	for _, end := range slices.Backward(o.ends) {
		if value := recovered(end); value != nil {
			rep = k.inProtocolForm(k.panicked(ctx, value))
		}
	}
	return rep, true
}

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// reportEnd tells the observers how the user's code ended. If that took so long
// after an interruption that they have been told of it instead, they get a second event.
func (k *call) reportEnd(ctx context.Context, rep *reply) *reply {
	rep, wasFirst := k.observed.end(ctx, k, rep)
	if !wasFirst && rep.outcome != OutcomeTimeout && rep.outcome != OutcomeCancelled {
		late := new(observation)
		if value := recovered(func() { late.begin(ctx, k) }); value != nil {
			k.panicked(ctx, value)
		}
		late.start = k.observed.start
		late.end(ctx, k, rep)
	}
	return rep
}

// Refused tells the observers of a request that the transport turned away.
func (h handler) Refused(ctx context.Context, from transport.Sender, m *wire.Message, why *transport.Refusal) {
	if h.config.observers == nil {
		return
	}
	kind := map[string]Kind{methodCallTool: KindTool, methodGetPrompt: KindPrompt}[m.Method]
	k := &call{core: &h.core, observed: new(observation), request: &request{
		method: m.Method, id: m.ID, from: new(from), kind: kind, name: m.Name, entry: h.registry.Load().find(kind, m.Name),
	}}
	if value := recovered(func() { k.observed.begin(ctx, k) }); value != nil {
		k.panicked(ctx, value)
	}
	k.observed.end(ctx, k, replyOf(nil, why))
}

func outcomeOf(refusal *transport.Refusal) Outcome {
	switch {
	case refusal.Reference != "":
		return OutcomeInternal
	case refusal.Status == http.StatusUnauthorized:
		return OutcomeUnauthenticated
	case refusal.Status == http.StatusForbidden:
		return OutcomeForbidden
	case refusal.Err.Code == http.StatusTooManyRequests:
		return OutcomeRateLimited
	case refusal.RetryAfter > 0:
		return OutcomeBusy
	}
	return OutcomeInvalid
}
