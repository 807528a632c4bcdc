// Package tasks is a test service that serves the tools of package shop as tasks.
package tasks

//go:generate go tool mcpgen

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/internal/testservice/shop"
)

// Sells things.
//
//mcp:server shop
type shopTools interface {
	// Echo returns its arguments.
	//
	//mcp:tool
	//mcp:task
	//mcp:hints readonly
	Echo(in shop.Args) shop.Reply

	// Repeat returns the text n times.
	//
	//mcp:tool
	//mcp:task
	Repeat(in shop.Args) shop.Reply

	// Caller describes who is calling.
	//
	//mcp:tool
	//mcp:task
	Caller(ctx context.Context, in shop.Args) string

	// Count reports progress n times.
	//
	//mcp:tool
	//mcp:task
	Count(ctx context.Context, in shop.Args)

	// Fail fails in the way that the text names.
	//
	//mcp:tool
	//mcp:task
	Fail(in shop.Args) error

	// Wait waits n milliseconds.
	//
	//mcp:tool
	//mcp:task
	Wait(ctx context.Context, in shop.Args) (string, error)

	// Stubborn ignores its timeout until the listener at the address in text closes.
	//
	//mcp:tool
	//mcp:task
	//mcp:timeout 50ms
	Stubborn(in shop.Args)

	// Result returns a whole result.
	//
	//mcp:tool
	//mcp:task
	Result(in shop.Args) *mcp.CallToolResult

	// Quote returns a value that cannot be encoded.
	//
	//mcp:tool
	//mcp:task
	Quote(in shop.Args) shop.Quote

	// Wrapped returns a slice.
	//
	//mcp:tool
	//mcp:task
	Wrapped(in shop.Args) []int64

	// Sample makes an input request of its own.
	//
	//mcp:tool
	//mcp:task
	Sample(req *mcp.CallToolRequest, in shop.Args) *mcp.CallToolResult

	// Delete asks for a confirmation, unless n is 0.
	//
	//mcp:tool
	//mcp:task
	//mcp:hints destructive
	//mcp:ask deleteQuestion
	Delete(in shop.Args) string

	// Tip asks an optional question.
	//
	//mcp:tool
	//mcp:task
	//mcp:hints destructive
	//mcp:ask note "Any note?"
	Tip(in shop.Args, note *shop.Answer) string

	// Survey asks three questions, one of which depends on another.
	//
	//mcp:tool
	//mcp:task
	//mcp:hints destructive
	//mcp:ask name "Name?"
	//mcp:ask town "Town?"
	//mcp:ask colour "Colour, {name.text}?"
	Survey(in shop.Args, name, town, colour shop.Answer) string
}

func deleteQuestion(in shop.Args) string { return shop.DeleteQuestion(in) }

// Export cannot be called except as a task.
//
//mcp:tool
//mcp:task required
func Export() {}
