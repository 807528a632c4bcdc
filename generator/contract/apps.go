package contract

import (
	"slices"

	"github.com/mcpgen/mcpgen/runtime/apps"
)

// IsForModel reports whether hosts that have MCP Apps show the tool to the model.
func (t *Tool) IsForModel() bool { return t.isVisibleTo("model") }

// IsForPages reports whether they let the server's pages call it.
func (t *Tool) IsForPages() bool { return t.isVisibleTo("app") }

func (t *Tool) isVisibleTo(caller string) bool {
	visibility := valueOf(t.Meta).Get("ui").Get("visibility")
	return visibility.Missing() || slices.Contains(visibility.Texts(), caller)
}

// isPage reports whether an entry is a page of MCP Apps. Hosts find one through its tools, so its URI is no promise.
func isPage[T any](entry *T) bool {
	r, ok := any(entry).(*Resource)
	return ok && r.MIMEType == apps.MIME
}
