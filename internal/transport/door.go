// Package front is the server's front door. Whatever the transport, it reads
// each envelope, applies the limits, and keeps the table of requests in flight,
// by which it cancels and drains them. What it admits goes to the SDK, or
// down the direct [Lane].
package transport

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// Stateless is the first protocol revision without a handshake or sessions.
// Revisions are dates, so they compare as strings.
const Stateless = "2026-07-28"

// Config holds the limits, all positive, and the rules of access.
type Config struct {
	MessageSize, DecodedSize, InFlightSize int
	Depth, Requests, Sessions              int
	CallerRequests                         int // 0 for half of Requests

	HeaderTimeout, TransferTimeout, IdleTimeout   time.Duration
	SessionTimeout, DrainTimeout, RecheckInterval time.Duration

	AllowedHosts   []string
	AllowedOrigins []string // in lower case
	Anonymous      bool
	Verify         VerifyFunc // nil if the door checks no tokens
	MetadataURL    string
	FirstScopes    []string // for a client to ask for when it signs in

	Logger  *slog.Logger
	Refused RefusedFunc
	Lane    Lane
	// HidesHeaders reports whether a sender must not learn that a tool has Mcp-Param headers.
	HidesHeaders func(ctx context.Context, from Sender, tool string) bool
}

// Door stands before one SDK server. It is the handler of Streamable HTTP.
type Door struct {
	Config
	sdk          *mcp.Server
	needSessions func() bool
	budget       *budget
	scopes       atomic.Int64
	metas        metas

	mu       sync.Mutex
	inFlight map[key]*Request

	stateless, stateful *mcp.StreamableHTTPHandler
	sessions            sessions
	servers             sync.Map // *http.Server to *group
}

// New puts a door before sdk. needSessions is asked whenever an older client
// shakes hands over HTTP.
func New(sdk *mcp.Server, config Config, needSessions func() bool) *Door {
	d := &Door{Config: config, sdk: sdk, needSessions: needSessions, inFlight: map[key]*Request{}}
	d.budget = newBudget(config)
	d.sessions = sessions{limit: d.Sessions, timeout: d.SessionTimeout, open: map[string]*session{}}
	d.stateless, d.stateful = d.sdkHandler(true), d.sdkHandler(false)
	sdk.AddReceivingMiddleware(d.dispatch)
	sdk.AddSendingMiddleware(abandonQuestions)
	return d
}

// ErrShutdown is the cause with which a call's context ends when the server
// can wait for it no longer.
var ErrShutdown = errors.New("the server is shutting down")

// codeUnavailable is in the range that JSON-RPC leaves to servers.
const codeUnavailable = -32000

var (
	errBusy    = wire.Errorf(codeUnavailable, "the server is busy and did not run the request; try again in a second")
	errClosing = wire.Errorf(codeUnavailable, "the server is shutting down and did not run the request")
	errSameID  = wire.Errorf(jsonrpc.CodeInvalidRequest, "an earlier request with this id is still running; this one was not run")
)

func (d *Door) errTooLarge() *jsonrpc.Error {
	return wire.Errorf(jsonrpc.CodeInvalidRequest, "the message is larger than the limit of %d bytes", d.MessageSize)
}

func (d *Door) errReplyTooLarge() *jsonrpc.Error {
	return wire.Errorf(jsonrpc.CodeInternalError,
		"the request was handled, but its reply is larger than the limit of %d bytes", d.MessageSize)
}

func (d *Door) parse(data []byte) wire.Packet {
	return wire.Parse(data, wire.Limits{Depth: d.Depth, Decoded: d.DecodedSize, Batch: d.Requests})
}

// A scope is the space in which a client's request ids are unique: a
// connection, a session, or a single POST.
type scope struct {
	session string
	owner   string // of a session that is not stored, and so has no record of one
	serial  int64
}

func (d *Door) newScope() scope { return scope{serial: d.scopes.Add(1)} }

type key struct {
	scope scope
	id    jsonrpc.ID
}

type (
	scopeKey   struct{}
	requestKey struct{}
)

// dispatch ties a request that the SDK is about to handle to its entry in the
// table, which brings the door's cancellation and the sender's context values.
func (d *Door) dispatch(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		in, ours := ctx.Value(scopeKey{}).(scope)
		if !ours || !req.GetID().IsValid() {
			return next(ctx, method, req)
		}
		session := req.GetSession().(*mcp.ServerSession)
		if id := session.ID(); id != "" && method != "initialize" {
			in = scope{session: id}
		}
		k := key{in, req.GetID()}
		r := d.hold(k)
		if r == nil {
			return nil, context.Canceled
		}
		defer r.Release()
		if r.overHTTP {
			defer d.unlist(k, r) // before the reply leaves, as the client may use the id again
		}
		if r.ctx.Err() != nil {
			return nil, context.Cause(r.ctx)
		}

		ctx, cancel := context.WithCancelCause(requestContext{ctx, r})
		defer cancel(nil)
		defer context.AfterFunc(r.ctx, func() { cancel(context.Cause(r.ctx)) })()
		if method == methodListen {
			defer context.AfterFunc(r.group.closing, func() { cancel(ErrShutdown) })()
		}
		res, err := next(ctx, method, req)
		if r.opens != nil && err == nil {
			d.sessions.start(r.opens, session, r.group)
		}
		if set, ok := req.GetParams().(*setLevelParams); ok && err == nil && r.level != nil {
			r.level.Store(&set.Level)
		}
		return res, err
	}
}

// abandonQuestions stops waiting for a client's answer when shutdown begins.
func abandonQuestions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		r := From(ctx)
		if r == nil || strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, req)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(r.group.closing, cancel)()
		res, err := next(ctx, method, req)
		if err != nil && r.group.closing.Err() != nil {
			err = ErrShutdown
		}
		return res, err
	}
}
