package client

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	eventStream   = "text/event-stream"
	sessionHeader = "Mcp-Session-Id"
)

var (
	errOtherOrigin = errors.New("requests and their credentials go to no other origin; if you trust that one, use its URL")
	errTooLarge    = fmt.Errorf("the server sent a message of more than %d MiB", mcp.DefaultMaxLineLength>>20)
)

// roundTripper sends a connection's HTTP requests. It adds the headers and refuses
// other origins. It records each failure in the attempt, because the SDK's errors
// keep only its text.
type roundTripper struct {
	client *Client
	origin string
	// revision is set after the handshake. The SDK sends the header for an older
	// revision only if its connection is not wrapped, so we send it.
	revision atomic.Pointer[string]
}

func originOf(u *url.URL) string {
	scheme, port := "http", "80"
	if u.Scheme == "https" || u.Scheme == "wss" {
		scheme, port = "https", "443"
	}
	return scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

func (t *roundTripper) RoundTrip(req *http.Request) (*http.Response, error) {
	a, revision := attemptFrom(req.Context()), t.revision.Load()
	// Once connected, a GET only resumes a reply, so its failure does not show whether the call ran.
	if a == nil || revision != nil && req.Method != http.MethodPost {
		a = new(attempt)
	}
	// When its first request fails, the SDK assumes that the server is older and
	// tries an older revision at once. A temporary failure must not cause that.
	if f := a.failure.Load(); f != nil && f.temporary && revision == nil {
		return nil, f
	}
	resp, f := t.exchange(req, revision)
	// A server that wants a token and has only newer revisions refuses that second try for another reason.
	if first := a.failure.Load(); f != nil && first != nil && first.status == http.StatusUnauthorized && revision == nil {
		f = first
	}
	a.failure.Store(f)
	switch {
	case resp == nil:
		return nil, f
	case resp.StatusCode == http.StatusOK && !strings.HasPrefix(resp.Header.Get("Content-Type"), eventStream):
		resp.Body = &limitedBody{ReadCloser: resp.Body, attempt: a}
	}
	return resp, nil
}

func (t *roundTripper) exchange(req *http.Request, revision *string) (*http.Response, *failure) {
	if f := t.checkOrigin(req.URL); f != nil {
		return nil, f
	}
	var wrote atomic.Bool
	req = req.Clone(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{WroteHeaders: func() { wrote.Store(true) }}))
	for name, values := range t.client.header {
		req.Header[name] = values
	}
	if t.client.tokens != nil {
		token, err := t.client.tokens.Token()
		if err != nil {
			return nil, &failure{error: fmt.Errorf("cannot get a token: %w", err), temporary: isTemporary(err)}
		}
		token.SetAuthHeader(req)
	}
	req.Host = cmp.Or(t.client.header.Get("Host"), req.Host)
	if id, ok := req.Context().Value(taskIDKey{}).(string); ok {
		req.Header.Set("Mcp-Name", headerValue(id))
	}
	if revision != nil {
		req.Header.Set("Mcp-Protocol-Version", *revision)
	}
	resp, err := t.client.transport.RoundTrip(req)
	if err != nil {
		// A custom transport may not report its writes to httptrace.
		mayHaveRun := wrote.Load() || t.client.transport != http.DefaultTransport && !isDialError(err)
		return nil, &failure{error: fmt.Errorf("no answer from the server: %w", err), temporary: wrote.Load() || isTemporary(err), mayHaveRun: mayHaveRun}
	}
	if next, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		if f := t.checkOrigin(next); f != nil {
			resp.Body.Close()
			return nil, f
		}
	}
	if resp.StatusCode >= http.StatusBadRequest {
		return resp, t.readErrorResponse(req, resp, revision)
	}
	return resp, nil
}

func (t *roundTripper) checkOrigin(u *url.URL) *failure {
	if origin := originOf(u); origin != t.origin {
		return &failure{error: fmt.Errorf("the server points to %s, but %w", origin, errOtherOrigin)}
	}
	return nil
}

// headerValue encodes text that a header cannot carry, as the spec describes.
func headerValue(text string) string {
	if strings.HasPrefix(text, "=?") || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}

func isDialError(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial"
}

// isTemporary reports whether err is a network problem, as opposed to a wrong
// host name, certificate or header.
func isTemporary(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, ok := errors.AsType[net.Error](err)
	return ok || errors.Is(err, io.EOF)
}

// readErrorResponse turns an error response into a failure. The SDK can still read its body.
func (t *roundTripper) readErrorResponse(req *http.Request, resp *http.Response, revision *string) *failure {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // The status is enough if this fails.
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	var reply struct{ Error *jsonrpc.Error }
	isProtocol := json.Unmarshal(body, &reply) == nil && reply.Error != nil && reply.Error.Code != 0
	reason := strings.TrimSpace(string(body))
	if isProtocol {
		reason = reply.Error.Message
	} else if strings.HasPrefix(reason, "<") {
		reason = "" // An HTML page is no use in an error message.
	}
	var token secrets // A token source's changes, so it is not among the client's.
	token.add(req.Header.Get("Authorization"))
	status := &StatusError{
		Status:     resp.StatusCode,
		RetryAfter: retryAfter(resp.Header),
		reason:     fmt.Sprintf("%.300s", token.hide(t.client.secrets.hide(reason))),
		Challenge:  strings.Join(resp.Header.Values("WWW-Authenticate"), ", "),
		authorized: req.Header.Get("Authorization") != "",
	}
	f := &failure{error: status, status: status.Status, retryAfter: status.RetryAfter}
	switch resp.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
	case http.StatusTooManyRequests:
		f.temporary = true
	case http.StatusServiceUnavailable:
		// A proxy also says 503 when the server dies in the middle of a call.
		f.temporary, f.mayHaveRun = true, !isProtocol && resp.Header.Get("Retry-After") == ""
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		f.temporary, f.mayHaveRun = true, true
	default:
		if resp.StatusCode == http.StatusNotFound && revision != nil && *revision < firstStatelessRevision {
			f.temporary, f.sessionExpired = true, true
		} else if isProtocol && (revision != nil || resp.StatusCode != http.StatusNotFound) {
			f.error = reply.Error
		}
		f.mayHaveRun = resp.StatusCode >= http.StatusInternalServerError && !isProtocol
	}
	return f
}

// retryAfter parses Retry-After. A date is compared with the server's clock, not ours.
func retryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(then.Sub(now), 0)
}

// limitedBody limits the size of a JSON reply, which the SDK would read without a limit.
type limitedBody struct {
	io.ReadCloser
	attempt *attempt
	read    int
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += n; b.read > mcp.DefaultMaxLineLength {
		b.attempt.failure.Store(&failure{error: errTooLarge, mayHaveRun: true})
		return 0, errTooLarge
	}
	return n, err
}
