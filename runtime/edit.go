package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/publish"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/narrow"
)

// This file turns a Draft into the entry that a server has in place of the source's.

// WithEdit calls edit once for each generated entry as it is added, before [WithGroups] and
// [WithReadOnly] apply. Several edits run in their order, on the same [Draft].
//
//	runtime.WithEdit(func(d *runtime.Draft) {
//		if d.Name == "query" {
//			d.Argument("datasource").Enum(cfg.Datasources...)
//			d.Argument("force").Hide()
//		}
//	})
//
// The server publishes and enforces the result. [NewServer], [Server.Add] and [Service.AddTo]
// panic if an edit names no argument, widens one, hides a required one or leaves no valid call.
func WithEdit(edit func(*Draft)) Option {
	return func(c *config) { c.edits, c.edited = append(c.edits, edit), (*deployment).applyEdits }
}

// applyEdits returns the edited entry, and whether an edit has hidden it.
func (dep *deployment) applyEdits(source *entry) (_ *entry, isHidden bool, _ error) {
	d := &Draft{Entry: source.Entry, source: source, arguments: map[*narrow.Node]*DraftArgument{}}
	d.Groups, d.Scopes = slices.Clone(d.Groups), slices.Clone(d.Scopes)
	e := new(*source)
	title, description := e.copyListing()
	d.Title, d.Description = *title, *description
	for _, edit := range dep.edits {
		edit(d)
	}
	d.checkEntry()
	e.Entry = d.Entry
	// Settings may well be missing for an entry that this deployment does not serve.
	if d.schema != nil && d.errs == nil && !d.isHidden && dep.serves(e) {
		d.errs = append(d.errs, d.schema.Check())
	}
	if err := errors.Join(d.errs...); err != nil {
		prefix := fmt.Sprintf("runtime: WithEdit: %s %q: ", source.Kind, source.Name)
		return source, true, errors.New(prefix + strings.ReplaceAll(err.Error(), "\n", "\n"+prefix))
	}

	*title, *description = d.reworded(d.Title), d.reworded(d.Description)
	if d.rewords != nil {
		d.openSchema()
	}
	for n, a := range d.arguments {
		n.Title, n.Description = a.Title, a.Description
	}
	if d.schema != nil && slices.ContainsFunc(d.schema.Arguments(), (*narrow.Node).IsNarrowed) {
		e.enforce(d.schema.Enforced())
	}
	switch listing := e.listing.(type) {
	case *mcp.Tool:
		d.finishTool(e, listing)
	case *mcp.Prompt:
		d.finishPrompt(listing)
	}
	d.finishCompletions(e)
	return e, d.isHidden, nil
}

// copyListing gives the entry a listing of its own, and returns the texts in it.
func (e *entry) copyListing() (title, description *string) {
	switch source := e.listing.(type) {
	case *mcp.Tool:
		l := new(*source)
		e.listing, title, description = l, &l.Title, &l.Description
	case *mcp.Prompt:
		l := new(*source)
		e.listing, title, description = l, &l.Title, &l.Description
	case *mcp.Resource:
		l := new(*source)
		e.listing, title, description = l, &l.Title, &l.Description
	case *mcp.ResourceTemplate:
		l := new(*source)
		e.listing, title, description = l, &l.Title, &l.Description
	}
	return title, description
}

func (d *Draft) checkEntry() {
	fail := func(format string, args ...any) { d.errs = append(d.errs, fmt.Errorf(format, args...)) }
	source := d.source
	if d.Kind != source.Kind || d.Name != source.Name {
		fail("an edit cannot change the name or the kind")
	}
	switch {
	case source.Kind != KindTool && d.Hints != source.Hints:
		fail("only a tool has hints")
	case bits.OnesCount8(uint8(d.Hints&(ReadOnly|Additive|Destructive))) > 1:
		fail("the hints may have only one of ReadOnly, Additive and Destructive; assign them with = rather than |=")
	case source.fn.Paging != nil && d.Hints&ReadOnly == 0:
		fail("a tool that has pages must stay ReadOnly")
	}
	for _, scope := range source.Scopes {
		if !slices.Contains(d.Scopes, scope) {
			fail("an edit cannot remove the scope %q", scope)
		}
	}
}

// openSchema returns nil if the schema cannot be edited, which it reports.
func (d *Draft) openSchema() *narrow.Schema {
	if d.schema == nil {
		schema, err := narrow.Open(d.source.inputSchema, d.source.handwritten != nil, d.source.probe)
		if err != nil {
			d.errs = append(d.errs, err)
			return nil
		}
		d.schema = schema
	}
	return d.schema
}

func (d *Draft) reworded(text string) string {
	for _, reword := range d.rewords {
		if text != "" {
			text = reword(text)
		}
	}
	return text
}

func (e *entry) enforce(schema string) {
	e.inputSchema, e.schema = schema, codec.NewSchema(schema)
	if e.handwritten != nil {
		e.handwritten = e.handwritten.Edited(schema)
	}
}

func (d *Draft) finishTool(e *entry, listing *mcp.Tool) {
	listing.Annotations, e.listed = d.Hints.Annotations(), marshalOnce(listing)
	if output, ok := listing.OutputSchema.(json.RawMessage); ok && d.rewords != nil {
		listing.OutputSchema = publish.Reword(output, d.reworded)
	}
	if d.schema == nil {
		return
	}
	input := json.RawMessage(d.schema.Visible())
	if d.rewords != nil {
		input = publish.Reword(input, d.reworded)
	}
	if e.handwritten == nil {
		input = publish.Input(input)
	}
	listing.InputSchema, e.headers = input, bind.HeadersIn(input)
}

func (d *Draft) finishPrompt(listing *mcp.Prompt) {
	if d.schema == nil {
		return
	}
	listing.Arguments = nil
	for _, n := range d.schema.Arguments() {
		if !n.IsHidden() {
			listing.Arguments = append(listing.Arguments, &mcp.PromptArgument{
				Name: n.Name, Title: d.reworded(n.Title), Description: d.reworded(n.Description), Required: n.IsRequired(),
			})
		}
	}
}

// finishCompletions makes the entry suggest only what it accepts, from arguments that it accepts.
func (d *Draft) finishCompletions(e *entry) {
	if e.Kind == KindTool {
		return
	}
	var narrowed []*narrow.Node
	if d.schema != nil {
		narrowed = without(d.schema.Arguments(), func(n *narrow.Node) bool { return !n.IsNarrowed() })
	}
	e.completions = map[string]*completion{}
	for name, source := range d.source.completions {
		c := new(*source)
		c.Groups, c.Scopes = e.Groups, e.Scopes
		for _, n := range narrowed {
			if slices.ContainsFunc(c.others, func(other bind.Argument) bool { return other.Name == n.Name }) {
				c.narrowed = append(c.narrowed, bind.Argument{Name: n.Name, Required: !n.AllowsAbsence()})
			}
		}
		e.completions[name] = c
	}
	for _, n := range narrowed {
		switch c := e.completions[n.Name]; {
		case n.IsHidden():
			delete(e.completions, n.Name)
		case c != nil:
			c.fn.Call = suggestingOnly(n.AllowsText, c.fn.Call)
		case n.Values() != nil:
			maps.Copy(e.completions, newCompletions(e, []bind.Completion{{Argument: n.Name, Values: n.Values()}}))
		}
	}
}

type callFunc = func(context.Context, *bind.Request, any) (bind.Result, error)

func suggestingOnly(allows func(string) bool, call callFunc) callFunc {
	return func(ctx context.Context, req *bind.Request, args any) (bind.Result, error) {
		result, err := call(ctx, req, args)
		if values, ok := result.(bind.Suggestions); ok {
			result = bind.Suggestions(without(values, func(value string) bool { return !allows(value) }))
		}
		return result, err
	}
}
