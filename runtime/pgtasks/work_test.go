package pgtasks_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/pgtest"
	"github.com/mcpgen/mcpgen/runtime/internal/storetest"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
	"github.com/mcpgen/mcpgen/runtime/pgtasks"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// incompressible returns arguments that PostgreSQL cannot shrink.
func incompressible(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data) // it never fails
	return data
}

func TestAnOutageLosesNoResultAndKillsNoWorker(t *testing.T) {
	database, pgCtl := pgtest.NewDatabase(t), pgtest.Need(t, "MCPGEN_PG_CTL")
	during, after := storetest.NewGate("during"), storetest.NewGate("after")
	tools := storetest.Tools{"during": during.Tool, "after": after.Tool}
	var r storetest.Replica
	for range 2 {
		store := open(t, connect(t, database))
		pgtasks.SetBeatInterval(store, quickBeat)
		r = storetest.NewReplica(t, store, tools)
		r.Start()
	}
	first, second := r.Queue("ann", "during", nil), r.Queue("ann", "after", nil)
	during.Await(t, 1)
	after.Await(t, 1)
	eventually(t, connect(t, database), `SELECT count(*) = 2 AND min(beat) > 2 FROM mcpgen.task_worker`)

	check(t, exec.Command(pgCtl, "stop", "--mode", "immediate").Run())
	during.Open()
	time.Sleep(20 * quickBeat) // the outage: twice as long as it takes to count as dead
	check(t, exec.Command(pgCtl, "start").Run())

	eventually(t, connect(t, database), `SELECT count(*) = 2 AND min(beat) > 20 FROM mcpgen.task_worker`)
	after.Open()
	storetest.Eventually(t, "the pool has dropped its broken connections", func() bool {
		_, err := r.Store.Get(t.Context(), first)
		return err == nil
	})
	equal(t, r.Collect(first), `"during"`)
	equal(t, r.Collect(second), `"after"`)
}

func TestAWorkerWhosePoolIsUsedUpIsNotDead(t *testing.T) {
	database := pgtest.NewDatabase(t)
	small, large := connect(t, database+"&pool_max_conns=1"), connect(t, database)
	long := storetest.NewGate("long")
	start := func(store taskstore.Store) storetest.Replica {
		pgtasks.SetBeatInterval(store, quickBeat)
		r := storetest.NewReplica(t, store, storetest.Tools{"long": long.Tool})
		r.Start()
		return r
	}
	id := start(open(t, small)).Queue("ann", "long", nil)
	long.Await(t, 1)
	conn, err := small.Acquire(t.Context())
	check(t, err)
	other := start(open(t, large))
	eventually(t, large, `SELECT count(*) = 2 AND min(beat) > 20 FROM mcpgen.task_worker`)
	conn.Release()
	long.Open()
	equal(t, other.Collect(id), `"long"`)
}

func TestProgressAndPollsLeaveTheArgumentsAlone(t *testing.T) {
	pool := connect(t, pgtest.NewDatabase(t))
	jobs := make(chan *tasks.Job, 1)
	r := storetest.NewReplica(t, open(t, pool), storetest.Tools{"export": storetest.Returning(func(ctx context.Context, job *tasks.Job) string {
		jobs <- job
		<-ctx.Done()
		return "stopped"
	})})
	r.Start()
	const size = 1 << 20
	id := r.Queue("ann", "export", incompressible(size))
	job := <-jobs

	// Reading the arguments now fails, and writing them shows in the log.
	_, err := pool.Exec(t.Context(), `UPDATE mcpgen.task SET input = 'not JSON' || input`)
	check(t, err)
	var start string
	check(t, pool.QueryRow(t.Context(), `SELECT pg_current_wal_insert_lsn()::text`).Scan(&start))
	for step := range 8 {
		job.Report(taskstore.Progress{Done: float64(step + 1)})
		storetest.Eventually(t, "progress shows", func() bool { return r.Poll(id).StatusMessage == fmt.Sprint(step+1) })
	}
	var written int
	check(t, pool.QueryRow(t.Context(), `SELECT pg_wal_lsn_diff(pg_current_wal_insert_lsn(), $1::pg_lsn)::bigint`, start).Scan(&written))
	if t.Logf("eight reports wrote %d bytes of WAL", written); written > 4*size { // with room for autovacuum elsewhere
		t.Error("that is the arguments over and over")
	}
	_, err = pool.Exec(t.Context(), `UPDATE mcpgen.task SET input = substr(input, 9)`)
	check(t, err)
}

func TestLargeArgumentsWaitForTheirCallersShareOfMemory(t *testing.T) {
	long := storetest.NewGate("long")
	r := storetest.NewReplica(t, open(t, connect(t, pgtest.NewDatabase(t))), storetest.Tools{"long": long.Tool, "quick": storetest.Quick})
	var ids []string
	for range 8 {
		ids = append(ids, r.Queue("greedy", "long", make([]byte, 3<<20)))
	}
	r.Start()
	long.Await(t, 6)
	equal(t, r.Collect(r.Queue("modest", "quick", nil)), `"done"`)
	equal(t, fmt.Sprint(long.Begun.Load()), "6") // half of 48 MiB, in base64
	long.Open()
	for _, id := range ids {
		equal(t, r.Collect(id), `"long"`)
	}
}

func TestOpenNeedsOnlyASchemaOfItsOwn(t *testing.T) {
	server, role := pgtest.Need(t, "MCPGEN_POSTGRES"), "role_"+strings.ToLower(rand.Text())
	pgtest.Exec(t, server, fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD '%[1]s'`, role))
	t.Cleanup(func() { pgtest.Exec(t, server, `DROP ROLE `+role) })
	database := pgtest.NewDatabase(t)
	pgtest.Exec(t, database, `CREATE SCHEMA mcpgen AUTHORIZATION `+role)
	u, err := url.Parse(database)
	check(t, err)
	u.User = url.UserPassword(role, role)
	r := storetest.NewReplica(t, open(t, connect(t, u.String())), storetest.Tools{"quick": storetest.Quick})
	r.Start()
	equal(t, r.Collect(r.Queue("ann", "quick", nil)), `"done"`)
}
