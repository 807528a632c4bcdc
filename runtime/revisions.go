package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// Functions are written for the latest revision of the protocol. This file puts
// their replies in the terms of the revision that the client speaks.

const (
	revisionWithoutAudio = "2024-11-05"
	revisionWithoutLinks = "2025-03-26"
)

// codeNotFound is for a missing resource. From 2026-07-28 on, it must not be sent.
const codeNotFound = -32002

// translate replaces what the client's revision lacks. It copies what it changes,
// since a function may return the same result or error again.
func (req *request) translate(rep *reply) {
	if rep.err != nil && req.kind == KindResource {
		rep.err = req.translateNotFound(rep.err)
	}
	if req.revision != revisionWithoutAudio && req.revision != revisionWithoutLinks {
		return
	}
	switch own := rep.result.(type) {
	case *mcp.CallToolResult:
		if own != nil {
			res := *own
			res.Content = slices.Clone(res.Content)
			for i, block := range res.Content {
				res.Content[i] = req.translateBlock(block)
			}
			rep.result, rep.encoded = &res, nil
		}
	case *mcp.GetPromptResult:
		if own != nil {
			res := *own
			res.Messages = slices.Clone(res.Messages)
			for i, m := range res.Messages {
				if m != nil {
					res.Messages[i] = &mcp.PromptMessage{Role: m.Role, Content: req.translateBlock(m.Content)}
				}
			}
			rep.result, rep.encoded = &res, nil
		}
	}
}

// translateNotFound gives the error for a missing resource the revision's code. In
// the newer form, which the SDK makes too, the URI in its data tells it from other errors.
func (req *request) translateNotFound(err error) error {
	protocol, ok := errors.AsType[*jsonrpc.Error](err)
	switch {
	case !ok:
	case req.isNewer && protocol.Code == codeNotFound:
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: protocol.Message, Data: protocol.Data}
	case !req.isNewer && protocol.Code == jsonrpc.CodeInvalidParams && wire.Member(protocol.Data, "uri") != nil:
		return &jsonrpc.Error{Code: codeNotFound, Message: protocol.Message, Data: protocol.Data}
	}
	return err
}

// translateBlock returns text in place of a kind of content for which the client would refuse the whole result.
func (req *request) translateBlock(block mcp.Content) mcp.Content {
	switch block := block.(type) {
	case *mcp.ResourceLink:
		if block != nil {
			text := fmt.Sprintf("Resource %q: %s\n%s", cmp.Or(block.Title, block.Name), block.URI, block.Description)
			return &mcp.TextContent{Text: strings.TrimSpace(text), Annotations: block.Annotations}
		}
	case *mcp.AudioContent:
		if block != nil && req.revision == revisionWithoutAudio {
			return &mcp.TextContent{Text: "Audio (" + block.MIMEType + ") was left out, since this client cannot receive it.", Annotations: block.Annotations}
		}
	}
	return block
}
