package transport

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// Refusal is an error in reply to a request, in a form for every transport.
type Refusal struct {
	Err        *jsonrpc.Error
	Status     int           // over HTTP; 0 for the one that goes with the code
	RetryAfter time.Duration // whole seconds
	Challenge  string        // the error code for WWW-Authenticate, if there is one
	Scopes     []string      // that the request needs, for WWW-Authenticate
	Reference  string        // identifies the log record of an internal error
}

func (r *Refusal) Error() string { return r.Err.Message }
func (r *Refusal) Unwrap() error { return r.Err }

// The protocol wants new error codes outside JSON-RPC's range, so these
// refusals have their HTTP status as their code.
func refusalWithStatus(status int, message string) *Refusal {
	return &Refusal{Err: &jsonrpc.Error{Code: int64(status), Message: message}, Status: status}
}

// InvalidToken refuses a token that was sent.
func InvalidToken(why string) *Refusal {
	r := refusalWithStatus(http.StatusUnauthorized, why)
	r.Challenge = "invalid_token"
	return r
}

// InsufficientScope refuses a caller that lacks some of scopes.
func InsufficientScope(scopes []string, why string) *Refusal {
	r := refusalWithStatus(http.StatusForbidden, why)
	r.Challenge, r.Scopes = "insufficient_scope", scopes
	return r
}

// TooOften refuses a caller that has to wait.
func TooOften(wait time.Duration, why string) *Refusal {
	wait = (wait + time.Second - 1).Truncate(time.Second)
	r := refusalWithStatus(http.StatusTooManyRequests, fmt.Sprintf("%s; try again in %v", why, wait))
	r.RetryAfter, r.Err.Data = wait, fmt.Appendf(nil, `{"retryAfterSeconds":%d}`, wait/time.Second)
	return r
}

// Unverifiable refuses a token that could not be checked.
func Unverifiable(reference string) *Refusal {
	r := Unavailable(http.StatusServiceUnavailable, "the token could not be checked, so the request did not run; try again shortly (reference "+reference+")")
	r.Reference = reference
	return r
}

// Unavailable refuses a request that is likely to succeed in a second. Its code is
// 503 even if its status is 429, so that it can be told from a rate limit.
func Unavailable(status int, why string) *Refusal {
	r := refusalWithStatus(http.StatusServiceUnavailable, why)
	r.Status, r.RetryAfter = status, time.Second
	return r
}

func invalid(status int, why string) *Refusal {
	return &Refusal{Err: &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: why}, Status: status}
}

var (
	// ErrBusy refuses a request that does not fit in its caller's share.
	ErrBusy = Unavailable(http.StatusTooManyRequests, "the server is busy and did not run the request; try again in a second")
	// ErrConnectionEnded is for a request whose session has ended.
	ErrConnectionEnded = invalid(http.StatusNotFound, "the session has ended; start a new one with initialize")

	errClosing = Unavailable(http.StatusServiceUnavailable, "the server is shutting down and did not run the request")
	errSameID  = invalid(http.StatusBadRequest, "an earlier request with this id is still running; this one was not run")

	// errUnreadReplies replaces a reply that fits neither in its caller's share of memory nor on disk.
	errUnreadReplies = wire.Errorf(jsonrpc.CodeInternalError,
		"the request was handled, but there is no room for its reply until you have read the earlier ones; make fewer large calls at once")
)

func (s *Server) errTooLarge() *jsonrpc.Error {
	return wire.Errorf(jsonrpc.CodeInvalidRequest, "the message is larger than the limit of %d bytes", s.MessageSize)
}

func (s *Server) errReplyTooLarge() *jsonrpc.Error {
	return wire.Errorf(jsonrpc.CodeInternalError,
		"the request was handled, but its reply is larger than the limit of %d bytes", s.MessageSize)
}

// Refuse answers with an HTTP status and a JSON-RPC error.
func (h *HTTPRequest) Refuse(status int, message string) { h.refuse(nil, invalid(status, message)) }

// discardTimeout is the time that the body of a refused request gets to arrive.
const discardTimeout = 250 * time.Millisecond

// refuse turns away m, which is nil if it has not been read, or the batch that it is in.
func (h *HTTPRequest) refuse(m *wire.Message, why *Refusal) {
	if m == nil {
		m = new(wire.Message)
		if h.ContentLength != 0 { // net/http reads on, so as to use the connection again
			_ = h.control().SetReadDeadline(time.Now().Add(min(discardTimeout, h.server.TransferTimeout)))
		}
	}
	h.server.handler.Refused(h.Context(), h.from, m, why)
	h.writeJSON(why.Status, wire.Reply(m.ID, why.Err), why)
}

// explain adds the headers that tell a client what to do about a refusal.
func (h *HTTPRequest) explain(header http.Header, r *Refusal) {
	if r.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(r.RetryAfter/time.Second)))
	}
	if r.Challenge != "" || r.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", h.challenge(r))
	}
}

// challenge follows RFC 6750 and RFC 9728. A request without a token gets no error code.
func (h *HTTPRequest) challenge(r *Refusal) string {
	var params []string
	add := func(name, value string) {
		if value != "" {
			params = append(params, fmt.Sprintf(`%s="%s"`, name, strings.Map(quotable, value)))
		}
	}
	scopes := r.Scopes
	if scopes == nil {
		scopes = h.server.FirstScopes
	}
	add("error", r.Challenge)
	add("scope", strings.Join(scopes, " "))
	add("resource_metadata", h.server.metadataURL(h.Request))
	if r.Challenge != "" {
		add("error_description", fmt.Sprintf("%.1000s", r.Err.Message))
	}
	if params == nil {
		add("realm", "mcp") // the scheme needs one parameter
	}
	return "Bearer " + strings.Join(params, ", ")
}

func quotable(c rune) rune {
	switch {
	case c == '"':
		return '\''
	case c < ' ' || c > '~' || c == '\\':
		return '?'
	}
	return c
}
