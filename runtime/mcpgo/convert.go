package mcpgo

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/internal/guest"
)

// convert turns a value of one library into the other's, through the JSON that they share.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

func toolFor(listing *sdk.Tool) (tool mcp.Tool) {
	// mcp-go's own types for a schema would lose keywords and their order.
	about := *listing
	about.InputSchema, about.OutputSchema = struct{}{}, nil
	if err := convert(about, &tool); err != nil {
		panic(fmt.Sprintf("mcpgo: tool %q: %v", listing.Name, err))
	}
	tool.InputSchema = mcp.ToolInputSchema{}
	tool.RawInputSchema, _ = listing.InputSchema.(json.RawMessage)
	tool.RawOutputSchema, _ = listing.OutputSchema.(json.RawMessage)
	return tool
}

func requestFor(ctx context.Context, s *server.MCPServer, in mcp.CallToolRequest) (guest.Request, error) {
	params := &sdk.CallToolParamsRaw{Name: in.Params.Name, RequestState: in.Params.RequestState}
	var err error
	if params.Arguments, err = argumentsOf(in.Params); err == nil && in.Params.Meta != nil {
		err = convert(in.Params.Meta, &params.Meta)
	}
	if err == nil && in.Params.InputResponses != nil {
		err = convert(in.Params.InputResponses, &params.InputResponses)
	}
	// A notification that cannot be sent is no reason to fail the call.
	return guest.Request{
		Params: params, Revision: server.RequestProtocolVersion(ctx), Capabilities: capabilitiesOf(ctx),
		Progress: func(ctx context.Context, p *sdk.ProgressNotificationParams) {
			var fields map[string]any
			if convert(p, &fields) == nil {
				_ = s.SendNotificationToClient(ctx, "notifications/progress", fields)
			}
		},
		Log: func(ctx context.Context, level string, data any) {
			_ = s.SendLogMessageToClient(ctx, mcp.NewLoggingMessageNotification(mcp.LoggingLevel(level), "", data))
		},
	}, err
}

// argumentsOf returns the arguments as they were sent, in which large integers are exact,
// unless a hook or middleware has changed them since.
func argumentsOf(params mcp.CallToolParams) (json.RawMessage, error) {
	var sent any
	if json.Unmarshal(params.RawArguments, &sent) == nil && reflect.DeepEqual(sent, params.Arguments) {
		return params.RawArguments, nil
	}
	return json.Marshal(withSentDigits(params.Arguments, sent, params.RawArguments))
}

// withSentDigits returns current, with the JSON that was sent in place of each part that has not changed.
func withSentDigits(current, sent any, raw json.RawMessage) any {
	if raw != nil && reflect.DeepEqual(current, sent) {
		return raw
	}
	switch current := current.(type) {
	case map[string]any:
		var members map[string]json.RawMessage
		if sent, ok := sent.(map[string]any); ok && json.Unmarshal(raw, &members) == nil {
			merged := make(map[string]any, len(current))
			for key, value := range current {
				merged[key] = withSentDigits(value, sent[key], members[key])
			}
			return merged
		}
	case []any:
		var items []json.RawMessage
		if sent, ok := sent.([]any); ok && json.Unmarshal(raw, &items) == nil {
			merged := slices.Clone(current)
			for i := range min(len(current), len(sent)) {
				merged[i] = withSentDigits(current[i], sent[i], items[i])
			}
			return merged
		}
	}
	return current
}

func capabilitiesOf(ctx context.Context) (declared json.RawMessage) {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		declared, _ = json.Marshal(info.ClientCapabilities) // they were decoded from JSON
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		declared, _ = json.Marshal(session.GetClientCapabilities())
	}
	return declared
}

func resultFor(from *sdk.CallToolResult) (*mcp.CallToolResult, error) {
	result := new(mcp.CallToolResult)
	if from.InputRequests != nil || from.RequestState != "" {
		result.ResultType, result.RequestState = mcp.ResultTypeInputRequired, from.RequestState
		return result, convert(from.InputRequests, &result.InputRequests)
	}
	// Text and structured content may be large, so they are not converted.
	rest := *from
	rest.StructuredContent, rest.Content = nil, nil
	if err := convert(&rest, result); err != nil {
		return nil, err
	}
	result.StructuredContent = from.StructuredContent
	for _, block := range from.Content {
		if text, ok := block.(*sdk.TextContent); ok && text.Meta == nil && text.Annotations == nil {
			result.Content = append(result.Content, mcp.NewTextContent(text.Text))
			continue
		}
		data, err := json.Marshal(block)
		if err != nil {
			return nil, err
		}
		content, err := mcp.UnmarshalContent(data)
		if err != nil {
			return nil, err
		}
		result.Content = append(result.Content, content)
	}
	return result, nil
}
