// Package taskstore is where a server keeps the calls of its //mcp:task tools.
// A [Store] holds records and queues runs; the runtime decides what they
// mean. Choose one with runtime.WithTaskStore. The default is [NewMemory].
package taskstore

import (
	"context"
	"errors"
)

// Store keeps tasks, and has them run. Its methods are called concurrently, and
// by all replicas that share it. A task whose Expires has passed does not exist.
type Store interface {
	// Create adds a task and queues its first round, both or neither. If the
	// task's Account already has limit tasks, the oldest that is Spent makes room;
	// without one, the error is [ErrTooMany].
	Create(ctx context.Context, task Task, limit int) error

	// Get returns a task, or [ErrNotFound].
	Get(ctx context.Context, id string) (Task, error)

	// Update changes a task atomically, or returns [ErrNotFound]. If change raises
	// Round, that round is queued in the same step. If change fails, nothing is
	// stored and its error is returned. It may be called more than once.
	// If the changed task does not fit, the error is [ErrFull].
	Update(ctx context.Context, id string, change func(*Task) error) error

	// Work calls run for queued rounds, concurrently, until ctx ends, and returns
	// nil when those calls have returned. The end of ctx does not cancel them: the
	// runtime does, once it has drained. After an error, Work is called again.
	Work(ctx context.Context, run Run) error
}

// StatusStore is a [Store] that can leave a task's input alone. The input, which
// may be megabytes, is its Arguments, Capabilities, Responses, Settled and
// Caller.Claims. The runtime uses these methods, if a store has them, for what it
// does many times for each task: polls, and reports of progress.
type StatusStore interface {
	Store

	// GetStatus is Get, but may leave out the input.
	GetStatus(ctx context.Context, id string) (Task, error)

	// UpdateStatus is Update for a change that neither reads nor changes the input.
	UpdateStatus(ctx context.Context, id string, change func(*Task) error) error
}

// Run runs a round of a task, and stores the outcome with [Store.Update]. While
// it runs it watches the task, and so learns of a cancellation from any replica.
//
// Each round is to be run at least once, on any replica: again if Run returns
// an error, or if its process dies. That is safe whatever the tool, since Run
// fails a task that was begun before and is not Repeatable.
type Run func(ctx context.Context, id string, round int) error

// The errors that the runtime tells apart. They may be wrapped.
var (
	ErrNotFound = errors.New("no such task")
	ErrTooMany  = errors.New("the caller has too many tasks")
	ErrFull     = errors.New("the store has no room for the task")
)
