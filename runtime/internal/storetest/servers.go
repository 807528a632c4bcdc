package storetest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/taskshare"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// This file has the tests in which real servers share the store.

func serve(t *testing.T, s taskstore.Store, service *runtime.Service, opts ...runtime.Option) *runtime.Server {
	server := runtime.NewServer(service, append(opts,
		runtime.WithTaskStore(s), runtime.WithDrainTimeout(200*time.Millisecond), runtime.WithLogger(slog.New(slog.DiscardHandler)))...)
	t.Cleanup(server.DrainTasks)
	return server
}

// front returns a server that answers for tasks and runs none.
func front(t *testing.T, s taskstore.Store, service *runtime.Service) *runtime.Server {
	return serve(t, idle{s}, service)
}

type idle struct{ taskstore.Store }

func (idle) Work(context.Context, taskstore.Run) error { return nil }

// dial returns a client whose requests go to each server in turn.
func dial(t *testing.T, servers []*runtime.Server, opts ...client.Option) *client.Client {
	var turn atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		servers[int(turn.Add(1))%len(servers)].Handler().ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	c, err := client.Dial(t.Context(), proxy.URL, opts...)
	want(t, err, nil)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// begin calls a tool, and returns where its text or its error will arrive.
func begin(ctx context.Context, c *client.Client, tool string) <-chan string {
	outcome := make(chan string, 1)
	go func() {
		if res, err := c.Call(ctx, tool, nil); err != nil {
			outcome <- "error: " + err.Error()
		} else {
			outcome <- res.Text()
		}
	}()
	return outcome
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

// The servers share no state key, and a task needs none.
func anyReplicaAnswers(t *testing.T, a, b taskstore.Store) {
	c := dial(t, []*runtime.Server{serve(t, a, testservice.Tasks()), serve(t, b, testservice.Tasks())}, client.WithAnswers(func(_ context.Context, q client.Question) (any, error) {
		return map[string]string{"text": map[string]string{"Name?": "ada", "Town?": "rome", "Colour, ada?": "red"}[q.Text]}, nil
	}))
	contains(t, receive(t, begin(t.Context(), c, "survey")), "run 1 name=ada town=rome colour=red")
}

// blocking returns a service with one tool, whose first run reports progress, and then waits for
// its context. It tells events of both moments.
func blocking(hints bind.Hints, events chan<- string) *runtime.Service {
	var runs atomic.Int32
	tool := testservice.Tool("block", hints, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
		if run := runs.Add(1); run > 1 {
			return bind.Text(fmt.Sprint("run ", run)), nil
		}
		runtime.Progress(ctx, 1, 2, "half")
		events <- "begun"
		<-ctx.Done()
		events <- "stopped"
		return nil, ctx.Err()
	})
	tool.Task = bind.TaskRequired
	return testservice.TaskService(tool)
}

func progressAndCancelCrossReplicas(t *testing.T, a, b taskstore.Store) {
	events, steps := make(chan string, 2), make(chan client.Progress, 1)
	service := blocking(bind.ReadOnly, events)
	serve(t, b, service)
	c := dial(t, []*runtime.Server{front(t, a, service)}, client.WithProgress(func(_ context.Context, p client.Progress) { steps <- p }))
	ctx, cancel := context.WithCancel(t.Context())
	outcome := begin(ctx, c, "block")
	contains(t, fmt.Sprint(receive(t, steps), receive(t, events)), "{1 2 half}begun")
	cancel()
	contains(t, receive(t, outcome), "error: context canceled")
	contains(t, receive(t, events), "stopped")
}

func shutdownRepeatsOnlyWhatIsSafe(hints bind.Hints, outcome string) func(*testing.T, taskstore.Store, taskstore.Store) {
	return func(t *testing.T, a, b taskstore.Store) {
		events := make(chan string, 2)
		service := blocking(hints, events)
		first := serve(t, a, service)
		got := begin(t.Context(), dial(t, []*runtime.Server{front(t, b, service)}), "block")
		receive(t, events)
		first.DrainTasks()
		receive(t, events)
		serve(t, b, service)
		contains(t, receive(t, got), outcome)
	}
}

// dying gives up its first run, which goes on unheard, as if its machine had.
type dying struct {
	taskstore.Store
	begun <-chan string
	died  atomic.Bool
}

func (d *dying) Work(ctx context.Context, run taskstore.Run) error {
	return d.Store.Work(ctx, func(ctx context.Context, id string, round int) error {
		if d.died.Swap(true) {
			return run(ctx, id, round)
		}
		go func() { _ = run(context.WithoutCancel(ctx), id, round) }()
		<-d.begun
		return errors.New("the worker died")
	})
}

func deathRepeatsOnlyWhatIsSafe(hints bind.Hints, outcome string) func(*testing.T, taskstore.Store, taskstore.Store) {
	return func(t *testing.T, a, b taskstore.Store) {
		events := make(chan string, 2)
		service := blocking(hints, events)
		serve(t, &dying{Store: a, begun: events}, service)
		contains(t, receive(t, begin(t.Context(), dial(t, []*runtime.Server{front(t, b, service)}), "block")), outcome)
		contains(t, receive(t, events), "stopped") // the first run has learnt that it is not wanted
	}
}

func observerPanicFailsOneRun(t *testing.T, a, _ taskstore.Store) {
	var panicked atomic.Bool
	observer := runtime.WithObserver(func(ctx context.Context, event *runtime.Event) (context.Context, func()) {
		if event.Task != "" && !panicked.Swap(true) { // only a run has Task from its start
			panic("the observer's bug")
		}
		return ctx, func() {}
	})
	c := dial(t, []*runtime.Server{serve(t, a, testservice.Tasks(), observer)})
	contains(t, receive(t, begin(t.Context(), c, "wait")), "error: internal error")
	contains(t, receive(t, begin(t.Context(), c, "wait")), "waited")
}

// accountSpy sends on the Account of each new task.
type accountSpy struct {
	taskstore.Store
	accounts chan string
}

func (s accountSpy) Create(ctx context.Context, task taskstore.Task, limit int) error {
	s.accounts <- task.Account
	return s.Store.Create(ctx, task, limit)
}

func localCallersHaveTheLocalAccount(t *testing.T, a, _ taskstore.Store) {
	spy := accountSpy{a, make(chan string, 1)}
	receive(t, begin(t.Context(), dial(t, []*runtime.Server{serve(t, spy, testservice.Tasks())}), "wait"))
	contains(t, receive(t, spy.accounts), taskshare.LocalAccount)
}
