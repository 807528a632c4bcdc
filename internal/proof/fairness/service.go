// Package fairness tests that greedy callers can neither starve another caller
// nor exhaust a server's memory. This file is the service that they call.
//
// The tests run the server as a child process with default options:
//
//	go test ./internal/proof/fairness
//	go test ./internal/proof/fairness -v -timeout 30m -args -long
//
// Under .ci/replicas/run they also keep tasks in PostgreSQL.
//
//mcp:server fairness
package fairness

//go:generate go tool mcpgen

import (
	"context"
	"fmt"
	goruntime "runtime"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

// Service has functions that a caller can make as slow or as large as it likes.
type Service struct {
	// Due is closed when the late reports are to finish, all at once.
	Due chan struct{}
	// Over is closed when every other slow function is to return.
	Over chan struct{}
	// Archive returns the text of the late reports, which is always the same string.
	Archive func() string
}

// Load is whatever a caller wants the server to decode and keep.
type Load struct {
	Text  string `json:"text,omitempty"`
	Rows  []Row  `json:"rows,omitempty"`
	Pairs []Pair `json:"pairs,omitempty"`
}

func (l Load) size() int { return len(l.Text) + len(l.Rows) + len(l.Pairs) }

// Row takes two bytes in JSON and 320 in memory.
type Row struct {
	A string `json:"a,omitempty"`
	B string `json:"b,omitempty"`
	C string `json:"c,omitempty"`
	D string `json:"d,omitempty"`
	E string `json:"e,omitempty"`
	F string `json:"f,omitempty"`
	G string `json:"g,omitempty"`
	H string `json:"h,omitempty"`
	I string `json:"i,omitempty"`
	J string `json:"j,omitempty"`
	K string `json:"k,omitempty"`
	L string `json:"l,omitempty"`
	M string `json:"m,omitempty"`
	N string `json:"n,omitempty"`
	O string `json:"o,omitempty"`
	P string `json:"p,omitempty"`
	Q string `json:"q,omitempty"`
	R string `json:"r,omitempty"`
	S string `json:"s,omitempty"`
	T string `json:"t,omitempty"`
}

// Pair has required fields, so an empty one fails the call.
type Pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Node is a union that contains itself.
//
//mcp:union kind
type Node interface{ depth() int }

// Branch is a node with another below it.
type Branch struct {
	Child Node `json:"child"`
}

// Leaf is the last node.
type Leaf struct {
	Text string `json:"text"`
}

func (b Branch) depth() int { return 1 + b.Child.depth() }
func (Leaf) depth() int     { return 0 }

// Order asks for a report.
type Order struct {
	Size int `json:"size" jsonschema:"minimum=0"`
}

// Document is a report.
type Document struct {
	Text string `json:"text"`
}

// Measure returns the size of its arguments.
//
//mcp:tool
//mcp:hints readonly
func (*Service) Measure(in Load) int { return in.size() }

// Keep holds on to its arguments until it is cancelled.
//
//mcp:tool
//mcp:hints readonly
func (s *Service) Keep(ctx context.Context, in Load) (int, error) {
	select {
	case <-s.Over:
	case <-ctx.Done():
	}
	goruntime.KeepAlive(in)
	return in.size(), ctx.Err()
}

// Ignore goes on past its timeout.
//
//mcp:tool
//mcp:hints readonly
//mcp:timeout 100ms
func (s *Service) Ignore(in Load) int {
	<-s.Over
	goruntime.KeepAlive(in)
	return in.size()
}

// Climb returns the depth of a tree.
//
//mcp:tool
//mcp:hints readonly
//mcp:allow recursion
func (*Service) Climb(tree Branch) int { return tree.depth() }

// Report returns a text of the given size.
//
//mcp:tool
//mcp:hints readonly
func (*Service) Report(in Order) Document { return Document{strings.Repeat("x", in.Size)} }

// LateReport returns a text that the service has in memory, once the reports are
// due. Nothing could stop hundreds of functions from each allocating one at that moment.
//
//mcp:tool
//mcp:hints readonly
func (s *Service) LateReport(ctx context.Context, in Order) (Document, error) {
	select {
	case <-s.Due:
		return Document{s.Archive()[:in.Size]}, nil
	case <-ctx.Done():
		return Document{}, ctx.Err()
	}
}

// Narrate sends a hundred progress reports of the given size.
//
//mcp:tool
//mcp:hints readonly
func (*Service) Narrate(ctx context.Context, in Order) {
	for i := range 100 {
		runtime.Progress(ctx, float64(i+1), 100, strings.Repeat("x", in.Size))
	}
}

// Erase runs once the user has confirmed it.
//
//mcp:tool
//mcp:hints destructive
//mcp:ask "Erase it?"
func (*Service) Erase(in Load) int { return in.size() }

// Note is a resource to subscribe to.
//
//mcp:resource notes://all/{name}
func (*Service) Note(name string) string {
	return fmt.Sprint("a note with a name of ", len(name), " bytes")
}

// Edit tells the subscribers of a note that it has changed.
//
//mcp:tool
//mcp:hints additive
func (*Service) Edit(ctx context.Context, name string) {
	runtime.ResourceChanged(ctx, "notes://all/"+name)
}

// KeepTask is Keep as a task.
//
//mcp:tool
//mcp:hints readonly
//mcp:task
func (s *Service) KeepTask(ctx context.Context, in Load) (int, error) { return s.Keep(ctx, in) }

// ReportTask is Report as a task.
//
//mcp:tool
//mcp:hints readonly
//mcp:task
func (s *Service) ReportTask(in Order) Document { return s.Report(in) }

// LateReportTask is LateReport as a task.
//
//mcp:tool
//mcp:hints readonly
//mcp:task
func (s *Service) LateReportTask(ctx context.Context, in Order) (Document, error) {
	return s.LateReport(ctx, in)
}
