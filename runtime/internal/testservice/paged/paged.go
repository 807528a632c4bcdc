// Package paged is a test service whose tools send their results a page at a time.
//
//mcp:client pagedclient
package paged

//go:generate go tool mcpgen

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"
)

// Row is an item of the lists.
type Row struct {
	ID   int    `json:"id"`
	Note string `json:"note,omitempty"`
}

// Query has arguments for a cursor to be tied to. It does not change the lists.
type Query struct {
	Status string          `json:"status" jsonschema:"default=open"`
	Year   int             `json:"year,omitempty"`
	Tags   []string        `json:"tags,omitempty"`
	Flags  map[string]bool `json:"flags,omitempty"`
	Until  time.Time       `json:"until,omitzero"`
}

// Validate makes two equal calls differ in their Go values.
func (q *Query) Validate() error {
	if q.Until.IsZero() {
		q.Until = time.Now()
	}
	return nil
}

// Source holds what the tools return. A test may change it between calls.
type Source struct {
	Rows []Row
	Text string
	// Batch is how many rows Remote returns at a time.
	Batch int
	// Stream makes the iterator of Streamed. If it is nil, that yields Rows.
	Stream func(context.Context) iter.Seq2[Row, error]
}

// Sliced returns a slice and its length.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func (s *Source) Sliced(Query) (rows []Row, total int) { return s.Rows, len(s.Rows) }

// Reusing yields one variable again and again.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func (s *Source) Reusing() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		var row Row
		for _, row = range s.Rows {
			if !yield(&row) {
				return
			}
		}
	}
}

// Streamed returns an iterator that may fail.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func (s *Source) Streamed(ctx context.Context) iter.Seq2[Row, error] {
	if s.Stream != nil {
		return s.Stream(ctx)
	}
	return func(yield func(Row, error) bool) {
		slices.Values(s.Rows)(func(row Row) bool { return yield(row, nil) })
	}
}

// Remote has a cursor of its own.
//
//mcp:tool
//mcp:hints readonly
//mcp:page offset
func (s *Source) Remote(offset uint16) (rows []Row, next uint16) {
	rows = s.Rows[min(int(offset), len(s.Rows)):]
	if len(rows) <= s.Batch {
		return rows, 0
	}
	return rows[:s.Batch], offset + uint16(s.Batch)
}

// Numbered has a cursor of its own that counts pages of limit rows.
//
//mcp:tool
//mcp:hints readonly
//mcp:page number
func (s *Source) Numbered(limit, number int) (rows []Row, next int) {
	rows = s.Rows[min(number*limit, len(s.Rows)):]
	if len(rows) <= limit {
		return rows, 0
	}
	return rows[:limit], number + 1
}

// Stuck has a cursor of its own that never moves.
//
//mcp:tool
//mcp:hints readonly
//mcp:page after
func (s *Source) Stuck(after string) (rows []Row, next string) { return s.Rows, cmp.Or(after, "same") }

// Limited has a limit of its own.
//
//mcp:tool
//mcp:hints readonly
//mcp:param limit default=3
//mcp:page
//mcp:allow own-limit
//mcp:output text
func (s *Source) Limited(limit int) []Row { return s.Rows } //nolint:revive // the parameter names the argument

// Document returns text.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func (s *Source) Document() string { return s.Text }

// Whole is not paged.
//
//mcp:tool
//mcp:hints readonly
func (s *Source) Whole() []Row { return s.Rows }
