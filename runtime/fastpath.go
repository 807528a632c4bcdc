package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// The fast path is the adapter that goes past the SDK, which parses and copies
// each message several times. It takes only the requests that the SDK would pass
// to a handler unchanged, and its replies have the same bytes as the SDK's.

const (
	// Larger ones are left to the SDK's adapter, which charges for their decoded form.
	maxFastMeta   = 2 << 10
	maxFastPrompt = 16 << 10
)

// fastRequest is a request on the fast path. It is also its client.
type fastRequest struct {
	request
	conn    *connection
	page    *listPage                   // for tools/list
	decoded atomic.Pointer[decodedMeta] // nil until it is needed
}

// decodedMeta is a request's _meta, with the limit on the progress that it may ask for.
type decodedMeta struct {
	meta          mcp.Meta
	progressLimit progressLimiter
}

// serveFast begins to answer r on the fast path, and reports whether it could.
func (c *connection) serveFast(r *transport.Request) bool {
	s := c.server
	revision, ok := c.revisionOf(r.Message)
	if !ok || !r.Plain || s.sdkTaken.Load() || !s.validMeta.check(r.Meta, r.Revision != "") {
		return false
	}
	f := &fastRequest{conn: c}
	req := &f.request
	req.method, req.id, req.revision, req.isNewer, req.name = r.Method, r.ID, revision, r.Revision != "", r.Name
	req.from, req.client, req.source, req.memory = r.Sender, f, r, r
	switch r.Method {
	case methodCallTool:
		req.kind, req.json, ok = KindTool, r.Arguments, r.Name != ""
	case methodRead:
		req.kind, req.name, ok = KindResource, r.URI, r.URI != ""
	case methodGetPrompt:
		req.kind, ok = KindPrompt, r.Name != "" && len(r.Arguments) <= maxFastPrompt
		if ok {
			req.strings, ok = wire.Strings(r.Arguments)
		}
	case methodListTools:
		req.handle, ok = f.listTools, r.Name == ""
	default:
		return false
	}
	if req.handle == nil {
		req.entry = s.registry.Load().find(req.kind, req.name)
		ok = ok && req.entry != nil && req.entry.isPlain()
	}
	if ok {
		r.Go(f)
	}
	return ok
}

// Run implements [transport.Job].
func (f *fastRequest) Run() { f.conn.server.call(f.source.Context(), &f.request, f) }

// isPlain reports whether the entry has no questions, is no task, and does not take the SDK's request.
func (e *entry) isPlain() bool { return !e.wantsRequest && e.questions == nil && e.task == 0 }

func (f *fastRequest) listTools(ctx context.Context) *reply {
	page, rep := f.conn.server.list(ctx, &f.request, "")
	if rep != nil {
		return rep
	}
	f.page = &page
	return &reply{outcome: OutcomeOK}
}

// buffers holds the memory of earlier replies, which no user code has seen.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

const smallBuffer, maxPooledBuffer = 8 << 10, 256 << 10

// respond writes the reply.
func (f *fastRequest) respond(rep *reply) {
	if rep.err != nil {
		f.source.Fail(refusalOf(f.method, rep.err))
		return
	}
	buffer := buffers.Get().(*[]byte)
	message, err := f.appendResult(beginReply(*buffer, f.id), rep)
	if err != nil {
		f.source.Fail(refusalOf(f.method, err))
		return
	}
	message = append(message, '}')
	// A client that does not read must keep no more in memory than the message.
	rep.text, rep.json, rep.result, rep.encoded, *buffer = "", nil, nil, nil, nil
	switch {
	case cap(message) > maxPooledBuffer:
		f.source.Reply(message)
	case cap(message) > 2*len(message)+smallBuffer:
		short := bytes.Clone(message)
		*buffer = message[:0]
		buffers.Put(buffer)
		f.source.Reply(short)
	case f.source.Reply(message):
		*buffer = message[:0]
		buffers.Put(buffer)
	}
}

func (f *fastRequest) meta() mcp.Meta { return f.decodeMeta().meta }

func (f *fastRequest) decodeMeta() *decodedMeta {
	if f.decoded.Load() == nil {
		made := new(decodedMeta)
		_ = json.Unmarshal(f.source.Meta, &made.meta) // it is valid, or absent
		f.decoded.CompareAndSwap(nil, made)
	}
	return f.decoded.Load()
}

func (f *fastRequest) capabilities() *mcp.ClientCapabilities {
	if declared := wire.Member(f.source.Meta, mcp.MetaKeyClientCapabilities); declared != nil {
		return parseCapabilities(declared)
	}
	if handshake := f.conn.handshake.Load(); handshake != nil {
		return handshake.Capabilities
	}
	return nil
}

func (f *fastRequest) progress(_ context.Context, done, total float64, message string) {
	if token := f.meta()["progressToken"]; token != nil {
		f.decodeMeta().progressLimit.report(done, total, func() {
			f.notify("notifications/progress", &mcp.ProgressNotificationParams{ProgressToken: token, Progress: done, Total: total, Message: message})
		})
	}
}

func (f *fastRequest) log(_ context.Context, level slog.Level, message string, args []any) {
	wanted := f.conn.logLevel()
	if f.isNewer {
		name, _ := f.meta()[mcp.MetaKeyLogLevel].(string) //nolint:staticcheck // logging is deprecated, and still in the protocol
		wanted = logLevel(name)
	}
	if isWanted(level, wanted) {
		f.notify("notifications/message", logMessage(level, message, args))
	}
}

// notify reports no failure, since a function has nothing to do about one.
func (f *fastRequest) notify(method string, params mcp.Params) {
	data, _ := json.Marshal(params) // it holds only what came from JSON, and finite numbers
	if message, err := jsonrpc.EncodeMessage(&jsonrpc.Request{Method: method, Params: data}); err == nil {
		_ = f.source.Send(message)
	}
}

func (f *fastRequest) session() *mcp.ServerSession { return f.conn.sdkSession(f.isNewer) }
func (f *fastRequest) server() *mcp.Server         { return f.conn.server.sdk }
