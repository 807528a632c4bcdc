package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

// Filter reports whether an entry exists for a caller. One that does not is
// left out of lists, and a request for it is answered as for an unknown name.
// A completion and a former name follow their entry.
type Filter func(ctx context.Context, caller Caller, entry Entry) bool

// WithFilter adds a filter, which is asked for every request. An entry must pass
// all filters. This one is a read-only mode:
//
//	runtime.WithFilter(func(_ context.Context, _ runtime.Caller, e runtime.Entry) bool {
//		return e.Hints&runtime.ReadOnly != 0
//	})
func WithFilter(filter Filter) Option {
	return func(c *config) { c.filters = append(c.filters, filter) }
}

// WithRateLimit allows each caller so many calls in a period, to all entries
// together. They may come at once, and are then given back evenly.
func WithRateLimit(calls int, per time.Duration) Option {
	return WithOptions(
		limit("WithRateLimit", calls, func(c *config) *int { return &c.rate.Calls }),
		limit("WithRateLimit", per, func(c *config) *time.Duration { return &c.rate.Per }),
	)
}

// WithMaxRequestsPerCaller limits one caller's part of [WithMaxRequests]. The
// default is half. Callers on the same machine without a token have no such limit.
func WithMaxRequestsPerCaller(requests int) Option {
	return limit("WithMaxRequestsPerCaller", requests, func(c *config) *int { return &c.CallerRequests })
}

func (d *dispatcher) hides(ctx context.Context, e *entry, caller Caller) bool {
	return slices.ContainsFunc(d.config.filters, func(passes Filter) bool { return !passes(ctx, caller, e.Entry) })
}

// hidesHeaders reports whether a tool that repeats arguments in headers is hidden from a sender.
func (d *dispatcher) hidesHeaders(ctx context.Context, from transport.Sender, tool string) bool {
	defer func() { _ = recover() }() // the call asks the filters again, and reports their panic
	e := d.registry.Load().entries[entryKey{KindTool, tool}]
	return e != nil && e.hasHeaders && d.hides(ctx, e, d.callerOf(from))
}

func (e *entry) missingScopes(caller Caller) (missing []string) {
	for _, scope := range e.Scopes {
		if !caller.Has(scope) {
			missing = append(missing, scope)
		}
	}
	return missing
}

// shows reports whether caller may use e, and so learn of it.
func (d *dispatcher) shows(ctx context.Context, e *entry, caller Caller) bool {
	return e.missingScopes(caller) == nil && !d.hides(ctx, e, caller)
}

// authorize returns a *transport.Refusal unless the caller may use e. A missing
// scope is named, so that the client can ask the user for it.
func (d *dispatcher) authorize(ctx context.Context, e *entry, in *input) error {
	if e.owner != nil {
		e = e.owner
	}
	if d.hides(ctx, e, in.caller) {
		if e.Kind == KindResource {
			return &transport.Refusal{Hidden: true, Err: notFound(in.name, "")}
		}
		return &transport.Refusal{Hidden: true, Err: wire.Errorf(jsonrpc.CodeInvalidParams, "unknown %s %q", e.Kind, in.name)} // the SDK's words
	}
	missing := e.missingScopes(in.caller)
	if missing == nil {
		return nil
	}
	remedy := "sign in again to grant it, or use a key that has it"
	if in.from.Token == nil {
		remedy = "the caller is not known: the server needs runtime.WithBearerAuth or, for one user, runtime.WithLocalCaller"
	}
	return transport.InsufficientScope(e.Scopes, fmt.Sprintf("%s did not run: it needs the scope %s; %s", e.Name, strings.Join(missing, " and "), remedy))
}

// admit takes the first steps of a call: it authorizes, and counts the request
// against the server's rate. The entry's own rate is only looked at, to spare the
// user its questions. That one counts runs, so bad arguments do not use it up.
func (d *dispatcher) admit(ctx context.Context, e *entry, in *input) error {
	if in.job != nil {
		return nil
	}
	if err := d.authorize(ctx, e, in); err != nil {
		return err
	}
	if limit := d.config.rate; limit.Calls > 0 {
		if wait := d.rates.Take(rate.Key{Caller: in.from.Account()}, limit, time.Now()); wait > 0 {
			return tooOften(e, "this server", limit, wait)
		}
	}
	return e.limit(in, d.rates.Wait)
}

// limit applies the entry's own rate, by a table's Wait or Take.
func (e *entry) limit(in *input, check func(rate.Key, rate.Limit, time.Time) time.Duration) error {
	if e.rate.Calls > 0 && in.job == nil {
		if wait := check(rate.Key{Caller: in.from.Account(), Kind: string(e.Kind), Name: e.Name}, e.rate, time.Now()); wait > 0 {
			return tooOften(e, "it", e.rate, wait)
		}
	}
	return nil
}

func tooOften(e *entry, who string, limit rate.Limit, wait time.Duration) error {
	calls := "calls"
	if limit.Calls == 1 {
		calls = "call"
	}
	return transport.TooOften(wait, fmt.Sprintf("%s did not run: %s allows you %d %s every %v", e.Name, who, limit.Calls, calls, limit.Per))
}
