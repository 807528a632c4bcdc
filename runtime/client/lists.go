package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxPages stops a server that returns new cursors forever.
const maxPages = 10_000

// Tool is an entry of the server's list of tools.
type Tool struct{ *mcp.Tool }

// Input returns the input schema as the server wrote it.
func (t Tool) Input() json.RawMessage {
	raw, _ := t.InputSchema.(json.RawMessage)
	return raw
}

// Lists holds everything that a server offers. Its JSON has the keys of the list results.
type Lists struct {
	Tools     []Tool                  `json:"tools"`
	Resources []*mcp.Resource         `json:"resources"`
	Templates []*mcp.ResourceTemplate `json:"resourceTemplates"`
	Prompts   []*mcp.Prompt           `json:"prompts"`
}

// Lists returns all four lists.
func (c *Client) Lists(ctx context.Context) (all Lists, err error) {
	if all.Tools, err = c.Tools(ctx); err != nil {
		return Lists{}, err
	}
	if all.Resources, err = c.Resources(ctx); err != nil {
		return Lists{}, err
	}
	if all.Templates, err = c.Templates(ctx); err != nil {
		return Lists{}, err
	}
	if all.Prompts, err = c.Prompts(ctx); err != nil {
		return Lists{}, err
	}
	return all, nil
}

// Tools returns the server's tools, from all pages.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	listed, err := list(ctx, c, "tools", capabilitiesOf(c.Server()).Tools != nil,
		func(ctx context.Context, s *mcp.ClientSession, cursor string) ([]*mcp.Tool, string, error) {
			page, err := s.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
			if err != nil {
				return nil, "", err
			}
			return page.Tools, page.NextCursor, nil
		})
	tools := make([]Tool, len(listed))
	for i, tool := range listed {
		tools[i] = Tool{tool}
	}
	return tools, err
}

// Resources returns the server's resources with fixed URIs, from all pages.
func (c *Client) Resources(ctx context.Context) ([]*mcp.Resource, error) {
	return list(ctx, c, "resources", capabilitiesOf(c.Server()).Resources != nil,
		func(ctx context.Context, s *mcp.ClientSession, cursor string) ([]*mcp.Resource, string, error) {
			page, err := s.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
			if err != nil {
				return nil, "", err
			}
			return page.Resources, page.NextCursor, nil
		})
}

// Templates returns the server's resource templates, from all pages.
func (c *Client) Templates(ctx context.Context) ([]*mcp.ResourceTemplate, error) {
	templates, err := list(ctx, c, "templates", capabilitiesOf(c.Server()).Resources != nil,
		func(ctx context.Context, s *mcp.ClientSession, cursor string) ([]*mcp.ResourceTemplate, string, error) {
			page, err := s.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
			if err != nil {
				return nil, "", err
			}
			return page.ResourceTemplates, page.NextCursor, nil
		})
	// One capability covers both lists, and some servers have only the first.
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
		return []*mcp.ResourceTemplate{}, nil
	}
	return templates, err
}

// Prompts returns the server's prompts, from all pages.
func (c *Client) Prompts(ctx context.Context) ([]*mcp.Prompt, error) {
	return list(ctx, c, "prompts", capabilitiesOf(c.Server()).Prompts != nil,
		func(ctx context.Context, s *mcp.ClientSession, cursor string) ([]*mcp.Prompt, string, error) {
			page, err := s.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
			if err != nil {
				return nil, "", err
			}
			return page.Prompts, page.NextCursor, nil
		})
}

func list[T any](ctx context.Context, c *Client, what string, isOffered bool,
	page func(ctx context.Context, s *mcp.ClientSession, cursor string) (entries []*T, next string, err error),
) ([]*T, error) {
	all := []*T{}
	if !isOffered {
		return all, nil
	}
	seen := map[string]bool{}
	for cursor := ""; !seen[cursor] && len(seen) < maxPages; {
		seen[cursor] = true
		_, err := c.send(ctx, retryPolicy{}, func(ctx context.Context, s *mcp.ClientSession) error {
			entries, next, err := page(ctx, s, cursor)
			if err == nil {
				all, cursor = append(all, entries...), next
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if cursor == "" {
			return slices.DeleteFunc(all, func(entry *T) bool { return entry == nil }), nil
		}
	}
	return nil, fmt.Errorf("the server's list of %s never ends: it is still going after %d pages", what, len(seen))
}
