package client

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/exact"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// firstStatelessRevision is the first revision that has no sessions.
const firstStatelessRevision = "2026-07-28"

// connection wraps a transport's connection underneath the SDK's session. That
// lets it see what the SDK hides: whether a request was sent, the bytes of its
// reply, and the order of notifications relative to that reply.
type connection struct {
	mcp.Connection
	client  *Client
	session *mcp.ClientSession
	// explainLoss replaces the error of a lost request with what is known of its cause.
	explainLoss  func(error) error
	broken       atomic.Bool
	pingAnswered chan struct{} // see abandonIgnoredDiscover

	waiting    sync.Map     // maps a jsonrpc.ID to its *attempt
	questions  sync.Map     // maps the jsonrpc.ID of a server's question to its raw params
	cancelling sync.RWMutex // read-locked for each cancel notice still to be sent
}

// handshake starts a session on raw. It closes raw if that fails.
func (c *Client) handshake(ctx context.Context, raw mcp.Connection, explainLoss func(error) error) (*connection, error) {
	conn := &connection{Connection: raw, client: c, explainLoss: explainLoss, pingAnswered: make(chan struct{}, 1)}
	capabilities := &mcp.ClientCapabilities{Experimental: map[string]any{exact.Capability: struct{}{}}}
	if c.answer != nil {
		capabilities.Elicitation = &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}}
	}
	capabilities.AddExtension(taskwire.Extension, nil)
	// The client draws no type of page, but its lists should have the tools that are for pages alone.
	capabilities.AddExtension(wire.AppsExtension, map[string]any{"mimeTypes": []string{}})
	sdk := mcp.NewClient(&c.info, &mcp.ClientOptions{Capabilities: capabilities, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}})
	for _, method := range taskwire.Methods {
		_ = mcp.AddSendingCustomMethod[*taskwire.Params, *taskwire.Result](sdk, method) // It fails only for a standard method.
	}
	sdk.AddSendingMiddleware(keepRawJSON, refuseUnknownResults)
	if _, isHTTP := raw.(*streamableConn); !isHTTP && c.revision == "" { // HTTP has a response to every request
		sdk.AddSendingMiddleware(conn.abandonIgnoredDiscover)
	}
	sdk.AddReceivingMiddleware(conn.answerElicitRequests)
	var err error
	if conn.session, err = sdk.Connect(ctx, conn, &mcp.ClientSessionOptions{ProtocolVersion: c.revision}); err != nil {
		raw.Close()
		return nil, err
	}
	//nolint:staticcheck // Logging is deprecated, but still in the protocol.
	if server := conn.session.InitializeResult(); c.log != nil && server.ProtocolVersion < firstStatelessRevision && capabilitiesOf(server).Logging != nil {
		_ = conn.session.SetLoggingLevel(ctx, &mcp.SetLoggingLevelParams{Level: mcp.LoggingLevel(c.logLevel)}) // Calls work even if this fails.
	}
	return conn, nil
}

func capabilitiesOf(server *mcp.InitializeResult) *mcp.ServerCapabilities {
	if server.Capabilities == nil {
		return new(mcp.ServerCapabilities)
	}
	return server.Capabilities
}

// close first waits for cancel notices to be sent, so that the server stops that work.
func (conn *connection) close() error {
	conn.cancelling.Lock()
	defer conn.cancelling.Unlock()
	return conn.session.Close()
}

// awaitCancelNotice delays close until the SDK has told the server that the
// attempt was cancelled, which the SDK does in the background.
func (conn *connection) awaitCancelNotice(a *attempt) {
	if conn.cancelling.TryRLock() {
		go func() {
			defer conn.cancelling.RUnlock()
			select {
			case <-a.cancelSent:
			case <-time.After(time.Second):
			}
		}()
	}
}

// Connect implements [mcp.Transport], so that the SDK can start a session on conn.
func (conn *connection) Connect(context.Context) (mcp.Connection, error) { return conn, nil }

func (conn *connection) Write(ctx context.Context, msg jsonrpc.Message) error {
	req, isRequest := msg.(*jsonrpc.Request)
	switch a := attemptFrom(ctx); {
	case isRequest && !req.IsCall() && ctx.Value(discoveringKey{}) != nil:
		return nil // An older server expects no cancel notice before initialize.
	case a == nil || !isRequest:
	case req.IsCall():
		a.sent.Store(true)
		a.callsTool.Store(req.Method == "tools/call")
		a.reply.Store(nil)
		conn.waiting.Store(req.ID, a)
		context.AfterFunc(ctx, func() { conn.waiting.Delete(req.ID) })
	case req.Method == "notifications/cancelled":
		defer a.markCancelSent()
	}
	return conn.Connection.Write(ctx, msg)
}

func (conn *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := conn.Connection.Read(ctx)
	if err != nil {
		conn.broken.Store(true)
	}
	switch msg := msg.(type) {
	case *jsonrpc.Response:
		if msg.ID == pingID && len(conn.pingAnswered) == 0 {
			conn.pingAnswered <- struct{}{}
		}
		// The SDK reports a stream that broke as a response with another type of error.
		_, refused := errors.AsType[*jsonrpc.Error](msg.Error)
		if a, ok := conn.waiting.LoadAndDelete(msg.ID); ok && (msg.Error == nil || refused) {
			a.(*attempt).reply.Store(msg)
			if a.(*attempt).callsTool.Load() {
				return withoutStructuredContent(msg), err
			}
		}
	case *jsonrpc.Request:
		conn.handleServerMessage(msg)
	}
	return msg, err
}

func (conn *connection) handleServerMessage(req *jsonrpc.Request) {
	switch c := conn.client; req.Method {
	case "notifications/progress":
		var step struct {
			Progress
			Token string `json:"progressToken"`
		}
		if json.Unmarshal(req.Params, &step) != nil {
			return
		}
		if ctx, ok := c.progressContexts.Load(step.Token); ok {
			c.progress(ctx.(context.Context), step.Progress)
		}
	case "notifications/message":
		var message LogMessage
		if c.log != nil && json.Unmarshal(req.Params, &message) == nil {
			c.log(message)
		}
	case methodElicit:
		if c.answer != nil && req.IsCall() {
			conn.questions.Store(req.ID, req.Params)
		}
	}
}
