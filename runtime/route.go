package runtime

import (
	"context"
	"errors"
	"runtime/debug"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/suggest"
	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// target returns what the body of a request asks for, if anything.
func target(req mcp.Request) entryKey {
	if !mcp.HasParams(req) {
		return entryKey{}
	}
	switch params := req.GetParams().(type) {
	case *mcp.CallToolParamsRaw:
		return entryKey{KindTool, params.Name}
	case *mcp.GetPromptParams:
		return entryKey{KindPrompt, params.Name}
	case *mcp.ReadResourceParams:
		return entryKey{KindResource, params.URI}
	case *mcp.SubscribeParams:
		return entryKey{KindResource, params.URI}
	case *mcp.CompleteParams:
		if ref := params.Ref; ref != nil && ref.Type == "ref/resource" {
			return entryKey{KindResource, ref.URI}
		} else if ref != nil {
			return entryKey{KindPrompt, ref.Name}
		}
	}
	return entryKey{}
}

// entryFor returns the entry that a request is about, or nil.
func (r *registry) entryFor(req mcp.Request) *entry {
	if _, completes := req.(*mcp.CompleteRequest); completes {
		return r.entries[target(req)] // by template, not by URI
	}
	return r.find(target(req))
}

// route is the SDK middleware of a [Server].
func (s *Server) route(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		r := s.registry.Load()
		e := r.entryFor(req)
		return s.answer(ctx, method, req, e, func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			return s.improve(ctx, r, e, method, req, next)
		})
	}
}

// routeAdopted is the SDK middleware of [Service.AddTo].
func (d *dispatcher) routeAdopted(next mcp.MethodHandler) mcp.MethodHandler {
	r := d.registry.Load()
	list := d.contain(func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		res, err := next(ctx, method, req)
		if err == nil {
			d.sift(ctx, r, req, res)
		}
		return res, err
	})
	// The server's own code may answer these, and knows nothing of scopes and filters.
	guarded := func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		refusal := func(e *entry, name string) error {
			from := senderOf(ctx, req)
			return d.authorize(ctx, e, &input{name: name, from: from, caller: d.callerOf(from)})
		}
		switch req := req.(type) {
		case *mcp.GetPromptRequest, *mcp.CompleteRequest, *mcp.SubscribeRequest:
			if err := refusal(r.entryFor(req), target(req).name); err != nil {
				return nil, err
			}
		case *mcp.SubscriptionsListenRequest:
			if mcp.HasParams(req) && req.Params.Notifications != nil {
				uris := &req.Params.Notifications.ResourceSubscriptions
				*uris = without(*uris, func(uri string) bool {
					e := r.findResource(uri)
					return e != nil && refusal(e, uri) != nil
				})
			}
		}
		return next(ctx, method, req)
	}
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		e := r.entryFor(req)
		switch {
		case strings.HasSuffix(method, "/list"):
			return list(ctx, method, req)
		case method == "subscriptions/listen":
			return d.contain(guarded)(ctx, method, req)
		case e == nil:
			return next(ctx, method, req)
		}
		return d.answer(ctx, method, req, e, guarded)
	}
}

// answer handles a request for e, which may be nil, before the observers, and
// gives a refusal its form for the wire.
func (d *dispatcher) answer(ctx context.Context, method string, req mcp.Request, e *entry, handle mcp.MethodHandler) (mcp.Result, error) {
	res, err := d.observeSDK(ctx, method, req, e, func(ctx context.Context) (mcp.Result, error) {
		return d.contain(handle)(ctx, method, req)
	})
	if refusal, ok := errors.AsType[*transport.Refusal](err); ok {
		transport.From(ctx).Refuse(refusal)
		return nil, refusal.Err
	}
	return res, err
}

// contain keeps a panic from ending the process, as it would in the SDK.
func (d *dispatcher) contain(handle mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (res mcp.Result, err error) {
		defer func() {
			if value := recover(); value != nil {
				f := d.internalError(ctx, "a handler panicked", "method", method, "panic", value, "stack", string(debug.Stack()))
				if event := d.eventFrom(ctx); event != nil {
					event.failure = f
				}
				res, err = nil, protocolError(f)
			}
		}()
		return handle(ctx, method, req)
	}
}

// improve answers the requests that the SDK would answer less well. It would
// report only the first missing argument of a prompt, and compile every template
// for each read.
func (s *Server) improve(ctx context.Context, r *registry, e *entry, method string, req mcp.Request, next mcp.MethodHandler) (res mcp.Result, err error) {
	switch req := req.(type) {
	case *mcp.CallToolRequest:
		if e != nil && e.task != 0 && takesTasks(req) {
			res, err = s.startTask(ctx, e, req)
		} else {
			res, err = next(ctx, method, req)
		}
		return res, s.suggest(ctx, r, e, req, err)
	case *mcp.ServerRequest[*taskwire.Params]:
		if r.hasTasks {
			return s.answerTask(ctx, r, method, req)
		}
	case *mcp.GetPromptRequest:
		if e != nil {
			res, err = s.getPrompt(ctx, e, req)
		} else {
			res, err = next(ctx, method, req)
		}
		return res, s.suggest(ctx, r, e, req, err)
	case *mcp.SubscriptionsListenRequest:
		ctx = s.vet(ctx, r, req)
	case *mcp.ReadResourceRequest:
		if e != nil {
			return s.readResource(ctx, e, req)
		}
		if !s.sdkTaken.Load() {
			return nil, notFound(req.Params.URI, "")
		}
	}
	return s.describe(ctx, r, method, req, next)
}

// suggest improves the error for a name that is unknown or hidden.
func (d *dispatcher) suggest(ctx context.Context, r *registry, e *entry, req mcp.Request, err error) error {
	if refusal, ok := errors.AsType[*transport.Refusal](err); ok && refusal.Hidden {
		return &transport.Refusal{Hidden: true, Err: d.unknown(ctx, r, req)}
	}
	if protocol, ok := errors.AsType[*jsonrpc.Error](err); ok && e == nil && strings.HasPrefix(protocol.Message, "unknown "+string(target(req).kind)) {
		return d.unknown(ctx, r, req)
	}
	return err
}

// unknown suggests only names that the caller may see.
func (d *dispatcher) unknown(ctx context.Context, r *registry, req mcp.Request) *jsonrpc.Error {
	key, caller := target(req), d.callerOf(senderOf(ctx, req))
	var names []string
	for _, service := range r.services {
		for _, e := range service.entries {
			if e.Kind == key.kind && d.shows(ctx, e, caller) {
				names = append(names, e.Name)
			}
		}
	}
	return wire.Errorf(jsonrpc.CodeInvalidParams, "unknown %s %.80q%s", key.kind, key.name, suggest.Clause(key.name, names))
}
