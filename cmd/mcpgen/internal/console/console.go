// Package console shows a server's progress and log messages, and asks its questions, at the terminal.
package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mattn/go-isatty"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Console is the terminal during a request. It is safe for concurrent use.
type Console struct {
	// lines starts reading only when first called, because stdin may be meant for another program.
	lines       func() <-chan string
	interactive bool       // stdin is a terminal
	asking      sync.Mutex // held for the whole of a question

	mu      sync.Mutex
	out     io.Writer
	redraws bool // out is a terminal
	drawn   int  // the width of the progress line that is showing
	err     error
}

// New returns a console that reads answers from in and writes to out.
func New(in io.Reader, out io.Writer) *Console {
	return &Console{out: out, interactive: IsTerminal(in), redraws: IsTerminal(out), lines: sync.OnceValue(func() <-chan string {
		lines := make(chan string)
		go func() {
			defer close(lines)
			scanner := bufio.NewScanner(in)
			for scanner.Buffer(nil, maxAnswer); scanner.Scan(); {
				lines <- strings.TrimPrefix(scanner.Text(), "\ufeff")
			}
		}()
		return lines
	})}
}

const maxAnswer = 16 << 20

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && (isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd()))
}

// Write prints p in place of the progress line.
func (c *Console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	return c.out.Write(p)
}

// ClearProgress erases the progress line.
func (c *Console) ClearProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
}

// erase overwrites the progress line with spaces, because not every console supports escape sequences.
func (c *Console) erase() {
	if c.drawn > 0 {
		fmt.Fprintf(c.out, "\r%*s\r", c.drawn, "")
	}
	c.drawn = 0
}

// The progress line must not wrap, or it could not be erased.
const (
	barWidth  = 20
	lineWidth = 76
)

// Progress shows a step. At a terminal it redraws one line, and elsewhere it prints a line for each step.
func (c *Console) Progress(_ context.Context, step client.Progress) {
	line := fmt.Sprintf("[%g]", step.Done)
	if step.Total > 0 {
		part := min(max(step.Done/step.Total, 0), 1)
		line = fmt.Sprintf("[%-*s] %3d%%", barWidth, strings.Repeat("#", int(part*barWidth)), int(part*100))
	}
	line = strings.TrimSpace(line + " " + strings.ReplaceAll(display.Line(step.Message), "\t", " "))

	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.redraws {
		fmt.Fprintln(c.out, line)
		return
	}
	c.erase()
	for i, r := range line {
		if c.drawn+2 > lineWidth {
			line = line[:i]
			break
		}
		c.drawn += min(utf8.RuneLen(r), 2) // any character beyond ASCII may be wide
	}
	fmt.Fprint(c.out, line)
}

// Log prints one of the server's log messages.
func (c *Console) Log(message client.LogMessage) {
	data, _ := jsonschema.Parse(message.Data)
	words := []string{message.Level + ":"}
	if message.Logger != "" {
		words = append(words, message.Logger+":")
	}
	switch text := data.Get("msg"); {
	case data.Type == jsonschema.String:
		words = append(words, data.Text)
	case text.Type == jsonschema.String: // a record of log/slog
		words = append(words, text.Text)
		for _, m := range data.Members {
			if m.Key != "msg" {
				words = append(words, m.Key+"="+m.Value.JSON())
			}
		}
	default:
		words = append(words, data.JSON())
	}
	fmt.Fprintln(c, display.Line(strings.Join(words, " ")))
}
