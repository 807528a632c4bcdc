// Package shop is a test service that has only tools. The other test services
// serve the same functions under other directives.
package shop

//go:generate go tool mcpgen

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"os/exec"
	goruntime "runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
)

// Args holds the arguments of most entries.
type Args struct {
	// Any words.
	Text string   `json:"text,omitempty"`
	N    int      `json:"n" jsonschema:"minimum=0,default=1"`
	List []string `json:"list,omitempty"`
}

// Reply is [Args] as a result, which has its text even when that is empty.
type Reply struct {
	Text string   `json:"text"`
	N    int      `json:"n"`
	List []string `json:"list,omitempty"`
}

// ErrSoldOut is an error that clients may see.
//
//mcp:error
var ErrSoldOut = errors.New("sold out")

// Secret is text that must never reach a client through an error.
const Secret = "postgres://admin:hunter2@db"

// Shop sells things.
//
//mcp:server shop
type Shop struct {
	runs atomic.Int64 // of the tools that ask questions
}

// Echo returns its arguments.
//
//mcp:tool
//mcp:hints readonly
func (*Shop) Echo(in Args) Reply { return Reply(in) }

// Update returns its arguments, but claims to be destructive.
//
//mcp:tool
//mcp:hints destructive
func (*Shop) Update(in Args) Reply { return Reply(in) }

// Repeat returns the text n times.
//
//mcp:tool
func (*Shop) Repeat(in Args) Reply { return Reply{Text: strings.Repeat(in.Text, in.N)} }

// Caller describes who is calling.
//
//mcp:tool
func (*Shop) Caller(ctx context.Context, _ Args) string {
	c := runtime.CallerFrom(ctx)
	return fmt.Sprintf("id=%s local=%t team=%s", c.ID, c.Local, c.Header.Get("Team"))
}

// Count reports progress n times, and logs before and after.
//
//mcp:tool
func (*Shop) Count(ctx context.Context, in Args) {
	runtime.Log(ctx, slog.LevelDebug, "starting")
	for i := range in.N {
		runtime.Progress(ctx, float64(i+1), float64(in.N), in.Text)
		runtime.Progress(ctx, float64(i), float64(in.N), "backwards")
	}
	runtime.Log(ctx, slog.LevelWarn, "counted", "n", in.N)
}

// Fail fails in the way that the text names.
//
//mcp:tool
func (*Shop) Fail(in Args) error {
	switch in.Text {
	case "panic":
		panic(Secret)
	case "exit":
		goruntime.Goexit()
	case "public":
		return fmt.Errorf("at %s: %w", Secret, ErrSoldOut)
	case "protocol":
		return &jsonrpc.Error{Code: 4711, Message: "as it is"}
	case "huge":
		return &jsonrpc.Error{Code: 4711, Message: strings.Repeat("x", in.N)}
	}
	return errors.New(Secret)
}

// Wait waits n milliseconds. It prints to standard error when it starts and if it is cancelled.
//
//mcp:tool
func (*Shop) Wait(ctx context.Context, in Args) (string, error) {
	fmt.Fprintln(os.Stderr, "wait started")
	runtime.Progress(ctx, 0, 0, "")
	select {
	case <-time.After(time.Duration(in.N) * time.Millisecond):
		return "waited", nil
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr, "wait cancelled")
		return "", ctx.Err()
	}
}

// Stubborn ignores its timeout until the listener at the address in text closes, then prints to standard error.
//
//mcp:tool
//mcp:timeout 50ms
func (*Shop) Stubborn(in Args) {
	if conn, err := net.Dial("tcp", in.Text); err == nil {
		_, _ = conn.Read(make([]byte, 1)) // nothing is sent, so this ends with an error
		conn.Close()
	}
	fmt.Fprintln(os.Stderr, "stubborn returned")
}

var earlyStdout = os.Stdout

// Print writes to standard output in several ways, and runs the command in the
// list with this process's standard input and output.
//
//mcp:tool
func (*Shop) Print(ctx context.Context, in Args) error {
	fmt.Println("from Println")
	fmt.Fprintln(earlyStdout, "from a saved file")
	child := exec.CommandContext(ctx, in.List[0], in.List[1:]...)
	child.Stdin, child.Stdout = os.Stdin, os.Stdout
	return child.Run()
}

var sharedResult = &mcp.CallToolResult{Meta: mcp.Meta{"k": 1}, StructuredContent: map[string]int{"a": 1}}

// Result returns the whole result that the text names, or nil.
//
//mcp:tool
func (*Shop) Result(in Args) *mcp.CallToolResult {
	switch in.Text {
	case "shared":
		return sharedResult
	case "own NaN":
		return &mcp.CallToolResult{StructuredContent: map[string]float64{"a": math.NaN()}}
	}
	return nil
}

// Blocks returns the content blocks that the text names, or none.
//
//mcp:tool
func (*Shop) Blocks(in Args) []mcp.Content {
	switch in.Text {
	case "image":
		return []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: []byte("png")}}
	case "nil block":
		return []mcp.Content{&mcp.TextContent{}, nil}
	}
	return nil
}

// Quote is a result that may be impossible to encode.
type Quote struct {
	Price float64  `json:"price"`
	Note  *panicky `json:"note,omitempty"`
}

type panicky struct{}

func (panicky) MarshalText() ([]byte, error) { panic(Secret) }

// Quote returns a price that is NaN or, for the text "panic", a value that panics when it is encoded.
//
//mcp:tool
func (*Shop) Quote(in Args) Quote {
	if in.Text == "panic" {
		return Quote{Note: new(panicky)}
	}
	return Quote{Price: math.NaN()}
}

// Wrapped returns a slice, which is sent inside an object.
//
//mcp:tool
func (*Shop) Wrapped(_ Args) []int64 { return []int64{math.MaxInt64} }
