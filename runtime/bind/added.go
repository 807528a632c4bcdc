package bind

import "github.com/mcpgen/mcpgen/runtime/codec"

// Added holds the arguments that directives add to a tool. They are published and
// checked like the function's own, but are no part of its argument struct.
type Added struct {
	Cursor string   // of //mcp:page
	Limit  int      // of //mcp:page
	Fields []string // of //mcp:select
}

// AddedTo returns where a generated reader stores the added arguments. The
// generated call finds them in [Request.Added].
func AddedTo(d *codec.Decoder) *Added { return d.Added().(*Added) }
