package runtime

import (
	"context"
	"errors"
	"hash/crc32"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/paging"
)

// This file joins package paging to the path of a call, for tools that have //mcp:page.

// WithResultBudget sets the most bytes of JSON or text on a page of a tool that has
// //mcp:page. An item that is larger is sent alone. The results of other tools are
// never cut, but the first of each tool that is over the budget is logged.
// The default is 24,000, or about 8,000 tokens.
func WithResultBudget(bytes int) Option {
	return limit("WithResultBudget", bytes, func(c *config) *int { return &c.resultBudget })
}

// pageState is what a call to a paged tool keeps between its steps.
type pageState struct {
	cursor paging.Cursor
	after  any // the function's own cursor

	page paging.Page
	err  error // why there is no page
}

// readCursor checks the cursor against the other arguments, which are valid.
func (k *call) readCursor(e *entry) *codec.Problems {
	decl := e.fn.Paging
	arguments := codec.Fingerprint(e.schema, k.json, k.decoding(e.sourceHints), decl.Untied.Has)
	text := strings.TrimSpace(k.added.Cursor)
	if text == "null" && !k.config.strict { // some hosts send that for an argument that the model left out
		text = ""
	}
	var err error
	k.paging = new(pageState)
	k.paging.cursor, err = paging.Parse(text, crc32.ChecksumIEEE([]byte(e.Name))^uint32(arguments))
	if err == nil && decl.After != nil {
		k.paging.after, err = k.paging.cursor.AfterAs(decl.After)
	}
	if err != nil {
		return codec.Invalid("cursor", err.Error())
	}
	return nil
}

// callFunction runs the function. If that returns an iterator, it also draws the page, so that the
// iterator runs inside the middleware, whose context and transaction it may need.
func (k *call) callFunction(ctx context.Context, e *entry, in *bind.Request, args any) (bind.Result, error) {
	if k.paging == nil {
		return e.fn.Call(ctx, in, args)
	}
	in.After = k.paging.after
	result, err := e.fn.Call(ctx, in, args)
	if list, ok := result.(*bind.Page); ok && err == nil && list.Items.IsIterator {
		k.takePage(ctx, list)
		if failure, ok := errors.AsType[*paging.IteratorError](k.paging.err); ok {
			err = failure.Err
		}
	}
	return result, err
}

func (k *call) takePage(ctx context.Context, result *bind.Page) {
	room := k.room()
	req := paging.Request{
		Tool: k.entry.Name, Cursor: k.paging.cursor,
		// A page is sent twice, as JSON and as text, and must fit in a message whatever has to be escaped.
		Budget: min(k.config.resultBudget, room/(2*longestEscape)),
	}
	if result.Write == nil {
		k.paging.page, k.paging.err = paging.OfText(req, firstField(result.Results).String())
		return
	}
	const itemDepth = 2 // an item is in an array in an object
	req.Encode = func(dst []byte, v any, write codec.Writer) ([]byte, error) {
		return codec.EncodeWithin(dst, max(room, 1), max(k.config.Depth-itemDepth, 1), k, func(e *codec.Encoder) {
			e.SendTo(k.request)
			write(e, v)
		})
	}
	k.paging.page, k.paging.err = paging.OfList(ctx, req, result)
}

// nextCursorKey is where in the _meta of a page of text its cursor stands, for programs. It is "" on the last page.
const nextCursorKey = "mcpgen/nextCursor"

// pageReply returns the reply that holds a page of the result, or says why the cursor leads to none.
func (k *call) pageReply(ctx context.Context, result *bind.Page) (*reply, error) {
	if !result.Items.IsIterator {
		k.takePage(ctx, result)
	}
	page, rep := k.paging.page, &reply{outcome: OutcomeOK}
	switch err := k.paging.err; {
	case errors.Is(err, paging.ErrChanged):
		return failed("The result of %s has changed since the last page, so going on could skip or repeat part of it. Start again, without a cursor.", k.entry.Name), nil
	case errors.Is(err, paging.ErrTooFar):
		return failed("%s cannot go past the first %d items of a list. Call it with arguments that make the list shorter.", k.entry.Name, paging.MaxSkip), nil
	case errors.Is(err, codec.ErrTooLarge):
		return nil, k.errTooLarge()
	case err != nil:
		return nil, err
	case result.Write != nil && !result.AsText:
		rep.json = page.Data
	default:
		rep.text = string(page.Data)
	}
	k.ClaimResult(len(page.Data))
	if result.Write == nil {
		k.additions().setMeta(nextCursorKey, page.Next)
	}
	return rep, nil
}

// logIfOverBudget logs the first result of each tool that is over the budget.
func (k *call) logIfOverBudget(ctx context.Context, rep *reply) {
	size := len(rep.text) + len(rep.json)
	if own, ok := rep.result.(*mcp.CallToolResult); ok {
		for _, block := range own.Content {
			if text, ok := block.(*mcp.TextContent); ok {
				size += len(text.Text)
			}
		}
	}
	if size <= k.config.resultBudget {
		return
	}
	if _, logged := k.overBudget.LoadOrStore(k.entry.Name, true); logged {
		return
	}
	remedy := "send it a page at a time with //mcp:page, or send fewer fields with //mcp:view or //mcp:select"
	switch {
	case k.paging != nil:
		remedy = "an item that does not fit on a page is sent alone; send fewer of its fields with //mcp:view or //mcp:select"
	case k.entry.Hints&ReadOnly == 0:
		remedy = "send fewer fields with //mcp:view, or return an ID by which a readonly tool with //mcp:page reads the rest"
	}
	k.config.Logger.WarnContext(ctx, "a result is over the budget, and hosts may cut it; this is logged once for each tool",
		k.logAttr(), "bytes", size, "budget", k.config.resultBudget, "hint", remedy)
}
