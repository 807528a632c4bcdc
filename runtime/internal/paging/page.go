package paging

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// MaxSkip is the most items that are drawn from an iterator only to be skipped.
const MaxSkip = 1_000_000

// ErrChanged means that the last item sent is no longer in its place.
var ErrChanged = errors.New("the list has changed")

// ErrTooFar means that the page begins past [MaxSkip].
var ErrTooFar = errors.New("the page is too far into the list")

// errRepeats means that the function's own cursor has not moved, so the next page would be this one again.
var errRepeats = errors.New("it returned items together with the cursor that it was given, so its next page would repeat them")

// IteratorError holds an error from the user's iterator.
type IteratorError struct{ Err error }

func (e *IteratorError) Error() string { return e.Err.Error() }

// Request says which page is wanted.
type Request struct {
	Tool   string
	Cursor Cursor
	// Budget is the most bytes that a page of more than one item may have.
	Budget int
	// Encode appends to dst what write makes of v.
	Encode func(dst []byte, v any, write codec.Writer) ([]byte, error)
}

// Page is the JSON or the text to send, with the cursor that it holds, which is "" on the last page.
type Page struct {
	Data []byte
	Next string
}

const (
	itemsStart  = `{"items":[`
	cursorStart = `,"next_cursor":"`
)

// OfList returns a page of a list. An error that this package does not export says why the result cannot be sent.
func OfList(ctx context.Context, req Request, list *bind.Page) (Page, error) {
	others, err := encodeOthers(req, list)
	if list.Items.IsIterator && req.Cursor.Skip > MaxSkip {
		err = ErrTooFar
	}
	if err != nil {
		// An iterator must run all the same, since it may be what closes the rows or the file that the function opened.
		_ = list.Items.Each(ctx, 0, func(any) bool { return false })
		return Page{}, err
	}
	b := newBuilder(req, itemsStart, ",", len("]")+len(others)+len(cursorStart)+len(`"}`))
	b.limit = limitOf(list.Limit)
	following := Cursor{Tie: req.Cursor.Tie, After: afterText(list.Next)}
	if following.After != "" {
		b.minCursorSize = following.size()
	}

	var whole, sent []byte
	var encodeErr error
	err = list.Items.Each(ctx, b.position, func(item any) bool {
		if b.isFull() {
			return false
		}
		whole, encodeErr = req.Encode(whole[:0], item, list.Write)
		if list.WriteSent == nil || encodeErr != nil {
			return encodeErr == nil && b.add(whole, whole)
		}
		sent, encodeErr = req.Encode(sent[:0], item, list.WriteSent)
		return encodeErr == nil && b.add(whole, sent)
	})
	switch {
	case err != nil:
		return Page{}, &IteratorError{err}
	case encodeErr != nil:
		return Page{}, fmt.Errorf("in item %d of the list, %w", b.position+1, encodeErr)
	case b.position > 0 && following.After != "" && following.After == req.Cursor.After:
		return Page{}, errRepeats
	}

	page, err := b.finish()
	if !b.hasMore && following.After != "" {
		page.Next = following.String()
	}
	page.Data = append(append(page.Data, ']'), others...)
	if page.Next != "" {
		page.Data = append(page.Data, cursorStart+page.Next+`"`...)
	}
	page.Data = append(page.Data, '}')
	return page, err
}

// encodeOthers returns the members that stand beside the items, with a comma before each.
func encodeOthers(req Request, list *bind.Page) ([]byte, error) {
	if list.Others == nil {
		return nil, nil
	}
	object, err := req.Encode(nil, list.Results, list.Others)
	if err != nil || string(object) == "{}" {
		return nil, err
	}
	object[0] = ','
	return object[:len(object)-1], nil
}

// limitOf reads [bind.Page.Limit].
func limitOf(pointer any) int {
	v := reflect.ValueOf(pointer)
	for v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	switch {
	case v.CanInt() && v.Int() > 0:
		return int(min(v.Int(), math.MaxInt))
	case v.CanUint() && v.Uint() > 0:
		return int(min(v.Uint(), math.MaxInt))
	}
	return math.MaxInt
}

// Continuation returns the last line of a page of text that is not the last, with the newline before it.
func Continuation(tool, cursor string) string {
	return "\n[More follows. Call " + tool + ` again with the same arguments and "cursor": "` + cursor + `".]`
}

// OfText returns a page of text. Its items are the lines, and the parts of a line that is too long for a page.
func OfText(req Request, text string) (Page, error) {
	b := newBuilder(req, "", "", len(Continuation(req.Tool, "")))
	longestCursor := Cursor{Skip: math.MaxInt32, Run: math.MaxInt32}.size()
	longestPart := max(req.Budget-b.suffixSize-longestCursor, utf8.UTFMax)
	var item []byte
	for skip := b.position; text != ""; skip-- {
		part := firstPart(text, longestPart)
		isValid := utf8.ValidString(part)
		if !isValid { // each stray byte is sent as U+FFFD, which takes three
			part = firstPart(text, max(longestPart/utf8.RuneLen(utf8.RuneError), utf8.UTFMax))
		}
		text = text[len(part):]
		if skip > 0 {
			continue
		}
		if !isValid {
			part = string([]rune(part))
		}
		item = append(item[:0], part...)
		if !b.add(item, item) {
			break
		}
	}
	page, err := b.finish()
	if page.Next != "" {
		page.Data = append(page.Data, Continuation(req.Tool, page.Next)...)
	}
	return page, err
}

// firstPart returns the first line with its newline, or as many of its characters as fit in size bytes.
func firstPart(text string, size int) string {
	if i := strings.IndexByte(text[:min(size, len(text))], '\n'); i >= 0 {
		return text[:i+1]
	}
	if len(text) <= size {
		return text
	}
	for end := size; end > size-utf8.UTFMax; end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:size] // it is not UTF-8
}

// builder is given the items in turn. It checks the last few that were sent
// before against the cursor, and then collects items until the page is full.
type builder struct {
	start Cursor

	budget, limit int
	separator     string
	suffixSize    int // of all that follows the items, apart from the cursor itself
	minCursorSize int

	position int // the index of the next item that add is to get
	data     []byte
	last     []byte // the last item taken or checked, whole
	run      int    // as in a Cursor

	hasMore, hasChanged bool
}

func newBuilder(req Request, prefix, separator string, suffixSize int) *builder {
	return &builder{
		start: req.Cursor, budget: req.Budget, limit: math.MaxInt, separator: separator, suffixSize: suffixSize,
		position: max(req.Cursor.Skip-req.Cursor.Run-1, 0), // the item before the run shows where it began
		data:     append(make([]byte, 0, 4096), prefix...),
	}
}

// isFull is called when there is another item. It reports whether the page has reached its limit.
func (b *builder) isFull() bool {
	b.hasMore = b.position-b.start.Skip >= b.limit
	return b.hasMore
}

// add takes an item, both whole and as it is to be sent, and reports whether it wants another.
func (b *builder) add(whole, sent []byte) bool {
	run := 1
	if b.run > 0 && bytes.Equal(whole, b.last) {
		run += b.run
	}
	switch taken := b.position - b.start.Skip; {
	case taken < 0 && taken > -b.start.Run && run == 1, // the run of equal items is broken
		taken == -1 && (run != b.start.Run || digestOf(whole) != b.start.Last):
		b.hasChanged = true
		return false
	case taken < 0:
	case taken == 0:
		b.data = append(b.data, sent...)
	case b.fits(len(b.separator)+len(sent), run):
		b.data = append(append(b.data, b.separator...), sent...)
	default:
		b.hasMore = true
		return false
	}
	b.position, b.run, b.last = b.position+1, run, append(b.last[:0], whole...)
	return true
}

// fits reports whether the page could end after size more bytes, with the cursor that it would then need.
func (b *builder) fits(size, run int) bool {
	next := Cursor{After: b.start.After, Skip: b.position + 1, Run: run}
	return len(b.data)+size+b.suffixSize+max(next.size(), b.minCursorSize) <= b.budget
}

// finish returns the items, and the cursor for those that the page had no room for.
func (b *builder) finish() (Page, error) {
	if b.hasChanged || b.position < b.start.Skip {
		return Page{}, ErrChanged
	}
	page := Page{Data: b.data}
	if b.hasMore {
		page.Next = Cursor{Tie: b.start.Tie, After: b.start.After, Skip: b.position, Last: digestOf(b.last), Run: b.run}.String()
	}
	return page, nil
}
