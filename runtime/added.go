package runtime

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpgen/mcpgen/runtime/bind"
)

// This file is about entries that the user has added through [Server.SDK]. Their
// handlers are the SDK's business, but filters, rates and audit cover them too.

// isAdded reports whether the entry was added through the SDK.
func (e *entry) isAdded() bool { return e.service == nil }

// placeholder names the one entry of each kind that the SDK is given in place of
// the server's own. Adding it again has the SDK tell clients that a list has changed.
const placeholder = "mcpgen.placeholder"

func (s *Server) announceChange(service *Service) {
	has := func(kind Kind) bool {
		return slices.ContainsFunc(service.source.entries, func(e *entry) bool { return e.Kind == kind })
	}
	if has(KindTool) {
		s.sdk.AddTool(standIn(placeholder), nil)
	}
	if has(KindPrompt) {
		s.sdk.AddPrompt(&mcp.Prompt{Name: placeholder}, nil)
	}
	if has(KindResource) {
		s.sdk.AddResource(&mcp.Resource{URI: placeholder}, nil)
	}
}

// addStandIns gives the SDK a tool in place of each of the service's. A user who
// removes one there, as with any tool of the SDK, must not go on serving it.
func (s *Server) addStandIns(service *Service) {
	for _, name := range service.toolNames() {
		s.sdk.AddTool(standIn(name), nil)
	}
}

func standIn(name string) *mcp.Tool {
	return &mcp.Tool{Name: name, Title: placeholder, InputSchema: json.RawMessage(`{"type":"object"}`)}
}

func (s *Service) toolNames() (names []string) {
	for _, e := range s.entries {
		if e.Kind == KindTool {
			names = append(names, e.Name)
		}
	}
	return names
}

// withoutRemoved returns those of the server's own entries that still have their stand-in, or need none.
func (s *Server) withoutRemoved(ctx context.Context, req *request, entries []*entry) []*entry {
	if !s.sdkTaken.Load() || len(entries) == 0 || entries[0].Kind != KindTool {
		return entries
	}
	res, _ := s.sdkHandler(ctx, methodListTools, &mcp.ListToolsRequest{Session: req.client.session()}) // without a cursor, a list cannot fail
	sorted := res.(*mcp.ListToolsResult).Tools
	return without(entries, func(e *entry) bool {
		_, found := slices.BinarySearchFunc(sorted, e.Name, func(t *mcp.Tool, name string) int { return strings.Compare(t.Name, name) })
		return !found
	})
}

// addedEntries returns what the SDK has for a list, of the names that are wanted.
// The SDK tells only in reply to a request, so it is sent one.
func (s *Server) addedEntries(ctx context.Context, req *request, method string, isWanted func(name string) bool) (entries []*entry) {
	if !s.sdkTaken.Load() {
		return nil
	}
	add := func(kind Kind, name string, hints Hints, listing any) {
		if name != placeholder && isWanted(name) {
			entries = append(entries, &entry{Entry: Entry{Kind: kind, Name: name, Hints: hints}, listing: listing})
		}
	}
	session := req.client.session()
	res, _ := s.sdkHandler(ctx, method, map[string]mcp.Request{ // without a cursor, a list cannot fail
		methodListTools:     &mcp.ListToolsRequest{Session: session},
		methodListPrompts:   &mcp.ListPromptsRequest{Session: session},
		methodListResources: &mcp.ListResourcesRequest{Session: session},
		methodListTemplates: &mcp.ListResourceTemplatesRequest{Session: session},
	}[method])
	switch res := res.(type) {
	case *mcp.ListToolsResult:
		for _, t := range res.Tools {
			if t.Title != placeholder {
				add(KindTool, t.Name, hintsOf(t.Annotations), t)
			}
		}
	case *mcp.ListPromptsResult:
		for _, p := range res.Prompts {
			add(KindPrompt, p.Name, ReadOnly, p)
		}
	case *mcp.ListResourcesResult:
		for _, r := range res.Resources {
			add(KindResource, r.URI, ReadOnly, r)
		}
	case *mcp.ListResourceTemplatesResult:
		for _, t := range res.ResourceTemplates {
			add(KindResource, t.URITemplate, ReadOnly, t)
		}
	}
	return entries
}

// findAdded returns the added entry that the SDK would choose for a request, or nil.
func (s *Server) findAdded(ctx context.Context, req *request) *entry {
	isNamed := func(name string) bool { return name == req.name }
	method := map[Kind]string{KindTool: methodListTools, KindPrompt: methodListPrompts, KindResource: methodListResources}[req.kind]
	found := s.addedEntries(ctx, req, method, isNamed)
	if found == nil && req.kind == KindResource && len(req.name) <= maxURI && req.name != placeholder {
		found = s.addedEntries(ctx, req, methodListTemplates, func(name string) bool {
			// The SDK's own library decides, or a filter could be asked about another template than is read.
			template, err := uritemplate.New(name)
			return isNamed(name) && req.method == methodComplete || err == nil && template.Regexp().MatchString(req.name)
		})
	}
	if found == nil {
		return nil
	}
	if tool, ok := found[0].listing.(*mcp.Tool); ok && req.repeatsHeaders() {
		schema, _ := json.Marshal(tool.InputSchema) // the SDK has checked it
		found[0].headers = bind.HeadersIn(schema)
	}
	return found[0]
}

func (s *Server) addedHandler(req *request) func(context.Context) *reply {
	return func(ctx context.Context) *reply {
		switch req.method {
		case methodComplete:
			return replyOf(completionResult(nil), nil)
		case methodSubscribe:
			return &reply{outcome: OutcomeOK}
		}
		res, err := s.sdkHandler(ctx, req.method, req.sdkRequest)
		if read, ok := res.(*mcp.ReadResourceResult); ok && err == nil {
			private := *read
			private.CacheScope, res = "private", &private // the SDK cannot tell "public" from unset
		}
		return replyOf(res, err)
	}
}

// hintsOf is the inverse of [Hints.Annotations].
func hintsOf(a *mcp.ToolAnnotations) (hints Hints) {
	if a == nil {
		return 0
	}
	for hint, holds := range map[bind.Hints]bool{
		ReadOnly:    a.ReadOnlyHint,
		Idempotent:  a.IdempotentHint,
		Additive:    a.DestructiveHint != nil && !*a.DestructiveHint,
		Destructive: a.DestructiveHint != nil && *a.DestructiveHint,
		ClosedWorld: a.OpenWorldHint != nil && !*a.OpenWorldHint,
	} {
		if holds {
			hints |= hint
		}
	}
	return hints
}
