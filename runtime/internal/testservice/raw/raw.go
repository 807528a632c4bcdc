// Package raw tests edits of a tool that has a hand-written schema. Those tests cannot be
// in package runtime, whose test imports would bring the validator into users' go.sum.
//
//mcp:allow type-list recursion
package raw

//go:generate go tool mcpgen

import "encoding/json"

// Raw has a hand-written schema.
//
//mcp:tool
//mcp:hints readonly
//mcp:input raw.json
func Raw(in json.RawMessage) string { return string(in) }
