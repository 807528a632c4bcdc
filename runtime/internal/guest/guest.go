// Package guest is how the runtime's tools are served by a library other than go-sdk.
package guest

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Tools is a service's tools under one set of options. Caller is runtime.Caller.
type Tools[Caller any] interface {
	// List returns each tool as it is listed. The schemas are a [json.RawMessage].
	List() []*mcp.Tool
	// Name returns the current name of the tool that has a name or alias, or "".
	Name(nameOrAlias string) string
	// Shows reports whether the caller may use a tool. It is true for one that is not ours.
	Shows(ctx context.Context, name string, caller Caller) bool
	// Call answers a request. The error is a protocol error that is safe to send.
	Call(ctx context.Context, caller Caller, req Request) (*mcp.CallToolResult, error)
}

// Request is a call to a tool. The library must put a result's input requests to the
// client, whatever its revision, and call again with the responses.
type Request struct {
	Params       *mcp.CallToolParamsRaw
	Revision     string
	Capabilities json.RawMessage // the client's

	Progress func(context.Context, *mcp.ProgressNotificationParams)
	Log      func(ctx context.Context, level string, data any)
}
