package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
)

// programs is the folder that holds the binaries of the two servers.
var programs string

func TestMain(m *testing.M) {
	// The SDK's tracing reads its settings whatever options a client has.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ANTHROPIC_") {
			_ = os.Unsetenv(name)
		}
	}
	var err error
	if programs, err = os.MkdirTemp("", "assistant"); err != nil {
		log.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-o", programs, examples+"bookstore", examples+"tasks").CombinedOutput(); err != nil {
		os.RemoveAll(programs)
		log.Fatalf("%v\n%s", err, out)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

func example(t *testing.T, name string) server {
	cmd := exec.Command(filepath.Join(programs, name))
	cmd.Dir = t.TempDir()
	return server{name, cmd}
}

// A conversation is one run of the assistant, from the model's side.
type conversation struct {
	*fakeAPI
	t       *testing.T
	request anthropic.MessageNewParams // the request that awaits a reply

	ended  chan struct{} // The other fields may be read once this is closed.
	screen strings.Builder
	answer string
	err    error
}

// startConversation starts the assistant for a user who will type the given lines.
func startConversation(t *testing.T, question, typed string, servers ...server) *conversation {
	api, claude := newFakeAPI(t)
	c := &conversation{fakeAPI: api, t: t, ended: make(chan struct{})}
	a := &assistant{claude: claude, model: "stand-in", user: newTerminal(strings.NewReader(typed), &c.screen)}
	go func() {
		defer close(c.ended)
		c.answer, c.err = a.run(t.Context(), question, servers)
	}()
	t.Cleanup(func() { <-c.ended })
	c.awaitRequest()
	return c
}

func (c *conversation) awaitRequest() {
	c.t.Helper()
	select {
	case c.request = <-c.requests:
	case <-c.ended:
		c.t.Fatalf("the assistant ended early: %v\n%s", c.err, &c.screen)
	}
}

func toolUse(id, tool, arguments string) anthropic.ContentBlockParamUnion {
	return anthropic.NewToolUseBlock(id, json.RawMessage(arguments), tool)
}

// call has the model call a tool, and checks the result that it gets back.
func (c *conversation) call(tool, arguments string, wantError bool, want ...string) {
	c.t.Helper()
	id := fmt.Sprint("toolu_", len(c.request.Messages))
	c.replies <- reply{anthropic.StopReasonToolUse, []anthropic.ContentBlockParamUnion{anthropic.NewTextBlock("One moment."), toolUse(id, tool, arguments)}}
	c.awaitRequest()

	last := c.request.Messages[len(c.request.Messages)-2:]
	use, result := last[0].Content[1].OfToolUse, last[1].Content[0].OfToolResult
	if use.ID != id || result.ToolUseID != id || last[1].Role != anthropic.MessageParamRoleUser {
		c.t.Fatalf("%s is not followed by its result: %+v", id, last)
	}
	text := result.Content[0].OfText.Text
	if result.IsError.Value != wantError {
		c.t.Errorf("%s: is_error is %t, with %q", tool, result.IsError.Value, text)
	}
	wantAll(c.t, text, want...)
}

// end has the model give its answer, and returns what the user saw before it.
func (c *conversation) end(answer string) string {
	c.t.Helper()
	c.replies <- reply{anthropic.StopReasonEndTurn, []anthropic.ContentBlockParamUnion{anthropic.NewTextBlock(answer)}}
	<-c.ended
	if c.err != nil || c.answer != answer {
		c.t.Errorf("got %q and %v, want %q", c.answer, c.err, answer)
	}
	return c.screen.String()
}

// fail has the model give a reply after which the assistant must give up.
func (c *conversation) fail(last reply, want string) {
	c.t.Helper()
	c.replies <- last
	<-c.ended
	wantAll(c.t, fmt.Sprint(c.err), want)
}

func wantAll(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
