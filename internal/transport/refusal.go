package transport

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// Refusal says why a request was not run, in a form for every transport.
type Refusal struct {
	Err        *jsonrpc.Error
	Status     int           // over HTTP; 0 leaves it to the SDK
	RetryAfter time.Duration // whole seconds
	Challenge  string        // the error code for WWW-Authenticate, if there is one
	Scopes     []string      // that would do
	Reference  string        // to the log
	Hidden     bool          // the client is told that there is no such entry
}

func (r *Refusal) Error() string { return r.Err.Message }
func (r *Refusal) Unwrap() error { return r.Err }

// The protocol wants new error codes outside JSON-RPC's range, so these
// refusals have their HTTP status as their code.
func refuse(status int, message string) *Refusal {
	return &Refusal{Err: &jsonrpc.Error{Code: int64(status), Message: message}, Status: status}
}

// InvalidToken refuses a token that was sent.
func InvalidToken(why string) *Refusal {
	r := refuse(http.StatusUnauthorized, why)
	r.Challenge = "invalid_token"
	return r
}

// InsufficientScope refuses a caller that lacks some of scopes.
func InsufficientScope(scopes []string, why string) *Refusal {
	r := refuse(http.StatusForbidden, why)
	r.Challenge, r.Scopes = "insufficient_scope", scopes
	return r
}

// TooOften refuses a caller that has to wait.
func TooOften(wait time.Duration, why string) *Refusal {
	wait = (wait + time.Second - 1).Truncate(time.Second)
	r := refuse(http.StatusTooManyRequests, fmt.Sprintf("%s; try again in %v", why, wait))
	r.RetryAfter, r.Err.Data = wait, fmt.Appendf(nil, `{"retryAfterSeconds":%d}`, wait/time.Second)
	return r
}

// Unverifiable refuses a token that could not be checked.
func Unverifiable(reference string) *Refusal {
	r := refusalOf(wire.Errorf(codeUnavailable, "the token could not be checked, so the request did not run; try again shortly (reference %s)", reference), http.StatusServiceUnavailable)
	r.Reference = reference
	return r
}

func refusalOf(err *jsonrpc.Error, status int) *Refusal {
	r := &Refusal{Err: err, Status: status}
	if err.Code == codeUnavailable {
		r.RetryAfter = time.Second
	}
	return r
}

// Refuse gives the request's reply the status and headers of refusal, if it is
// the first thing to be sent in answer to an HTTP request.
func (r *Request) Refuse(refusal *Refusal) {
	if r != nil && refusal.Status != 0 {
		r.refusal.Store(refusal)
	}
}

// Refuse answers with an HTTP status and a JSON-RPC error.
func (v *Visit) Refuse(status int, message string) {
	v.fail(status, nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: message})
}

// fail refuses m, which is nil if it has not been read, or the batch that it is in.
func (v *Visit) fail(status int, m *wire.Message, err *jsonrpc.Error) {
	v.turnAway(m, refusalOf(err, status))
}

func (v *Visit) turnAway(m *wire.Message, refusal *Refusal) {
	if m == nil {
		m = new(wire.Message)
	}
	v.door.Refused(v.request.Context(), v.sender, m, refusal)
	v.answer(m.ID, refusal)
}

func (v *Visit) answer(id jsonrpc.ID, r *Refusal) {
	v.Header().Set("Content-Type", "application/json")
	if r.RetryAfter > 0 {
		v.Header().Set("Retry-After", strconv.Itoa(int(r.RetryAfter/time.Second)))
	}
	if r.Challenge != "" || r.Status == http.StatusUnauthorized {
		v.Header().Set("WWW-Authenticate", v.door.challenge(r))
	}
	v.WriteHeader(r.Status)
	_, _ = v.Write(wire.Reply(id, r.Err)) // there is nobody else to tell
}

// challenge follows RFC 6750 and RFC 9728. A request without a token gets no error code.
func (d *Door) challenge(r *Refusal) string {
	var params []string
	add := func(name, value string) {
		if value != "" {
			params = append(params, fmt.Sprintf(`%s="%.1000s"`, name, strings.Map(quotable, value)))
		}
	}
	scopes := r.Scopes
	if scopes == nil {
		scopes = d.FirstScopes
	}
	add("error", r.Challenge)
	add("scope", strings.Join(scopes, " "))
	add("resource_metadata", d.MetadataURL)
	if r.Challenge != "" {
		add("error_description", r.Err.Message)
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

// RefusedFunc hears of each request that the door itself turns away. The
// message is empty if it was not read.
type RefusedFunc func(ctx context.Context, from Sender, m *wire.Message, why *Refusal)
