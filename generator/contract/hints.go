package contract

import "github.com/modelcontextprotocol/go-sdk/mcp"

// HintWords returns a tool's annotations as they are written after //mcp:hints.
func HintWords(a *mcp.ToolAnnotations) (words []string) {
	if a == nil {
		return nil
	}
	switch {
	case a.ReadOnlyHint:
		words = append(words, "readonly")
	case a.DestructiveHint != nil && *a.DestructiveHint:
		words = append(words, "destructive")
	case a.DestructiveHint != nil:
		words = append(words, "additive")
	}
	if a.IdempotentHint {
		words = append(words, "idempotent")
	}
	if a.OpenWorldHint != nil && !*a.OpenWorldHint {
		words = append(words, "closedworld")
	}
	return words
}
