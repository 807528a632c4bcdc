package model

import (
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file deals with functions that were written for go-sdk or mcp-go.

// isSDKHandler reports whether a tool has the results of go-sdk's typed
// handlers: a *mcp.CallToolResult, a value and an error.
func (s *signature) isSDKHandler() bool {
	results := slices.Collect(s.Object.Signature().Results().Variables())
	if s.place != annotations.OnTool || len(results) != 3 {
		return false
	}
	first, _ := sdkName(results[0].Type())
	return first == "*CallToolResult" && !isSDKResult(results[1]) && qualifiedName(results[2].Type()) == "error"
}

// isHandlerInput reports whether v is a map or an untyped value in which go-sdk would pass all the arguments.
func (s *signature) isHandlerInput(v *types.Var) bool {
	return s.isSDKHandler() && s.InputFile == nil && s.Takes(RequestParam) && holdsAnyObject(v.Type())
}

// holdsAnyObject reports whether t is a map, an any or a json.RawMessage, or points to one.
func holdsAnyObject(t types.Type) bool {
	t, _ = pointee(t)
	_, isMap := t.Underlying().(*types.Map)
	return isMap || isAny(t) || knownScalars[qualifiedName(t)].Codec == "Raw"
}

const mcpGoPath = "github.com/mark3labs/mcp-go/mcp"

// sdkCounterparts maps mcp-go's results and requests to go-sdk's.
var sdkCounterparts = map[string]string{
	"CallToolResult": "*mcp.CallToolResult", "GetPromptResult": "*mcp.GetPromptResult", "ReadResourceResult": "*mcp.ReadResourceResult",
	"Content": "mcp.Content", "TextContent": "*mcp.TextContent", "ImageContent": "*mcp.ImageContent", "AudioContent": "*mcp.AudioContent",
	"ResourceLink": "*mcp.ResourceLink", "EmbeddedResource": "*mcp.EmbeddedResource", "PromptMessage": "*mcp.PromptMessage",
	"ResourceContents": "*mcp.ResourceContents", "TextResourceContents": "*mcp.ResourceContents", "BlobResourceContents": "*mcp.ResourceContents",
	"CallToolRequest": "*mcp.CallToolRequest", "GetPromptRequest": "*mcp.GetPromptRequest", "ReadResourceRequest": "*mcp.ReadResourceRequest",
}

// rejectMCPGo reports an error, and returns true, if a parameter or result is one of mcp-go's
// requests or results. As ordinary data, an image in such a result would reach the model as JSON text.
func (s *signature) rejectMCPGo(v *types.Var) bool {
	t := v.Type()
	if slice, ok := t.Underlying().(*types.Slice); ok {
		t = slice.Elem()
	}
	t, _ = pointee(t)
	name, isTheirs := strings.CutPrefix(qualifiedName(t), mcpGoPath+".")
	switch counterpart := sdkCounterparts[name]; {
	case !isTheirs || counterpart == "":
		return false
	case strings.HasSuffix(name, "Request"):
		s.errorf(s.site(v), diag.Signature, "this %s is mcp-go's; take the arguments as parameters or a struct, and for the rest of the request go-sdk's %s, from %s", name, counterpart, SDKPath)
	default:
		s.errorf(s.site(v), diag.Signature, "this %s is mcp-go's; return go-sdk's %s, from %s, or a plain value such as a string", name, counterpart, SDKPath)
	}
	return true
}
