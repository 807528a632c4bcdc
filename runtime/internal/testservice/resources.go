package testservice

import (
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/shop"
)

// Policy has every directive that describes a resource.
//
//mcp:resource shop://policy
//mcp:mime text/markdown
//mcp:cache 1m public
//mcp:icon https://example.com/p.png
//mcp:meta example.com/rank 9007199254740993
func Policy() string { return "# Returns" }

// Logo is an empty blob.
//
//mcp:resource shop://logo
func Logo() []byte { return nil }

// Gone is listed, but not found.
//
//mcp:resource shop://gone
func Gone() (string, error) { return "", fmt.Errorf("%s: %w", Secret, runtime.ErrNotFound) }

// Broken fails with a private error.
//
//mcp:resource shop://broken
func Broken() (string, error) { return "", errors.New(Secret) }

// Parts has a nil part.
//
//mcp:resource shop://parts
func Parts() []*mcp.ResourceContents { return []*mcp.ResourceContents{nil} }

// Item returns its variables.
//
//mcp:resource item://{text}{?n,list*}
func Item(in shop.Args) shop.Reply { return shop.Reply(in) }

// File returns its path.
//
//mcp:resource file:///{+text}
func File(text string) shop.Reply { return shop.Reply{Text: text, N: 1} }

// SpecialFile matches some of the URIs that File does.
//
//mcp:resource file:///special/{text}
func SpecialFile(text string) shop.Reply { return File(text) }

// Tree returns its path's segments.
//
//mcp:resource tree://root{/list*}
func Tree(list []string) shop.Reply { return shop.Reply{N: 1, List: list} }

// Review has two required arguments.
//
//mcp:prompt
//mcp:param text description=What to review.
//mcp:param n maximum=5
func Review(text string, n int) string { return fmt.Sprintf("Review %d of %s", n, text) }

// Toned asks a question.
//
//mcp:prompt
//mcp:param n minimum=0,default=1
//mcp:param text default=""
//mcp:param rank enum=One,enum=Two,enum=Three
//mcp:ask tone "Tone?"
func Toned(text string, n int, rank *string, tone shop.Answer) string { //nolint:revive // Clients only complete rank.
	return Review(text, n) + tone.Text
}

// Odd returns a message with a role that the protocol lacks.
//
//mcp:prompt
func Odd() []*mcp.PromptMessage {
	return []*mcp.PromptMessage{{Role: "system", Content: &mcp.TextContent{}}}
}

// CompleteText suggests one value.
//
//mcp:complete file text
func CompleteText(typed string) []string { return CompleteNumbered(typed, 0) }

// CompleteNumbered suggests one value, and n more.
//
//mcp:complete review text
//mcp:complete item text
func CompleteNumbered(typed string, n int) []string {
	values := []string{typed + "!"}
	for i := range n {
		values = append(values, fmt.Sprint(typed, i))
	}
	return values
}
