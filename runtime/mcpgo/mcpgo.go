// Package mcpgo adds generated tools to a server of github.com/mark3labs/mcp-go,
// so that such a server can move to mcpgen one tool at a time.
//
//	s := server.NewMCPServer("shop", "1.0.0")
//	mcpgo.AddTo(s, MCPService(store))
package mcpgo

import (
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpgen/mcpgen/runtime"
)

// AddTo adds the service's tools to s, where each replaces any of the same name. Call it
// before s serves. Calls are authorized, limited, validated, timed out and kept from
// panicking as usual, and they pass through the hooks and middleware of s. A function's
// context has the values that s gave it.
//
// The options are those of [runtime.Service.AddTo]. Resources and prompts are not
// added, and no call becomes a task.
func AddTo(s *server.MCPServer, service *runtime.Service, opts ...runtime.Option) {
	tools := service.Guest(opts...)
	handle := func(ctx context.Context, in mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		req, err := requestFor(ctx, s, in)
		if err != nil {
			return nil, err
		}
		caller := callerFrom(ctx)
		if caller.Header == nil {
			caller.Header = in.Header
		}
		result, err := tools.Call(ctx, caller, req)
		if err != nil {
			return nil, err
		}
		return resultFor(result)
	}
	var added []server.ServerTool
	for _, tool := range tools.List() {
		added = append(added, server.ServerTool{Tool: toolFor(tool), Handler: handle})
	}
	s.AddTools(added...)

	server.WithToolFilter(func(ctx context.Context, all []mcp.Tool) []mcp.Tool {
		return slices.DeleteFunc(slices.Clone(all), func(t mcp.Tool) bool { return !tools.Shows(ctx, t.Name, callerFrom(ctx)) })
	})(s)

	// mcp-go calls only tools that it would list, so an alias is replaced before it looks.
	if s.GetHooks() == nil {
		server.WithHooks(new(server.Hooks))(s)
	}
	s.GetHooks().AddBeforeCallTool(func(ctx context.Context, _ any, in *mcp.CallToolRequest) {
		// Servers may share their hooks, and may still have a tool of their own under the former name.
		if name := tools.Name(in.Params.Name); name != "" && server.ServerFromContext(ctx) == s && s.GetTool(in.Params.Name) == nil {
			in.Params.Name = name
		}
	})
}

type callerKey struct{}

// ContextWithCaller says who is calling, for //mcp:scope, rates, filters and
// [runtime.CallerFrom]. Use it where your server authenticates a request, such as in
// [server.WithHTTPContextFunc]. Without it, the caller is anonymous and has no scopes.
func ContextWithCaller(ctx context.Context, caller runtime.Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

func callerFrom(ctx context.Context) runtime.Caller {
	caller, _ := ctx.Value(callerKey{}).(runtime.Caller)
	return caller
}
