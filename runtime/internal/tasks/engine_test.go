package tasks_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/storetest"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// These tests run on a fake clock. Those that every store must pass are in storetest.

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

// faulty is a user's own store, with only the four methods, whose fault decides
// whether a changed task is stored.
type faulty struct {
	taskstore.Store
	fault func(*taskstore.Task) error
}

func (s faulty) Update(ctx context.Context, id string, change func(*taskstore.Task) error) error {
	return s.Store.Update(ctx, id, func(t *taskstore.Task) error { return errors.Join(change(t), s.fault(t)) })
}

func TestAnOutcomeOutlastsAnOutage(t *testing.T) {
	for _, outage := range []time.Duration{36 * time.Second, 3 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			var down atomic.Bool
			store := faulty{taskstore.NewMemory(1 << 20), func(*taskstore.Task) error {
				if down.Load() {
					return errors.New("the database is away")
				}
				return nil
			}}
			r := storetest.NewReplica(t, store, storetest.Tools{"charge": storetest.Returning(func(context.Context, *tasks.Job) string {
				down.Store(true)
				return "charged"
			})})
			r.Start()
			id := r.Queue("ann", "charge", nil)
			time.Sleep(outage)
			down.Store(false)
			contains(t, r.Collect(id), "charged")
		})
	}
}

func TestAResultThatTheStoreNeverTakesEndsTheTask(t *testing.T) {
	for _, refuse := range []func() error{
		func() error { return errors.New("document too large") },
		func() error { panic("the store's bug") },
	} {
		synctest.Test(t, func(t *testing.T) {
			store := faulty{taskstore.NewMemory(1 << 20), func(task *taskstore.Task) error {
				if task.Result != nil {
					return refuse()
				}
				return nil
			}}
			r := storetest.NewReplica(t, store, storetest.Tools{"quick": storetest.Quick})
			r.Start()
			contains(t, r.Collect(r.Queue("ann", "quick", nil)), "quick did run, and may have taken effect, but the server could not store its result")
		})
	}
}

func TestATaskWhoseToolIsGoneFailsAfterAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := storetest.NewReplica(t, taskstore.NewMemory(1<<20), nil)
		r.Start()
		id := r.Queue("ann", "export", nil)
		time.Sleep(59 * time.Minute)
		contains(t, string(r.Poll(id).Status), "working")
		time.Sleep(time.Minute)
		contains(t, r.Collect(id), "the server no longer has that tool")
	})
}

// A function that ignores the shutdown must have returned before its round is run again.
func TestARoundIsNeverRunTwiceAtOnce(t *testing.T) {
	for repeatable, want := range map[bool]string{true: "done", false: "It may have run in part"} {
		synctest.Test(t, func(t *testing.T) {
			store := taskstore.NewMemory(1 << 20)
			release := make(chan struct{})
			first := storetest.NewReplica(t, store, storetest.Tools{"export": {Repeatable: true, Run: func(ctx context.Context, job *tasks.Job) tasks.Outcome {
				job.Hold()
				go func() { <-release; job.Release() }()
				<-ctx.Done()
				return tasks.Outcome{Interrupted: true}
			}}})
			first.Start()
			id := first.Queue("ann", "export", nil)
			synctest.Wait()
			first.Drain()

			next := *storetest.Quick
			next.Repeatable = repeatable
			second := storetest.NewReplica(t, store, storetest.Tools{"export": &next})
			second.Start()
			time.Sleep(time.Hour)
			contains(t, string(second.Poll(id).Status), "working")
			close(release)
			contains(t, second.Collect(id), want)
		})
	}
}
