package runtime

import (
	"cmp"
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/deadline"
	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

// This file is the path of every request. An adapter fills in a request, passes
// it to core.call, and renders the reply:
//
//	fastpath.go   plain requests, from bytes to bytes
//	sdk.go        all others, as the SDK has decoded them
//	addto.go      requests to somebody else's SDK server
//	tasks_run.go  stored tasks
//
// The steps are in their order in call.round. Those that are not in this file are:
//
//	policy.go        admit and countRun, which apply filters, scopes and rates
//	ask.go           ask and sendQuestions, for a function that needs the user's answers
//	resultmemory.go  expectResult, which waits until there is memory for the result
//	middleware.go    invoke, which runs the function inside the middleware
//	pages.go         readCursor, callFunction and takePage, for a tool that has //mcp:page
//	results.go       encode, for a function that has succeeded
//	errors.go        explain, for one that has failed
//	revisions.go     translate, which suits the reply to an older client
//	interrupt.go     the reply to a call that times out or is cancelled

// core is what the calls of one server, or of one [Service.AddTo], have in common.
type core struct {
	config       config
	sdk          *mcp.Server
	envelope     int // the most that a reply adds to a result, besides the id
	registry     atomic.Pointer[registry]
	rates        rate.Table
	overdue      overdueCalls
	largeResults largeResults
	overBudget   sync.Map // holds the name of each tool whose large result has been logged
	suggests     bool     // an unknown name is answered with a similar one
}

// call is the state of one request while it is being answered.
type call struct {
	*core
	*request
	ctx      callContext
	observed *observation
	added    bind.Added
	paging   *pageState // nil unless the tool has //mcp:page

	decoded atomic.Bool // the arguments have proved valid

	mu        sync.Mutex
	responder responder // nil once it has been given a reply
}

// call answers a request, and returns when the user's code has.
//
// It gives the responder exactly one reply. Usually that is just before it returns. But if
// the request times out or is cancelled, the reply is given at once, on another
// goroutine, so that a function that ignores its context cannot hold back the reply.
func (c *core) call(ctx context.Context, req *request, to responder) {
	if !req.retain() {
		to.respond(&reply{outcome: OutcomeCancelled, err: context.Canceled})
		return
	}
	k := &call{core: c, request: req, responder: to}
	var rep *reply
	defer func() {
		if value := recover(); rep == nil { // a panic, or runtime.Goexit
			rep = k.panicked(ctx, value)
		}
		k.finish(ctx, rep)
	}()
	k.ctx = callContext{ctx, k}
	ctx = &k.ctx
	for _, v := range c.config.values {
		ctx = context.WithValue(ctx, v.key, v.value)
	}
	if c.config.observers != nil {
		k.observed = new(observation)
		ctx = k.observed.begin(ctx, k)
	}
	rep = k.run(ctx)
}

func (k *call) run(ctx context.Context) *reply {
	switch {
	case k.handle != nil && k.entry == nil:
		return k.handleWithinShare(ctx)
	case k.handle != nil:
		if rep := k.admit(ctx); rep != nil {
			return rep
		}
		return k.handleWithinShare(ctx)
	case k.entry == nil:
		return k.unknown(ctx, OutcomeUnknown)
	}
	// A client of 2026-07-28 is sent the questions and calls again. An older one
	// is asked here, and the next round begins with its answers.
	for round := 1; ; round++ {
		rep := k.round(ctx, round == 1)
		if rep.outcome != OutcomeAsked {
			return rep
		}
		if rep = k.sendQuestions(ctx, rep, round); rep != nil {
			return rep
		}
	}
}

// round takes the steps of a call in their order. Each returns a reply if the
// call ends there, and otherwise nil.
func (k *call) round(parent context.Context, isFirst bool) *reply {
	e := k.function()
	ctx := k.newRoundContext(parent, k.timeout(e))
	defer ctx.End()

	if isFirst {
		if rep := k.admit(ctx); rep != nil {
			return rep
		}
		if rep := k.prepare(e); rep != nil {
			return rep
		}
	}
	args, rep := k.decode(e)
	if rep != nil {
		return rep
	}
	k.decoded.Store(true)

	in := &bind.Request{URI: k.name, Added: &k.added}
	if k.completing != nil {
		in.Prefix = k.completing.Value
	}
	if e.wantsRequest {
		k.giveSDKRequest(in)
	}
	if k.startTask == nil || e.task&bind.TaskAsksFirst != 0 {
		if rep := k.ask(ctx, e, in, args); rep != nil {
			return rep
		}
	}
	if ctx.HasEnded() {
		return k.interruption(ctx)
	}
	if rep := k.expectResult(); rep != nil {
		return rep
	}
	if rep := k.countRun(e, k.rates.Take); rep != nil {
		return rep
	}
	if k.startTask != nil {
		return k.startTask(ctx, k.conversation().settled())
	}
	k.attached.Store(nil) // the function may have run in an earlier round
	result, err := k.invoke(ctx, e, in, args)
	if err != nil {
		return k.explain(ctx, e, err)
	}
	return k.encode(ctx, e, result)
}

// newRoundContext returns a context that interrupts the call if it ends early. Its
// timer is set only once something waits for it, or the call proves slow.
func (k *call) newRoundContext(parent context.Context, timeout time.Duration) *deadline.Context {
	ctx := deadline.After(parent, timeout, k)
	if k.source != nil {
		k.source.WhenSlow(ctx)
	} else {
		ctx.SetTimer()
	}
	return ctx
}

func (c *core) timeout(e *entry) time.Duration { return cmp.Or(e.timeout, c.config.callTimeout) }

// prepare checks what is particular to each kind of entry, and puts the
// arguments of a resource or a completion in the form that decode takes.
func (k *call) prepare(e *entry) *reply {
	switch {
	case k.method == methodComplete:
		return k.prepareCompletion()
	case e.resource != nil:
		return k.prepareResource(e)
	case e.Kind == KindPrompt:
		return k.preparePlaceholders(e)
	case e.task&bind.TaskRequired == 0 || k.startTask != nil || k.job != nil:
		return nil
	}
	rep := needsTasks(e.Name + " did not run: it")
	if !k.isNewer { // its revision does not demand that error, so the model can be told in the result
		return failed("%v.", rep.err)
	}
	return rep
}

func (k *call) decode(e *entry) (args any, _ *reply) {
	read := func(d *codec.Decoder) { args = e.fn.Decode(d) }
	var problems *codec.Problems
	switch opts := k.decoding(e.sourceHints); {
	case e.handwritten != nil:
		var decoded any // to use read here would put it on the heap for every call
		problems = e.handwritten.Decode(k.json, opts, func(d *codec.Decoder) { decoded = e.fn.Decode(d) })
		args = decoded
	case e.Kind == KindTool || k.json != nil:
		problems = codec.Decode(e.schema, k.json, opts, read)
	default:
		problems = codec.DecodeStrings(e.schema, k.strings, opts, read)
	}
	if problems == nil && e.fn.Paging != nil {
		problems = k.readCursor(e)
	}
	switch {
	case k.isOutOfMemory:
		return nil, refused(OutcomeBusy, transport.ErrBusy)
	case problems != nil:
		return nil, &reply{outcome: OutcomeInvalid, text: problems.Text(e.Name), problems: problems.List}
	}
	return args, nil
}

func (k *call) decoding(hints Hints) codec.Options {
	c := &k.config
	opts := codec.Options{Repair: codec.RepairValues, IgnoreKeys: c.ignoredKeys, MaxDepth: c.Depth, MaxDecoded: c.DecodedSize, Budget: k.request, Added: &k.added}
	if k.job == nil { // a task's arguments were judged when it was accepted
		opts.Client = k.request
	}
	if c.strict {
		opts.Repair = codec.Strict
	} else if hints&(ReadOnly|Additive) != 0 {
		opts.Repair = codec.RepairBlanks
	}
	return opts
}

func (k *call) panicked(ctx context.Context, value any) *reply {
	rep := k.internalError(ctx, "a call panicked", k.logAttr(), "panic", value, "stack", string(debug.Stack()))
	rep.panicked = true
	return rep
}

// finish tells the observers how the user's code ended, and then the client,
// unless it has been told of an interruption already.
func (k *call) finish(ctx context.Context, rep *reply) {
	k.mu.Lock()
	to := k.responder
	k.responder = nil
	k.mu.Unlock()

	if to == nil {
		k.overdue.remove(k)
	}
	rep = k.inProtocolForm(rep)
	k.addPostscript(rep)
	k.translate(rep)
	if k.observed != nil {
		rep = k.reportEnd(ctx, rep)
	}
	k.release()
	if to != nil {
		to.respond(rep)
	}
}
