package transport

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

var revisions = mcp.SupportedProtocolVersions()

// unnamed is the revision of a request that names none in its headers.
const unnamed = "2025-03-26"

// usualHeaders reports whether h has what the protocol asks for m, in the plainest spelling.
func usualHeaders(h http.Header, m *wire.Message) bool {
	is := func(name, value string) bool { return len(h[name]) == 1 && h[name][0] == value }
	var json, events bool
	for media := range strings.SplitSeq(h.Get("Accept"), ",") {
		media = strings.TrimSpace(media)
		json, events = json || media == "application/json", events || media == "text/event-stream"
	}
	switch revision := h[revisionHeader]; {
	case !json || !events || h["Last-Event-Id"] != nil:
		return false
	case !is("Content-Type", "application/json") && !is("Content-Type", "application/json; charset=utf-8"):
		return false
	case m.Revision == "":
		return revision == nil || len(revision) == 1 && revision[0] < Stateless && slices.Contains(revisions, revision[0])
	}
	name := cmp.Or(m.Name, m.URI)
	encoded := strings.HasPrefix(name, "=?") // as the header, it would be read as base64
	return is(revisionHeader, m.Revision) && is("Mcp-Method", m.Method) && (name == "" || is("Mcp-Name", name) && !encoded)
}

// direct answers the exchange's only request on the lane, and reports whether it did.
func (x *exchange) direct(r *http.Request, m *wire.Message) bool {
	var session *mcp.ServerSession
	if x.session != nil {
		session = x.session.sdk
	}
	if !usualHeaders(r.Header, m) {
		return false
	}
	call := x.door.direct(m, session)
	if call == nil {
		return false
	}
	request := x.only
	request.Revision = cmp.Or(r.Header.Get(revisionHeader), unnamed)
	if call.Newer {
		defer context.AfterFunc(r.Context(), func() { request.cancel(nil) })()
	}
	out := &response{exchange: x}
	out.keepAlive()
	reply, code := call.run(request, out.notify)
	x.door.unlist(key{x.scope, m.ID}, request) // before the reply leaves, as the client may use the id again
	if out.finish(reply, statusOf(code, call.Newer)) == nil {
		call.recycle(reply)
	}
	return true
}

// statusOf returns the status that the protocol gives a reply with an error code, which is 0 for none.
func statusOf(code int64, newer bool) int {
	switch {
	case code == mcp.CodeUnsupportedProtocolVersion, newer && (code == jsonrpc.CodeInvalidParams || code == mcp.CodeMissingRequiredClientCapabilities):
		return http.StatusBadRequest
	case newer && code == jsonrpc.CodeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusOK
}

// response is the lane's answer to a POST. It is plain JSON, unless something
// has to be sent before the reply: then it becomes an event stream.
type response struct {
	exchange *exchange

	mu              sync.Mutex
	quiet           *time.Timer
	streaming, over bool
}

// keepAlive has proxies leave a slow call's connection open.
func (r *response) keepAlive() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.quiet = time.AfterFunc(mcp.DefaultStreamKeepAlive, func() { r.interject([]byte(":\n\n")) })
}

func (r *response) notify(_ context.Context, m jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(m)
	if err == nil {
		r.interject(event(data))
	}
	return err
}

func (r *response) interject(text []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.over {
		r.stream(text)
		r.quiet.Reset(mcp.DefaultStreamKeepAlive)
	}
}

// stream is called with the lock held. A client that has left needs no telling.
func (r *response) stream(text []byte) {
	if x := r.exchange; !r.streaming {
		r.streaming = true
		x.Header().Set("Content-Type", "text/event-stream")
		x.Header().Set("Cache-Control", "no-cache, no-transform")
		x.Header().Set("X-Accel-Buffering", "no")
	}
	_, _ = r.exchange.Write(text)
	_ = r.exchange.FlushError()
}

func (r *response) finish(reply []byte, status int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.over = true
	r.quiet.Stop()
	switch x := r.exchange; {
	case r.streaming:
		r.stream(event(reply))
	case !x.refused():
		if len(reply) > x.door.MessageSize {
			reply = wire.Reply(x.id, x.door.errReplyTooLarge())
		}
		x.Header().Set("Content-Type", "application/json")
		x.Header().Set("Content-Length", strconv.Itoa(len(reply)))
		x.Visit.WriteHeader(status)
		return x.writeAndFlush(reply)
	}
	return nil
}

const eventStart = "event: message\ndata: "

func event(message []byte) []byte { return slices.Concat([]byte(eventStart), message, []byte("\n\n")) }
