package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
)

// The methods that are about an entry.
const (
	methodCallTool  = "tools/call"
	methodGetPrompt = "prompts/get"
	methodRead      = "resources/read"
	methodSubscribe = "resources/subscribe"
	methodComplete  = "completion/complete"
)

// request is all that the call path knows of a request, whichever way it came.
// Its size shows in the cost of a small call, so what few requests have is behind a pointer.
type request struct {
	method   string
	id       jsonrpc.ID
	revision string            // of the protocol, if it is known
	from     *transport.Sender // empty for a task, whose caller is stored with it
	client   client

	// The entry that it asks for. The name is as the client wrote it, and is a resource's URI.
	// The entry is nil if there is none of that name.
	kind  Kind
	name  string
	entry *entry

	json       []byte                      // a tool's arguments, or a prompt's that are not all strings
	strings    map[string]string           // the arguments of anything else
	completing *mcp.CompleteParamsArgument // for a completion: which argument, and what has been typed
	postscript string                      // for a prompt: a last message, about placeholders that were left out
	talk       *conversation               // nil unless there are questions or answers

	// At most one of these two is set. startTask takes the place of the function.
	// handle takes the place of all that follows authorization and the rate.
	startTask func(ctx context.Context, settled []byte) *reply
	handle    func(ctx context.Context) *reply

	// Where it came from. Each is nil if it came another way.
	source     *transport.Request
	job        *tasks.Job // a task, which was authorized and counted when it was made
	sdkRequest mcp.Request

	memory   memory                    // nil if there is no budget
	reserved int                       // for arguments and results
	attached atomic.Pointer[additions] // nil until something is added to the result

	isNewer       bool // the request itself names 2026-07-28 or later
	isOutOfMemory bool
	// What RoundsIntegers has found out, once a large integer has turned up.
	knowsRounding, roundsIntegers bool
}

// client is the other end of a request.
type client interface {
	meta() mcp.Meta
	capabilities() *mcp.ClientCapabilities // nil if they are not known
	progress(ctx context.Context, done, total float64, message string)
	log(ctx context.Context, level slog.Level, message string, args []any)
	// session is for asking a client older than 2026-07-28. It may be nil.
	session() *mcp.ServerSession
	// server is the SDK's server that the request came to.
	server() *mcp.Server
}

// A responder takes the reply to a request.
type responder interface{ respond(*reply) }

// awaited is the responder of an adapter that waits for the reply. It must have room for one.
type awaited chan *reply

func (a awaited) respond(rep *reply) { a <- rep }

// function returns the entry whose function is to run.
func (req *request) function() *entry {
	if req.completing != nil {
		if c := req.entry.completions[req.completing.Name]; c != nil {
			return &c.entry
		}
	}
	return req.entry
}

// retain keeps the request counted against its caller until release, even if it is
// answered sooner. It reports false if the request is over already.
func (req *request) retain() bool {
	req.job.Hold()
	return req.source == nil || req.source.Retain()
}

func (req *request) release() {
	req.job.Release()
	if req.source != nil {
		req.source.Release()
	}
}

// Reserve charges the caller for decoded values, and reports whether there is room.
func (req *request) Reserve(bytes int) bool {
	req.isOutOfMemory = req.isOutOfMemory || req.memory != nil && !req.memory.Reserve(bytes)
	req.reserved += bytes
	return !req.isOutOfMemory
}

func (req *request) logAttr() slog.Attr {
	if req.entry == nil {
		return slog.String("method", fmt.Sprintf("%.80s", req.method))
	}
	e := req.function()
	return slog.String(string(e.Kind), e.Name)
}

// reply is how a request ended. Besides the outcome it has one of: text, json,
// a result, questions with their state, or an error.
type reply struct {
	outcome Outcome

	text     string          // a tool's plain result, or a failure in words that are safe to send
	problems []codec.Problem // with the text, if the arguments are at fault
	json     []byte          // a tool's structured result

	result  mcp.Result // any other result, a task among them
	encoded []byte     // the result as JSON, if it has been written to check its size

	questions mcp.InputRequestMap
	state     string

	// err is sent as a protocol error. It is a *transport.Refusal, a *jsonrpc.Error,
	// or whatever a handler of the SDK returned.
	err error

	reference          string // identifies the log record of an internal error
	task               string // the label of the task that the request was about
	taskEntry          *entry
	notFound, panicked bool
}

func failed(format string, args ...any) *reply {
	return &reply{outcome: OutcomeFailed, text: fmt.Sprintf(format, args...)}
}

func refused(outcome Outcome, why error) *reply { return &reply{outcome: outcome, err: why} }

func invalidParams(format string, args ...any) *reply {
	return refused(OutcomeInvalid, wire.Errorf(jsonrpc.CodeInvalidParams, format, args...))
}

// isFailure reports whether the reply is a failure that has only a text so far.
func (rep *reply) isFailure() bool {
	return rep.outcome != OutcomeOK && rep.outcome != OutcomeAsked && rep.result == nil && rep.err == nil
}

// inProtocolForm gives such a failure the form that the protocol wants. A tool reports
// it in its result, where the model reads it. Any other request gets a JSON-RPC error.
func (k *call) inProtocolForm(rep *reply) *reply {
	switch {
	case !rep.isFailure():
	case k.method == methodCallTool && (k.job == nil || !rep.panicked): // a panic fails a task
		k.shorten(rep)
	case k.kind == KindResource && k.method != methodComplete && rep.notFound:
		rep.err = notFound(k.name, rep.text)
	case rep.problems != nil:
		data, _ := json.Marshal(map[string][]codec.Problem{"problems": rep.problems}) // strings only
		rep.err = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: rep.text, Data: data}
	default:
		rep.err = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: rep.text}
	}
	return rep
}

// problemsKey is where in a result's _meta the problems with its arguments stand.
const problemsKey = "mcpgen/problems"

// sdkResult returns the reply to a request of the given method as the SDK has it.
func (rep *reply) sdkResult(method string) (mcp.Result, error) {
	switch {
	case rep.err != nil:
		return nil, rep.err
	case rep.result != nil:
		return rep.result, nil
	case rep.outcome == OutcomeAsked && method == methodGetPrompt:
		return &mcp.GetPromptResult{InputRequests: rep.questions, RequestState: rep.state}, nil
	case rep.outcome == OutcomeAsked && method == methodRead:
		return &mcp.ReadResourceResult{InputRequests: rep.questions, RequestState: rep.state, Cacheable: mcp.Cacheable{CacheScope: "private"}}, nil
	case rep.outcome == OutcomeAsked:
		return &mcp.CallToolResult{InputRequests: rep.questions, RequestState: rep.state}, nil
	case method != methodCallTool:
		return nil, nil // a notification
	case rep.json != nil:
		return &mcp.CallToolResult{Content: textContent(string(rep.json)), StructuredContent: json.RawMessage(rep.json)}, nil
	}
	res := &mcp.CallToolResult{Content: textContent(rep.text), IsError: rep.isFailure()}
	if rep.problems != nil {
		res.Meta = mcp.Meta{problemsKey: rep.problems}
	}
	return res, nil
}

func textContent(text string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: text}} }
