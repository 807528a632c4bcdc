package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/confirmation"
)

const methodElicit = "elicitation/create"

// Question is what a server asks the user.
type Question struct {
	// Key is the server's name for the question. An mcpgen server uses the name of
	// the parameter that takes the answer, after a prefix such as "1:" in a task.
	// Key is empty before revision 2026-07-28.
	Key  string `json:"-"`
	Text string `json:"message"`
	// Form is the JSON Schema of the answer, a flat object. It has no properties if the
	// question is a plain confirmation, and is otherwise as the server wrote it.
	Form json.RawMessage `json:"requestedSchema"`
}

// ErrDeclined is returned by the function given to [WithAnswers] to decline a question.
var ErrDeclined = errors.New("the user declined")

// answerAll answers a server's input requests one at a time, in order of key.
func (c *Client) answerAll(ctx context.Context, requests map[string]json.RawMessage) (mcp.InputResponseMap, error) {
	answers := mcp.InputResponseMap{}
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		var request struct {
			Method string
			Params json.RawMessage
		}
		err := json.Unmarshal(requests[key], &request)
		if err != nil || request.Method != methodElicit || c.answer == nil {
			return nil, fmt.Errorf("the server needs %.80q, which this client does not offer", request.Method)
		}
		if answers[key], err = c.ask(ctx, key, request.Params); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// answerElicitRequests answers servers older than 2026-07-28, which send each
// question as a request.
func (conn *connection) answerElicitRequests(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		params, ok := conn.questions.LoadAndDelete(req.GetID())
		if !ok {
			return next(ctx, method, req)
		}
		answer, err := conn.client.ask(ctx, "", params.(json.RawMessage))
		if err != nil {
			return nil, errors.New("the client could not get an answer") // The cause is private to the client.
		}
		return answer, nil
	}
}

// response is the reply to a question, in any revision.
type response interface {
	mcp.Result
	mcp.InputResponse
}

// acceptance is a response whose content is sent even if it is empty. The SDK's type
// would leave that out, and Python's servers then fail the call.
type acceptance struct {
	*mcp.ElicitResult
	Content map[string]any `json:"content"`
}

func (c *Client) ask(ctx context.Context, key string, params json.RawMessage) (response, error) {
	var q struct {
		Question
		Mode string
	}
	if err := json.Unmarshal(params, &q); err != nil || q.Mode != "" && q.Mode != "form" {
		return nil, errors.New("the server asked a question that is not a form")
	}
	q.Key = key
	content := map[string]any{}
	if confirmation.Is(q.Form) { // Its field is there only so that a host must show the question.
		q.Form, content[confirmation.Field] = json.RawMessage(`{"type":"object","properties":{}}`), true
	}
	ctx, cancel := c.whileOpen(ctx)
	defer cancel()
	answer, err := c.answer(ctx, q.Question)
	if errors.Is(err, ErrDeclined) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	if err != nil {
		return nil, err
	}
	fields, err := members(answer)
	if err != nil {
		return nil, fmt.Errorf("the answer: %w", err)
	}
	for name, value := range fields {
		content[name] = asChoice(value, wire.Member(wire.Member(q.Form, "properties"), name))
	}
	return acceptance{&mcp.ElicitResult{Action: "accept"}, content}, nil
}

// asChoice turns a number into a string if the field offers that string. A form's
// choices can only be strings, so that is how a server asks for one of several numbers.
func asChoice(value any, field []byte) any {
	number, isNumber := value.(json.Number)
	var choices []string
	if isNumber && json.Unmarshal(wire.Member(field, "enum"), &choices) == nil && slices.Contains(choices, number.String()) {
		return number.String()
	}
	return value
}
