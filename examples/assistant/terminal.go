package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/runtime/client"
)

// A terminal is where the user reads and types.
type terminal struct {
	in  *bufio.Reader
	out io.Writer
}

func newTerminal(in io.Reader, out io.Writer) *terminal {
	return &terminal{bufio.NewReader(in), out}
}

func (t *terminal) say(format string, args ...any) {
	fmt.Fprintln(t.out, printable(fmt.Sprintf(format, args...)))
}

// prompt returns the next line, which is empty at the end of input.
func (t *terminal) prompt(text string) string {
	fmt.Fprint(t.out, printable(text), " ")
	line, _ := t.in.ReadString('\n')
	return strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
}

func (t *terminal) confirm(question string) bool {
	reply := strings.ToLower(t.prompt(question + " [y/N]"))
	return reply == "y" || reply == "yes"
}

// answer asks the user, not the model, a server's question. It
// reads a line of text for each field of the form, and an empty one declines.
func (t *terminal) answer(_ context.Context, q client.Question) (any, error) {
	var form struct{ Properties map[string]json.RawMessage }
	if err := json.Unmarshal(q.Form, &form); err != nil {
		return nil, err
	}
	t.say("%s", q.Text)
	if len(form.Properties) == 0 && !t.confirm("Go on?") {
		return nil, client.ErrDeclined
	}
	filled := map[string]string{}
	for _, field := range slices.Sorted(maps.Keys(form.Properties)) {
		if filled[field] = t.prompt(field + ":"); filled[field] == "" {
			return nil, client.ErrDeclined
		}
	}
	return filled, nil
}

// printable replaces the characters with which a model or a server could control
// the terminal, and so disguise a call that awaits approval.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
