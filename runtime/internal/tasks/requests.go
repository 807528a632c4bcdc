package tasks

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// Label is enough of an ID to find a task in a log, and too little to use it.
func Label(id string) string { return id[:min(len(id), 8)] }

// isID keeps text that cannot be an ID away from the store.
func isID(id string) bool {
	return id != "" && len(id) <= 64 && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// Create stores a task for the call that t describes. If its error is no
// *transport.Refusal, the store failed, and may have the task all the same.
func (e *Engine) Create(ctx context.Context, t taskstore.Task) (*taskwire.Result, error) {
	done, ok := e.turns.take(ctx, t.Account)
	defer done()
	if !ok {
		return nil, transport.ErrBusy
	}
	t.ID = rand.Text()
	if tool := e.Prepare(t.Tool); tool != nil {
		t.Timeout, t.Repeatable = tool.Timeout, tool.Repeatable
	}
	e.nextRound(&t)
	t.Created = t.Updated

	e.mu.Lock()
	busy := e.busy[t.Account] // the store does not count a cancelled function that goes on
	e.mu.Unlock()
	err := taskstore.ErrTooMany
	if busy < e.PerCaller {
		err = callStore(ctx, func(ctx context.Context) error { return e.Store.Create(ctx, t, e.PerCaller) })
	}
	switch {
	case errors.Is(err, taskstore.ErrTooMany):
		return nil, transport.TooOften(retryDelay, fmt.Sprintf("%s did not run: you have reached the limit of %d tasks, so collect or cancel one", t.Tool, e.PerCaller))
	case errors.Is(err, taskstore.ErrFull):
		return nil, unavailable(t.Tool + " did not run: the server has no room for another task of yours; collect or cancel one, or try again later")
	case err != nil:
		return nil, err
	}
	return e.describe(&t, taskwire.TypeTask), nil
}

func unavailable(why string) *transport.Refusal {
	return transport.Unavailable(http.StatusServiceUnavailable, why)
}

// Answer answers a request about a task. allow returns [taskstore.ErrNotFound],
// or a *transport.Refusal, unless the caller may use the task.
func (e *Engine) Answer(ctx context.Context, account, method string, params *taskwire.Params, allow func(*taskstore.Task) error) (*taskwire.Result, error) {
	done, ok := e.turns.take(ctx, account)
	defer done()
	if !ok {
		return nil, transport.ErrBusy
	}
	res, err := e.answer(ctx, method, params, allow)
	_, forClient := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil || forClient:
		return res, err
	case errors.Is(err, taskstore.ErrNotFound):
		return nil, wire.Errorf(jsonrpc.CodeInvalidParams, "unknown task %.80q; it may have expired", params.ID)
	case errors.Is(err, taskstore.ErrFull):
		return nil, unavailable("the server has no room for these answers; collect or cancel another task, or try again later")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	e.Logger.ErrorContext(ctx, "the task store failed", "method", method, "error", err)
	return nil, unavailable("the server cannot reach its tasks just now; try again in a second")
}

func (e *Engine) answer(ctx context.Context, method string, params *taskwire.Params, allow func(*taskstore.Task) error) (*taskwire.Result, error) {
	if !isID(params.ID) {
		return nil, taskstore.ErrNotFound
	}
	t, err := e.getStatus(ctx, params.ID)
	if err == nil {
		err = allow(&t)
	}
	if err != nil {
		return nil, err
	}
	acknowledged := &taskwire.Result{Type: taskwire.TypeComplete}
	switch method {
	case taskwire.Update:
		if t.Status != taskstore.InputRequired {
			return acknowledged, nil
		}
		return acknowledged, e.update(ctx, t.ID, func(t *taskstore.Task) error { return e.respond(t, params.Responses) })
	case taskwire.Cancel:
		return acknowledged, e.cancel(ctx, t.ID)
	}
	if t.Status.Ended() && !t.Spent {
		// If this fails, the task only counts against its caller for longer.
		_ = e.updateStatus(ctx, t.ID, func(t *taskstore.Task) error { t.Spent = true; return nil })
	}
	return e.describe(&t, taskwire.TypeComplete), nil
}

func (e *Engine) cancel(ctx context.Context, id string) error {
	err := e.update(ctx, id, func(t *taskstore.Task) error {
		t.Spent = true
		if !t.Status.Ended() {
			e.move(t, taskstore.Cancelled)
		}
		return nil
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	if j := e.running[id]; j != nil && err == nil {
		j.stop(errStale)
	}
	return err
}

// wireKey tells a question from the same one in another round: the protocol
// forbids using a key twice.
func wireKey(t *taskstore.Task, key string) string { return strconv.Itoa(t.Round) + ":" + key }

// respond takes the responses to open questions, and ignores any others.
func (e *Engine) respond(t *taskstore.Task, responses map[string]json.RawMessage) error {
	if t.Status != taskstore.InputRequired {
		return nil
	}
	open, given := maps.Clone(t.Requests), map[string]json.RawMessage{}
	maps.Copy(given, t.Responses)
	for key := range t.Requests {
		if response, ok := responses[wireKey(t, key)]; ok {
			given[key] = response
			delete(open, key)
		}
	}
	if taskwire.Convert(given, new(mcp.InputResponseMap)) != nil {
		return wire.Errorf(jsonrpc.CodeInvalidParams, `a response is malformed, so none was taken; one to a form is like {"action":"accept","content":{…}}`)
	}
	t.Requests, t.Responses, t.Updated = open, given, time.Now()
	if len(open) == 0 {
		e.nextRound(t)
	}
	return nil
}

// describe returns a task as its client sees it.
func (e *Engine) describe(t *taskstore.Task, resultType string) *taskwire.Result {
	const layout = "2006-01-02T15:04:05.000Z"
	keptUntil := t.Expires
	if t.Status == taskstore.Working { // its real expiry is too far off for a JavaScript timer
		keptUntil = time.Now().Add(t.Timeout).Add(e.Retention)
	}
	res := &taskwire.Result{
		Type: resultType, ID: t.ID, Status: t.Status, Result: t.Result,
		Created: t.Created.UTC().Format(layout), Updated: t.Updated.UTC().Format(layout),
		TTL: max(keptUntil.Sub(t.Created).Milliseconds(), 1),
		// Polling adds at most a fifth to the wait, and a long task is polled little.
		PollInterval: min(max(time.Since(t.Created)/5, 100*time.Millisecond), 2*time.Second).Milliseconds(),
		Requests:     map[string]json.RawMessage{},
	}
	for key, request := range t.Requests {
		res.Requests[wireKey(t, key)] = request
	}
	if t.Progress != (taskstore.Progress{}) {
		res.Meta = mcp.Meta{taskwire.ProgressKey: t.Progress}
		if t.Status == taskstore.Working {
			res.StatusMessage = inWords(t.Progress)
		}
	}
	if t.Error != nil && json.Unmarshal(t.Error, &res.Error) == nil {
		res.StatusMessage = fmt.Sprintf("%.200s", res.Error.Message)
	}
	return res
}

func inWords(p taskstore.Progress) string {
	words := fmt.Sprintf("%.12g", p.Done)
	if p.Total > 0 {
		words += fmt.Sprintf(" of %.12g", p.Total)
	}
	if p.Message != "" {
		words += ": " + p.Message
	}
	return words
}
