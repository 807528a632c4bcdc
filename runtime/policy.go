package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/suggest"
	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

// Filter reports whether an entry exists for a caller. One that does not is
// left out of lists, and a request for it is answered as for an unknown name.
// A completion and a former name follow their entry.
type Filter func(ctx context.Context, caller Caller, entry Entry) bool

// WithFilter adds a filter, which is asked for every request. An entry must pass
// all filters. This one lets only administrators write:
//
//	runtime.WithFilter(func(_ context.Context, c runtime.Caller, e runtime.Entry) bool {
//		return e.Hints&runtime.ReadOnly != 0 || c.Has("admin")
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

// WithMaxRequestsPerCaller limits one caller's part of [WithMaxRequests]. By
// default a caller may have as many as are still free, which is at most half.
// Callers on the same machine without a token have no such limit.
func WithMaxRequestsPerCaller(requests int) Option {
	return limit("WithMaxRequestsPerCaller", requests, func(c *config) *int { return &c.CallerRequests })
}

func (c *core) hides(ctx context.Context, e *entry, caller Caller) bool {
	if c.config.refusesWrites(e) { // a tool that was added through the SDK
		return true
	}
	return slices.ContainsFunc(c.config.filters, func(passes Filter) bool { return !passes(ctx, caller, e.Entry) })
}

func (e *entry) missingScopes(caller Caller) (missing []string) {
	for _, scope := range e.Scopes {
		if !caller.Has(scope) {
			missing = append(missing, scope)
		}
	}
	return missing
}

// shows reports whether caller may use e now.
func (c *core) shows(ctx context.Context, e *entry, caller Caller) bool {
	return e.missingScopes(caller) == nil && !c.hides(ctx, e, caller)
}

// admit takes the first steps of a call. It authorizes the request, checks what
// came with it besides the arguments, and counts it against the server's rate.
func (k *call) admit(ctx context.Context) *reply {
	if k.job != nil {
		return k.resume()
	}
	if k.hides(ctx, k.entry, k.caller()) {
		return k.unknown(ctx, OutcomeHidden)
	}
	if rep := k.checkScopes(k.entry, k.request); rep != nil {
		if m := k.config.metadata; m != nil && m.OnChallenge != nil {
			m.OnChallenge(ctx, k.caller(), k.entry.missingScopes(k.caller()))
		}
		return rep
	}
	if k.repeatsHeaders() {
		for _, h := range k.entry.headers {
			if refusal := transport.CheckArgumentHeader(k.from.Header, h.Name, k.json, h.Path); refusal != nil {
				return refused(OutcomeInvalid, refusal)
			}
		}
	}
	var invalidState *reply
	if k.handle == nil {
		invalidState = k.resume()
	}
	if limit := k.config.rate; limit.Calls > 0 && (k.talk == nil || !k.talk.isCounted) && !k.onlyWatches() {
		if wait := k.rates.Take(rate.Key{Caller: k.from.Account()}, limit, time.Now()); wait > 0 {
			return tooOften(k.entry, "this server", limit, wait)
		}
	}
	if invalidState != nil || k.handle != nil || k.onlyWatches() {
		return invalidState
	}
	// The entry's own rate counts runs, so that bad arguments do not use it up. It
	// is looked at now to spare the user the questions of a call that cannot run.
	return k.countRun(k.function(), k.rates.Wait)
}

// checkScopes names a missing scope, so that the client can ask the user for it.
func (c *core) checkScopes(e *entry, req *request) *reply {
	missing := e.missingScopes(c.callerOf(req))
	if missing == nil {
		return nil
	}
	remedy := "sign in again to grant it, or use a key that has it"
	if req.from.Token == nil {
		remedy = "the caller is not known: the server needs runtime.WithBearerAuth or, for one user, runtime.WithLocalCaller"
	}
	why := fmt.Sprintf("%s did not run: it needs the scope %s; %s", e.Name, strings.Join(missing, " and "), remedy)
	return refused(OutcomeForbidden, transport.InsufficientScope(c.scopesToAskFor(e, c.callerOf(req)), why))
}

// unknown is the reply for an entry that does not exist, and for one that is hidden.
// It suggests only names that the caller may see.
func (k *call) unknown(ctx context.Context, outcome Outcome) *reply {
	switch {
	case k.kind == KindResource && k.method != methodComplete:
		return refused(outcome, notFound(k.name, ""))
	case !k.suggests:
		return refused(outcome, wire.Errorf(jsonrpc.CodeInvalidParams, "unknown %s %q", k.kind, k.name)) // the SDK's words
	}
	var names []string
	for _, service := range k.registry.Load().services {
		for _, e := range service.entries {
			// An entry of this very name has been removed through the SDK.
			if e.Kind == k.kind && e.Name != k.name && k.isListed(ctx, e, k.caller()) {
				names = append(names, e.Name)
			}
		}
	}
	return refused(outcome, wire.Errorf(jsonrpc.CodeInvalidParams, "unknown %s %.80q%s", k.kind, k.name, suggest.Clause(k.name, names)))
}

// countRun applies the entry's own rate, by a table's Wait or Take. A function
// that asks for more input runs several times in one call, and counts once.
func (k *call) countRun(e *entry, check func(rate.Key, rate.Limit, time.Time) time.Duration) *reply {
	if e.rate.Calls == 0 || k.job != nil || k.talk != nil && k.talk.isCounted && k.talk.state.HasRun || k.method == methodComplete {
		return nil
	}
	if wait := check(rate.Key{Caller: k.from.Account(), Kind: string(e.Kind), Name: e.Name}, e.rate, time.Now()); wait > 0 {
		return tooOften(e, "it", e.rate, wait)
	}
	return nil
}

func tooOften(e *entry, who string, limit rate.Limit, wait time.Duration) *reply {
	calls := "calls"
	if limit.Calls == 1 {
		calls = "call"
	}
	why := fmt.Sprintf("%s did not run: %s allows you %d %s every %v", e.Name, who, limit.Calls, calls, limit.Per)
	return refused(OutcomeRateLimited, transport.TooOften(wait, why))
}

// repeatsHeaders reports whether the request must repeat some arguments in HTTP headers.
func (req *request) repeatsHeaders() bool {
	return req.source != nil && req.source.Conn().PostRevision >= transport.Stateless
}
