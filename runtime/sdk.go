package runtime

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// This file is the adapter for requests that the SDK has decoded.

// adaptSDK is the innermost middleware of a [Server]'s SDK server. It answers
// requests about the server's entries, and passes the rest of the protocol to next.
func (s *Server) adaptSDK(next mcp.MethodHandler) mcp.MethodHandler {
	s.sdkHandler = next
	return func(ctx context.Context, method string, in mcp.Request) (mcp.Result, error) {
		req, sdk := s.newSDKRequest(method, in), sdkConnFrom(ctx)
		var conn *connection
		if sdk != nil {
			conn = sdk.owner
		}
		if sdk != nil && req.id.IsValid() {
			source := sdk.request(req.id)
			if source == nil {
				return nil, context.Canceled // the connection has closed
			}
			req.source, req.memory, req.from = source, source, source.Sender
			if method == methodGetPrompt {
				req.useTypedArguments()
			}
		}
		s.chooseHandler(ctx, req, conn)
		rep := s.await(ctx, req)
		if method == methodSubscribe && rep.err == nil {
			return next(ctx, method, in) // the caller has access, so the SDK may record the subscription
		}
		return rep.sdkResult(method)
	}
}

// chooseHandler sets req.handle for a request that does not go to a generated function.
func (s *Server) chooseHandler(ctx context.Context, req *request, conn *connection) {
	toSDK := func(ctx context.Context) *reply { return replyOf(s.sdkHandler(ctx, req.method, req.sdkRequest)) }
	switch params, badLevel := req.sdkRequest.GetParams(), req.checkLogLevel(); {
	case badLevel != nil:
		req.entry, req.handle = nil, func(context.Context) *reply { return badLevel }
	case req.method == methodSubscribe && conn.isSessionless():
		req.entry, req.handle = nil, needsSession
	case req.method == methodComplete && (req.kind == "" || req.completing == nil || req.completing.Name == "" || !s.registry.Load().completes):
		req.entry, req.handle = nil, toSDK // the SDK has no handler for it, and returns the error
	case req.kind != "":
		if req.entry == nil || len(s.withoutRemoved(ctx, req, []*entry{req.entry})) == 0 {
			req.entry = s.findAdded(ctx, req)
		}
		if req.entry != nil && req.entry.isAdded() {
			req.handle = s.addedHandler(req)
		} else if req.entry != nil && req.entry.task != 0 && takesTasks(req) {
			req.startTask = s.taskStarter(req)
		}
	case isList(req.method):
		req.handle = func(ctx context.Context) *reply { return s.listForSDK(ctx, req) }
	case strings.HasPrefix(req.method, "tasks/") && s.registry.Load().hasTasks:
		req.handle = toSDK // the user may have added a method with this prefix
		if params, ok := params.(*taskwire.Params); ok {
			req.handle = func(ctx context.Context) *reply { return s.answerTask(ctx, req, params) }
		}
	case s.registry.Load().extensionWith(req.method) != nil:
		req.handle = func(ctx context.Context) *reply { return s.answerExtension(ctx, req) }
	case req.method == methodListen:
		req.handle = func(ctx context.Context) *reply {
			if s.registry.Load().hasTasks && req.listensToTasks() && !takesTasks(req) {
				return needsTasks("listening to taskIds")
			}
			s.filterSubscriptions(ctx, req)
			return toSDK(ctx)
		}
	default:
		req.handle = func(ctx context.Context) *reply {
			rep := toSDK(ctx)
			if rep.err == nil {
				conn.remember(params)
				s.describe(req, conn, rep.result)
			}
			return rep
		}
	}
}

// newSDKRequest fills in a request from one of the SDK's.
func (c *core) newSDKRequest(method string, in mcp.Request) *request {
	req := &request{method: method, id: in.GetID(), sdkRequest: in, from: new(transport.Sender{}.With(in.GetExtra()))}
	client := &sdkClient{request: req, sdkServer: c.sdk}
	req.client = client
	req.revision, _ = client.meta()[mcp.MetaKeyProtocolVersion].(string)
	req.isNewer = req.revision >= transport.Stateless
	if handshake := client.session().InitializeParams(); req.revision == "" && handshake != nil {
		req.revision = handshake.ProtocolVersion
	}
	if !mcp.HasParams(in) {
		return req
	}
	switch p := in.GetParams().(type) {
	case *mcp.CallToolParamsRaw:
		req.kind, req.name, req.json = KindTool, p.Name, p.Arguments
		req.takeResponses(p.InputResponses, p.RequestState)
	case *mcp.GetPromptParams:
		req.kind, req.name, req.strings = KindPrompt, p.Name, p.Arguments
		req.takeResponses(p.InputResponses, p.RequestState)
	case *mcp.ReadResourceParams:
		req.kind, req.name = KindResource, p.URI
		req.takeResponses(p.InputResponses, p.RequestState)
	case *mcp.SubscribeParams:
		req.kind, req.name = KindResource, p.URI
	case *mcp.CompleteParams:
		req.completing = new(p.Argument)
		if p.Context != nil {
			req.strings = p.Context.Arguments
		}
		if p.Ref != nil && p.Ref.Type == "ref/resource" {
			req.kind, req.name = KindResource, p.Ref.URI
		} else if p.Ref != nil {
			req.kind, req.name = KindPrompt, p.Ref.Name
		}
		req.entry = c.registry.Load().entries[entryKey{req.kind, req.name}] // by template, not by URI
		return req
	}
	req.entry = c.registry.Load().find(req.kind, req.name)
	return req
}

// await runs a request and returns its reply. The function runs on another
// goroutine, which keeps running after a timeout if it ignores its context.
func (c *core) await(ctx context.Context, req *request) *reply {
	replies := make(awaited, 1)
	go c.call(ctx, req, replies)
	return <-replies
}

// replyOf returns the reply for a result or an error in the SDK's form.
func replyOf(res mcp.Result, err error) *reply {
	rep := &reply{outcome: OutcomeOK, result: res, err: err}
	var requests mcp.InputRequestMap
	var state string
	switch res := res.(type) {
	case *mcp.CallToolResult:
		if res != nil {
			requests, state = res.InputRequests, res.RequestState
			if res.IsError {
				rep.outcome = OutcomeFailed
			}
		}
	case *mcp.GetPromptResult:
		if res != nil {
			requests, state = res.InputRequests, res.RequestState
		}
	case *mcp.ReadResourceResult:
		if res != nil {
			requests, state = res.InputRequests, res.RequestState
		}
	}
	refusal, isRefusal := errors.AsType[*transport.Refusal](err)
	switch {
	case isRefusal:
		rep.outcome, rep.reference = outcomeOf(refusal), refusal.Reference
	case errors.Is(err, context.Canceled):
		rep.outcome = OutcomeCancelled
	case err != nil:
		rep.outcome = OutcomeFailed
	case requests != nil || state != "":
		rep.outcome = OutcomeAsked
	}
	return rep
}

// giveSDKRequest copies the SDK's request for a function that takes one. The copy has
// only the input responses and state that belong to the function's own input requests.
func (k *call) giveSDKRequest(in *bind.Request) {
	var responses mcp.InputResponseMap
	var state string
	if talk := k.conversation(); len(talk.state.Answers) >= len(k.entry.questions) { // otherwise the responses are for //mcp:ask questions
		responses, state = k.conversation().responses, string(talk.state.Own)
	}
	switch req := k.sdkRequest.(type) {
	case *mcp.CallToolRequest:
		in.Tool = cloneRequest(req)
		in.Tool.Params.InputResponses, in.Tool.Params.RequestState = responses, state
	case *mcp.GetPromptRequest:
		in.Prompt = cloneRequest(req)
		in.Prompt.Params.InputResponses, in.Prompt.Params.RequestState = responses, state
	case *mcp.ReadResourceRequest:
		in.Resource = cloneRequest(req)
		in.Resource.Params.InputResponses, in.Resource.Params.RequestState = responses, state
	case nil: // a task
		meta := k.client.meta()
		in.Tool = &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Meta: meta, Name: k.name, Arguments: k.json, InputResponses: responses, RequestState: state}}
	default: // a subscription, for which the resource is read once
		params := &mcp.ReadResourceParams{Meta: k.client.meta(), URI: k.name}
		in.Resource = &mcp.ReadResourceRequest{ID: k.id, Session: k.client.session(), Extra: req.GetExtra(), Params: params}
	}
}

func cloneRequest[T any, P interface {
	*T
	mcp.Params
}](req *mcp.ServerRequest[P]) *mcp.ServerRequest[P] {
	clone, params := *req, *req.Params
	clone.Params = &params
	return &clone
}

// joinTransport is the outermost middleware of a [Server]'s SDK server. It adds to
// the SDK's context for a request the transport's cancellation, and the values of
// the HTTP request that carried it. Its token replaces the one that opened the connection.
func joinTransport(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, in mcp.Request) (mcp.Result, error) {
		sdk := sdkConnFrom(ctx)
		if sdk == nil {
			return next(ctx, method, in)
		}
		if !in.GetID().IsValid() {
			defer sdk.noteHandled()
			return next(ctx, method, in)
		}
		source := sdk.request(in.GetID())
		if source == nil {
			return nil, context.Canceled // the connection has closed
		}
		ctx, cancel := context.WithCancelCause(joinedValues{source.Sender.InContext(ctx), source.Context()})
		defer cancel(nil)
		stop := context.AfterFunc(source.Context(), func() { cancel(context.Cause(source.Context())) })
		defer stop()
		return next(ctx, method, in)
	}
}

type joinedValues struct {
	context.Context
	more context.Context
}

func (c joinedValues) Value(key any) any {
	if v := c.Context.Value(key); v != nil {
		return v
	}
	return c.more.Value(key)
}

// sdkClient reaches a client through its session of the SDK.
type sdkClient struct {
	request       *request
	sdkServer     *mcp.Server
	progressLimit progressLimiter
}

func (c *sdkClient) meta() mcp.Meta {
	if !mcp.HasParams(c.request.sdkRequest) {
		return nil
	}
	return c.request.sdkRequest.GetParams().GetMeta()
}

func (c *sdkClient) capabilities() *mcp.ClientCapabilities {
	return c.request.sdkRequest.(interface {
		ClientCapabilities() *mcp.ClientCapabilities
	}).ClientCapabilities()
}

func (c *sdkClient) progress(ctx context.Context, done, total float64, message string) {
	if token := c.meta()["progressToken"]; token != nil {
		c.progressLimit.report(done, total, func() {
			_ = c.session().NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: done, Total: total, Message: message})
		})
	}
}

func (c *sdkClient) log(ctx context.Context, level slog.Level, message string, args []any) {
	_ = c.session().Log(ctx, logMessage(level, message, args)) //nolint:staticcheck // logging is deprecated, and still in the protocol
}

func (c *sdkClient) session() *mcp.ServerSession {
	return c.request.sdkRequest.GetSession().(*mcp.ServerSession)
}

func (c *sdkClient) server() *mcp.Server { return c.sdkServer }
