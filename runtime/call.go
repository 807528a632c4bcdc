package runtime

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
)

// dispatcher calls entries under one set of options.
type dispatcher struct {
	config   config
	sdk      *mcp.Server
	envelope int // the most that a reply adds to a result, besides the id
	registry atomic.Pointer[registry]
	rates    rate.Table
}

// input is all that the call path knows of a request.
type input struct {
	name    string            // or URI, as the client wrote it
	json    []byte            // a tool's arguments
	strings map[string]string // any other entry's
	prefix  string            // of the argument being completed
	from    transport.Sender
	caller  Caller
	client  client
	room    int // for the result, as JSON

	// What a client sends when it calls again with what it was asked for.
	responses mcp.InputResponseMap
	state     string

	// A call that is to become a task has handOff, in place of its function. The
	// task's runs have a job, and were admitted and counted with that call.
	handOff     func(context.Context, *conversation) error
	job         *tasks.Job
	interrupted bool

	// sdkRequest makes the SDK's request as a function is to see it.
	sdkRequest func(responses mcp.InputResponseMap, state string) bind.Request
}

// client is the other end of a call.
type client interface {
	capabilities() *mcp.ClientCapabilities // nil if unknown
	progress(ctx context.Context, done, total float64, message string)
	log(ctx context.Context, record slog.Record)
	resourceChanged(uri string)
}

type inputKey struct{}

func inputFrom(ctx context.Context) *input {
	in, _ := ctx.Value(inputKey{}).(*input)
	return in
}

// call is the one path to a function. Its error is fit for the client: a
// *failure, an *inputRequired, an *accepted, a *transport.Refusal or a *jsonrpc.Error.
//
// The work is on a goroutine of its own, so that a function that ignores its
// context cannot hold back the reply. It does hold its slot until it returns.
func call[R any](ctx context.Context, d *dispatcher, e *entry, in *input, encode func(bind.Result) (R, error)) (R, error) {
	timeout := cmp.Or(e.timeout, d.config.callTimeout)
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, inputKey{}, in), timeout)
	defer cancel()

	type outcome struct {
		result R
		err    error
	}
	done := make(chan outcome, 1)
	slot := transport.From(ctx)
	slot.Hold()
	in.job.Hold()
	slot.Go(func() {
		var out outcome
		returned := false
		defer func() {
			if value := recover(); !returned { // a panic, or runtime.Goexit
				f := d.internalError(ctx, "a call panicked", e.Kind.attr(e.Name), "panic", value, "stack", string(debug.Stack()))
				f.panicked, out.err = true, f
			}
			slot.Release()
			in.job.Release()
			done <- out
		}()
		out.err = d.run(ctx, e, in, func(result bind.Result) (err error) {
			out.result, err = encode(result)
			return err
		})
		returned = true
	})

	var out outcome
	select {
	case out = <-done:
	case <-ctx.Done():
		out.err = errInterrupted
	}
	if errors.Is(out.err, errInterrupted) {
		out.err, in.interrupted = d.interruption(ctx, e, timeout), true
	}
	if event := d.eventFrom(ctx); event != nil {
		event.failure, _ = errors.AsType[*failure](out.err)
	}
	return out.result, out.err
}

func (d *dispatcher) interruption(ctx context.Context, e *entry, timeout time.Duration) *failure {
	why, outcome := "was cancelled", OutcomeCancelled
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded):
		why, outcome = "timed out after "+timeout.String(), OutcomeTimeout
		d.config.Logger.WarnContext(ctx, "a call timed out", e.Kind.attr(e.Name), "timeout", timeout)
	case errors.Is(cause, transport.ErrShutdown):
		why = "was interrupted because the server is shutting down"
	}
	f := failf("%s %s. It may still have taken effect, so check before you try again.", e.Name, why)
	f.interrupted = outcome
	return f
}

// errInterrupted is the outcome of work whose context ended.
var errInterrupted = errors.New("interrupted")

// run takes the steps of a call in their order.
func (d *dispatcher) run(ctx context.Context, e *entry, in *input, encode func(bind.Result) error) error {
	if err := d.admit(ctx, e, in); err != nil {
		return err
	}
	if e.task&bind.TaskRequired != 0 && in.handOff == nil && in.job == nil {
		return needsTasks(e.Name + " did not run: it")
	}
	args, err := d.decode(e, in)
	if err != nil {
		return err
	}
	if event := d.eventFrom(ctx); event != nil {
		event.arguments.Store(in)
	}
	talk, err := d.resume(e, in)
	if err != nil {
		return err
	}
	req := bind.Request{Prefix: in.prefix}
	if e.wantsRequest {
		req = in.sdkRequest(talk.forFunction())
	}
	if in.handOff == nil || e.task&bind.TaskAsksFirst != 0 {
		if err := talk.ask(ctx, &req, args); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	if err := e.limit(in, d.rates.Take); err != nil {
		return err
	}
	if in.handOff != nil {
		return in.handOff(ctx, talk)
	}
	result, err := d.invoke(ctx, e, &req, args)
	if err != nil {
		return d.explain(ctx, e, err)
	}
	switch err := encode(result).(type) { //nolint:errorlint // encoders wrap nothing
	case nil:
		return nil
	case *inputRequired:
		return talk.pass(err)
	default:
		d.config.Logger.ErrorContext(ctx, "a result cannot be sent", e.Kind.attr(e.Name), "error", err, "cause", errors.Join(causes(err)...))
		return failf("%s did run, but its result cannot be sent: %v.", e.Name, err)
	}
}

func (d *dispatcher) decode(e *entry, in *input) (args any, err error) {
	read := func(dec *codec.Decoder) { args = e.fn.Decode(dec) }
	var problems *codec.Problems
	switch {
	case e.handwritten != nil:
		problems = e.handwritten(in.json, d.decoding(e.Hints), read)
	case e.Kind == KindTool:
		problems = codec.Decode(e.schema, in.json, d.decoding(e.Hints), read)
	default:
		problems = codec.DecodeStrings(e.schema, in.strings, d.decoding(e.Hints), read)
	}
	if problems != nil {
		return nil, &failure{text: problems.Text(e.Name), problems: problems.List}
	}
	return args, nil
}

func (d *dispatcher) decoding(hints Hints) codec.Options {
	opts := codec.Options{Repair: codec.RepairValues, IgnoreKeys: d.config.ignoredKeys, MaxDepth: d.config.Depth, MaxDecoded: d.config.DecodedSize}
	if d.config.strict {
		opts.Repair = codec.Strict
	} else if hints&(ReadOnly|Additive) != 0 {
		opts.Repair = codec.RepairBlanks
	}
	return opts
}

// invoke runs the function inside the middleware.
func (d *dispatcher) invoke(ctx context.Context, e *entry, req *bind.Request, args any) (result bind.Result, err error) {
	succeeded := false
	next := func(ctx context.Context) (err error) {
		result, err = e.fn.Call(ctx, req, args)
		succeeded = err == nil
		return err
	}
	for _, middleware := range slices.Backward(d.config.middleware) {
		inner := next
		next = func(ctx context.Context) error { return middleware(ctx, Call{e.Entry, args}, inner) }
	}
	if err = next(ctx); err == nil && !succeeded {
		err = errors.New("middleware returned nil, but the function failed or was not called, so there is no result")
	}
	return result, err
}

func (k Kind) attr(name string) slog.Attr { return slog.String(string(k), name) }
