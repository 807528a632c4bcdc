package client

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// Option changes how [Start], [Dial] or [Connect] connects.
type Option func(*options)

type options struct {
	info     mcp.Implementation
	revision string
	stray    func(text string)

	header    http.Header
	tokens    oauth2.TokenSource
	transport http.RoundTripper
	webSocket func(url string, client *http.Client) mcp.Transport
	retries   int
	firstWait time.Duration

	progress func(context.Context, Progress)
	log      func(LogMessage)
	logLevel string
	answer   func(context.Context, Question) (any, error)
}

func newOptions(opts []Option) *options {
	o := &options{
		info:      mcp.Implementation{Name: "mcpgen-client", Version: "1"},
		stray:     func(string) {},
		header:    http.Header{},
		transport: http.DefaultTransport,
		retries:   4,
		firstWait: 250 * time.Millisecond,
	}
	for _, opt := range opts {
		opt(o)
	}
	return o
}

// WithInfo sets the name and version by which the client introduces itself.
func WithInfo(name, version string) Option {
	return func(o *options) { o.info = mcp.Implementation{Name: name, Version: version} }
}

// WithRevision offers a revision of the protocol, such as "2025-11-25", in
// place of the latest.
func WithRevision(revision string) Option { return func(o *options) { o.revision = revision } }

// WithStrayOutput calls report with each piece of a child's stdout that is not a
// protocol message. Such text is skipped either way.
func WithStrayOutput(report func(text string)) Option {
	return func(o *options) { o.stray = report }
}

// WithHeader adds a header to every HTTP request. It is sent only to the origin
// given to [Dial], and errors do not show its value.
func WithHeader(name, value string) Option { return func(o *options) { o.header.Add(name, value) } }

// WithTokenSource sends a bearer token from source with every HTTP request, in place of any
// Authorization header. It is sent only to the origin given to [Dial]. The source is asked
// each time, so it should keep a token until it expires, as those of package oauth2 do.
func WithTokenSource(source oauth2.TokenSource) Option { return func(o *options) { o.tokens = source } }

// WithHTTPTransport sends HTTP requests through transport, for a private
// certificate authority, say.
func WithHTTPTransport(transport http.RoundTripper) Option {
	return func(o *options) { o.transport = transport }
}

// WithWebSocket lets [Dial] reach ws:// and wss:// URLs. Pass it Transport from
// the package runtime/websocket. It is an option so that programs that do not
// use WebSocket do not link that package.
func WithWebSocket(transport func(url string, client *http.Client) mcp.Transport) Option {
	return func(o *options) { o.webSocket = transport }
}

// WithRetries sets how often a request to a URL is tried again, and the first
// wait, which doubles each time. The default is 4 and 250 ms.
func WithRetries(retries int, firstWait time.Duration) Option {
	return func(o *options) { o.retries, o.firstWait = retries, firstWait }
}

// Progress is an update on how much of a request is done.
type Progress struct {
	Done    float64 `json:"progress"`
	Total   float64 `json:"total"` // 0 if unknown
	Message string  `json:"message"`
}

// WithProgress asks for progress, and calls report with each update and the
// context of its request. No message is read until report returns.
func WithProgress(report func(context.Context, Progress)) Option {
	return func(o *options) { o.progress = report }
}

// LogMessage is a log message that a server sent to the client.
type LogMessage struct {
	Level  string          `json:"level"`
	Logger string          `json:"logger"`
	Data   json.RawMessage `json:"data"`
}

// WithLog asks for log messages from level up ("debug", "info", "warning",
// "error"…), and passes each to report. No message is read until report returns.
func WithLog(level string, report func(LogMessage)) Option {
	return func(o *options) { o.logLevel, o.log = level, report }
}

// WithAnswers lets the server ask questions. Answer returns the filled form, as
// a struct, map or [json.RawMessage]; nil to confirm; or [ErrDeclined]. Without
// this option the server is told that the client cannot ask.
func WithAnswers(answer func(context.Context, Question) (any, error)) Option {
	return func(o *options) { o.answer = answer }
}
