package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
	// unstored begins a session id behind which nothing is kept. It only ties a
	// client's cancel notices to its calls.
	unstored = "stateless-"
	// maxHandshake bounds what a session keeps of its client.
	maxHandshake = 64 << 10
	// handover is how long a request waits for a slot: a client can have its
	// reply a moment before the slot of that call is free.
	handover = 100 * time.Millisecond
	// lastWords is the time that replies get to leave once draining is over.
	lastWords = 500 * time.Millisecond
)

func (d *Door) sdkHandler(stateless bool) *mcp.StreamableHTTPHandler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return d.sdk }, &mcp.StreamableHTTPOptions{
		Stateless:                    stateless,
		PropagateRequestCancellation: true,
		DisableLocalhostProtection:   true, // the door checks Host
		MaxRequestBodyBytes:          -1,   // and size
	})
}

// ListenAndServe serves handler, which leads to the door, until ctx ends, and
// then drains.
func (d *Door) ListenAndServe(ctx context.Context, addr, path string, handler http.Handler) error {
	tcp, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; give a host and a port, such as localhost:8080", err)
	}
	if !d.Anonymous && d.Verify == nil && !tcp.IP.IsLoopback() {
		return fmt.Errorf("%q can be reached from other machines and this server has no authentication: listen on localhost:%d, %s", addr, tcp.Port, remedies)
	}
	in, err := listen(tcp)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
		ConnState:         in.track,
		ReadHeaderTimeout: d.HeaderTimeout,
		IdleTimeout:       d.IdleTimeout,
		ErrorLog:          slog.NewLogLogger(d.Logger.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	g := d.groupOf(server)
	d.Logger.Info("serving MCP", "url", "http://"+in.listener.Addr().String()+path)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(in.listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
		in.stop(d.DrainTimeout / 10)
	}

	// Shutdown starts the group's drain, which also covers what the HTTP server
	// no longer sees: hijacked connections, and functions that timed out.
	deadline, cancel := context.WithTimeout(context.Background(), d.DrainTimeout)
	defer cancel()
	go func() {
		<-g.alive.Done()
		time.AfterFunc(lastWords, cancel) // a connection that never sent a request would hold Shutdown up
	}()
	_ = server.Shutdown(deadline) // past the deadline, Close ends the rest
	select {
	case <-g.alive.Done():
	case <-deadline.Done():
	}
	return err
}

// ServeHTTP serves Streamable HTTP to clients of every revision.
func (d *Door) ServeHTTP(w http.ResponseWriter, r *http.Request) { d.Guard(w, r, d.serveStreamable) }

func (d *Door) serveStreamable(v *Visit, r *http.Request) {
	x := &exchange{Visit: v, handler: d.stateless, scope: d.newScope(), older: r.Header.Get(revisionHeader) < Stateless}
	if id := r.Header.Get(sessionHeader); id != "" && x.older {
		x.scope = scope{session: id, owner: v.Owner()}
		if !strings.HasPrefix(id, unstored) {
			if x.session = d.sessions.use(id, v.sender, r.Method == http.MethodGet); x.session == nil {
				v.Refuse(http.StatusNotFound, "the session has ended; start a new one with initialize")
				return
			}
			defer d.sessions.rest(x.session)
			x.handler, x.scope = d.stateful, scope{session: id}
		}
	}

	switch {
	case r.Method == http.MethodPost:
		x.post(r)
	case r.Method == http.MethodGet && x.handler == d.stateful:
		closing, ok := v.OpenStream()
		if !ok {
			return
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(closing, cancel)()
		x.handler.ServeHTTP(x, r.WithContext(ctx))
	default:
		if r.Method == http.MethodDelete {
			for _, id := range d.idsIn(x.scope) {
				d.withdraw(key{x.scope, id})
			}
		}
		x.handler.ServeHTTP(x, r)
	}
}

// exchange is a visit on its way through one of the SDK's handlers.
type exchange struct {
	*Visit
	handler *mcp.StreamableHTTPHandler
	scope   scope
	session *session // that it is in, if one is stored
	older   bool     // the client speaks a revision with a handshake

	// If there is exactly one request:
	id   jsonrpc.ID
	only *Request

	begun, replaced bool // the SDK's response
}

func (x *exchange) post(r *http.Request) {
	d := x.door
	body, packet, ok := x.readBody()
	if !ok {
		return
	}
	values := context.WithoutCancel(r.Context())

	var opens *session
	if first := &packet.Messages[0]; x.older && x.scope.session == "" && first.Method == "initialize" && !packet.Batch {
		if !d.needSessions() || len(body) > maxHandshake {
			x.Header().Set(sessionHeader, unstored+rand.Text())
		} else if opens = d.sessions.reserve(x.Owner()); opens == nil {
			x.fail(http.StatusTooManyRequests, first, errBusy)
			return
		} else {
			defer d.sessions.rest(opens)
			x.handler = d.stateful
		}
	}

	for i := range packet.Messages {
		m := &packet.Messages[i]
		if m.Cancels.IsValid() {
			d.withdraw(key{x.scope, m.Cancels})
		}
		if !m.IsCall() {
			continue
		}
		request := &Request{
			Sender: x.sender, Sessionless: x.older && x.handler == d.stateless,
			overHTTP: true, group: x.group, values: values, opens: opens, load: d.loadOf(m, x.paid.account),
		}
		if x.session != nil {
			request.level = &x.session.level
		}
		var about *wire.Message
		if !packet.Batch {
			x.id, x.only, about = m.ID, request, m
		}
		if !d.budget.admit(request.load, &x.paid, handover) {
			x.fail(http.StatusTooManyRequests, about, errBusy)
			return
		}
		k := key{x.scope, m.ID}
		if !d.enter(k, request) {
			x.fail(http.StatusBadRequest, about, errSameID)
			return
		}
		defer request.Release()
		defer d.unlist(k, request)
		if m.Method == methodListen {
			valid := x.whileValid(request.ctx)
			defer context.AfterFunc(valid, func() { request.cancel(context.Cause(valid)) })()
		} else if m.Method == "resources/subscribe" && x.session != nil {
			d.sessions.subscribe(x.session, x.sender)
		}
	}

	if x.only == nil || !x.direct(r, &packet.Messages[0]) {
		x.forward(x.conceal(r, &packet.Messages[0]), body, opens != nil)
	}
}

// conceal takes from a call of a hidden tool what the SDK would check against
// its schema, and so give it away. No function can run on what is left of the arguments.
func (x *exchange) conceal(r *http.Request, m *wire.Message) *http.Request {
	if x.older || m.Method != "tools/call" || !x.door.HidesHeaders(r.Context(), x.sender, m.Name) {
		return r
	}
	copy(m.Arguments, "0"+strings.Repeat(" ", len(m.Arguments))) // they are a part of the body
	r = r.Clone(r.Context())
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Mcp-Param-") })
	return r
}

// forward has the SDK answer a POST.
func (x *exchange) forward(r *http.Request, body []byte, opensSession bool) {
	ctx := r.Context()
	if x.older {
		// An older client's disconnect cancels nothing. The context must still
		// end with the exchange, as the SDK's keep-alive goroutine waits for it.
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
	}
	if opensSession {
		handshake := &handshakeContext{Context: ctx}
		defer handshake.over.Store(true)
		ctx = handshake
	}
	r = r.WithContext(context.WithValue(ctx, scopeKey{}, x.scope))
	r.Body = io.NopCloser(bytes.NewReader(body))
	x.handler.ServeHTTP(x, r)
}

// refused reports whether the request was refused before the SDK began its
// response. The refusal, with its own status, is then sent in place of that.
func (x *exchange) refused() bool {
	if !x.begun && x.only != nil {
		x.begun = true
		if refusal := x.only.refusal.Load(); refusal != nil {
			x.replaced = true
			x.answer(x.id, refusal)
		}
	}
	return x.replaced
}

func (x *exchange) WriteHeader(status int) {
	if !x.refused() {
		x.Visit.WriteHeader(status)
	}
}

// Write holds the SDK, which writes each message in one piece, to the size limit.
func (x *exchange) Write(p []byte) (int, error) {
	if x.refused() {
		return len(p), nil
	}
	if len(p) <= x.door.MessageSize {
		return x.Visit.Write(p)
	}
	reply := wire.Reply(x.id, x.door.errReplyTooLarge())
	if data, ok := bytes.CutPrefix(p, []byte(eventStart)); ok {
		var skim wire.Skimmer
		skim.Scan(data)
		m := skim.Refuse(nil).Messages[0]
		if !m.Response {
			return len(p), nil
		}
		reply = event(wire.Reply(m.ID, x.door.errReplyTooLarge()))
	}
	_, err := x.Visit.Write(reply)
	return len(p), err
}

// handshakeContext has values only while the handshake lasts. The SDK keeps it
// for the whole session, and would show every later call the first one's values.
type handshakeContext struct {
	context.Context
	over atomic.Bool
}

func (c *handshakeContext) Value(key any) any {
	if c.over.Load() {
		return nil
	}
	return c.Context.Value(key)
}
