package testservice

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/shop"
)

// Sells things.
//
//mcp:server shop
type shopTools interface {
	// Echo returns its arguments.
	//
	//mcp:tool
	//mcp:hints readonly
	Echo(in shop.Args) shop.Reply

	// Update returns its arguments, but claims to be destructive.
	//
	//mcp:tool
	//mcp:hints destructive
	Update(in shop.Args) shop.Reply

	// Repeat returns the text n times.
	//
	//mcp:tool
	Repeat(in shop.Args) shop.Reply

	// Caller describes who is calling.
	//
	//mcp:tool
	Caller(ctx context.Context, in shop.Args) string

	// Count reports progress n times.
	//
	//mcp:tool
	Count(ctx context.Context, in shop.Args)

	// Fail fails in the way that the text names.
	//
	//mcp:tool
	Fail(in shop.Args) error

	// Wait waits n milliseconds.
	//
	//mcp:tool
	Wait(ctx context.Context, in shop.Args) (string, error)

	// Stubborn ignores its timeout until the listener at the address in text closes.
	//
	//mcp:tool
	//mcp:timeout 50ms
	Stubborn(in shop.Args)

	// Print writes to standard output.
	//
	//mcp:tool
	Print(ctx context.Context, in shop.Args) error

	// Result returns a whole result.
	//
	//mcp:tool
	Result(in shop.Args) *mcp.CallToolResult

	// Blocks returns content blocks.
	//
	//mcp:tool
	Blocks(in shop.Args) []mcp.Content

	// Quote returns a value that cannot be encoded.
	//
	//mcp:tool
	Quote(in shop.Args) shop.Quote

	// Wrapped returns a slice.
	//
	//mcp:tool
	Wrapped(in shop.Args) []int64

	// Sample makes an input request of its own.
	//
	//mcp:tool
	Sample(req *mcp.CallToolRequest, in shop.Args) *mcp.CallToolResult

	// Delete asks for a confirmation, unless n is 0.
	//
	//mcp:tool
	//mcp:hints destructive
	//mcp:ask deleteQuestion
	Delete(in shop.Args) string

	// Tip asks an optional question.
	//
	//mcp:tool
	//mcp:hints destructive
	//mcp:ask note "Any note?"
	Tip(in shop.Args, note *shop.Answer) string

	// Survey asks three questions, one of which depends on another.
	//
	//mcp:tool
	//mcp:hints destructive
	//mcp:ask name "Name?"
	//mcp:ask town "Town?"
	//mcp:ask colour "Colour, {name.text}?"
	Survey(in shop.Args, name, town, colour shop.Answer) string
}

func deleteQuestion(in shop.Args) string { return shop.DeleteQuestion(in) }

// Rename asks a question that quotes an argument.
//
//mcp:tool
//mcp:ask "Rename {text}?"
func Rename(_ shop.Args) {}

// Touch announces that the resource named by the text has changed.
//
//mcp:tool
func Touch(ctx context.Context, in shop.Args) { runtime.ResourceChanged(ctx, in.Text) }
