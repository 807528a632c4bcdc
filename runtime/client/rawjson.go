package client

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// keepRawJSON puts the server's own bytes for schemas and structured content back
// into a result. The SDK decodes them into maps, which loses the order of keys
// and rounds large numbers in schemas.
func keepRawJSON(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil || method != "tools/list" && method != "tools/call" {
			return result, err
		}
		return result, restoreRawJSON(result, attemptFrom(ctx).result())
	}
}

// withoutStructuredContent returns a reply to tools/call with a placeholder for what keepRawJSON
// is going to replace. For the SDK to decode that would be a quarter of the cost of a large result.
func withoutStructuredContent(reply *jsonrpc.Response) *jsonrpc.Response {
	content := wire.Member(reply.Result, "structuredContent")
	if len(content) == 0 {
		return reply
	}
	start := cap(reply.Result) - cap(content) // content is a part of it
	lighter := *reply
	lighter.Result = slices.Concat(reply.Result[:start], []byte("true"), reply.Result[start+len(content):])
	return &lighter
}

func restoreRawJSON(result mcp.Result, reply json.RawMessage) error {
	replace := func(field *any, raw json.RawMessage) {
		if *field != nil {
			*field = raw
		}
	}
	switch result := result.(type) {
	case *mcp.CallToolResult:
		replace(&result.StructuredContent, wire.Member(reply, "structuredContent"))
	case *mcp.ListToolsResult:
		var exact struct {
			Tools []struct{ InputSchema, OutputSchema json.RawMessage }
		}
		if err := json.Unmarshal(reply, &exact); err != nil {
			return err
		}
		for i := range min(len(result.Tools), len(exact.Tools)) {
			if tool := result.Tools[i]; tool != nil {
				replace(&tool.InputSchema, exact.Tools[i].InputSchema)
				replace(&tool.OutputSchema, exact.Tools[i].OutputSchema)
			}
		}
	}
	return nil
}
