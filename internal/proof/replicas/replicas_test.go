package replicas

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver that pgtest uses
)

const (
	export  = "export_time_report"
	tracked = "Tracked work" // the title in every report of ana's
)

// With dates, the export has nothing to ask.
var dated = object{"from": "2000-01-01"}

// answers says "all time" to each open question.
func answers(asked result) object {
	responses := object{}
	for key := range asked.InputRequests {
		responses[key] = object{"action": "accept", "content": object{"period": "all"}}
	}
	return responses
}

// scene is a cluster, and a person with tracked time.
type scene struct {
	*cluster
	ana caller
}

func TestReplicas(t *testing.T) {
	s := &scene{cluster: startCluster(t)}
	s.ana = s.newCaller(t, "ana")
	id := s.ana.call("create_task", object{"title": tracked}).must(t).StructuredContent.ID
	s.ana.call("start_time_tracking", object{"task_id": id}).must(t)
	s.ana.call("stop_time_tracking", object{}).must(t)

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"calls", s.calls},
		{"questions", s.questions},
		{"tasks", s.tasks},
		{"cancelling", s.cancelling},
		{"rolling restart", s.rollingRestart},
		{"database outage", s.outage},
		{"kill -9", s.kill},
	} {
		start := time.Now()
		if !t.Run(step.name, step.run) {
			return
		}
		t.Logf("%s: %.1f s", step.name, time.Since(start).Seconds())
	}
}

// onEach makes a request for two rounds, in which every replica must answer it.
func (s *scene) onEach(t *testing.T, request func() reply) {
	t.Helper()
	answered := map[string]bool{}
	for range 2 * len(s.replicas) {
		answered[request().replica] = true
	}
	for _, r := range s.replicas {
		if !answered[r.addr] {
			t.Fatalf("%s is not among those that answered: %v", r.addr, answered)
		}
	}
}

func wantReport(t *testing.T, r *result) {
	t.Helper()
	if r == nil || !strings.Contains(r.StructuredContent.CSV, tracked) {
		t.Fatalf("got %+v, want the report", r)
	}
}

func (s *scene) startExport(t *testing.T, arguments object) (id string) {
	t.Helper()
	r := s.ana.withTasks().call(export, arguments)
	if r.must(t).TaskID == "" {
		t.Fatalf("got %v, want a task", r)
	}
	return r.Result.TaskID
}

func (s *scene) collect(t *testing.T, id string) {
	t.Helper()
	task := s.ana.withTasks().follow(t, id)
	if task.Status != "completed" {
		t.Fatalf("got %+v", task)
	}
	wantReport(t, task.Result)
}

func (s *scene) calls(t *testing.T) {
	for _, revision := range []string{newer, older} {
		id := s.ana.speaking(revision).call("create_task", object{"title": revision}).must(t).StructuredContent.ID
		s.onEach(t, func() reply {
			r := s.ana.speaking(revision).call("get_task", object{"task_id": id})
			if r.must(t).StructuredContent.Title != revision {
				t.Errorf("got %v", r)
			}
			return r
		})
	}
	// More than nginx lets through by default.
	if r := s.ana.call("create_task", object{"title": strings.Repeat("x", 2<<20)}); !strings.Contains(r.body, "Invalid arguments") {
		t.Errorf("a large call got %v", r)
	}
}

func (s *scene) questions(t *testing.T) {
	asked := s.ana.call(export, object{}).must(t)
	if asked.InputRequests["span"] == nil || asked.RequestState == "" {
		t.Fatalf("got %+v, want a question and its state", asked)
	}
	s.onEach(t, func() reply {
		r := s.ana.send("tools/call", export, object{"name": export, "arguments": object{}, "inputResponses": answers(asked), "requestState": asked.RequestState})
		wantReport(t, new(r.must(t)))
		return r
	})
}

func (s *scene) wantStatus(t *testing.T, id, status string) {
	t.Helper()
	s.onEach(t, func() reply {
		r := s.ana.withTasks().poll(id)
		if r.must(t).Status != status {
			t.Fatalf("got %v, want %s", r, status)
		}
		return r
	})
}

func (s *scene) tasks(t *testing.T) {
	ana, rival := s.ana.withTasks(), s.newCaller(t, "rival").withTasks()
	id := s.startExport(t, object{})
	asked := ana.follow(t, id)
	s.wantStatus(t, id, "input_required")
	ana.send("tasks/update", id, object{"taskId": id, "inputResponses": answers(asked)}).must(t)
	s.collect(t, id)
	s.wantStatus(t, id, "completed")

	unknown := rival.poll("unknown").Error.Message
	s.onEach(t, func() reply {
		r := rival.poll(id)
		if r.ok() || strings.ReplaceAll(r.Error.Message, id, "unknown") != unknown {
			t.Errorf("another caller got %v, want %q", r, unknown)
		}
		return r
	})

	var records, keys int
	check(t, s.connect(t).QueryRow(t.Context(), `
		SELECT count(*), count(*) FILTER (WHERE strpos(text, $1) > 0)
		FROM (SELECT encode(record || status || input, 'escape') FROM mcpgen.task) AS stored (text)`,
		ana.key).Scan(&records, &keys))
	if records == 0 || keys > 0 {
		t.Errorf("%d of %d stored rows hold the bearer token", keys, records)
	}
}

func (s *scene) connect(t *testing.T) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), s.database)
	check(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// holdExport starts an export that waits for a lock until release.
func (s *scene) holdExport(t *testing.T) (id string, worker *replica, release func()) {
	holder, watcher := s.connect(t), s.connect(t)
	_, err := holder.Exec(t.Context(), `BEGIN; LOCK TABLE time_entries`)
	check(t, err)
	id = s.startExport(t, dated)
	until(t, "the export runs", func() bool { worker = s.waiter(t, watcher); return worker != nil })
	return id, worker, func() { check(t, holder.Close(t.Context())) }
}

// waiter returns the replica that waits for holdExport's lock, or nil.
func (s *scene) waiter(t *testing.T, conn *pgx.Conn) *replica {
	var name string
	check(t, conn.QueryRow(t.Context(), `
		SELECT coalesce(min(application_name), '') FROM pg_stat_activity JOIN pg_locks USING (pid)
		WHERE relation = 'time_entries'::regclass AND NOT granted`).Scan(&name))
	if i := slices.IndexFunc(s.replicas, func(r *replica) bool { return r.addr == name }); i >= 0 {
		return s.replicas[i]
	}
	return nil
}

func (s *scene) cancelling(t *testing.T) {
	id, worker, release := s.holdExport(t)
	defer release()
	ana := s.ana.withTasks()
	until(t, "the worker has had its turn", func() bool { return ana.poll(id).replica == worker.addr })
	r := ana.send("tasks/cancel", id, object{"taskId": id})
	if r.must(t); r.replica == worker.addr {
		t.Fatal("the same replica answered twice running")
	}
	ana.follow(t, id)
	s.wantStatus(t, id, "cancelled")
}

func (s *scene) rollingRestart(t *testing.T) {
	load := startLoad(t, s.newCaller(t, "restart"))
	for _, r := range s.replicas {
		id := s.startExport(t, dated)
		if r.end(syscall.SIGTERM); !r.ProcessState.Success() {
			t.Errorf("%s ended: %v", r.addr, r.ProcessState)
		}
		s.launch(r)
		s.collect(t, id)
		r.await(t, http.StatusOK)
		load.awaitWrites(t)
	}
	for _, r := range load.finish(t) {
		t.Errorf("a call failed: %v", r)
	}
}

func (s *scene) outage(t *testing.T) {
	load := startLoad(t, s.newCaller(t, "outage"))
	id, _, release := s.holdExport(t)
	func() {
		output(t, s.pgCtl, "stop", "--mode", "immediate") // as if it had crashed
		defer output(t, s.pgCtl, "start")
		for _, r := range s.replicas {
			r.await(t, http.StatusServiceUnavailable)
		}
		s.onEach(t, func() reply {
			r := s.ana.withTasks().poll(id)
			if !saysToRetry(r) {
				t.Errorf("polling got %v", r)
			}
			return r
		})
	}()
	release()
	for _, r := range s.replicas {
		r.await(t, http.StatusOK)
	}

	const broken = "the database is unavailable"
	failures := load.finish(t)
	if !slices.ContainsFunc(failures, saysToRetry) {
		t.Error("no call was refused")
	}
	for _, r := range failures {
		if !saysToRetry(r) && !strings.Contains(r.body, broken) {
			t.Fatalf("an unclear error: %v", r)
		}
	}
	// The export's function got an error, which is its result once it can be stored.
	if task := s.ana.withTasks().follow(t, id); task.Status != "completed" || !task.Result.IsError {
		t.Errorf("the export that was cut off: %+v", task)
	}
	s.collect(t, s.startExport(t, dated))
}

// kill ends a replica in the middle of writes and of a task. The others take over both.
func (s *scene) kill(t *testing.T) {
	load := startLoad(t, s.newCaller(t, "kill"))
	orphan, victim, release := s.holdExport(t)
	victim.end(syscall.SIGKILL)
	killed := time.Now()
	release()
	s.collect(t, s.startExport(t, dated))

	// Only a call that the victim had been sent may fail.
	failures := load.finish(t)
	for i, r := range failures {
		if i >= writers || !strings.HasSuffix(r.replica, victim.addr) && r.status != 0 {
			t.Fatalf("failure %d of %d: %v", i+1, len(failures), r)
		}
	}
	s.collect(t, orphan) // long before its timeout of ten minutes
	t.Logf("the victim's task had been run again %.0f s after the kill", time.Since(killed).Seconds())
}

func saysToRetry(r reply) bool {
	return r.status == http.StatusServiceUnavailable && r.header.Get("Retry-After") != "" && strings.Contains(r.Error.Message, "again")
}
