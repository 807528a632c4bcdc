package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

const (
	defaultPollInterval = time.Second
	minPollInterval     = 10 * time.Millisecond
	cancelTimeout       = 3 * time.Second
	maxTaskQuestions    = 1000 // stops a server that would ask forever
)

// followTask returns the result of a call that became a task. If it has to give
// up before the task ends, for example because ctx ends, it cancels the task.
func (c *Client) followTask(ctx context.Context, task *taskwire.Result) (*mcp.CallToolResult, error) {
	end, err := c.pollTask(ctx, task)
	switch {
	case err != nil && c.lifetime.Err() != nil:
		return nil, fmt.Errorf("%w; %w", errClosed, ErrMayHaveRun)
	case err != nil:
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer stop()
		if _, cancelErr := c.sendTaskRequest(ctx, taskwire.Cancel, &taskwire.Params{ID: task.ID}); cancelErr != nil {
			err = fmt.Errorf("%w; the task could not be cancelled, and may still be running", err)
		}
		return nil, c.hideSecrets(err)
	case end.Status == taskstore.Cancelled:
		return nil, errors.New("the task was cancelled on the server")
	case end.Status == taskstore.Failed && end.Error != nil:
		return nil, c.hideSecrets(end.Error)
	case end.Status != taskstore.Completed || end.Result == nil:
		return nil, fmt.Errorf("%w: the task has %s, but does not say with what", errProtocol, end.Status)
	}
	result := new(mcp.CallToolResult)
	if err := errors.Join(checkResultType(end.Result), json.Unmarshal(end.Result, result), restoreRawJSON(result, end.Result)); err != nil {
		return nil, fmt.Errorf("%w: %w", errProtocol, err)
	}
	return result, nil
}

// pollTask reports the task's progress and answers its questions until it ends.
func (c *Client) pollTask(callCtx context.Context, task *taskwire.Result) (_ *taskwire.Result, err error) {
	ctx, cancel := c.whileOpen(callCtx)
	defer cancel()
	polling := taskwire.PollingFrom(ctx)
	polling.Started = true
	id, answered := task.ID, map[string]bool{}
	var reported Progress
	for {
		if err := sleep(ctx, min(pollInterval(task), polling.MaxInterval)); err != nil {
			return nil, err
		}
		if task, err = c.sendTaskRequest(ctx, taskwire.Get, &taskwire.Params{ID: id}); err != nil {
			return nil, err
		}
		if now := taskProgress(task); c.progress != nil && now != reported && now != (Progress{}) {
			c.progress(callCtx, now)
			reported = now
		}
		if task.Status.Ended() {
			return task, nil
		}
		if task.Status != taskstore.Working && task.Status != taskstore.InputRequired {
			return nil, fmt.Errorf("%w: a task has the status %.40q", errProtocol, task.Status)
		}
		// A server may still list a question for a while after it was answered.
		maps.DeleteFunc(task.Requests, func(key string, _ json.RawMessage) bool { return answered[key] })
		for key := range task.Requests {
			answered[key] = true
		}
		if len(answered) > maxTaskQuestions {
			return nil, fmt.Errorf("the server has asked more than %d questions", maxTaskQuestions)
		}
		if err := c.answerTask(ctx, id, task.Requests); err != nil {
			return nil, err
		}
	}
}

func pollInterval(task *taskwire.Result) time.Duration {
	switch {
	case task.Status.Ended():
		return 0
	case task.PollInterval <= 0:
		return defaultPollInterval
	}
	ms := min(task.PollInterval, time.Hour.Milliseconds()) // A larger number could overflow.
	return max(time.Duration(ms)*time.Millisecond, minPollInterval)
}

func taskProgress(task *taskwire.Result) Progress {
	var p taskstore.Progress
	if numbers := task.Meta[taskwire.ProgressKey]; numbers != nil && taskwire.Convert(numbers, &p) == nil {
		return Progress(p)
	}
	if task.Status != taskstore.Working {
		return Progress{}
	}
	return Progress{Message: task.StatusMessage}
}

func (c *Client) answerTask(ctx context.Context, id string, requests map[string]json.RawMessage) error {
	answers, err := c.answerAll(ctx, requests)
	if err != nil || len(answers) == 0 {
		return err
	}
	params := &taskwire.Params{ID: id}
	if err := taskwire.Convert(answers, &params.Responses); err != nil {
		return err
	}
	_, err = c.sendTaskRequest(ctx, taskwire.Update, params)
	return err
}

// taskIDKey is the context key for the ID of the task that a request is about.
// The ID is sent in a header, so that proxies can route by it.
type taskIDKey struct{}

func (c *Client) sendTaskRequest(ctx context.Context, method string, params *taskwire.Params) (result *taskwire.Result, err error) {
	ctx = context.WithValue(ctx, taskIDKey{}, params.ID)
	_, err = c.send(ctx, retryPolicy{outlastOutage: true}, func(ctx context.Context, s *mcp.ClientSession) (err error) {
		result, err = mcp.CallCustomMethod[*taskwire.Params, *taskwire.Result](ctx, s, method, params)
		return err
	})
	return result, err
}
