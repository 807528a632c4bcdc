package transport

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const eventStream = "text/event-stream"

// The parts of an event stream.
var (
	eventStart = []byte("event: message\ndata: ")
	eventEnd   = []byte("\n\n")
	comment    = []byte(":\n\n")
)

// response is the answer to a POST. It is plain JSON, unless something has to be
// sent before the reply. Then it becomes an event stream.
type response struct {
	h                      *HTTPRequest
	newer                  bool // the client speaks revision Stateless or later
	takesJSON, takesEvents bool

	// A single request counts one in writtenOrSlow, which is all that a quick one needs.
	// For a slow one or a batch there is also a channel to select on.
	writtenOrSlow sync.WaitGroup
	written       chan struct{}

	mu                    sync.Mutex
	sessionID             string // to tell the client of, if its handshake succeeds
	isStreaming, finished bool
}

// noteSlow is called at most once, with the lock of the slow watch. A request leaves
// the watch before it is answered, so noteWritten comes later and needs no lock.
func (out *response) noteSlow() {
	out.written = make(chan struct{})
	out.writtenOrSlow.Done()
}

func (out *response) noteWritten() {
	if out.written != nil {
		close(out.written)
	} else {
		out.writtenOrSlow.Done()
	}
}

// wait returns when the reply is written. r is nil for a batch.
func (out *response) wait(r *Request) {
	if out.writtenOrSlow.Wait(); out.written == nil {
		return
	}
	// For an older client, only a cancel notice cancels.
	var hungUp, revoked <-chan struct{}
	var valid context.Context
	if r != nil && out.newer {
		hungUp = out.h.Context().Done()
		if r.Method == methodListen {
			valid = out.h.whileValid(context.Background())
			revoked = valid.Done()
		}
	}
	quiet := time.NewTicker(mcp.DefaultStreamKeepAlive)
	defer quiet.Stop()
	for {
		select {
		case <-out.written:
			return
		case <-hungUp:
			hungUp = nil
			r.cancel(nil)
		case <-revoked:
			revoked = nil
			r.cancel(context.Cause(valid))
		case <-quiet.C:
			out.stream(comment) // so that proxies leave a slow call's connection open
		}
	}
}

func (out *response) send(message []byte) bool { return out.stream(eventStart, message, eventEnd) }

func (out *response) stream(parts ...[]byte) bool {
	out.mu.Lock()
	defer out.mu.Unlock()
	if !out.takesEvents || out.finished {
		return false
	}
	out.nameSession()
	out.isStreaming = true
	return out.h.WriteEvent(parts...) == nil
}

func (out *response) nameSession() {
	if out.sessionID != "" && !out.isStreaming {
		out.h.w.Header().Set(sessionHeader, out.sessionID)
	}
}

func (out *response) reply(_ *Request, message []byte, failure *Refusal) bool {
	out.mu.Lock()
	defer out.mu.Unlock()
	defer out.noteWritten()
	out.finished = true
	if failure != nil {
		out.sessionID = ""
	}
	out.nameSession()
	switch status := statusOf(failure, out.newer); {
	case message == nil && !out.isStreaming:
		out.h.w.WriteHeader(http.StatusAccepted)
	case message == nil:
	case out.isStreaming || !out.takesJSON && status == http.StatusOK:
		return out.h.WriteEvent(eventStart, message, eventEnd) == nil
	default:
		return out.h.writeJSON(status, message, failure)
	}
	return true
}

// statusOf returns the status that the protocol gives a reply. failure is nil for a result.
func statusOf(failure *Refusal, newer bool) int {
	if failure == nil {
		return http.StatusOK
	}
	switch code := failure.Err.Code; {
	case failure.Status != 0:
		return failure.Status
	case code == mcp.CodeUnsupportedProtocolVersion, code == mcp.CodeHeaderMismatch,
		newer && (code == jsonrpc.CodeInvalidParams || code == mcp.CodeMissingRequiredClientCapabilities):
		return http.StatusBadRequest
	case newer && code == jsonrpc.CodeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusOK
}

// shortBody is well within what net/http buffers before it sends the headers.
const shortBody = 1 << 10

// writeJSON writes a whole response. The deadline stays, since it must also
// cover what net/http flushes after the handler has returned.
func (h *HTTPRequest) writeJSON(status int, message []byte, failure *Refusal) (written bool) {
	header := h.w.Header()
	header["Content-Type"] = []string{"application/json"}
	if len(message) > shortBody { // net/http counts a short body itself, and more cheaply
		header["Content-Length"] = []string{strconv.Itoa(len(message))}
	}
	if failure != nil {
		h.explain(header, failure)
	}
	_ = h.control().SetWriteDeadline(time.Now().Add(h.server.TransferTimeout))
	h.w.WriteHeader(status)
	_, err := h.w.Write(message)
	return err == nil
}
