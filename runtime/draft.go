package runtime

import (
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/internal/narrow"
)

// Draft is a tool, resource or prompt as [WithEdit] may change it for one server.
type Draft struct {
	// An edit may change a tool's Hints, change the Groups and add Scopes. The Kind and Name must stay.
	Entry
	Title, Description string

	source    *entry
	schema    *narrow.Schema // nil until an edit asks for an argument
	arguments map[*narrow.Node]*DraftArgument
	rewords   []func(string) string
	isHidden  bool
	errs      []error
}

// Hide leaves the entry out of the server.
func (d *Draft) Hide() { d.isHidden = true }

// Reword has f replace every title and description: those of the entry, of its arguments
// at any depth, and of its result. It is applied once all edits have returned.
func (d *Draft) Reword(f func(text string) string) { d.rewords = append(d.rewords, f) }

// Arguments returns the entry's arguments in their order, for an edit that applies to any entry that has one.
func (d *Draft) Arguments() (all []*DraftArgument) {
	if schema := d.openSchema(); schema != nil {
		for _, n := range schema.Arguments() {
			all = append(all, d.argumentFor(n, n.Name))
		}
	}
	return all
}

// Argument returns the argument of that name. In a path such as "lines.sku", a dot goes
// through objects, lists and maps. If there is no such argument, the server does not start.
func (d *Draft) Argument(path string) *DraftArgument {
	none := &DraftArgument{Name: path, draft: d}
	schema := d.openSchema()
	if schema == nil {
		return none
	}
	n, err := schema.Find(path)
	if err != nil {
		none.fail(err)
		return none
	}
	return d.argumentFor(n, path)
}

func (d *Draft) argumentFor(n *narrow.Node, path string) *DraftArgument {
	if d.arguments[n] == nil {
		d.arguments[n] = &DraftArgument{Name: path, Title: n.Title, Description: n.Description, draft: d, node: n}
	}
	return d.arguments[n]
}

// DraftArgument is an argument of a [Draft]. Its methods only narrow: where the source
// has a stricter limit, that one stays. If the argument's default fails a new rule, or it
// has none and its zero value fails, the argument becomes required.
//
// For a list or a map, the rules for strings and numbers apply to each item.
type DraftArgument struct {
	Name               string // changing it has no effect
	Title, Description string

	draft *Draft
	node  *narrow.Node // nil if there is no such argument
}

// Hide takes the argument out of the schema. Sending it is a problem, and the function
// gets its default or zero value. A required argument cannot be hidden.
func (a *DraftArgument) Hide() {
	if a.draft.Kind == KindResource && a.node != nil {
		a.fail(errors.New("it is a part of the URI template, so it cannot be hidden"))
	}
	a.change((*narrow.Node).Hide)
}

// Require makes the argument required.
func (a *DraftArgument) Require() *DraftArgument { return a.change((*narrow.Node).Require) }

// Enum allows only these values, each of which the source must allow. Numbers are given as
// text, as in Enum("10", "20"). They become the suggestions for a prompt's or template's argument.
func (a *DraftArgument) Enum(values ...string) *DraftArgument {
	return a.change(func(n *narrow.Node) error { return n.Enum(values) })
}

// Pattern allows only strings that match a regular expression, in the syntax of the tag
// keyword pattern. The argument must not have another pattern.
func (a *DraftArgument) Pattern(expr string) *DraftArgument {
	return a.change(func(n *narrow.Node) error { return n.Pattern(expr) })
}

// Minimum allows only numbers of at least limit.
func (a *DraftArgument) Minimum(limit float64) *DraftArgument { return a.limit("minimum", limit) }

// Maximum allows only numbers of at most limit.
func (a *DraftArgument) Maximum(limit float64) *DraftArgument { return a.limit("maximum", limit) }

// MinLength allows only strings of at least n characters.
func (a *DraftArgument) MinLength(n int) *DraftArgument { return a.limit("minLength", float64(n)) }

// MaxLength allows only strings of at most n characters.
func (a *DraftArgument) MaxLength(n int) *DraftArgument { return a.limit("maxLength", float64(n)) }

// MinItems allows only lists of at least n items.
func (a *DraftArgument) MinItems(n int) *DraftArgument { return a.limit("minItems", float64(n)) }

// MaxItems allows only lists of at most n items.
func (a *DraftArgument) MaxItems(n int) *DraftArgument { return a.limit("maxItems", float64(n)) }

func (a *DraftArgument) limit(keyword string, limit float64) *DraftArgument {
	return a.change(func(n *narrow.Node) error { return n.Limit(keyword, limit) })
}

func (a *DraftArgument) change(apply func(*narrow.Node) error) *DraftArgument {
	switch {
	case a.node == nil: // which has been reported
	case a.Name == "cursor" && a.draft.source.fn.Paging != nil:
		a.fail(errors.New("it carries the tool's pages, so it can only be reworded"))
	default:
		a.fail(apply(a.node))
	}
	return a
}

func (a *DraftArgument) fail(err error) {
	if err != nil {
		a.draft.errs = append(a.draft.errs, fmt.Errorf("argument %q: %w", a.Name, err))
	}
}
