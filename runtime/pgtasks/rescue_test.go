package pgtasks_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mcpgen/mcpgen/internal/pgtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/pgtasks"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

const workerVariable = "PGTASKS_WORKER_OF"

// quickBeat has a dead worker noticed in two seconds.
const quickBeat = 200 * time.Millisecond

var tools = map[string]bind.Hints{"charge": 0, "report": bind.ReadOnly, "rename": bind.Idempotent}

// replica returns a server whose tools are tasks that call work.
func replica(store taskstore.Store, work func(ctx context.Context, tool string)) *runtime.Server {
	service := bind.Service{Name: "replica"}
	for name, hints := range tools {
		tool := testservice.Tool(name, hints, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
			work(ctx, name)
			return bind.Text("done"), nil
		})
		tool.Task = bind.AsTask
		service.Tools = append(service.Tools, tool)
	}
	return runtime.NewServer(runtime.NewService(service), runtime.WithTaskStore(store), runtime.WithLogger(quiet))
}

// TestMain lets a test start this binary as a replica that never finishes a task.
func TestMain(m *testing.M) {
	database := os.Getenv(workerVariable)
	if database == "" {
		m.Run()
		return
	}
	pool, err := pgxpool.New(context.Background(), database)
	if err != nil {
		log.Fatal(err)
	}
	store, err := pgtasks.Open(context.Background(), pool, pgtasks.Config{Logger: quiet})
	if err != nil {
		log.Fatal(err)
	}
	pgtasks.SetBeatInterval(store, quickBeat)
	replica(store, func(ctx context.Context, tool string) {
		fmt.Println("began", tool)
		<-ctx.Done()
		fmt.Println("stopped", tool)
	})
	_, _ = io.Copy(io.Discard, os.Stdin) // until the test's process ends
}

// standby is a store that runs nothing until it is promoted.
type standby struct {
	taskstore.Store
	promoted chan struct{}
}

func (s standby) Work(ctx context.Context, run taskstore.Run) error {
	select {
	case <-s.promoted:
		return s.Store.Work(ctx, run)
	case <-ctx.Done():
		return nil
	}
}

// pair is a standby that a client calls, and a worker in another process.
type pair struct {
	pool    *pgxpool.Pool
	standby standby
	client  *client.Client
	worker  *exec.Cmd
	says    *bufio.Scanner
	polled  chan struct{}
}

func startPair(t *testing.T, work func(context.Context, string)) *pair {
	database := pgtest.NewDatabase(t)
	p := &pair{pool: connect(t, database), worker: exec.CommandContext(t.Context(), os.Args[0]), polled: make(chan struct{})}
	p.standby = standby{open(t, p.pool), make(chan struct{})}
	srv := replica(p.standby, work)
	t.Cleanup(srv.DrainTasks)
	notePoll := sync.OnceFunc(func() { close(p.polled) })
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if srv.Handler().ServeHTTP(w, r); r.Header.Get("Mcp-Method") == "tasks/get" {
			notePoll()
		}
	}))
	t.Cleanup(web.Close)
	var err error
	p.client, err = client.Dial(t.Context(), web.URL)
	check(t, err)
	t.Cleanup(func() { p.client.Close() })

	p.worker.Env, p.worker.Stderr = append(os.Environ(), workerVariable+"="+database), os.Stderr
	_, err = p.worker.StdinPipe()
	check(t, err)
	out, err := p.worker.StdoutPipe()
	check(t, err)
	check(t, p.worker.Start())
	t.Cleanup(func() { _ = p.worker.Wait() }) // it is killed, one way or the other
	p.says = bufio.NewScanner(out)
	return p
}

func (p *pair) hear(t *testing.T, want string) {
	t.Helper()
	if p.says.Scan(); p.says.Text() != want {
		t.Fatalf("the worker said %q, want %q", p.says.Text(), want)
	}
}

// begin returns once the worker runs tool. The channel gets the call's text or error.
func (p *pair) begin(ctx context.Context, t *testing.T, tool string) <-chan string {
	outcome := make(chan string, 1)
	go func() {
		if result, err := p.client.Call(ctx, tool, nil); err != nil {
			outcome <- err.Error()
		} else {
			outcome <- result.Text()
		}
	}()
	p.hear(t, "began "+tool)
	return outcome
}

func TestOnlyRepeatableTasksOfAKilledWorkerRunAgain(t *testing.T) {
	p := startPair(t, func(_ context.Context, tool string) {
		if tool == "charge" {
			t.Error("charge ran twice")
		}
	})
	outcomes := map[string]<-chan string{}
	for tool := range tools {
		outcomes[tool] = p.begin(t.Context(), t, tool)
	}
	check(t, p.worker.Process.Kill())
	p.hear(t, "")

	pgtasks.SetBeatInterval(p.standby.Store, quickBeat) // internal/proof/replicas waits the real time
	close(p.standby.promoted)
	for tool, want := range map[string]string{"charge": "may have run in part", "report": "done", "rename": "done"} {
		if got := <-outcomes[tool]; !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
}

func TestARescueSparesARoundThatALiveWorkerHasBegunSince(t *testing.T) {
	p := startPair(t, nil)
	p.begin(t.Context(), t, "charge")
	check(t, pgtasks.Rescue(t.Context(), p.standby.Store, func(context.Context, string, int) error {
		t.Error("the round was taken for abandoned, which fails its task")
		return nil
	}))
}

func TestCancellingReachesAnotherProcess(t *testing.T) {
	p := startPair(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	outcome := p.begin(ctx, t, "charge")
	<-p.polled // so the client knows which task to cancel
	cancel()
	<-outcome
	p.hear(t, "stopped charge")
}
