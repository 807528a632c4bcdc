// Package apps serves the pages of //mcp:app, as the MCP Apps extension describes.
// Generated code imports it. Programs have no need to.
package apps

import (
	"context"
	"strings"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Extension is the key among capabilities.
const Extension = wire.AppsExtension

// MIME is the type of a page.
const MIME = "text/html;profile=mcp-app"

var extension = &bind.Extension{Name: Extension}

// Page completes the resource for a page with the page's HTML.
func Page(html string, r bind.Resource) bind.Resource {
	r.MIME, r.Extension = MIME, extension
	// Hosts put the text in a frame as it is, where a byte order mark would hide the doctype.
	// They take the page's permissions from the contents, and not from the list.
	contents := bind.Contents{{Text: strings.TrimPrefix(html, "\ufeff"), Meta: r.Entry().Meta}}
	r.Func = bind.WithoutArguments(func(context.Context, *bind.Request, any) (bind.Result, error) { return contents, nil })
	return r
}
