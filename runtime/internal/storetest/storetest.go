// Package storetest is the test suite of every task store.
package storetest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/netip"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// Open returns one empty store as two replicas see it. They may be the same value.
type Open func(t *testing.T) (a, b taskstore.Store)

// Run tests a kind of store.
func Run(t *testing.T, open Open) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			a, b := open(t)
			test.run(t, a, b)
		})
	}
}

type test struct {
	name string
	run  func(t *testing.T, a, b taskstore.Store)
}

var tests = []test{
	{"keeps every field", keepsEveryField},
	{"updates atomically", updatesAtomically},
	{"limits an account", limitsAnAccount},
	{"expires", expires},
	{"runs each round", runsEachRound},
	{"lets runs finish", letsRunsFinish},
	{"one greedy caller leaves workers", greedyCallersLeaveWorkers(1)},
	{"twelve greedy callers leave workers", greedyCallersLeaveWorkers(12)},
	{"the local user has all workers", localUserHasAllWorkers},
	{"a queued task outlasts its retention", queuedTaskOutlastsRetention},
	{"the running version decides", runningVersionDecides},
	{"a panic fails one run", panicFailsOneRun},
	{"an observer's panic fails one run", observerPanicFailsOneRun},
	{"local callers have the local account", localCallersHaveTheLocalAccount},
	{"any replica answers", anyReplicaAnswers},
	{"progress and cancel cross replicas", progressAndCancelCrossReplicas},
	{"shutdown repeats an idempotent task", shutdownRepeatsOnlyWhatIsSafe(bind.Idempotent, "run 2")},
	{"shutdown ends any other", shutdownRepeatsOnlyWhatIsSafe(bind.Additive, "shutting down. It may still have taken effect")},
	{"death repeats a read-only task", deathRepeatsOnlyWhatIsSafe(bind.ReadOnly, "run 2")},
	{"death fails any other", deathRepeatsOnlyWhatIsSafe(0, "error: the server that was running block stopped. It may have run in part")},
}

// timeout is how long a test waits for what must happen.
const timeout = time.Minute

func newTask(account string) taskstore.Task {
	now := time.Now().UTC().Round(0)
	return taskstore.Task{
		ID: rand.Text(), Account: account, Tool: "export", Status: taskstore.Working, Round: 1,
		Created: now, Updated: now, Expires: now.Add(time.Hour), Timeout: time.Minute,
	}
}

func want(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func set(t *testing.T, s taskstore.Store, id string, change func(*taskstore.Task)) error {
	return s.Update(t.Context(), id, func(task *taskstore.Task) error { change(task); return nil })
}

func receive[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(timeout):
		t.Fatal("nothing came")
	}
	return value
}

// work starts a worker. Its stop returns when Work has.
func work(t *testing.T, s taskstore.Store, run taskstore.Run) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.Work(ctx, run) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("Work: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}

func keepsEveryField(t *testing.T, a, b taskstore.Store) {
	task := newTask("ann'; --")
	raw := json.RawMessage(`{"z":9007199254740993,"a":"\u0000"}`)
	task.Repeatable, task.Spent, task.Attempt = true, true, 2
	task.Arguments, task.Settled = []byte(`{ "b": 1.0, "a": "<\u0000>" }`), []byte{0, 255}
	task.Capabilities, task.Result, task.Error = raw, raw, raw
	task.Requests, task.Responses = map[string]json.RawMessage{"q": raw}, map[string]json.RawMessage{"r": raw}
	task.Progress = taskstore.Progress{Done: 1.5, Total: 3, Message: "nul \x00"}
	task.Caller = taskstore.Caller{
		Owner: "o", ID: "ann", Scopes: []string{"read"}, Claims: map[string]any{
			"team": "blue", "tenant": int64(1234567890123456789), "user": json.Number("1234567890123456789"), "level": 3, "large": 1e18,
			"groups": []string{"a"}, "orgs": []any{map[string]any{"id": uint64(1<<64 - 1), "share": 0.5}, nil}, "seen": task.Created,
		},
		Expires: task.Expires, Local: true, Address: netip.MustParseAddr("::1"),
	}
	want(t, a.Create(t.Context(), task, 1), nil)
	got, err := b.Get(t.Context(), task.ID)
	want(t, err, nil)
	if !reflect.DeepEqual(got, task) {
		t.Errorf("got  %+v\nwant %+v", got, task)
	}
	_, err = b.Get(t.Context(), rand.Text())
	want(t, err, taskstore.ErrNotFound)
	want(t, set(t, b, rand.Text(), func(*taskstore.Task) {}), taskstore.ErrNotFound)
}

func updatesAtomically(t *testing.T, a, b taskstore.Store) {
	task := newTask("ann")
	want(t, a.Create(t.Context(), task, 1), nil)
	const writers = 20
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			if err := set(t, []taskstore.Store{a, b}[i%2], task.ID, func(task *taskstore.Task) { task.Attempt++ }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	refusal := errors.New("no")
	want(t, a.Update(t.Context(), task.ID, func(task *taskstore.Task) error { task.Attempt = 0; return refusal }), refusal)
	if got, err := b.Get(t.Context(), task.ID); err != nil || got.Attempt != writers {
		t.Errorf("%d of %d updates were kept (error %v)", got.Attempt, writers, err)
	}
}

func limitsAnAccount(t *testing.T, a, b taskstore.Store) {
	const limit = 3
	var wg sync.WaitGroup
	created := make(chan taskstore.Task, 12)
	for i := range cap(created) {
		task := newTask("ann")
		wg.Go(func() {
			if err := []taskstore.Store{a, b}[i%2].Create(t.Context(), task, limit); err == nil {
				created <- task
			} else if !errors.Is(err, taskstore.ErrTooMany) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if len(created) != limit {
		t.Fatalf("%d tasks were created, want %d", len(created), limit)
	}
	want(t, a.Create(t.Context(), newTask("bob"), limit), nil)

	unread, read := <-created, <-created
	want(t, set(t, a, unread.ID, func(task *taskstore.Task) { task.Status = taskstore.Completed }), nil)
	want(t, b.Create(t.Context(), newTask("ann"), limit), taskstore.ErrTooMany)
	want(t, set(t, a, read.ID, func(task *taskstore.Task) { task.Status, task.Spent = taskstore.Completed, true }), nil)
	want(t, b.Create(t.Context(), newTask("ann"), limit), nil)
	_, err := a.Get(t.Context(), read.ID)
	want(t, err, taskstore.ErrNotFound)
	_, err = a.Get(t.Context(), unread.ID)
	want(t, err, nil)
}

func expires(t *testing.T, a, b taskstore.Store) {
	task := newTask("ann")
	want(t, a.Create(t.Context(), task, 1), nil)
	want(t, set(t, a, task.ID, func(task *taskstore.Task) { task.Expires = time.Now().Add(-time.Second) }), nil)
	_, err := b.Get(t.Context(), task.ID)
	want(t, err, taskstore.ErrNotFound)
	want(t, set(t, b, task.ID, func(*taskstore.Task) {}), taskstore.ErrNotFound)
	want(t, b.Create(t.Context(), newTask("ann"), 1), nil)
}

func runsEachRound(t *testing.T, a, b taskstore.Store) {
	task := newTask("ann")
	want(t, a.Create(t.Context(), task, 1), nil) // before anyone works
	rounds := make(chan int, 16)
	var failed atomic.Bool
	work(t, b, func(_ context.Context, id string, round int) error {
		if id != task.ID {
			t.Errorf("ran %q, want %q", id, task.ID)
		}
		rounds <- round
		if round == 2 && !failed.Swap(true) {
			return errors.New("try again")
		}
		return nil
	})
	got := []int{receive(t, rounds)}
	want(t, set(t, a, task.ID, func(task *taskstore.Task) { task.Progress.Done++ }), nil)
	want(t, set(t, a, task.ID, func(task *taskstore.Task) { task.Round++ }), nil)
	if got = append(got, receive(t, rounds), receive(t, rounds)); !reflect.DeepEqual(got, []int{1, 2, 2}) {
		t.Errorf("ran rounds %v, want 1, 2 and, after its error, 2 again", got)
	}
}

func letsRunsFinish(t *testing.T, a, b taskstore.Store) {
	begun, release := make(chan struct{}, 2), make(chan struct{})
	var finished atomic.Int32
	stop := work(t, b, func(ctx context.Context, _ string, _ int) error {
		begun <- struct{}{}
		select {
		case <-release:
			finished.Add(1)
		case <-ctx.Done():
		case <-time.After(timeout):
		}
		return nil
	})
	want(t, a.Create(t.Context(), newTask("ann"), 2), nil)
	want(t, a.Create(t.Context(), newTask("ann"), 2), nil)
	receive(t, begun)
	receive(t, begun)
	time.AfterFunc(100*time.Millisecond, func() { close(release) })
	if stop(); finished.Load() != 2 {
		t.Errorf("Work returned when %d of 2 runs had finished", finished.Load())
	}
}
