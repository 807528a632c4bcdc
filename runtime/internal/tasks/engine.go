// Package tasks creates tasks in a store, runs them, and answers requests about
// them. A task runs in rounds: a new one begins when its questions are answered.
package tasks

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// Config is what an [Engine] needs.
type Config struct {
	Store     taskstore.Store
	PerCaller int

	Retention, AnswerTimeout, DrainTimeout time.Duration

	Logger *slog.Logger
	// Prepare returns a tool as this replica has it, or nil if it lacks the tool.
	Prepare func(tool string) *Tool
}

// Tool is what the engine needs to know of a tool.
type Tool struct {
	// Timeout is the longest that Run takes. Run enforces it.
	Timeout time.Duration
	// Repeatable reports that the tool is read-only or idempotent.
	Repeatable bool
	Run        func(context.Context, *Job) Outcome
}

// Engine is one replica's part in the tasks of a store.
type Engine struct {
	Config
	turns turns

	mu      sync.Mutex
	drain   func()          // nil unless it is working
	running map[string]*Job // by ID
	busy    map[string]int  // functions that have not returned, by account
}

// New returns an engine that runs nothing until [Engine.Start].
func New(config Config) *Engine {
	return &Engine{Config: config, turns: turns{lines: map[string]*line{}}, running: map[string]*Job{}, busy: map[string]int{}}
}

const (
	retryDelay   = time.Second
	storeTimeout = 10 * time.Second // for one request to the store

	// workingLifetime keeps a task from expiring while it waits for a worker, or for
	// its store to come back. The run that every queued round gets will end it.
	workingLifetime = 365 * 24 * time.Hour
)

// Start begins to run tasks, unless the engine does already.
func (e *Engine) Start() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.drain != nil {
		return
	}
	taking, stopTaking := context.WithCancel(context.Background())
	alive, abort := context.WithCancelCause(context.Background())
	idle := make(chan struct{})
	go func() {
		defer close(idle)
		e.work(taking, func(ctx context.Context, id string, round int) error { return e.run(ctx, alive, id, round) })
	}()
	e.drain = sync.OnceFunc(func() {
		stopTaking()
		grace := min(e.DrainTimeout/4, time.Second) // to store the outcomes of interrupted runs
		for _, wait := range []time.Duration{e.DrainTimeout - grace, grace} {
			select {
			case <-idle:
			case <-time.After(wait):
			}
			abort(transport.ErrShutdown)
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.drain = nil
	})
}

func (e *Engine) work(ctx context.Context, run taskstore.Run) {
	for {
		if err := e.Store.Work(ctx, run); err != nil {
			e.Logger.Error("the task store cannot run tasks", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryDelay):
		}
	}
}

// Drain begins no more rounds, and waits for those that are running. Shortly
// before the drain timeout it interrupts them.
func (e *Engine) Drain() {
	e.mu.Lock()
	drain := e.drain
	e.mu.Unlock()
	if drain != nil {
		drain()
	}
}

// move gives a task a status, and the expiry that goes with it.
func (e *Engine) move(t *taskstore.Task, status taskstore.Status) {
	t.Status, t.Updated = status, time.Now()
	switch status {
	case taskstore.Working:
		t.Expires = t.Updated.Add(t.Timeout).Add(workingLifetime)
	case taskstore.InputRequired:
		t.Expires = t.Updated.Add(e.AnswerTimeout)
	default:
		t.Expires = t.Updated.Add(e.Retention)
		// They may hold secrets, and nothing needs them now.
		t.Arguments, t.Capabilities, t.Settled, t.Requests, t.Responses, t.Caller.Claims = nil, nil, nil, nil, nil, nil
	}
}

func (e *Engine) nextRound(t *taskstore.Task) {
	t.Round, t.Attempt, t.Progress = t.Round+1, 0, taskstore.Progress{}
	e.move(t, taskstore.Working)
}
