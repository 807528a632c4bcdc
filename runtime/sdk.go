package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// This file adapts the SDK to the call path.

func (d *dispatcher) register(e *entry) {
	read := func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return d.readResource(ctx, e, req)
	}
	// The SDK checks a call's headers only for names that it knows, so it is told
	// of the former ones too. They are taken out of the lists.
	switch listing := e.listing.(type) {
	case *mcp.Tool:
		for _, name := range e.names() {
			tool := *listing
			tool.Name = name
			d.sdk.AddTool(&tool, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return d.callTool(ctx, e, req)
			})
		}
	case *mcp.Prompt:
		for _, name := range e.names() {
			prompt := *listing
			prompt.Name = name
			d.sdk.AddPrompt(&prompt, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				return d.getPrompt(ctx, e, req)
			})
		}
	case *mcp.Resource:
		d.sdk.AddResource(listing, read)
	case *mcp.ResourceTemplate:
		d.sdk.AddResourceTemplate(listing, read)
	}
}

func (d *dispatcher) unregister(e *entry) {
	switch e.listing.(type) {
	case *mcp.Tool:
		d.sdk.RemoveTools(e.names()...)
	case *mcp.Prompt:
		d.sdk.RemovePrompts(e.names()...)
	case *mcp.Resource:
		d.sdk.RemoveResources(e.Name)
	case *mcp.ResourceTemplate:
		d.sdk.RemoveResourceTemplates(e.Name)
	}
}

// envelopeSize is room for what surrounds a result on its way out: the JSON-RPC
// members, the result's type, the key of the server's name, and the framing.
const envelopeSize = 192

// newInput reads who sent a request, and how to reach them.
func newInput[P mcp.Params](ctx context.Context, d *dispatcher, req *mcp.ServerRequest[P]) *input {
	id := wire.AppendID(make([]byte, 0, 32), req.ID)
	in := &input{
		name:   target(req).name,
		from:   senderOf(ctx, req),
		room:   d.config.MessageSize - d.envelope - len(id),
		client: &sdkClient{server: d.sdk, session: req.Session, declared: req.ClientCapabilities, token: req.Params.GetMeta()["progressToken"]},
	}
	in.caller = d.callerOf(in.from)
	return in
}

// maxRounds is how often an older client is asked for more in one call.
const maxRounds = 10

// converse is call for a request that may need more from the client. One of
// 2026-07-28 is told so, by the *inputRequired that converse returns, and calls
// again. An older one is asked here.
func converse[R any](ctx context.Context, d *dispatcher, e *entry, req mcp.Request, in *input, encode func(bind.Result) (R, error)) (R, error) {
	revision, _ := req.GetParams().GetMeta()[mcp.MetaKeyProtocolVersion].(string)
	for round := 1; ; round++ {
		result, err := call(ctx, d, e, in, encode)
		more, ok := errors.AsType[*inputRequired](err)
		if !ok {
			return result, err
		}
		lacking := lacks(in.client.capabilities(), more.requests)
		switch {
		case len(lacking) > 0:
			return result, cannotAsk(e, lacking, revision >= transport.Stateless)
		case revision >= transport.Stateless:
			return result, more
		case round == maxRounds:
			return result, failf("%s still needed more input after %d rounds, and was given up.", e.Name, maxRounds)
		}
		again := *in
		again.state = more.state
		if again.responses, err = d.askOlderClient(ctx, e, req.GetSession().(*mcp.ServerSession), more.requests); err != nil {
			return result, err
		}
		in = &again
	}
}

// protocolError is how anything but a tool reports a failure.
func protocolError(err error) error {
	f, ok := errors.AsType[*failure](err)
	switch {
	case !ok:
		return err
	case f.problems == nil:
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: f.text}
	}
	data, _ := json.Marshal(map[string][]codec.Problem{"problems": f.problems}) // strings only
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: f.text, Data: data}
}

// sdkClient reaches a client through its session.
type sdkClient struct {
	server   *mcp.Server
	session  *mcp.ServerSession
	declared func() *mcp.ClientCapabilities
	token    any // for progress; nil if the client wants none
	pace     pace
}

func (c *sdkClient) capabilities() *mcp.ClientCapabilities { return c.declared() }

func (c *sdkClient) progress(ctx context.Context, done, total float64, message string) {
	if c.token == nil {
		return
	}
	if session := transport.From(ctx).Voice(c.session); session != nil {
		c.pace.step(done, total, func() {
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: c.token, Progress: done, Total: total, Message: message})
		})
	}
}

func (c *sdkClient) log(ctx context.Context, record slog.Record) {
	session := transport.From(ctx).Voice(c.session)
	if session == nil {
		return
	}
	if handler := mcp.NewLoggingHandler(session, nil); handler.Enabled(ctx, record.Level) { //nolint:staticcheck // deprecated, and still in the protocol
		_ = handler.Handle(ctx, record)
	}
}

func (c *sdkClient) resourceChanged(uri string) { announce(c.server, uri) }
