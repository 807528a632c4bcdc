package taskwire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// Register lets a client send the methods.
func Register(client *mcp.Client) {
	for _, method := range Methods {
		_ = mcp.AddSendingCustomMethod[*Params, *Result](client, method) // fails only for a standard method
	}
}

// Started returns the task in the result of a call, or nil if it has none.
func Started(result json.RawMessage) (*Result, error) {
	var kind string
	if _ = json.Unmarshal(wire.Member(result, "resultType"), &kind); kind != TypeTask {
		return nil, nil
	}
	task := new(Result)
	if err := json.Unmarshal(result, task); err != nil || task.ID == "" {
		return nil, errors.New("the server's reply breaks the protocol: it has a task that is malformed")
	}
	return task, nil
}

// Follower is what it takes to follow a task.
type Follower struct {
	Send   func(ctx context.Context, method string, params *Params) (*Result, error)
	Answer func(ctx context.Context, requests map[string]json.RawMessage) (mcp.InputResponseMap, error)
	// Report is called whenever the progress has changed.
	Report func(taskstore.Progress)
	// LongestPause overrides a server that asks for more between polls.
	LongestPause time.Duration
}

const (
	usualPause    = time.Second
	shortestPause = 10 * time.Millisecond
	cancelTimeout = 3 * time.Second
	maxQuestions  = 1000 // stops a server that would ask for ever
)

// ErrCancelled is the outcome of a task that someone else cancelled.
var ErrCancelled = errors.New("the task was cancelled on the server")

// Follow returns a task's result, or its *jsonrpc.Error. If it has to give up
// before the task ends, as when ctx does, it cancels the task.
func (f Follower) Follow(ctx context.Context, task *Result) (json.RawMessage, error) {
	end, err := f.await(ctx, task)
	switch {
	case err != nil:
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer stop()
		if _, cancelErr := f.Send(ctx, Cancel, &Params{ID: task.ID}); cancelErr != nil {
			return nil, fmt.Errorf("%w; the task could not be cancelled, and may still be running", err)
		}
		return nil, err
	case end.Status == taskstore.Cancelled:
		return nil, ErrCancelled
	case end.Status == taskstore.Failed && end.Error != nil:
		return nil, end.Error
	case end.Status == taskstore.Completed && end.Result != nil:
		return end.Result, nil
	}
	return nil, fmt.Errorf("the server's reply breaks the protocol: the task has %s, but does not say with what", end.Status)
}

func (f Follower) await(ctx context.Context, task *Result) (_ *Result, err error) {
	id, answered := task.ID, map[string]bool{}
	var reported taskstore.Progress
	for {
		if err := f.pause(ctx, task); err != nil {
			return nil, err
		}
		if task, err = f.Send(ctx, Get, &Params{ID: id}); err != nil {
			return nil, err
		}
		if now := task.progress(); now != reported && now != (taskstore.Progress{}) {
			f.Report(now)
			reported = now
		}
		if task.Status.Ended() {
			return task, nil
		}
		if task.Status != taskstore.Working && task.Status != taskstore.InputRequired {
			return nil, fmt.Errorf("the server's reply breaks the protocol: a task has the status %.40q", task.Status)
		}
		// A server may show a question for a while after its answer.
		maps.DeleteFunc(task.Requests, func(key string, _ json.RawMessage) bool { return answered[key] })
		for key := range task.Requests {
			answered[key] = true
		}
		if len(answered) > maxQuestions {
			return nil, fmt.Errorf("the server has asked more than %d questions", maxQuestions)
		}
		if err := f.answer(ctx, id, task.Requests); err != nil {
			return nil, err
		}
	}
}

func (f Follower) pause(ctx context.Context, task *Result) error {
	pause := usualPause
	if task.Status.Ended() {
		pause = 0
	} else if ms := min(task.PollInterval, time.Hour.Milliseconds()); ms > 0 {
		pause = max(time.Duration(ms)*time.Millisecond, shortestPause)
	}
	select {
	case <-time.After(min(pause, f.LongestPause)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f Follower) answer(ctx context.Context, id string, requests map[string]json.RawMessage) error {
	if len(requests) == 0 {
		return nil
	}
	responses, err := f.Answer(ctx, requests)
	if err != nil {
		return err
	}
	params := &Params{ID: id}
	if err := Convert(responses, &params.Responses); err != nil {
		return err
	}
	_, err = f.Send(ctx, Update, params)
	return err
}

func (r *Result) progress() (p taskstore.Progress) {
	if numbers := r.Meta[ProgressKey]; numbers != nil && Convert(numbers, &p) == nil {
		return p
	}
	if r.Status != taskstore.Working {
		return taskstore.Progress{}
	}
	return taskstore.Progress{Message: r.StatusMessage}
}
