package runtime

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

const (
	methodListTools     = "tools/list"
	methodListPrompts   = "prompts/list"
	methodListResources = "resources/list"
	methodListTemplates = "resources/templates/list"
)

var listedKinds = map[string]Kind{
	methodListTools: KindTool, methodListPrompts: KindPrompt, methodListResources: KindResource, methodListTemplates: KindResource,
}

func isList(method string) bool { return listedKinds[method] != "" }

// listPage is one page of the entries that a caller may use.
type listPage struct {
	entries    []*entry
	next       string // the cursor, unless this is the last page
	cacheScope string
}

// A cursor is the name that the next page starts from, so it stays good when the
// list changes, and on another replica.
const cursorPrefix = "from:"

// list returns a page of the list that req asks for, or else the reply that refuses it.
func (s *Server) list(ctx context.Context, req *request, cursor string) (listPage, *reply) {
	r, kind := s.registry.Load(), listedKinds[req.method]
	if !r.everHad[kind] && !s.sdkTaken.Load() {
		return listPage{}, refused(OutcomeFailed, wire.Errorf(jsonrpc.CodeMethodNotFound, "method not found"))
	}
	all := s.withoutRemoved(ctx, req, r.lists[req.method])
	if added := s.addedEntries(ctx, req, req.method, func(name string) bool { return r.entries[entryKey{kind, name}] == nil }); added != nil {
		all = sortedByName(append(added, all...))
	}
	if cursor != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(cursor)
		from, ok := strings.CutPrefix(string(decoded), cursorPrefix)
		if err != nil || !ok {
			return listPage{}, invalidParams("invalid cursor; list again without one")
		}
		start, _ := slices.BinarySearchFunc(all, from, func(e *entry, from string) int { return strings.Compare(e.Name, from) })
		all = all[start:]
	}
	page := listPage{entries: make([]*entry, 0, min(len(all), s.config.pageSize)), cacheScope: s.listScope(req)}
	for _, e := range all {
		if !e.suits(req) || !s.isListed(ctx, e, s.callerOf(req)) {
			continue
		}
		if len(page.entries) == s.config.pageSize {
			page.next = base64.RawURLEncoding.EncodeToString([]byte(cursorPrefix + e.Name))
			break
		}
		page.entries = append(page.entries, e)
	}
	return page, nil
}

// variesByCaller reports whether another caller might get other lists than req's.
func (c *core) variesByCaller(req *request) bool {
	r := c.registry.Load()
	return req.from.Token != nil || len(r.scopes) > 0 || r.listsByClient || c.config.filters != nil
}

func (c *core) listScope(req *request) string {
	if c.variesByCaller(req) {
		return "private"
	}
	return "public"
}

func (s *Server) listForSDK(ctx context.Context, req *request) *reply {
	var cursor string
	if mcp.HasParams(req.sdkRequest) {
		switch params := req.sdkRequest.GetParams().(type) {
		case *mcp.ListToolsParams:
			cursor = params.Cursor
		case *mcp.ListPromptsParams:
			cursor = params.Cursor
		case *mcp.ListResourcesParams:
			cursor = params.Cursor
		case *mcp.ListResourceTemplatesParams:
			cursor = params.Cursor
		}
	}
	page, rep := s.list(ctx, req, cursor)
	if rep != nil {
		return rep
	}
	var res mcp.Result
	switch cache := (mcp.Cacheable{CacheScope: page.cacheScope}); req.method {
	case methodListTools:
		res = &mcp.ListToolsResult{Cacheable: cache, NextCursor: page.next, Tools: listings[mcp.Tool](page)}
	case methodListPrompts:
		res = &mcp.ListPromptsResult{Cacheable: cache, NextCursor: page.next, Prompts: listings[mcp.Prompt](page)}
	case methodListResources:
		res = &mcp.ListResourcesResult{Cacheable: cache, NextCursor: page.next, Resources: listings[mcp.Resource](page)}
	case methodListTemplates:
		res = &mcp.ListResourceTemplatesResult{Cacheable: cache, NextCursor: page.next, ResourceTemplates: listings[mcp.ResourceTemplate](page)}
	}
	return replyOf(res, nil)
}

func listings[T any](page listPage) []*T {
	list := make([]*T, len(page.entries))
	for i, e := range page.entries {
		list[i] = e.listing.(*T)
	}
	return list
}

// describe completes the SDK's answer about the server, if res is one. conn may be nil.
func (s *Server) describe(req *request, conn *connection, res mcp.Result) {
	r := s.registry.Load()
	var c *mcp.ServerCapabilities
	switch res := res.(type) {
	case *mcp.InitializeResult:
		c, res.Instructions = res.Capabilities, s.instructions()
	case *mcp.DiscoverResult:
		c, res.Instructions = res.Capabilities, s.instructions()
		if r.hasTasks {
			c.AddExtension(taskwire.Extension, nil)
		}
		if s.variesByCaller(req) {
			res.CacheScope = "private"
		}
	default:
		return
	}
	r.declareExtensions(c)
	if r.completes {
		c.Completions = new(mcp.CompletionCapabilities)
	}
	// A client without a session cannot hear of changes.
	if conn.isSessionless() && c.Tools != nil {
		c.Tools = new(mcp.ToolCapabilities)
	}
	if conn.isSessionless() && c.Prompts != nil {
		c.Prompts = new(mcp.PromptCapabilities)
	}
	if conn.isSessionless() && c.Resources != nil {
		c.Resources = new(mcp.ResourceCapabilities)
	}
}

func (s *Server) instructions() string {
	if s.config.instructions != nil {
		return *s.config.instructions
	}
	var texts []string
	for _, service := range s.registry.Load().services {
		if text := service.instructions; text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}
