package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/internal/exact"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// Result is what a tool returned, which may be an error result.
type Result struct{ *mcp.CallToolResult }

// Structured returns the structured content as the server wrote it, or nil.
func (r Result) Structured() json.RawMessage {
	raw, _ := r.StructuredContent.(json.RawMessage)
	return raw
}

// Text returns the text blocks, joined by newlines.
func (r Result) Text() string {
	var texts []string
	for _, block := range r.Content {
		if block, ok := block.(*mcp.TextContent); ok {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Err returns an error result as an [*ArgumentError] or a [*ToolError], and nil for any other.
func (r Result) Err() error {
	if !r.IsError {
		return nil
	}
	problems, _ := json.Marshal(r.Meta["mcpgen/problems"]) // It came from JSON, so it cannot fail.
	return withProblems(&ToolError{r}, problems)
}

// Call calls a tool with a JSON object of arguments; nil stands for none.
// An error result is not returned as an error: see [Result.Err], or the function [Call].
//
// If the server runs the call as a task, Call waits for the task to end, and
// cancels it if ctx ends first.
func (c *Client) Call(ctx context.Context, tool string, arguments json.RawMessage) (Result, error) {
	repeatable := sync.OnceValue(func() bool {
		tools, _ := c.Tools(ctx) // Without the list, no tool is known to be safe to repeat.
		return slices.ContainsFunc(tools, func(t Tool) bool {
			return t.Name == tool && t.Annotations != nil && (t.Annotations.ReadOnlyHint || t.Annotations.IdempotentHint)
		})
	})
	result, reply, err := sendAnswering(ctx, c, retryPolicy{repeatable: repeatable}, func(ctx context.Context, s *mcp.ClientSession, r round) (*mcp.CallToolResult, error) {
		params := &mcp.CallToolParams{Meta: r.meta, Name: tool, InputResponses: r.answers, RequestState: r.state}
		if arguments != nil {
			params.Arguments = arguments
		}
		return s.CallTool(ctx, params)
	})
	if err != nil {
		return Result{}, err
	}
	task, err := taskwire.Started(reply)
	if task != nil {
		result, err = c.followTask(ctx, task)
	}
	return Result{result}, err
}

// Read returns the contents of a resource.
func (c *Client) Read(ctx context.Context, uri string) (*mcp.ReadResourceResult, error) {
	result, _, err := sendAnswering(ctx, c, retryPolicy{}, func(ctx context.Context, s *mcp.ClientSession, r round) (*mcp.ReadResourceResult, error) {
		result, err := s.ReadResource(ctx, &mcp.ReadResourceParams{Meta: r.meta, URI: uri, InputResponses: r.answers, RequestState: r.state})
		if err == nil && slices.Contains(result.Contents, nil) {
			err = errNullEntry
		}
		return result, err
	})
	return result, err
}

// Prompt returns a prompt's messages.
func (c *Client) Prompt(ctx context.Context, name string, arguments map[string]string) (*mcp.GetPromptResult, error) {
	result, _, err := sendAnswering(ctx, c, retryPolicy{}, func(ctx context.Context, s *mcp.ClientSession, r round) (*mcp.GetPromptResult, error) {
		result, err := s.GetPrompt(ctx, &mcp.GetPromptParams{Meta: r.meta, Name: name, Arguments: arguments, InputResponses: r.answers, RequestState: r.state})
		if err == nil && slices.Contains(result.Messages, nil) {
			err = errNullEntry
		}
		return result, err
	})
	return result, err
}

var errNullEntry = errors.New("it has null in a list")

// maxRounds stops a server that would ask forever.
const maxRounds = 32

// round holds what one round of a request sends besides its arguments.
type round struct {
	meta    mcp.Meta
	answers mcp.InputResponseMap
	state   string
}

// sendAnswering makes a request, and repeats it with answers for as long as the
// server has questions. Each round is retried separately, so the user is never
// asked twice. It returns the last result both decoded and as the server wrote it.
func sendAnswering[R interface{ NeedsInput() bool }](ctx context.Context, c *Client, policy retryPolicy,
	request func(context.Context, *mcp.ClientSession, round) (R, error),
) (none R, _ json.RawMessage, _ error) {
	r := round{meta: mcp.Meta{}}
	if c.progress != nil {
		token := strconv.FormatInt(c.lastProgressToken.Add(1), 10)
		r.meta["progressToken"] = token
		c.progressContexts.Store(token, ctx)
		defer c.progressContexts.Delete(token)
	}
	for range maxRounds {
		var result R
		reply, err := c.send(ctx, policy, func(ctx context.Context, s *mcp.ClientSession) (err error) {
			if c.log != nil && s.InitializeResult().ProtocolVersion >= firstStatelessRevision {
				r.meta[mcp.MetaKeyLogLevel] = c.logLevel //nolint:staticcheck // Logging is deprecated, but still in the protocol.
			}
			if s.InitializeResult().ProtocolVersion < firstStatelessRevision {
				r.meta[exact.Capability] = true
			}
			result, err = request(ctx, s, r)
			return err
		})
		if err != nil {
			return none, nil, withProblemsFromData(err)
		}
		if !result.NeedsInput() {
			return result, reply, nil
		}
		var asked struct {
			RequestState  string
			InputRequests map[string]json.RawMessage
		}
		if err := json.Unmarshal(reply, &asked); err != nil {
			return none, nil, err
		}
		r.state = asked.RequestState
		if r.answers, err = c.answerAll(ctx, asked.InputRequests); err != nil {
			return none, nil, err
		}
	}
	return none, nil, fmt.Errorf("the server still wants more input after %d rounds", maxRounds)
}
