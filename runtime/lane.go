package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/jsonstring"
)

// This file is the runtime's end of the direct lane. It makes the request that
// the SDK would, sends it the same way as [Server.route] does, and writes the reply.

// lane takes lists of tools and the requests for plain entries, unless the user
// may have added middleware or entries to the SDK's server.
func (s *Server) lane(m *wire.Message) transport.Answer {
	r := s.registry.Load()
	switch {
	case s.sdkTaken.Load():
	case m.Method == "tools/list" && m.Name == "":
		return s.listDirectly
	case m.Method == "tools/call":
		if e := r.find(entryKey{KindTool, m.Name}); e.isPlain() {
			return func(ctx context.Context, call *transport.Call) ([]byte, error) {
				return s.callDirectly(ctx, call, r, e)
			}
		}
	case m.Method == "resources/read" && m.URI != "":
		if e := r.find(entryKey{KindResource, m.URI}); e.isPlain() {
			return func(ctx context.Context, call *transport.Call) ([]byte, error) {
				return s.readDirectly(ctx, call, r, e)
			}
		}
	case m.Method == "prompts/get":
		arguments, ok := wire.Strings(m.Arguments)
		if e := r.find(entryKey{KindPrompt, m.Name}); ok && e.isPlain() {
			return func(ctx context.Context, call *transport.Call) ([]byte, error) {
				return s.promptDirectly(ctx, call, r, e, arguments)
			}
		}
	}
	return nil
}

// isPlain reports whether there is an entry, and it takes no more from the protocol than its arguments.
func (e *entry) isPlain() bool {
	return e != nil && !e.wantsRequest && e.questions == nil && !e.hasHeaders && e.task == 0
}

// routeDirectly is [Server.route] for an entry that the lane has found in r, and
// that stays the one to serve req whatever is added or removed meanwhile.
func (s *Server) routeDirectly(ctx context.Context, call *transport.Call, r *registry, e *entry, req mcp.Request) (mcp.Result, error) {
	return s.answer(ctx, call.Method, req, e, func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		// Only a tool's call is passed on to where the SDK would be.
		return s.improve(ctx, r, e, method, req, func(ctx context.Context, _ string, req mcp.Request) (mcp.Result, error) {
			return s.callTool(ctx, e, req.(*mcp.CallToolRequest))
		})
	})
}

func (s *Server) readDirectly(ctx context.Context, call *transport.Call, r *registry, e *entry) ([]byte, error) {
	params := &mcp.ReadResourceParams{Meta: call.Meta, URI: call.URI}
	res, err := s.routeDirectly(ctx, call, r, e, &mcp.ReadResourceRequest{ID: call.ID, Session: call.Session, Params: params})
	if err != nil {
		return nil, err
	}
	result := res.(*mcp.ReadResourceResult)
	return s.ownReply(call, result, &mcp.ReadResourceResult{
		Contents: result.Contents, Cacheable: result.Cacheable, InputRequests: result.InputRequests, RequestState: result.RequestState,
	})
}

func (s *Server) promptDirectly(ctx context.Context, call *transport.Call, r *registry, e *entry, arguments map[string]string) ([]byte, error) {
	params := &mcp.GetPromptParams{Meta: call.Meta, Name: call.Name, Arguments: arguments}
	res, err := s.routeDirectly(ctx, call, r, e, &mcp.GetPromptRequest{ID: call.ID, Session: call.Session, Params: params})
	if err != nil {
		return nil, err
	}
	result := res.(*mcp.GetPromptResult)
	return s.ownReply(call, result, &mcp.GetPromptResult{
		Description: result.Description, Messages: result.Messages, InputRequests: result.InputRequests, RequestState: result.RequestState,
	})
}

func (s *Server) callDirectly(ctx context.Context, call *transport.Call, r *registry, e *entry) ([]byte, error) {
	params := &mcp.CallToolParamsRaw{Meta: call.Meta, Name: call.Name, Arguments: call.Arguments}
	res, err := s.routeDirectly(ctx, call, r, e, &mcp.CallToolRequest{ID: call.ID, Session: call.Session, Params: params})
	if err != nil {
		return nil, err
	}
	result := res.(*mcp.CallToolResult)
	text, structured, ok := usualParts(result)
	if !ok {
		return s.ownReply(call, result, &mcp.CallToolResult{
			Content: result.Content, StructuredContent: result.StructuredContent, IsError: result.IsError,
			InputRequests: result.InputRequests, RequestState: result.RequestState,
		})
	}
	w := s.openReply(call, len(text)+strings.Count(text, `"`)+strings.Count(text, `\`)+len(structured))
	w.RawStr(`"content":[{"type":"text","text":`)
	w.Buf = jsonstring.Append(w.Buf, text)
	w.RawStr(`}]`)
	if structured != nil {
		w.RawStr(`,"structuredContent":`)
		w.Raw(structured)
	}
	if result.IsError {
		w.RawStr(`,"isError":true`)
	}
	return s.closeReply(w, call, "complete", result.Meta)
}

// usualParts takes apart a result that is one text block, and perhaps JSON that
// can be sent as it is.
func usualParts(res *mcp.CallToolResult) (text string, structured json.RawMessage, ok bool) {
	if len(res.Content) != 1 {
		return "", nil, false
	}
	block, ok := res.Content[0].(*mcp.TextContent)
	if !ok || block.Meta != nil || block.Annotations != nil {
		return "", nil, false
	}
	structured, _ = res.StructuredContent.(json.RawMessage)
	oneLine := len(structured) > 0 && bytes.IndexByte(structured, '\n') < 0 && bytes.IndexByte(structured, '\r') < 0
	return block.Text, structured, res.StructuredContent == nil || oneLine
}

// ownReply has the SDK's types write any other result. members is res without
// what closeReply adds.
func (s *Server) ownReply(call *transport.Call, res mcp.Result, members json.Marshaler) ([]byte, error) {
	data, err := members.MarshalJSON()
	if err != nil {
		return nil, err
	}
	w := s.openReply(call, len(data))
	w.Raw(data[1 : len(data)-1])
	if asks(res) {
		return s.closeReply(w, call, "input_required", res.GetMeta())
	}
	return s.closeReply(w, call, "complete", res.GetMeta())
}

func (s *Server) listDirectly(ctx context.Context, call *transport.Call) ([]byte, error) {
	var r *registry
	res, err := s.route(func(context.Context, string, mcp.Request) (mcp.Result, error) {
		r = s.registry.Load()
		return &mcp.ListToolsResult{Tools: r.tools, Cacheable: mcp.Cacheable{CacheScope: "public"}}, nil
	})(ctx, call.Method, &mcp.ListToolsRequest{ID: call.ID, Session: call.Session, Params: &mcp.ListToolsParams{Meta: call.Meta}})
	if err != nil {
		return nil, err
	}
	list, size := res.(*mcp.ListToolsResult), 0
	tools := make([][]byte, len(list.Tools))
	for i, tool := range list.Tools {
		if tools[i], err = r.entries[entryKey{KindTool, tool.Name}].listed(); err != nil {
			return nil, err
		}
		size += len(tools[i]) + 1
	}
	w := s.openReply(call, size)
	w.RawStr(`"tools":[`)
	for i, tool := range tools {
		if i > 0 {
			w.Comma()
		}
		w.Raw(tool)
	}
	w.RawStr(`],"ttlMs":`)
	w.Int(list.TTLMs)
	w.RawStr(`,"cacheScope":`)
	w.Str(list.CacheScope)
	if list.NextCursor != "" {
		w.RawStr(`,"nextCursor":`)
		w.Str(list.NextCursor)
	}
	return s.closeReply(w, call, "complete", nil)
}

// sortedTools returns the tools in the order of a list.
func sortedTools(services []*Service) (tools []*mcp.Tool) {
	for _, service := range services {
		for _, e := range service.entries {
			if tool, ok := e.listing.(*mcp.Tool); ok {
				tools = append(tools, tool)
			}
		}
	}
	slices.SortFunc(tools, func(a, b *mcp.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

// openReply writes a reply up to the members of its result, which take about size.
func (s *Server) openReply(call *transport.Call, size int) *jx.Writer {
	w := &jx.Writer{Buf: slices.Grow(call.Buffer(), size+s.envelope)}
	w.RawStr(`{"jsonrpc":"2.0","id":`)
	w.Buf = wire.AppendID(w.Buf, call.ID)
	w.RawStr(`,"result":{`)
	return w
}

// closeReply adds the result's _meta, which it may change, and what 2026-07-28
// wants in every result.
func (s *Server) closeReply(w *jx.Writer, call *transport.Call, resultType string, meta mcp.Meta) ([]byte, error) {
	if call.Newer {
		w.RawStr(`,"resultType":`)
		w.Str(resultType)
	}
	switch {
	case len(meta) > 0:
		if _, named := meta[mcp.MetaKeyServerInfo]; call.Newer && !named {
			meta[mcp.MetaKeyServerInfo] = s.info
		}
		data, err := json.Marshal(meta)
		if err != nil {
			return nil, err
		}
		w.RawStr(`,"_meta":`)
		w.Raw(data)
	case call.Newer:
		w.RawStr(`,"_meta":{"` + mcp.MetaKeyServerInfo + `":`)
		w.Raw(s.info)
		w.ObjEnd()
	}
	w.RawStr("}}")
	return w.Buf, nil
}
