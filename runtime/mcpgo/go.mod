module github.com/mcpgen/mcpgen/runtime/mcpgo

go 1.26.0

require (
	github.com/mark3labs/mcp-go v1.0.0
	github.com/modelcontextprotocol/go-sdk v1.9.1
	github.com/mcpgen/mcpgen v0.0.0
)

// The go command ignores this outside a checkout. .ci/release sets the version above.
replace github.com/mcpgen/mcpgen => ../..
