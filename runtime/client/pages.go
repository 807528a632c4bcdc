package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// This file follows the pages of a tool that has //mcp:page.

// nextCursorKey is in the _meta of every page of text, and of no other result.
const nextCursorKey = "mcpgen/nextCursor"

// page is what a result holds if it is a page.
type page struct {
	next   string
	isText bool
	text   string // without the last line, which says how to go on
	object []byte // a page of a list
	items  []byte // the array in object; nil if the result is no page of a list
}

func readPage(r Result) page {
	var first string // runtime.Attach may have added more
	if len(r.Content) > 0 {
		if block, ok := r.Content[0].(*mcp.TextContent); ok {
			first = block.Text
		}
	}
	if next, ok := r.Meta[nextCursorKey].(string); ok {
		if end := strings.LastIndexByte(first, '\n'); next != "" && end >= 0 {
			first = first[:end]
		}
		return page{next: next, isText: true, text: first}
	}
	object := bytes.TrimSpace(r.Structured())
	if object == nil {
		object = []byte(first) // the tool has //mcp:output text
	}
	if !json.Valid(object) {
		return page{}
	}
	items := wire.Member(object, "items")
	if !bytes.HasPrefix(items, []byte("[")) {
		return page{}
	}
	return page{next: wire.Text(wire.Member(object, "next_cursor")), object: object, items: items}
}

// Pages calls a paged tool, and then calls it again with each page's cursor until the last
// page. The arguments are as for [Client.Call], and may hold a cursor to begin at.
// An error result, such as the one that says that the list has changed, is the last that it yields.
// A tool that is not paged has one page.
func (c *Client) Pages(ctx context.Context, tool string, arguments json.RawMessage) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		seen := map[string]bool{}
		for arguments := arguments; ; {
			result, err := c.Call(ctx, tool, arguments)
			if err != nil || result.IsError {
				yield(result, err)
				return
			}
			next := readPage(result).next
			if !yield(result, nil) || next == "" {
				return
			}
			if seen[next] {
				yield(Result{}, fmt.Errorf("%s returned the same cursor twice, so its pages would never end", tool))
				return
			}
			seen[next] = true
			arguments = withMember(arguments, "cursor", quoted(next))
		}
	}
}

func quoted(text string) []byte {
	data, _ := json.Marshal(text) // A string cannot fail.
	return data
}

// withMember returns a copy of a valid JSON object, or of none, in which a key has this value.
// The other members keep their order and their digits.
func withMember(object []byte, key string, value []byte) []byte {
	var members [][]byte
	add := func(key string, value []byte) {
		if value != nil {
			members = append(members, fmt.Appendf(nil, "%s:%s", quoted(key), value))
		}
	}
	wire.Members(bytes.TrimSpace(object), func(name, old []byte) {
		if string(name) == key {
			old, value = value, nil
		}
		add(string(name), old)
	})
	add(key, value)
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}

// CallAll is like [Client.Call], but follows a paged tool's pages and joins their items or text in one
// result. What stands beside the items, such as a total, comes from the last page. If any page is
// an error result, CallAll returns only that. It holds every page in memory, unlike [Client.Pages] and [Items].
func (c *Client) CallAll(ctx context.Context, tool string, arguments json.RawMessage) (Result, error) {
	var (
		last     Result
		lastPage page
		parts    [][]byte
		attached []mcp.Content
	)
	for result, err := range c.Pages(ctx, tool, arguments) {
		if err != nil || result.IsError {
			return result, err
		}
		last, lastPage = result, readPage(result)
		switch {
		case lastPage.isText:
			parts = append(parts, []byte(lastPage.text))
		case lastPage.items == nil && parts == nil:
			return result, nil // The tool is not paged.
		case lastPage.items == nil:
			return Result{}, fmt.Errorf("%s ran, but %w", tool, errNoPage)
		default:
			parts = append(parts, bytes.TrimSpace(lastPage.items[1:len(lastPage.items)-1]))
		}
		attached = append(attached, result.Content[min(1, len(result.Content)):]...)
	}

	joined := *last.CallToolResult
	var whole []byte
	if lastPage.isText {
		whole, joined.Meta = bytes.Join(parts, nil), maps.Clone(joined.Meta)
		delete(joined.Meta, nextCursorKey)
	} else {
		parts = slices.DeleteFunc(parts, func(items []byte) bool { return len(items) == 0 })
		whole = withMember(lastPage.object, "items", fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(","))))
	}
	if last.Structured() != nil {
		joined.StructuredContent = json.RawMessage(whole)
	}
	joined.Content = append([]mcp.Content{&mcp.TextContent{Text: string(whole)}}, attached...)
	return Result{&joined}, nil
}

var errNoPage = errors.New(`its result is not a page, which has "items"`)

// Items yields each item of a paged tool's list as a T, and asks for a page only when it is needed.
// For a tool that pages text, T is string and each item is the text of one page. The arguments and
// errors are as for [Call]. An error is the last thing that it yields.
func Items[T any](ctx context.Context, c *Client, tool string, arguments any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		object, err := marshalObject(arguments)
		if err != nil {
			yield(none, fmt.Errorf("the arguments of %s: %w", tool, err))
			return
		}
		for result, err := range c.Pages(ctx, tool, object) {
			var items []T
			if err == nil && result.IsError {
				err = c.hideSecrets(result.Err())
			} else if err == nil {
				items, err = itemsOf[T](tool, readPage(result))
			}
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

func itemsOf[T any](tool string, p page) (items []T, err error) {
	switch {
	case p.isText:
		err = unmarshal(fmt.Appendf(nil, "[%s]", quoted(p.text)), &items)
	case p.items == nil:
		return nil, fmt.Errorf("%s ran, but %w", tool, errNoPage)
	default:
		err = unmarshal(p.items, &items)
	}
	if err != nil {
		return nil, fmt.Errorf("%s ran, but its result is not what this client expects: %w", tool, err)
	}
	return items, nil
}
