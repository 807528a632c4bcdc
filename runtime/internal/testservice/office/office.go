// Package office is a test service whose entries have scopes, groups, rates and former names.
package office

//go:generate go tool mcpgen

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/shop"
)

// Refund needs two scopes.
//
//mcp:tool
//mcp:alias give_back
//mcp:scope read write
func Refund(in shop.Args) shop.Reply { return shop.Reply(in) }

// Search has a rate limit.
//
//mcp:tool
//mcp:alias find
//mcp:hints readonly
//mcp:rate 2/h
func Search(in shop.Args) shop.Reply { return shop.Reply(in) }

// Experiment is in a group.
//
//mcp:tool
//mcp:alias trial
//mcp:group lab
func Experiment(in shop.Args) shop.Reply { return shop.Reply(in) }

// Launch has a rate limit and asks for a confirmation.
//
//mcp:tool
//mcp:rate 1/h
//mcp:ask "Sure?"
func Launch(in shop.Args) shop.Reply { return shop.Reply(in) }

// Credentials is [shop.Args] with a secret text.
type Credentials struct {
	Text string   `json:"text,omitempty" jsonschema:"writeOnly"`
	N    int      `json:"n" jsonschema:"minimum=0,default=1"`
	List []string `json:"list,omitempty"`
}

// Login takes a secret.
//
//mcp:tool
func Login(_ Credentials) {}

// Route has an argument that HTTP clients repeat in a header.
type Route struct {
	Text string `json:"text,omitempty" jsonschema:"header=Text"`
}

// Routed takes an argument that HTTP clients repeat in a header.
//
//mcp:tool
func Routed(_ Route) {}

// Ledger needs two scopes, although its result asks to be cached for everyone.
//
//mcp:resource office://ledger
//mcp:scope read write
func Ledger() *mcp.ReadResourceResult {
	return &mcp.ReadResourceResult{
		Contents:  []*mcp.ResourceContents{{Text: "served"}},
		Cacheable: mcp.Cacheable{TTLMs: 3_600_000, CacheScope: "public"},
	}
}

// Desk exists only for the caller whose name it has.
//
//mcp:resource desk://{text}
func Desk(ctx context.Context, text string) (shop.Reply, error) {
	if text != runtime.CallerFrom(ctx).ID {
		return shop.Reply{}, runtime.ErrNotFound
	}
	return shop.Reply{Text: text, N: 1}, nil
}

// Account needs two scopes.
//
//mcp:resource account://{text}
//mcp:scope read write
func Account(text string) shop.Reply { return shop.Reply{Text: text, N: 1} }

// Sample is in a group.
//
//mcp:resource sample://{text}
//mcp:group lab
func Sample(text string) shop.Reply { return shop.Reply{Text: text, N: 1} }

// Balance needs two scopes.
//
//mcp:prompt
//mcp:alias total
//mcp:scope read write
func Balance(_ shop.Args) string { return "served" }

// CompleteText suggests one value.
//
//mcp:complete account text
//mcp:complete sample text
//mcp:complete balance text
func CompleteText(typed string) []string { return []string{typed + "!"} }
