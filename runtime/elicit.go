package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
)

// formNumbers is the [codec.Client] of a form's content. The SDK has read its
// numbers as float64, so they are rounded even if the client keeps every digit.
type formNumbers struct{}

func (formNumbers) RoundsIntegers() bool { return true }

func showsForms(c *mcp.ClientCapabilities) bool {
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// lacks returns the capabilities that requests need and the client has not
// declared, in their wire shape.
func lacks(c *mcp.ClientCapabilities, requests mcp.InputRequestMap) map[string]json.RawMessage {
	if c == nil {
		c = new(mcp.ClientCapabilities)
	}
	lacking := map[string]json.RawMessage{}
	need := func(has bool, capability, detail string) {
		if !has {
			lacking[capability] = json.RawMessage(detail)
		}
	}
	for _, request := range requests {
		switch request := request.(type) {
		case *mcp.ElicitParams:
			if request.Mode == "url" || request.Mode == "" && request.URL != "" {
				need(c.Elicitation != nil && c.Elicitation.URL != nil, "elicitation", `{"url":{}}`)
			} else {
				need(showsForms(c), "elicitation", `{"form":{}}`)
			}
		case *mcp.ListRootsParams: //nolint:staticcheck // deprecated, and still in the protocol
			need(c.RootsV2 != nil, "roots", "{}") //nolint:staticcheck // likewise
		default:
			need(c.Sampling != nil, "sampling", "{}") //nolint:staticcheck // likewise
		}
	}
	return lacking
}

// cannotAsk returns the reply to a call that needs capabilities which the client lacks.
// With hasCode, that is the error which revision 2026-07-28 defines for this.
func cannotAsk(e *entry, lacking map[string]json.RawMessage, hasCode bool) *reply {
	text := fmt.Sprintf("%s did not go ahead: it needs an answer that this client cannot ask for (no %s).",
		e.Name, strings.Join(slices.Sorted(maps.Keys(lacking)), ", no "))
	if !hasCode {
		return failed("%s", text)
	}
	data, _ := json.Marshal(map[string]any{"requiredCapabilities": lacking}) // the values are JSON literals, so this cannot fail
	return refused(OutcomeFailed, &jsonrpc.Error{Code: mcp.CodeMissingRequiredClientCapabilities, Message: text, Data: data})
}

// askOlderClient sends input requests to a client from before 2026-07-28, which
// cannot repeat a call with its answers. It sends one at a time, since the client
// may have only one dialog. On success it keeps the responses and returns nil.
func (k *call) askOlderClient(ctx context.Context, requests mcp.InputRequestMap) *reply {
	e, session := k.entry, k.client.session()
	if session == nil {
		return k.interruption(ctx) // the connection has closed
	}
	ctx, cancel := context.WithTimeout(ctx, k.config.answerTimeout)
	defer cancel()
	position := func(key string) int {
		return slices.IndexFunc(e.questions, func(q question) bool { return q.Key == key })
	}
	keys := slices.Sorted(maps.Keys(requests))
	slices.SortStableFunc(keys, func(a, b string) int { return position(a) - position(b) })

	responses := mcp.InputResponseMap{}
	for _, key := range keys {
		response, err := send(ctx, session, requests[key])
		switch {
		case errors.Is(err, transport.ErrShutdown):
			return failed("%s did not go ahead: the server shut down while waiting for an answer.", e.Name)
		case errors.Is(err, context.DeadlineExceeded):
			return failed("%s did not go ahead: no answer came within %v.", e.Name, k.config.answerTimeout)
		case err != nil:
			return failed("%s did not go ahead: the client gave no valid answer.", e.Name) // err may quote the answer
		}
		responses[key] = response
		if form, ok := response.(*mcp.ElicitResult); ok && position(key) >= 0 && e.questions[position(key)].whyNotRun(form) != "" {
			break // the function will not run, so skip the other questions
		}
	}
	k.conversation().responses = responses
	return nil
}

// abandonQuestions is SDK middleware that stops waiting for a client's answer when shutdown begins.
func abandonQuestions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		r := transport.From(ctx)
		if r == nil || strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, req)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(r.Closing(), cancel)()
		res, err := next(ctx, method, req)
		if err != nil && r.Closing().Err() != nil {
			err = transport.ErrShutdown
		}
		return res, err
	}
}

// send returns a response of the type that a client of 2026-07-28 would give.
//
//nolint:staticcheck // sampling and roots are deprecated, and still in the protocol
func send(ctx context.Context, session *mcp.ServerSession, request mcp.InputRequest) (mcp.InputResponse, error) {
	switch request := request.(type) {
	case *mcp.ElicitParams:
		return session.Elicit(ctx, request)
	case *mcp.ListRootsParams:
		return session.ListRoots(ctx, request)
	}
	var sampling mcp.CreateMessageWithToolsParams // a superset of the other kind
	data, err := json.Marshal(request)
	if err == nil {
		err = json.Unmarshal(data, &sampling)
	}
	if err != nil {
		return nil, err
	}
	return session.CreateMessageWithTools(ctx, &sampling)
}
