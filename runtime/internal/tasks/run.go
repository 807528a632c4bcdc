package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

const (
	maxAttempts = 10 // of a round, which may be what kills its workers
	maxRounds   = 100

	reportInterval = 250 * time.Millisecond
	watchInterval  = time.Second
	storePatience  = 30 * time.Second // for an outcome
)

// Job is one run of a round.
type Job struct {
	// Task is as it was when the run began.
	Task taskstore.Task

	engine    *Engine
	functions *sync.WaitGroup
	stop      context.CancelCauseFunc

	mu       sync.Mutex
	progress taskstore.Progress
	reported chan struct{}
}

// Outcome is how a run ended: with an Error, with a Result, or else wanting
// another round once the Requests are answered.
type Outcome struct {
	Error    *jsonrpc.Error
	Result   json.RawMessage
	Requests map[string]json.RawMessage
	Settled  []byte
	// Interrupted reports that the function had not finished when its context ended.
	Interrupted bool
}

// Hold counts the job's function as running, even past the job's end, until
// Release. A nil job counts nothing.
func (j *Job) Hold() { j.count(1) }

// Release undoes Hold.
func (j *Job) Release() { j.count(-1) }

func (j *Job) count(n int) {
	if j == nil {
		return
	}
	e := j.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.busy[j.Task.Account] += n; e.busy[j.Task.Account] == 0 {
		delete(e.busy, j.Task.Account)
	}
	j.functions.Add(n)
}

// Report makes p the task's status, soon, unless it goes back. It does not wait.
func (j *Job) Report(p taskstore.Progress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if p.Done < j.progress.Done {
		return
	}
	j.progress = p
	select {
	case j.reported <- struct{}{}:
	default:
	}
}

func (j *Job) latest() taskstore.Progress {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.progress
	p.Message = fmt.Sprintf("%.200s", p.Message)
	return p
}

// errStale says that a task has gone on without this run.
var errStale = errors.New("the task has moved on")

func isOver(err error) bool { return errors.Is(err, errStale) || errors.Is(err, taskstore.ErrNotFound) }

func (j *Job) check(t *taskstore.Task) error {
	if t.Status != taskstore.Working || t.Round != j.Task.Round || t.Attempt != j.Task.Attempt {
		return errStale
	}
	return nil
}

func (j *Job) update(ctx context.Context, change func(*taskstore.Task)) error {
	return j.engine.update(ctx, j.Task.ID, func(t *taskstore.Task) error {
		if err := j.check(t); err != nil {
			return err
		}
		t.Progress, t.Updated = j.latest(), time.Now()
		change(t)
		return nil
	})
}

// run is a [taskstore.Run]. alive ends when draining can wait no longer.
func (e *Engine) run(ctx, alive context.Context, j *Job, id string, round int) error {
	if alive.Err() != nil {
		return transport.ErrShutdown
	}
	ctx, j.stop = context.WithCancelCause(ctx)
	defer j.stop(nil)
	defer context.AfterFunc(alive, func() { j.stop(transport.ErrShutdown) })()
	tool, err := e.claim(ctx, j, id, round)
	switch {
	case isOver(err):
		return nil
	case err != nil:
		return err
	case j.Task.Status == taskstore.Failed:
		e.Logger.WarnContext(ctx, "a task failed because its worker stopped", "tool", j.Task.Tool, "task", Label(id))
		return nil
	}

	j.reported = make(chan struct{}, 1)
	defer e.list(j)()
	go j.watch(ctx)
	out := tool.Run(ctx, j)
	if out.Interrupted && ctx.Err() != nil && j.Task.Repeatable && !isOver(context.Cause(ctx)) {
		return context.Cause(ctx) // for another replica to run
	}
	return j.finish(context.WithoutCancel(ctx), out)
}

// claim makes j the task's latest run, or fails the task if it cannot have another.
func (e *Engine) claim(ctx context.Context, j *Job, id string, round int) (tool *Tool, err error) {
	err = e.update(ctx, id, func(t *taskstore.Task) error {
		switch tool = e.Prepare(t.Tool); {
		case t.Status != taskstore.Working || t.Round != round:
			return errStale
		case t.Attempt > 0 && !t.Repeatable || t.Attempt == maxAttempts:
			e.fail(t, wire.Errorf(jsonrpc.CodeInternalError,
				"the server that was running %s stopped. It may have run in part, so check before you try again.", t.Tool))
		case tool == nil:
			return fmt.Errorf("this server has no tool %q", t.Tool) // another release may
		default:
			t.Attempt, t.Progress = t.Attempt+1, taskstore.Progress{}
			e.move(t, taskstore.Working)
		}
		j.Task = *t
		return nil
	})
	return tool, err
}

func (e *Engine) fail(t *taskstore.Task, why *jsonrpc.Error) {
	t.Error, _ = json.Marshal(why) // the call path lets only valid data through
	e.move(t, taskstore.Failed)
}

// list lets a cancellation on this replica reach j at once.
func (e *Engine) list(j *Job) (unlist func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running[j.Task.ID] = j
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.running[j.Task.ID] == j {
			delete(e.running, j.Task.ID)
		}
	}
}

// watch stores the job's progress, and stops the job once its task has moved on.
// A store that fails for a while stops nothing.
func (j *Job) watch(ctx context.Context) {
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-j.reported:
			if err = j.update(ctx, func(*taskstore.Task) {}); !isOver(err) {
				select {
				case <-ctx.Done():
				case <-time.After(reportInterval):
				}
			}
		case <-time.After(watchInterval):
			var t taskstore.Task
			if t, err = j.engine.get(ctx, j.Task.ID); err == nil {
				err = j.check(&t)
			}
		}
		if isOver(err) {
			j.stop(errStale)
		}
	}
}

func (j *Job) finish(ctx context.Context, out Outcome) error {
	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()
	for {
		err := j.update(ctx, func(t *taskstore.Task) { j.engine.apply(t, out) })
		if err == nil || isOver(err) {
			return nil
		}
		select {
		case <-time.After(retryDelay):
		case <-ctx.Done():
			j.engine.Logger.ErrorContext(ctx, "the outcome of a task cannot be stored", "tool", j.Task.Tool, "task", Label(j.Task.ID), "error", err)
			return err
		}
	}
}

func (e *Engine) apply(t *taskstore.Task, out Outcome) {
	t.Requests, t.Responses, t.Settled = out.Requests, nil, out.Settled
	switch {
	case out.Error != nil:
		e.fail(t, out.Error)
	case out.Result != nil:
		t.Result = out.Result
		e.move(t, taskstore.Completed)
	case t.Round == maxRounds:
		e.fail(t, wire.Errorf(jsonrpc.CodeInternalError, "%s still needed more input after %d rounds, and was given up.", t.Tool, maxRounds))
	case len(out.Requests) == 0:
		e.nextRound(t)
	default:
		e.move(t, taskstore.InputRequired)
	}
}
