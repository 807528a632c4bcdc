package console

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/client"
)

// The command's scripts cover pipes. These tests cover what differs at a terminal.

func terminal(in io.Reader) (*Console, *strings.Builder) {
	out := new(strings.Builder)
	c := New(in, out)
	c.interactive, c.redraws = true, true
	return c, out
}

func TestBadAnswerIsAskedForAgain(t *testing.T) {
	c, out := terminal(strings.NewReader("\nmany\n1e9999999\n9007199254740993\nc\nB\n"))
	answer, err := c.Ask(t.Context(), client.Question{Text: "Which?", Form: []byte(`{"type":"object","required":["id"],"properties":{
		"id":{"type":"integer"},"size":{"type":"string","oneOf":[{"const":"a","title":"Small"},{"const":"b","title":"Large"}]}}}`)})
	if got, _ := answer.(json.RawMessage); err != nil || string(got) != `{"id":9007199254740993,"size":"b"}` {
		t.Errorf("got %s, %v", got, err)
	}
	for _, want := range []string{"is required", "expected integer", "too many digits", "b: Large"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestInterruptEndsAQuestion(t *testing.T) {
	silence, keyboard := io.Pipe()
	defer keyboard.Close()
	c, _ := terminal(silence)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Ask(ctx, client.Question{Text: "Sure?"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

func TestProgressKeepsToOneLine(t *testing.T) {
	c, out := terminal(nil)
	c.Progress(t.Context(), client.Progress{Done: 7, Message: "a\nb"})
	c.Log(client.LogMessage{Level: "info", Data: []byte(`"hello"`)})
	if want := "[7] a\\nb\r        \rinfo: hello\n"; out.String() != want {
		t.Errorf("got %q, want %q", out, want)
	}
	out.Reset()
	c.Progress(t.Context(), client.Progress{Done: 5, Total: 4, Message: strings.Repeat("本", 99)})
	if want := "[####################] 100% " + strings.Repeat("本", 24); out.String() != want {
		t.Errorf("got %q, want %q", out, want)
	}
}
