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
	Includes     []Include
}

// Request is what a function can take besides its context and arguments.
type Request struct {
	// The SDK's request, by the kind of entry, if it has WantsRequest.
	Tool     *mcp.CallToolRequest
	Prompt   *mcp.GetPromptRequest
	Resource *mcp.ReadResourceRequest

	// URI is the one that a resource was asked for by.
	URI string
	// Prefix is what the user has typed of the argument being completed.
	Prefix string
	// Answers is read with [Answer] and [OptionalAnswer].
	Answers map[string]any
	// Added holds the arguments that directives have added to a tool.
	Added *Added
	// After is a paged function's own cursor, with the type that [Paging] gives.
	After any
}

// Reader makes values of one Go type from JSON. Generated code gives it as
// constants, which take far less time to compile than a call for each function.
type Reader struct {
	Like any // a nil pointer to the type
	Read codec.Reader
}

// Decode returns a pointer to a new value that it has read.
func (r Reader) Decode(d *codec.Decoder) any {
	v := reflect.New(reflect.TypeOf(r.Like).Elem()).Interface()
	r.Read(d, v)
	return v
}

// Func is a function with its argument type erased.
type Func struct {
	Reader
	Paging *Paging // nil unless it has //mcp:page
	// ShowsStatus makes the status errors of gRPC and connect public, as far as they are about the request.
	ShowsStatus bool
	// Call takes what Decode returned. The result counts only if there is no error.
	Call func(ctx context.Context, req *Request, args any) (Result, error)
}

// WithoutArguments makes the Func of a resource that has no function in the user's package.
func WithoutArguments(call func(context.Context, *Request, any) (Result, error)) Func {
	return Func{Reader: Reader{Like: (*struct{})(nil), Read: codec.NoArguments}, Call: call}
}

// To makes a Func by hand. Generated code does without it, since each use of a
// generic function adds to the time that the user's package takes to compile.
func To[A any](read codec.Reader, call func(context.Context, *Request, *A) (Result, error)) Func {
	return Func{
		Reader: Reader{Like: (*A)(nil), Read: read},
		Call: func(ctx context.Context, req *Request, args any) (Result, error) {
			return call(ctx, req, args.(*A))
		},
	}
}
