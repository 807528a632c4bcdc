package bind

import (
	"context"
	"fmt"
	"reflect"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// PageKey is the key in a paged tool's _meta. Its value is "items" for a list, or "text".
const PageKey = "mcpgen/page"

// Paging describes the arguments of a tool that has //mcp:page.
type Paging struct {
	// Untied names the arguments that may change from one page to the next. A
	// cursor is good only with the same values of all the others.
	Untied Names
	// After is a nil pointer to the type of the function's own cursor, if it has
	// one. The runtime puts a value of that type in [Request.After].
	After any
}

// Page is the result of a tool that has //mcp:page. It holds all that the
// function returned, and the runtime takes one page from it.
type Page struct {
	// Results points to a struct with a field for each of the function's results.
	// The first is the list or the text.
	Results any
	// Items is the zero value if the result is text.
	Items Items
	// Write writes one item. The cursor holds a digest of what it wrote.
	Write codec.Writer
	// WriteSent, if not nil, writes the part of an item that this call asked for.
	// Write still identifies the item, since the next call may ask for another part.
	WriteSent codec.Writer
	// Others writes, as an object, the fields of Results that stand beside the items. It may be nil.
	Others codec.Writer
	// Limit points, through any number of pointers, to the most items that the page may have.
	// There is no such limit if one of them is nil, or if the number is not positive.
	Limit any
	// Next points to the function's own cursor for what follows its items. It may be nil.
	Next any
	// AsText is set by //mcp:output text.
	AsText bool
}

func (*Page) result() {}

// Items is a slice or an iterator whose item type has been erased.
type Items struct {
	// Each passes over the first skip items, and then calls visit with a pointer to
	// each item until it returns false.
	Each func(ctx context.Context, skip int, visit func(item any) bool) error
	// IsIterator reports that Each runs the user's code.
	IsIterator bool
}

// Slice returns the items of the slice that v points to.
func Slice(v any) Items {
	return Items{Each: func(_ context.Context, skip int, visit func(any) bool) error {
		slice := reflect.ValueOf(v).Elem()
		for i := skip; i < slice.Len(); i++ {
			if !visit(slice.Index(i).Addr().Interface()) {
				break
			}
		}
		return nil
	}}
}

// Seq returns the items of an iter.Seq. A nil one has none.
func Seq[T any](seq func(yield func(T) bool)) Items {
	if seq == nil {
		return Seq2[T](nil)
	}
	return Seq2(func(yield func(T, error) bool) {
		seq(func(item T) bool { return yield(item, nil) })
	})
}

// contextCheckInterval is how many items are drawn between two looks at the context.
const contextCheckInterval = 256

// Seq2 returns the items of an iter.Seq2 whose second value is an error. A nil one has none.
func Seq2[T any](seq func(yield func(T, error) bool)) Items {
	return Items{IsIterator: true, Each: func(ctx context.Context, skip int, visit func(any) bool) error {
		if seq == nil {
			return nil
		}
		drawn := 0
		for item, err := range seq {
			drawn++
			switch {
			case err != nil:
				return err
			case drawn%contextCheckInterval == 0 && ctx.Err() != nil:
				return ctx.Err()
			case drawn > skip && !visit(new(item)):
				return nil
			}
		}
		// An iterator that watches the context may have stopped before its end.
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("the iterator may have stopped early: %w", err)
		}
		return nil
	}}
}
