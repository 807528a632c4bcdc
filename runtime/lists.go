package runtime

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// describe finishes the SDK's answers about the server: the whole lists that it
// returns become pages, and the capabilities become what the server has now.
func (s *Server) describe(ctx context.Context, r *registry, method string, req mcp.Request, next mcp.MethodHandler) (mcp.Result, error) {
	var cursor string
	if mcp.HasParams(req) {
		switch params := req.GetParams().(type) {
		case *mcp.ListToolsParams:
			cursor, params.Cursor = params.Cursor, ""
		case *mcp.ListPromptsParams:
			cursor, params.Cursor = params.Cursor, ""
		case *mcp.ListResourcesParams:
			cursor, params.Cursor = params.Cursor, ""
		case *mcp.ListResourceTemplatesParams:
			cursor, params.Cursor = params.Cursor, ""
		}
	}
	res, err := next(ctx, method, req)
	for now := s.registry.Load(); err == nil && now != r && strings.HasSuffix(method, "/list"); now = s.registry.Load() {
		r = now // the SDK may have listed an entry whose rules r did not have
		res, err = next(ctx, method, req)
	}
	if err != nil {
		return nil, err
	}
	s.sift(ctx, r, req, res)
	offers := func(kind Kind) bool { return r.everHad[kind] || s.sdkTaken.Load() }
	size := s.config.pageSize
	switch res := res.(type) {
	case *mcp.ListToolsResult:
		res.NextCursor, err = page(&res.Tools, offers(KindTool), cursor, size, func(t *mcp.Tool) string { return t.Name })
	case *mcp.ListPromptsResult:
		res.NextCursor, err = page(&res.Prompts, offers(KindPrompt), cursor, size, func(p *mcp.Prompt) string { return p.Name })
	case *mcp.ListResourcesResult:
		res.NextCursor, err = page(&res.Resources, offers(KindResource), cursor, size, func(r *mcp.Resource) string { return r.URI })
	case *mcp.ListResourceTemplatesResult:
		res.NextCursor, err = page(&res.ResourceTemplates, offers(KindResource), cursor, size, func(t *mcp.ResourceTemplate) string { return t.URITemplate })
	case *mcp.InitializeResult:
		res.Instructions = r.instructions()
		r.narrow(ctx, res.Capabilities)
	case *mcp.DiscoverResult:
		res.Instructions = r.instructions()
		r.narrow(ctx, res.Capabilities)
		if r.hasTasks {
			res.Capabilities.AddExtension(taskwire.Extension, nil)
		}
	case *mcp.ReadResourceResult:
		res.CacheScope = "private" // one that was added through the SDK, which cannot tell "public" from unset
	}
	return res, err
}

// sift takes out of a list the former names, and what the caller may not use.
func (d *dispatcher) sift(ctx context.Context, r *registry, req mcp.Request, res mcp.Result) {
	from := senderOf(ctx, req)
	caller := d.callerOf(from)
	drops := func(kind Kind, name string) bool {
		e := r.entries[entryKey{kind, name}]
		return e != nil && (e.Name != name || !d.shows(ctx, e, caller))
	}
	var cache *mcp.Cacheable
	switch res := res.(type) {
	case *mcp.ListToolsResult:
		cache, res.Tools = &res.Cacheable, without(res.Tools, func(t *mcp.Tool) bool { return drops(KindTool, t.Name) })
	case *mcp.ListPromptsResult:
		cache, res.Prompts = &res.Cacheable, without(res.Prompts, func(p *mcp.Prompt) bool { return drops(KindPrompt, p.Name) })
	case *mcp.ListResourcesResult:
		cache, res.Resources = &res.Cacheable, without(res.Resources, func(r *mcp.Resource) bool { return drops(KindResource, r.URI) })
	case *mcp.ListResourceTemplatesResult:
		cache, res.ResourceTemplates = &res.Cacheable, without(res.ResourceTemplates, func(t *mcp.ResourceTemplate) bool { return drops(KindResource, t.URITemplate) })
	case *mcp.DiscoverResult:
		cache = &res.Cacheable
	default:
		return
	}
	if from.Token != nil || len(r.scopes) > 0 || d.config.filters != nil {
		cache.CacheScope = "private"
	}
}

// without leaves list as it is, since other middleware may have kept it.
func without[T any](list []T, drops func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drops)
}

// A cursor is the name that the next page starts from, so it stays good when the
// list changes, and on another replica.
const cursorPrefix = "from:"

// page cuts a list, which is sorted by name, down to one page.
func page[T any](list *[]T, offered bool, cursor string, size int, name func(T) string) (next string, err error) {
	if !offered {
		return "", wire.Errorf(jsonrpc.CodeMethodNotFound, "method not found")
	}
	if cursor != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(cursor)
		from, ok := strings.CutPrefix(string(decoded), cursorPrefix)
		if err != nil || !ok {
			return "", wire.Errorf(jsonrpc.CodeInvalidParams, "invalid cursor; list again without one")
		}
		start, _ := slices.BinarySearchFunc(*list, from, func(item T, from string) int { return strings.Compare(name(item), from) })
		*list = (*list)[start:]
	}
	if len(*list) > size {
		next = base64.RawURLEncoding.EncodeToString([]byte(cursorPrefix + name((*list)[size])))
		*list = (*list)[:size]
	}
	return next, nil
}

func (r *registry) instructions() string {
	var texts []string
	for _, service := range r.services {
		if text := service.instructions; text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// narrow takes away the capabilities that this client could not use.
func (r *registry) narrow(ctx context.Context, c *mcp.ServerCapabilities) {
	if !r.completes {
		c.Completions = nil
	}
	if door := transport.From(ctx); door == nil || !door.Sessionless {
		return
	}
	if c.Tools != nil {
		c.Tools = &mcp.ToolCapabilities{}
	}
	if c.Prompts != nil {
		c.Prompts = &mcp.PromptCapabilities{}
	}
	if c.Resources != nil {
		c.Resources = &mcp.ResourceCapabilities{}
	}
}
