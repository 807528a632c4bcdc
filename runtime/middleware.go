package runtime

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Middleware runs around a function, once its arguments are valid and its
// questions answered. It can give next a context with more values, return
// another error than next did, or refuse the call by returning an error without
// calling next. Its errors are as private as a function's.
type Middleware func(ctx context.Context, call Call, next func(context.Context) error) error

// Call is what middleware knows of a call.
type Call struct {
	Entry
	// Arguments points to the function's argument struct, or to a struct with a
	// field for each of its plain parameters.
	Arguments any

	invocation *invocation
}

// Result returns what the function returned besides its error, once next has returned nil.
// Before that, and for a function that has no such result, it returns nil.
//
// A value that is sent as JSON has the function's own type, and several results are a struct with a
// field for each. Text is a string. Content, messages and a resource's parts are a slice of the SDK's
// type, even if the function returned one alone. Of a go-sdk handler's two results it is
// the value, or the *mcp.CallToolResult if only that is sent.
//
// The result is encoded after the middleware has returned, so a change that is made through a
// pointer or a slice is sent. A paged tool's result is its whole list or text, without the results
// beside it. If that is an iterator, its page has been drawn and encoded already.
func (c Call) Result() any {
	if c.invocation == nil || !c.invocation.succeeded {
		return nil
	}
	returned := c.invocation.result
	if handled, ok := returned.(bind.Handled); ok {
		returned = handled.Structured
	}
	switch result := returned.(type) {
	case bind.Structured:
		if result.IsWrapped {
			return firstField(result.Value).Interface()
		}
		return reflect.ValueOf(result.Value).Elem().Interface()
	case *bind.Page:
		return firstField(result.Results).Interface()
	case bind.Text:
		return string(result)
	case bind.Bytes:
		return []byte(result)
	case bind.Suggestions:
		return []string(result)
	case bind.Content:
		return []mcp.Content(result)
	case bind.Contents:
		return []*mcp.ResourceContents(result)
	case bind.Messages:
		return []*mcp.PromptMessage(result)
	case bind.ToolResult:
		return result.CallToolResult
	case bind.ResourceResult:
		return result.ReadResourceResult
	case bind.PromptResult:
		return result.GetPromptResult
	}
	return nil
}

// firstField returns the first field of the struct that v points to.
func firstField(v any) reflect.Value { return reflect.ValueOf(v).Elem().Field(0) }

// invocation is how the function's latest run inside the middleware ended.
type invocation struct {
	result    bind.Result
	succeeded bool
}

// invoke runs the function inside the middleware.
func (k *call) invoke(ctx context.Context, e *entry, in *bind.Request, args any) (bind.Result, error) {
	if k.config.middleware == nil {
		return k.callFunction(ctx, e, in, args)
	}
	latest := new(invocation)
	next := func(ctx context.Context) (err error) {
		before := k.attached.Load().clone()
		latest.result, err = k.callFunction(ctx, e, in, args)
		latest.succeeded = err == nil
		if err != nil {
			k.attached.Store(before) // middleware may try again
		}
		return err
	}
	for _, middleware := range slices.Backward(k.config.middleware) {
		inner := next
		next = func(ctx context.Context) error {
			return middleware(ctx, Call{Entry: e.Entry, Arguments: args, invocation: latest}, inner)
		}
	}
	err := next(ctx)
	if err == nil && !latest.succeeded {
		err = errors.New("middleware returned nil, but the function failed or was not called, so there is no result")
	}
	return latest.result, err
}

// Entry names something that a server offers.
type Entry struct {
	Kind Kind
	// Name is a resource's URI or template. A completion has its owner's.
	Name string
	// Hints are a tool's own. Everything else is ReadOnly.
	Hints Hints
	// Groups and Scopes are those of //mcp:group and //mcp:scope. Do not change them.
	Groups, Scopes []string
}

// Kind is a kind of [Entry].
type Kind string

// The kinds of entry.
const (
	KindTool       Kind = "tool"
	KindResource   Kind = "resource"
	KindPrompt     Kind = "prompt"
	KindCompletion Kind = "completion"
)

// Hints is a set of the words of //mcp:hints.
type Hints = bind.Hints

// The words of //mcp:hints.
const (
	ReadOnly    = bind.ReadOnly
	Additive    = bind.Additive
	Destructive = bind.Destructive
	Idempotent  = bind.Idempotent
	ClosedWorld = bind.ClosedWorld
)
