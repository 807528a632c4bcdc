package bind

import (
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Result is what a function returned, not yet encoded. It is nil for a
// function that returns at most an error.
//
//	tool        Structured, Handled, *Page, Text, Content, ToolResult, nil
//	resource    Structured, Text, Bytes, Contents, ResourceResult
//	prompt      Text, Content, Messages, PromptResult
//	completion  Suggestions
type Result interface{ result() }

type (
	// Structured is a value to be sent as JSON.
	Structured struct {
		Value any // a pointer
		Write codec.Writer
		// IsWrapped means that Value is a struct whose only field holds the function's result.
		IsWrapped bool
		// AsText is set by //mcp:output text. Without it, a tool's JSON must be an object.
		AsText bool
	}
	// Handled is the two results of a function that has the signature of go-sdk's handlers.
	Handled struct {
		Structured                     // need not be an object
		Own        *mcp.CallToolResult // may be nil
	}
	// Text is a plain string.
	Text string
	// Content is the SDK's content blocks. In a prompt, each is a message from the user.
	Content []mcp.Content
	// ToolResult is a whole result that the function built itself.
	ToolResult struct{ *mcp.CallToolResult }

	// Bytes is a binary resource.
	Bytes []byte
	// Contents is a resource's parts. An empty URI or MIME type is filled in.
	Contents []*mcp.ResourceContents
	// ResourceResult is a whole result that the function built itself.
	ResourceResult struct{ *mcp.ReadResourceResult }

	// Messages is a prompt's conversation.
	Messages []*mcp.PromptMessage
	// PromptResult is a whole result that the function built itself.
	PromptResult struct{ *mcp.GetPromptResult }

	// Suggestions is the values that complete an argument, best first.
	Suggestions []string
)

func (Structured) result()     {}
func (Text) result()           {}
func (Content) result()        {}
func (ToolResult) result()     {}
func (Bytes) result()          {}
func (Contents) result()       {}
func (ResourceResult) result() {}
func (Messages) result()       {}
func (PromptResult) result()   {}
func (Suggestions) result()    {}

// JSON is the result that write makes of the value that v points to.
//
//go:noinline
func JSON(v any, write codec.Writer) Result { return Structured{Value: v, Write: write} }

// Wrapped is [JSON] for a result that is not an object, and so is the only field of the struct that v points to.
//
//go:noinline
func Wrapped(v any, write codec.Writer) Result {
	return Structured{Value: v, Write: write, IsWrapped: true}
}

// JSONText is [JSON] for a tool that has //mcp:output text.
//
//go:noinline
func JSONText(v any, write codec.Writer) Result {
	return Structured{Value: v, Write: write, AsText: true}
}

// WithOwn combines the two results of a go-sdk handler as go-sdk does. The value is dropped if the
// handler's own result is a failure or a question, or if it is a nil any. A nil pointer stands for its zero value.
func WithOwn(own *mcp.CallToolResult, value Result) Result {
	structured := value.(Structured)
	v := reflect.ValueOf(structured.Value).Elem()
	isAbsent := v.Kind() == reflect.Interface && v.IsNil()
	switch {
	case own == nil && isAbsent:
		return nil
	case own != nil && (isAbsent || own.IsError || own.InputRequests != nil || own.RequestState != ""):
		return ToolResult{own}
	case v.Kind() == reflect.Pointer && v.IsNil():
		v.Set(reflect.New(v.Type().Elem()))
	}
	return Handled{structured, own}
}

// Blocks is the result for any of the SDK's content types.
func Blocks[C mcp.Content](blocks ...C) Content {
	content := make(Content, len(blocks))
	for i, b := range blocks {
		content[i] = b
	}
	return content
}
