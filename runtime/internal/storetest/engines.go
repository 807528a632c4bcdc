package storetest

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
	"github.com/mcpgen/mcpgen/runtime/internal/taskshare"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// This file has the tests that drive a store through the engine, without a server.

// Tools are a replica's tools, by name.
type Tools map[string]*tasks.Tool

// Returning returns a tool that calls work, and has its text as the result.
func Returning(work func(context.Context, *tasks.Job) string) *tasks.Tool {
	return &tasks.Tool{Timeout: 10 * time.Minute, Run: func(ctx context.Context, job *tasks.Job) tasks.Outcome {
		return tasks.Outcome{Result: json.RawMessage(`"` + work(ctx, job) + `"`)}
	}}
}

// Quick is a tool whose result is "done".
var Quick = Returning(func(context.Context, *tasks.Job) string { return "done" })

// Replica is an engine with the default limits. It runs tasks once it is started.
type Replica struct {
	*tasks.Engine
	t *testing.T
}

// NewReplica returns a replica that is drained when the test ends.
func NewReplica(t *testing.T, s taskstore.Store, tools Tools) Replica {
	e := tasks.New(tasks.Config{
		Store: s, PerCaller: 100, Retention: time.Hour, AnswerTimeout: time.Hour, DrainTimeout: 2 * time.Second,
		Logger: slog.New(slog.DiscardHandler), Prepare: func(name string) *tasks.Tool { return tools[name] },
	})
	t.Cleanup(e.Drain)
	return Replica{e, t}
}

// Queue creates a task, which must be accepted, and returns its ID.
func (r Replica) Queue(account, tool string, arguments []byte) string {
	r.t.Helper()
	task, err := r.Create(r.t.Context(), taskstore.Task{Account: account, Tool: tool, Arguments: arguments})
	want(r.t, err, nil)
	return task.ID
}

// Poll asks about a task as its client would.
func (r Replica) Poll(id string) *taskwire.Result {
	r.t.Helper()
	task, err := r.Answer(r.t.Context(), "", taskwire.Get, &taskwire.Params{ID: id}, func(*taskstore.Task) error { return nil })
	want(r.t, err, nil)
	return task
}

// Collect waits for a task to end, and returns its result or its error's message.
func (r Replica) Collect(id string) string {
	r.t.Helper()
	var task *taskwire.Result
	Eventually(r.t, "the task ends", func() bool { task = r.Poll(id); return task.Status.Ended() })
	if task.Error != nil {
		return task.Error.Message
	}
	return string(task.Result)
}

// Eventually waits until holds returns true.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Gate is a tool that runs until it is opened.
type Gate struct {
	*tasks.Tool
	Begun atomic.Int32
	Open  func()
}

// NewGate returns a gate whose tool then has result as its result.
func NewGate(result string) *Gate {
	opened := make(chan struct{})
	g := &Gate{Open: sync.OnceFunc(func() { close(opened) })}
	g.Tool = Returning(func(ctx context.Context, _ *tasks.Job) string {
		g.Begun.Add(1)
		select {
		case <-opened:
			return result
		case <-ctx.Done():
			return "stopped"
		}
	})
	return g
}

// Await waits until n runs have begun.
func (g *Gate) Await(t *testing.T, n int32) {
	t.Helper()
	Eventually(t, fmt.Sprint(n, " runs have begun"), func() bool { return g.Begun.Load() >= n })
}

// Each greedy caller gets all that it can before the next comes, which is the
// order that leaves least. The small task ends while none of theirs can.
func greedyCallersLeaveWorkers(callers int) func(*testing.T, taskstore.Store, taskstore.Store) {
	return func(t *testing.T, a, _ taskstore.Store) {
		long := NewGate("long")
		r := NewReplica(t, a, Tools{"long": long.Tool, "quick": Quick})
		r.Start()
		var ids []string
		var slowest time.Duration
		for caller := range callers {
			for range 100 {
				ids = append(ids, r.Queue(fmt.Sprint("greedy ", caller), "long", nil))
			}
			long.Await(t, int32(50+caller))
			start := time.Now()
			contains(t, r.Collect(r.Queue("modest", "quick", nil)), "done")
			slowest = max(slowest, time.Since(start))
		}
		t.Logf("the small task took at most %v", slowest)
		long.Open()
		for _, id := range ids {
			contains(t, r.Collect(id), "long")
		}
		if runs := int(long.Begun.Load()); runs != len(ids) {
			t.Errorf("%d tasks had %d runs", len(ids), runs)
		}
	}
}

func localUserHasAllWorkers(t *testing.T, a, _ taskstore.Store) {
	long := NewGate("long")
	defer long.Open()
	r := NewReplica(t, a, Tools{"long": long.Tool})
	r.Start()
	for range 88 { // all but the reserve
		r.Queue(taskshare.LocalAccount, "long", nil)
	}
	long.Await(t, 88)
}

func queuedTaskOutlastsRetention(t *testing.T, a, b taskstore.Store) {
	brief := *Quick
	brief.Timeout = time.Nanosecond
	front := NewReplica(t, a, Tools{"quick": &brief})
	front.Retention = time.Nanosecond
	id := front.Queue("ann", "quick", nil)
	worker := NewReplica(t, b, Tools{"quick": Quick})
	worker.Start()
	contains(t, worker.Collect(id), "done")
}

func runningVersionDecides(t *testing.T, a, b taskstore.Store) {
	old := NewReplica(t, a, Tools{"export": {Timeout: 2 * time.Second, Repeatable: true}})
	id := old.Queue("ann", "export", nil)
	NewReplica(t, b, Tools{"export": Returning(func(ctx context.Context, _ *tasks.Job) string {
		stored, err := b.Get(ctx, id)
		return fmt.Sprint(stored.Timeout, stored.Repeatable, err == nil)
	})}).Start()
	contains(t, old.Collect(id), "10m0s false true")
}

func panicFailsOneRun(t *testing.T, a, _ taskstore.Store) {
	r := NewReplica(t, a, Tools{
		"quick": Quick,
		"panic": Returning(func(context.Context, *tasks.Job) string { panic("an observer's bug") }),
		"exit":  Returning(func(context.Context, *tasks.Job) string { runtime.Goexit(); return "" }),
	})
	r.Start()
	contains(t, r.Collect(r.Queue("ann", "panic", nil)), "panic may have run")
	contains(t, r.Collect(r.Queue("ann", "exit", nil)), "exit may have run")
	contains(t, r.Collect(r.Queue("ann", "quick", nil)), "done")
}
