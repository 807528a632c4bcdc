// Package bind is how generated code describes a package's functions to the
// runtime. Programs have no need to import it themselves.
package bind

import (
	"context"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Version2 is named by generated code, so that code and a runtime that do not
// fit each other fail to compile.
const Version2 = true

// Service is all that one annotated package offers.
type Service struct {
	Name         string
	Instructions string
	Package      string // import path, for naming both sides of a clash
	Errors       []PublicError
	Tools        []Tool
	Resources    []Resource
	Templates    []Template
	Prompts      []Prompt
}

// Request is what a function can take besides its context and arguments.
type Request struct {
	// The SDK's request, by the kind of entry, if it has WantsRequest.
	Tool     *mcp.CallToolRequest
	Prompt   *mcp.GetPromptRequest
	Resource *mcp.ReadResourceRequest

	// Prefix is what the user has typed of the argument being completed.
	Prefix string
	// Answers is read with [Answer] and [OptionalAnswer].
	Answers map[string]any
}

// Func is a function with its argument type erased.
type Func struct {
	// Decode returns a pointer to the arguments that it read.
	Decode func(*codec.Decoder) any
	// Call takes what Decode returned. The result counts only if there is no error.
	Call func(ctx context.Context, req *Request, args any) (Result, error)
}

// Reads makes a Decode function, which reads into a new value of the type that
// like points to. Only the type of like matters, so it may be a nil pointer.
//
//go:noinline
func Reads(like any, read codec.Reader) func(*codec.Decoder) any {
	t := reflect.TypeOf(like).Elem()
	return func(d *codec.Decoder) any {
		v := reflect.New(t).Interface()
		read(d, v)
		return v
	}
}

// To makes a Func by hand. Generated code does without it, since each use of a
// generic function adds to the time that the user's package takes to compile.
func To[A any](read codec.Reader, call func(context.Context, *Request, *A) (Result, error)) Func {
	return Func{
		Decode: Reads((*A)(nil), read),
		Call: func(ctx context.Context, req *Request, args any) (Result, error) {
			return call(ctx, req, args.(*A))
		},
	}
}
