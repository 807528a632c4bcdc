package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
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

	// missingToolTimeout is how long a task waits for a replica that has its tool.
	missingToolTimeout = time.Hour
	// maxRefusals is how often a store that is otherwise working may refuse an outcome.
	maxRefusals = 10
)

// Job is one run of a round.
type Job struct {
	// Task is as it was when the run began.
	Task taskstore.Task
	// Lifetime ends once the outcome is stored and the function has returned.
	Lifetime context.Context

	engine    *Engine
	functions sync.WaitGroup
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
	e.busy[j.Task.Account] += n
	if e.busy[j.Task.Account] == 0 {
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

// touch notes the job's progress in its task, unless the task has moved on.
func (j *Job) touch(t *taskstore.Task) error {
	if err := j.check(t); err != nil {
		return err
	}
	t.Progress, t.Updated = j.latest(), time.Now()
	return nil
}

// run is a [taskstore.Run]. alive ends when draining can wait no longer.
func (e *Engine) run(ctx, alive context.Context, id string, round int) error {
	if alive.Err() != nil {
		return transport.ErrShutdown
	}
	j := &Job{engine: e, reported: make(chan struct{}, 1)}
	var end context.CancelFunc
	j.Lifetime, end = context.WithCancel(context.Background())
	defer end()
	// A function that outlasts its context keeps its worker, and no other replica
	// begins the round again beside it.
	defer j.functions.Wait()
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
		e.Logger.WarnContext(ctx, "a task cannot be run", "tool", j.Task.Tool, "task", Label(id), "error", string(j.Task.Error))
		return nil
	}

	defer e.list(j)()
	go j.watch(ctx)
	out := j.call(ctx, tool)
	if out.Interrupted && ctx.Err() != nil && j.Task.Repeatable && !isOver(context.Cause(ctx)) {
		return context.Cause(ctx) // for another replica to run
	}
	j.stop(nil)
	return j.finish(context.WithoutCancel(ctx), alive, out)
}

// claim makes j the task's latest run, or fails the task if it cannot have another.
func (e *Engine) claim(ctx context.Context, j *Job, id string, round int) (tool *Tool, err error) {
	err = e.update(ctx, id, func(t *taskstore.Task) error {
		tool = e.Prepare(t.Tool)
		// The version that began the round and the one that would repeat it must agree.
		repeatable := t.Repeatable && (tool == nil || tool.Repeatable)
		switch {
		case t.Status != taskstore.Working || t.Round != round:
			return errStale
		case t.Attempt > 0 && !repeatable || t.Attempt == maxAttempts:
			e.fail(t, wire.Errorf(jsonrpc.CodeInternalError,
				"the server that was running %s stopped. It may have run in part, so check before you try again.", t.Tool))
		case tool == nil && time.Since(t.Updated) < missingToolTimeout:
			return fmt.Errorf("this server has no tool %q", t.Tool) // another replica may
		case tool == nil:
			e.fail(t, wire.Errorf(jsonrpc.CodeInternalError, "%s cannot be run, because the server no longer has that tool.", t.Tool))
		default:
			t.Timeout, t.Repeatable = tool.Timeout, tool.Repeatable
			t.Attempt, t.Progress = t.Attempt+1, taskstore.Progress{}
			e.move(t, taskstore.Working)
		}
		j.Task = *t
		return nil
	})
	return tool, err
}

// call runs the tool on a goroutine of its own, so that a panic or a call of
// runtime.Goexit, such as an observer's, fails this run and nothing else.
func (j *Job) call(ctx context.Context, tool *Tool) Outcome {
	done := make(chan Outcome)
	go func() {
		var out Outcome
		returned := false
		defer func() {
			if value := recover(); !returned {
				label := Label(j.Task.ID)
				j.engine.Logger.ErrorContext(ctx, "a task panicked", "tool", j.Task.Tool, "task", label, "panic", value, "stack", string(debug.Stack()))
				out.Error = wire.Errorf(jsonrpc.CodeInternalError,
					"internal error (reference %s). %s may have run, so check before you try again.", label, j.Task.Tool)
			}
			done <- out
		}()
		out = tool.Run(ctx, j)
		returned = true
	}()
	return <-done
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
	storeCtx := context.WithoutCancel(ctx) // to cancel a query can cost its connection
	for ctx.Err() == nil {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-j.reported:
			if err = j.engine.updateStatus(storeCtx, j.Task.ID, j.touch); !isOver(err) {
				select {
				case <-ctx.Done():
				case <-time.After(reportInterval):
				}
			}
		case <-time.After(watchInterval):
			var t taskstore.Task
			if t, err = j.engine.getStatus(storeCtx, j.Task.ID); err == nil {
				err = j.check(&t)
			}
		}
		if isOver(err) {
			j.stop(errStale)
		}
	}
}

// finish stores the outcome. It outwaits an outage of any length, until alive ends.
func (j *Job) finish(ctx, alive context.Context, out Outcome) error {
	e, id := j.engine, j.Task.ID
	log := e.Logger.With("tool", j.Task.Tool, "task", Label(id))
	refusals, replaced := 0, false
	for try := 0; ; try++ {
		done, _ := e.turns.take(alive, j.Task.Account) // an outcome is stored even out of turn
		err := e.update(ctx, id, func(t *taskstore.Task) error {
			if err := j.touch(t); err != nil {
				return err
			}
			e.apply(t, out)
			return nil
		})
		done()
		full := errors.Is(err, taskstore.ErrFull)
		switch {
		case err == nil || isOver(err):
			return nil
		case !replaced && (full || refusals == maxRefusals):
			log.ErrorContext(ctx, "the outcome of a task is lost, because its store does not take it", "error", err)
			out, replaced = Outcome{Error: notKept(j.Task.Tool, full)}, true
			continue
		case alive.Err() != nil:
			log.ErrorContext(ctx, "the outcome of a task is lost, because the server is stopping", "error", err)
			return err
		case try == 0:
			log.WarnContext(ctx, "the outcome of a task cannot be stored yet", "error", err)
		}
		// A store that takes a small change is not away: it is this outcome that fails.
		if e.updateStatus(ctx, id, j.touch) == nil {
			refusals++
		}
		select {
		case <-time.After(retryDelay):
		case <-alive.Done():
		}
	}
}

func notKept(tool string, full bool) *jsonrpc.Error {
	why := "the server could not store its result."
	if full {
		why = "the server had no room to keep its result. Collect your other tasks sooner, or ask for less."
	}
	return wire.Errorf(jsonrpc.CodeInternalError, "%s did run, and may have taken effect, but %s", tool, why)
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
