package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// Observer hears of every request as it begins, refused ones included. It
// returns the context to go on with, and a function for when the event is
// complete. Package otel has one.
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

	name      string // as the client wrote it, of a tool or prompt
	entry     *entry
	failure   *failure
	arguments atomic.Pointer[input] // once they have proved valid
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

type eventKey struct{}

// eventFrom returns nil if nobody observes.
func (d *dispatcher) eventFrom(ctx context.Context) *Event {
	if d.config.observers == nil {
		return nil
	}
	event, _ := ctx.Value(eventKey{}).(*Event)
	return event
}

// observe runs handle before the eyes of the observers. e may be nil.
func (d *dispatcher) observe(ctx context.Context, event *Event, e *entry, handle func(context.Context) (mcp.Result, error)) (mcp.Result, error) {
	if event.entry = e; e != nil {
		event.Entry = e.Entry
	}
	ends := make([]func(), len(d.config.observers))
	for i, observer := range d.config.observers {
		ctx, ends[i] = observer(ctx, event)
	}
	start := time.Now()
	res, err := handle(context.WithValue(ctx, eventKey{}, event))
	event.Duration = time.Since(start)
	event.settle(res, err)
	for _, end := range slices.Backward(ends) {
		end()
	}
	return res, err
}

// observeSDK is observe for a request in the SDK's form.
func (d *dispatcher) observeSDK(ctx context.Context, method string, req mcp.Request, e *entry, handle func(context.Context) (mcp.Result, error)) (mcp.Result, error) {
	if d.config.observers == nil {
		return handle(ctx)
	}
	event := &Event{Method: method, ID: idText(req.GetID()), Caller: d.callerOf(senderOf(ctx, req))}
	if key := target(req); key.kind != KindResource { // a URI holds values
		event.name = key.name
	}
	if mcp.HasParams(req) {
		event.Meta = req.GetParams().GetMeta()
	}
	if event.Revision, _ = event.Meta[mcp.MetaKeyProtocolVersion].(string); event.Revision == "" {
		if session := req.GetSession().(*mcp.ServerSession); session == nil {
			event.Revision = transport.From(ctx).Revision
		} else if handshake := session.InitializeParams(); handshake != nil {
			event.Revision = handshake.ProtocolVersion
		}
	}
	return d.observe(ctx, event, e, handle)
}

// refused tells the observers of a request that the door turned away.
func (d *dispatcher) refused(ctx context.Context, from transport.Sender, m *wire.Message, why *transport.Refusal) {
	if d.config.observers == nil {
		return
	}
	event := &Event{Method: m.Method, ID: idText(m.ID), Caller: d.callerOf(from), name: m.Name}
	kind := map[string]Kind{"tools/call": KindTool, "prompts/get": KindPrompt}[m.Method]
	_, _ = d.observe(ctx, event, d.registry.Load().entries[entryKey{kind, m.Name}], func(context.Context) (mcp.Result, error) { return nil, why })
}

func idText(id jsonrpc.ID) string {
	if !id.IsValid() {
		return ""
	}
	return fmt.Sprint(id.Raw())
}

func (event *Event) settle(res mcp.Result, err error) {
	tool, _ := res.(*mcp.CallToolResult)
	protocol, isProtocol := errors.AsType[*jsonrpc.Error](err)
	if isProtocol {
		event.Code = protocol.Code
	}
	refusal, refused := errors.AsType[*transport.Refusal](err)
	switch f := event.failure; {
	case err == nil && tool == nil && event.Method == "tools/call" && event.Task != "":
		event.Outcome = OutcomeAccepted
	case err == nil && asks(res):
		event.Outcome = OutcomeAsked
	case err == nil && (tool == nil || !tool.IsError):
		event.Outcome = OutcomeOK
	case refused:
		event.Outcome, event.Reference = event.outcomeOf(refusal), refusal.Reference
	case f != nil && f.reference != "":
		event.Outcome, event.Reference = OutcomeInternal, f.reference
	case f != nil && f.problems != nil:
		event.Outcome = OutcomeInvalid
	case f != nil && f.interrupted != "":
		event.Outcome = f.interrupted
	case errors.Is(err, context.Canceled):
		event.Outcome = OutcomeCancelled
	case event.entry == nil && isProtocol && (strings.HasPrefix(protocol.Message, "unknown ") || strings.HasPrefix(protocol.Message, resourceNotFound)):
		event.Outcome = OutcomeUnknown
	default:
		event.Outcome = OutcomeFailed
	}
}

func (event *Event) outcomeOf(refusal *transport.Refusal) Outcome {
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
	case refusal.Hidden:
		return OutcomeHidden
	}
	return OutcomeInvalid
}

func asks(res mcp.Result) bool {
	switch res := res.(type) {
	case *mcp.CallToolResult:
		return res != nil && res.RequestState != ""
	case *mcp.GetPromptResult:
		return res != nil && res.RequestState != ""
	case *mcp.ReadResourceResult:
		return res != nil && res.RequestState != ""
	}
	return false
}
