package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"github.com/mcpgen/mcpgen/runtime/client"
)

var errRefused = errors.New("the user did not allow this call, so it was not made")

// A server is a program that speaks MCP on stdio.
type server struct {
	name string
	cmd  *exec.Cmd
}

// A toolbox holds the tools of several servers, each as SERVER__TOOL.
type toolbox struct {
	user    *terminal
	clients []*client.Client
	tools   map[string]tool

	// What the model is told.
	offers       []anthropic.ToolUnionParam
	instructions string
}

type tool struct {
	client.Tool
	server *client.Client
}

// openToolbox starts the servers, and skips any that fails to start.
func openToolbox(ctx context.Context, user *terminal, servers []server) *toolbox {
	box := &toolbox{user: user, tools: map[string]tool{}}
	for _, s := range servers {
		if err := box.add(ctx, s); err != nil {
			user.say("Going on without %s: %v", s.name, err)
		}
	}
	return box
}

func (b *toolbox) add(ctx context.Context, s server) error {
	// The servers do not need the model's credentials.
	s.cmd.Env = slices.DeleteFunc(s.cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_") })
	s.cmd.Stderr = os.Stderr
	c, err := client.Start(ctx, s.cmd, client.WithAnswers(b.user.answer))
	if err != nil {
		return err
	}
	b.clients = append(b.clients, c)

	tools, err := c.Tools(ctx)
	if err != nil {
		return err
	}
	for _, t := range tools {
		name := s.name + "__" + t.Name
		b.tools[name] = tool{t, c}
		b.offers = append(b.offers, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        name,
			Description: anthropic.String(t.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.Input()), // as the server wrote it
		}})
	}
	b.instructions += fmt.Sprintf("\n\nAbout the %s tools: %s", s.name, c.Server().Instructions)
	return nil
}

// call returns the text of a tool's result. A tool that may change something
// runs only if the user allows it.
func (b *toolbox) call(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
	t, ok := b.tools[name]
	if !ok {
		return "", fmt.Errorf("no tool is named %q", name)
	}
	b.user.say("> %s %s", name, arguments)
	// Read-only is the server's own claim, so rely on it only for servers that you trust.
	readOnly := t.Annotations != nil && t.Annotations.ReadOnlyHint
	if !readOnly && !b.user.confirm("Allow this call?") {
		return "", errRefused
	}
	text, err := client.Call[string](ctx, t.server, t.Name, arguments)
	if err != nil {
		b.user.say("%v", err)
		return "", err
	}
	return cmp.Or(text, "Done."), nil // The Messages API refuses empty text.
}

func (b *toolbox) close() {
	for _, c := range b.clients {
		c.Close()
	}
}
