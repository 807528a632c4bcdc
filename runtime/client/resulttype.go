package client

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// otherResultTypes holds the values of resultType, besides "complete", that each method's result may have.
var otherResultTypes = map[string][]string{
	"tools/call":     {"input_required", taskwire.TypeTask},
	"prompts/get":    {"input_required"},
	"resources/read": {"input_required"},
}

// refuseUnknownResults is SDK middleware that fails a result of a type that the
// client cannot act on. The SDK would take it for a complete one.
func refuseUnknownResults(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if a := attemptFrom(ctx); err == nil && a != nil {
			err = checkResultType(a.result(), otherResultTypes[method]...)
		}
		return result, err
	}
}

// checkResultType accepts a result that is complete, or has one of the other types.
// Before revision 2026-07-28, results have no type.
func checkResultType(result json.RawMessage, others ...string) error {
	sent := wire.Member(result, "resultType")
	if name := wire.Text(sent); sent == nil || string(sent) == "null" || name == "complete" || slices.Contains(others, name) {
		return nil
	}
	return fmt.Errorf("it has the unexpected resultType %.60s", sent)
}
