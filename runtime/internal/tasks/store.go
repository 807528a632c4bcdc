package tasks

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// callStore makes one request to the store. A panic becomes an error, since most
// requests are made on the engine's own goroutines, where it would end the process.
func callStore(ctx context.Context, request func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return request(ctx)
}

// getStatus returns a task, perhaps without its input.
func (e *Engine) getStatus(ctx context.Context, id string) (t taskstore.Task, err error) {
	get := e.Store.Get
	if s, ok := e.Store.(taskstore.StatusStore); ok {
		get = s.GetStatus
	}
	err = callStore(ctx, func(ctx context.Context) (err error) {
		t, err = get(ctx, id)
		return err
	})
	return t, err
}

func (e *Engine) update(ctx context.Context, id string, change func(*taskstore.Task) error) error {
	return callStore(ctx, func(ctx context.Context) error { return e.Store.Update(ctx, id, change) })
}

// updateStatus is update for a change that has nothing to do with the task's input.
func (e *Engine) updateStatus(ctx context.Context, id string, change func(*taskstore.Task) error) error {
	s, ok := e.Store.(taskstore.StatusStore)
	if !ok {
		return e.update(ctx, id, change)
	}
	return callStore(ctx, func(ctx context.Context) error { return s.UpdateStatus(ctx, id, change) })
}
