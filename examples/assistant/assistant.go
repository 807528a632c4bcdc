package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go"
)

// maxTurns ends a conversation in which the model never stops calling tools.
const maxTurns = 20

// An assistant connects a user, a model and some MCP servers.
type assistant struct {
	claude anthropic.Client
	model  anthropic.Model
	user   *terminal
}

// run starts the servers, and has the model answer a question with their tools.
func (a *assistant) run(ctx context.Context, question string, servers []server) (string, error) {
	box := openToolbox(ctx, a.user, servers)
	defer box.close()
	if len(box.tools) == 0 {
		return "", errors.New("no server offers a tool")
	}

	request := anthropic.MessageNewParams{
		Model:     a.model,
		MaxTokens: 8192,
		System:    []anthropic.TextBlockParam{{Text: time.Now().Format("Today is Monday, 2006-01-02.") + box.instructions}},
		Tools:     box.offers,
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))},
	}
	for range maxTurns {
		reply, err := a.claude.Messages.New(ctx, request)
		if err != nil {
			return "", err
		}
		switch reply.StopReason {
		case anthropic.StopReasonEndTurn:
			return textOf(reply), nil
		case anthropic.StopReasonToolUse:
			request.Messages = append(request.Messages, reply.ToParam(), callTools(ctx, box, reply))
		default: // A reply that was cut short may hold half a call.
			return "", fmt.Errorf("the model stopped before it had an answer (%s)", reply.StopReason)
		}
	}
	return "", fmt.Errorf("the model had no answer after %d turns", maxTurns)
}

// callTools makes the calls in a reply. Errors are sent to the model like
// results, because it can often act on them, for example by fixing its arguments.
func callTools(ctx context.Context, box *toolbox, reply *anthropic.Message) anthropic.MessageParam {
	var results []anthropic.ContentBlockParamUnion
	for _, block := range reply.Content {
		if use, ok := block.AsAny().(anthropic.ToolUseBlock); ok {
			text, err := box.call(ctx, use.Name, use.Input)
			if err != nil {
				text = err.Error()
			}
			results = append(results, anthropic.NewToolResultBlock(use.ID, text, err != nil))
		}
	}
	return anthropic.NewUserMessage(results...)
}

func textOf(reply *anthropic.Message) string {
	var text strings.Builder
	for _, block := range reply.Content {
		text.WriteString(block.Text)
	}
	return text.String()
}
