package runtime

import (
	"context"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
)

// AddTo adds the service to a server of the SDK, where an entry replaces any of
// the same name. Calls are authorized, limited, validated, timed out and kept
// from panicking as usual, and lists show only what the caller may use.
//
// That server still has its own name and instructions, and handles transports,
// authentication, completion and subscriptions, so the options for them have no
// effect. Scopes and filters still hold. No call becomes a task.
func (s *Service) AddTo(server *mcp.Server, opts ...Option) {
	c := s.coreFor(server, opts)
	c.installExtensions()
	server.AddReceivingMiddleware(c.guard)
	for _, e := range c.registry.Load().services[0].entries {
		// The SDK checks a call's headers only for names that it knows, so it is told
		// of the former ones too. They are taken out of the lists.
		for _, name := range e.names() {
			switch listing := e.listing.(type) {
			case *mcp.Tool:
				tool := *listing
				tool.Name = name
				server.AddTool(&tool, handlerFor[*mcp.CallToolRequest, *mcp.CallToolResult](c, e, methodCallTool))
			case *mcp.Prompt:
				prompt := *listing
				prompt.Name = name
				server.AddPrompt(&prompt, handlerFor[*mcp.GetPromptRequest, *mcp.GetPromptResult](c, e, methodGetPrompt))
			case *mcp.Resource:
				resource := *listing
				resource.URI = name
				server.AddResource(&resource, handlerFor[*mcp.ReadResourceRequest, *mcp.ReadResourceResult](c, e, methodRead))
			case *mcp.ResourceTemplate:
				server.AddResourceTemplate(listing, handlerFor[*mcp.ReadResourceRequest, *mcp.ReadResourceResult](c, e, methodRead))
			}
		}
	}
}

// coreFor returns a core that has only this service, for a server that is not ours.
func (s *Service) coreFor(server *mcp.Server, opts []Option) *core {
	c := &core{config: newConfig(opts), sdk: server, envelope: envelopeSize}
	c.registry.Store(new(registry).with([]*Service{c.config.deploy(s)}))
	if err := c.checkGroups(); err != nil {
		panic(err)
	}
	return c
}

func handlerFor[Request mcp.Request, Result mcp.Result](c *core, e *entry, method string) func(context.Context, Request) (Result, error) {
	return func(ctx context.Context, in Request) (Result, error) {
		req := c.newSDKRequest(method, in)
		req.entry = e
		res, err := c.answerForOtherServer(ctx, req)
		result, _ := res.(Result)
		return result, err
	}
}

// answerForOtherServer answers a request to a server that is not ours, and whose transport knows nothing of refusals.
func (c *core) answerForOtherServer(ctx context.Context, req *request) (mcp.Result, error) {
	res, err := c.await(ctx, req).sdkResult(req.method)
	if refusal, ok := errors.AsType[*transport.Refusal](err); ok {
		err = refusal.Err
	}
	return res, err
}

// guard is the middleware of [Service.AddTo]. It applies scopes and filters to the
// requests about our entries that the server's own code answers.
func (c *core) guard(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, in mcp.Request) (mcp.Result, error) {
		if method == methodCallTool || method == methodRead {
			return next(ctx, method, in)
		}
		req := c.newSDKRequest(method, in)
		switch {
		case isList(method):
			res, err := next(ctx, method, in)
			if err == nil {
				c.filterList(ctx, req, res)
			}
			return res, err
		case method == "initialize" || method == "server/discover":
			res, err := next(ctx, method, in)
			if capabilities := capabilitiesIn(res); err == nil && capabilities != nil {
				c.registry.Load().declareExtensions(capabilities)
			}
			return res, err
		case c.registry.Load().extensionWith(method) != nil:
			req.handle = func(ctx context.Context) *reply { return c.answerExtension(ctx, req) }
			return c.answerForOtherServer(ctx, req)
		case method == methodListen && mcp.HasParams(in):
			if wanted := in.GetParams().(*mcp.SubscriptionsListenParams).Notifications; wanted != nil {
				wanted.ResourceSubscriptions = c.watchable(ctx, req, wanted.ResourceSubscriptions)
			}
		case req.entry == nil:
		case method == methodSubscribe:
			if _, err := c.answerForOtherServer(ctx, req); err != nil {
				return nil, err
			}
		case method != methodGetPrompt:
			req.handle = func(ctx context.Context) *reply { return replyOf(next(ctx, method, in)) }
			return c.answerForOtherServer(ctx, req)
		case !c.showsOrRecovers(ctx, req.entry, c.callerOf(req)):
			// The SDK would name a missing argument before our handler could refuse.
			return c.answerForOtherServer(ctx, req)
		}
		return next(ctx, method, in)
	}
}

// watchable returns the URIs of a listen without those of ours that the caller may not watch.
func (c *core) watchable(ctx context.Context, listen *request, uris []string) []string {
	ours := 0
	return without(uris, func(uri string) bool {
		req := c.subscription(listen, uri)
		if req.entry == nil {
			return false
		}
		ours++ // each may be read, so there is a limit
		return ours > maxSubscriptions || c.await(ctx, req).outcome != OutcomeOK
	})
}

func capabilitiesIn(res mcp.Result) *mcp.ServerCapabilities {
	if res, ok := res.(*mcp.InitializeResult); ok && res != nil {
		return res.Capabilities
	}
	if res, ok := res.(*mcp.DiscoverResult); ok && res != nil {
		return res.Capabilities
	}
	return nil
}

// showsOrRecovers is shows outside the call path, where a filter's panic would end the process.
func (c *core) showsOrRecovers(ctx context.Context, e *entry, caller Caller) bool {
	defer func() {
		if value := recover(); value != nil {
			c.internalError(ctx, "a filter panicked", "panic", value)
		}
	}()
	return c.shows(ctx, e, caller)
}

// filterList takes out of a list our former names, and what the caller may not use.
func (c *core) filterList(ctx context.Context, req *request, res mcp.Result) {
	isHidden := func(kind Kind, name string) bool {
		e := c.registry.Load().entries[entryKey{kind, name}]
		return e != nil && (e.Name != name || !e.suits(req) || !c.showsOrRecovers(ctx, e, c.callerOf(req)))
	}
	var cache *mcp.Cacheable
	switch res := res.(type) {
	case *mcp.ListToolsResult:
		cache, res.Tools = &res.Cacheable, without(res.Tools, func(t *mcp.Tool) bool { return isHidden(KindTool, t.Name) })
	case *mcp.ListPromptsResult:
		cache, res.Prompts = &res.Cacheable, without(res.Prompts, func(p *mcp.Prompt) bool { return isHidden(KindPrompt, p.Name) })
	case *mcp.ListResourcesResult:
		cache, res.Resources = &res.Cacheable, without(res.Resources, func(r *mcp.Resource) bool { return isHidden(KindResource, r.URI) })
	case *mcp.ListResourceTemplatesResult:
		cache, res.ResourceTemplates = &res.Cacheable, without(res.ResourceTemplates, func(t *mcp.ResourceTemplate) bool { return isHidden(KindResource, t.URITemplate) })
	}
	if cache != nil && c.variesByCaller(req) {
		cache.CacheScope = "private"
	}
}

// without leaves list as it is, since other middleware may have kept it.
func without[T any](list []T, drops func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drops)
}
