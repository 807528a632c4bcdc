package pgtasks_test

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver that pgtest uses

	"github.com/mcpgen/mcpgen/internal/pgtest"
	"github.com/mcpgen/mcpgen/runtime/internal/storetest"
	"github.com/mcpgen/mcpgen/runtime/pgtasks"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, database string) *pgxpool.Pool {
	pool, err := pgxpool.New(t.Context(), database)
	check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func open(t *testing.T, pool *pgxpool.Pool) taskstore.Store {
	s, err := pgtasks.Open(t.Context(), pool, pgtasks.Config{Logger: quiet})
	check(t, err)
	return s
}

func newTask(lifetime time.Duration) taskstore.Task {
	return taskstore.Task{ID: rand.Text(), Round: 1, Timeout: time.Minute, Created: time.Now(), Expires: time.Now().Add(lifetime)}
}

// eventually waits until a query says true.
func eventually(t *testing.T, pool *pgxpool.Pool, query string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		var ok bool
		if check(t, pool.QueryRow(t.Context(), query).Scan(&ok)); ok {
			return
		}
	}
	t.Fatalf("never true: %s", query)
}

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) (a, b taskstore.Store) {
		database := pgtest.NewDatabase(t)
		return open(t, connect(t, database)), open(t, connect(t, database))
	})
}

func TestReplicasMayOpenANewDatabaseAtOnce(t *testing.T) {
	database := pgtest.NewDatabase(t)
	var group sync.WaitGroup
	for range 6 {
		pool := connect(t, database+"&pool_max_conns=1")
		group.Go(func() {
			s, err := pgtasks.Open(t.Context(), pool, pgtasks.Config{Logger: quiet})
			if err == nil {
				err = s.Create(t.Context(), newTask(time.Hour), 6)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestSchemasKeepServicesApart(t *testing.T) {
	pool, task := connect(t, pgtest.NewDatabase(t)), newTask(time.Hour)
	check(t, open(t, pool).Create(t.Context(), task, 1))
	other, err := pgtasks.Open(t.Context(), pool, pgtasks.Config{Schema: "Billing", Logger: quiet})
	check(t, err)
	if _, err := other.Get(t.Context(), task.ID); !errors.Is(err, taskstore.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	check(t, other.Create(t.Context(), newTask(time.Hour), 1))

	odd, err := pgtasks.Open(t.Context(), pool, pgtasks.Config{Schema: `x"; --`})
	check(t, err)
	check(t, odd.Create(t.Context(), newTask(time.Hour), 1))
}

func TestAnyTextIsAnIDOrAnAccount(t *testing.T) {
	s, odd := open(t, connect(t, pgtest.NewDatabase(t))), "\x00\xff"
	for range 400 { // more than an index holds, and not to be compressed
		odd += rand.Text()
	}
	if _, err := s.Get(t.Context(), odd); !errors.Is(err, taskstore.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	task := newTask(time.Hour)
	task.Account = odd
	check(t, s.Create(t.Context(), task, 1))
}

func TestExpiredTasksAreDeleted(t *testing.T) {
	pool := connect(t, pgtest.NewDatabase(t))
	s, kept := open(t, pool), newTask(time.Hour)
	check(t, errors.Join(s.Create(t.Context(), kept, 2), s.Create(t.Context(), newTask(-time.Second), 2)))
	done := make(chan error, 1)
	go func() { done <- s.Work(t.Context(), func(context.Context, string, int) error { return nil }) }()
	t.Cleanup(func() { check(t, <-done) })

	eventually(t, pool, `SELECT count(*) = 1 FROM mcpgen.task`)
	_, err := s.Get(t.Context(), kept.ID)
	check(t, err)
}
