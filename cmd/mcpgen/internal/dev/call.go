package dev

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// call is a host's request that has no reply yet. Its relay's lock guards it.
type call struct {
	request      *transport.Request
	from         *connection
	id           relayID
	process      *process // nil while it waits for one
	acknowledged bool     // it is a subscription, and the host has been told that it began
}

// hostID returns the id that the host gave the request, as JSON.
func (c *call) hostID() []byte { return wire.AppendID(nil, c.request.ID) }

// progressToken returns the token that the host gave the request as JSON, or nil.
func (c *call) progressToken() []byte { return field(c.request.Meta, "progressToken") }

// isCancelled reports whether the request's context has ended for a reason other than shutdown.
func (c *call) isCancelled() bool {
	cause := context.Cause(c.request.Context())
	return cause != nil && !errors.Is(cause, transport.ErrShutdown)
}

func (c *call) sendTo(p *process) {
	message := withField(c.request.Raw, c.id.json(), "id")
	if c.progressToken() != nil {
		message = withField(message, c.id.json(), "params", "_meta", "progressToken")
	}
	c.process = p
	p.send(message)
}

// withdraw cancels the call in its process, if it has one.
func (c *call) withdraw() {
	if c.process != nil {
		c.process.send(withField(notification(methodCancelled), c.id.json(), "params", "requestId"))
		c.process = nil
	}
}

// notify sends the host a notification that belongs to the call.
func (c *call) notify(message []byte) {
	c.from.output.addNotification(func() { _ = c.request.Send(message) }) // the host may have left
}

// reply sends the host a process's response.
func (c *call) reply(response []byte) {
	result := field(response, "result")
	if result == nil {
		failure := wire.Errorf(jsonrpc.CodeInternalError, "the server sent a malformed error")
		_ = json.Unmarshal(field(response, "error"), failure) // what cannot be read stays as above
		if result = emptyList(c.request.Message, failure); result == nil {
			c.fail(failure)
			return
		}
	}
	message := withField([]byte(`{"jsonrpc":"2.0"}`), c.hostID(), "id")
	message = withField(message, withAllLists(c.request.Method, result), "result")
	c.from.output.add(func() { c.request.Reply(message) })
}

func (c *call) fail(why *jsonrpc.Error) {
	c.from.output.add(func() { c.request.Fail(&transport.Refusal{Err: why}) })
}
