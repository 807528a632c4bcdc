package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/internal/uritemplate"
)

// Call calls a tool with arguments that marshal to a JSON object, or nil, and
// returns its result as an R:
//
//	string    the text
//	Result    the whole result, for images and other content
//	any other the structured content, read by encoding/json with every digit kept
//
// An error result is returned as an [*ArgumentError] or a [*ToolError].
func Call[R any](ctx context.Context, c *Client, tool string, arguments any) (out R, err error) {
	object, err := marshalObject(arguments)
	if err != nil {
		return out, fmt.Errorf("the arguments of %s: %w", tool, err)
	}
	result, err := c.Call(ctx, tool, object)
	if err != nil {
		return out, err
	}
	if err := result.Err(); err != nil {
		return out, c.hideSecrets(err)
	}
	switch out := any(&out).(type) {
	case *string:
		*out = result.Text()
	case *Result:
		*out = result
	default:
		data := result.Structured()
		if data == nil {
			data = []byte(result.Text()) // The oldest revisions have no structured content.
		}
		if err = unmarshal(data, out); err != nil {
			err = fmt.Errorf("%s ran, but its result is not what this client expects: %w", tool, err)
		}
	}
	return out, err
}

// CallWrapped is like [Call], for a tool whose structured content is
// {"result": R}. That is how a server sends a value that is not an object.
func CallWrapped[R any](ctx context.Context, c *Client, tool string, arguments any) (R, error) {
	wrapper, err := Call[struct{ Result R }](ctx, c, tool, arguments)
	return wrapper.Result, err
}

// Read reads the resource that an RFC 6570 template names with variables, which
// marshal to a JSON object. With nil for variables, uri is used as it is.
// It returns the contents as an R:
//
//	string, []byte           the text or bytes of the only part
//	[]*mcp.ResourceContents  every part
//	any other                the only part, read as JSON
func Read[R any](ctx context.Context, c *Client, uri string, variables any) (out R, err error) {
	if variables != nil {
		values, err := members(variables)
		if err != nil {
			return out, fmt.Errorf("the variables of %s: %w", uri, err)
		}
		if uri, err = uritemplate.Expand(uri, values); err != nil {
			return out, err
		}
	}
	result, err := c.Read(ctx, uri)
	if err != nil {
		return out, err
	}
	if parts, ok := any(&out).(*[]*mcp.ResourceContents); ok {
		*parts = result.Contents
		return out, nil
	}
	if n := len(result.Contents); n != 1 {
		return out, fmt.Errorf("%s has %d parts, not one; Client.Read returns them all", uri, n)
	}
	data := append([]byte(result.Contents[0].Text), result.Contents[0].Blob...)
	switch out := any(&out).(type) {
	case *string:
		*out = string(data)
	case *[]byte:
		*out = data
	default:
		if err = unmarshal(data, out); err != nil {
			err = fmt.Errorf("%s is not what this client expects: %w", uri, err)
		}
	}
	return out, err
}

// Prompt gets a prompt with arguments that marshal to a JSON object, or nil.
// The protocol carries only strings, so other values are sent as JSON.
func Prompt(ctx context.Context, c *Client, name string, arguments any) (*mcp.GetPromptResult, error) {
	values, err := members(arguments)
	if err != nil {
		return nil, fmt.Errorf("the arguments of %s: %w", name, err)
	}
	texts := make(map[string]string, len(values))
	for key, value := range values {
		texts[key] = uritemplate.Text(value)
	}
	return c.Prompt(ctx, name, texts)
}

// marshalObject returns v as a JSON object, or nil if v is null.
func marshalObject(v any) (json.RawMessage, error) {
	data, err := json.Marshal(v)
	switch {
	case err != nil || string(data) == "null":
		return nil, err
	case data[0] != '{':
		return nil, errors.New("not a JSON object")
	}
	return data, nil
}

// members returns the members of v as a JSON object, without those that are null.
func members(v any) (values map[string]any, err error) {
	data, err := marshalObject(v)
	if data != nil {
		err = unmarshal(data, &values)
	}
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	return values, err
}

// unmarshal decodes numbers in interface values as json.Number, to keep their digits.
func unmarshal(data []byte, into any) error {
	if !json.Valid(data) {
		return errors.New("it is not JSON")
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	return dec.Decode(into)
}
