// Package askfirst is a test service whose tools ask their questions before they become tasks.
package askfirst

//go:generate go tool mcpgen

import "github.com/mcpgen/mcpgen/runtime/internal/testservice/shop"

type shopTools interface {
	// Delete asks for a confirmation, unless n is 0.
	//
	//mcp:tool
	//mcp:task askfirst
	//mcp:hints destructive
	//mcp:ask deleteQuestion
	Delete(in shop.Args) string

	// Survey asks three questions, one of which depends on another.
	//
	//mcp:tool
	//mcp:task askfirst
	//mcp:hints destructive
	//mcp:ask name "Name?"
	//mcp:ask town "Town?"
	//mcp:ask colour "Colour, {name.text}?"
	Survey(in shop.Args, name, town, colour shop.Answer) string
}

func deleteQuestion(in shop.Args) string { return shop.DeleteQuestion(in) }
