package runtime

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// This file deals with the params that the SDK would refuse needlessly, refuse in
// Go's terms, or fail to refuse.

// paramsForSDK returns a request's params with strings where the protocol wants them.
// Clients often send a prompt's arguments in the types that they really have.
func paramsForSDK(r *transport.Request) []byte {
	switch params := r.Params(); r.Method {
	case methodGetPrompt:
		return withMember(params, "arguments", quoteMembers)
	case methodComplete:
		params = withMember(params, "argument", quoteMembers)
		return withMember(params, "context", func(context []byte) []byte { return withMember(context, "arguments", quoteMembers) })
	default:
		return params
	}
}

func withMember(object []byte, name string, edit func(value []byte) []byte) []byte {
	return mapMembers(object, func(key string, value []byte) []byte {
		if key == name {
			return edit(value)
		}
		return value
	})
}

// quoteMembers replaces each value of an object by a string of its JSON, and drops nulls.
func quoteMembers(object []byte) []byte {
	return mapMembers(object, func(_ string, value []byte) []byte {
		switch value[0] {
		case '"':
			return value
		case 'n':
			return nil
		}
		return appendString(nil, string(value))
	})
}

// mapMembers returns a JSON object with the values that edit returns, and without
// the members for which it returns nil. It returns any other JSON value unchanged.
func mapMembers(object []byte, edit func(key string, value []byte) []byte) []byte {
	if len(object) == 0 || object[0] != '{' {
		return object
	}
	edited := append(make([]byte, 0, len(object)), '{')
	wire.Members(object, func(key, value []byte) {
		name := string(key)
		if value = edit(name, value); value == nil {
			return
		}
		if len(edited) > 1 {
			edited = append(edited, ',')
		}
		edited = append(append(appendString(edited, name), ':'), value...)
	})
	return append(edited, '}')
}

// useTypedArguments has a prompt's arguments read as a tool's would be, if they were
// not all sent as strings. It leaves alone any that SDK middleware has changed.
func (req *request) useTypedArguments() {
	sent := wire.Member(req.source.Params(), "arguments")
	if _, areStrings := wire.Strings(sent); areStrings {
		return
	}
	if quoted, ok := wire.Strings(quoteMembers(sent)); ok && maps.Equal(quoted, req.strings) {
		req.json = sent
	}
}

// malformedParams rewords the SDK's error for params that it cannot decode, which
// repeats them and names its own types. It returns nil for any other error.
func malformedParams(method string, err error) *jsonrpc.Error {
	if text := err.Error(); !strings.HasPrefix(text, "handling '"+method+"': ") || !strings.Contains(text, "unmarshaling ") {
		return nil
	}
	detail := "they are not in the form that the protocol defines"
	// The path of a value inside an input response is incomplete.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" && !strings.Contains(err.Error(), "inputResponses[") {
		detail = fmt.Sprintf("%.200s must be %s", wrong.Field, jsonTypeOf(wrong.Type))
	}
	return wire.Errorf(jsonrpc.CodeInvalidParams, "invalid params for %.80s: %s", method, detail)
}

func jsonTypeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonTypeOf(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Map, reflect.Struct:
		return "an object"
	}
	return "a number within range"
}

// checkLogLevel refuses a request that asks for a log level which the protocol does not have.
func (req *request) checkLogLevel() *reply {
	level, isAsked := req.client.meta()[mcp.MetaKeyLogLevel] //nolint:staticcheck // logging is deprecated, and still in the protocol
	isAsked = isAsked && req.isNewer
	if params, ok := req.sdkRequest.GetParams().(*setLevelParams); ok && params != nil {
		level, isAsked = string(params.Level), true
	}
	if name, _ := level.(string); isAsked && !slices.Contains(levelNames, logLevel(name)) {
		return invalidParams("the log level must be one of %q", levelNames)
	}
	return nil
}

// listensToTasks reports whether a subscriptions/listen names tasks. The SDK's type has no field for them.
func (req *request) listensToTasks() bool {
	if req.source == nil {
		return false
	}
	var ids []json.RawMessage
	_ = json.Unmarshal(wire.Member(wire.Member(req.source.Params(), "notifications"), "taskIds"), &ids) // anything else names none
	return len(ids) > 0
}
