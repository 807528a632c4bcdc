// Package pgtasks keeps tasks in PostgreSQL, so that they outlast a process and
// any replica answers for any task.
//
//	store, err := pgtasks.Open(ctx, pool, pgtasks.Config{})
//	…
//	srv := runtime.NewServer(MCPService(app), runtime.WithTaskStore(store))
package pgtasks

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// Config holds a store's settings, all optional.
type Config struct {
	// Schema is the PostgreSQL schema of the store's tables, by default "mcpgen".
	// Replicas share it. Another service must not.
	Schema string
	// Workers is the most tasks that this replica runs at once, by default 100.
	// Callers share them fairly. The rest wait for any replica that has room.
	Workers int
	// Logger gets the store's warnings. The default is [slog.Default].
	Logger *slog.Logger
}

type store struct {
	largeTurn    chan struct{}
	runningLarge sync.Map // the IDs of tasks with a large input that run here

	Config
	pool         *pgxpool.Pool
	beatInterval time.Duration
}

var _ taskstore.StatusStore = (*store)(nil)

// Open returns a store in pool's database, whose schema it creates or brings up
// to date. Replicas may do so at once. Close the pool after the server has drained.
func Open(ctx context.Context, pool *pgxpool.Pool, config Config) (taskstore.Store, error) {
	if config.Workers < 0 {
		return nil, fmt.Errorf("pgtasks: Config.Workers is %d, and must not be negative", config.Workers)
	}
	s := &store{pool: pool, largeTurn: make(chan struct{}, 1), beatInterval: beatInterval, Config: Config{
		Schema:  cmp.Or(config.Schema, "mcpgen"),
		Workers: cmp.Or(config.Workers, 100),
		Logger:  cmp.Or(config.Logger, slog.Default()),
	}}
	if err := s.migrate(ctx); err != nil {
		return nil, fmt.Errorf("pgtasks: preparing the schema %s: %w", s.Schema, err)
	}
	return s, nil
}

// begin names its isolation, since the locks below count on each statement
// seeing what was committed while it waited. The timeout frees those locks if this
// machine vanishes, which the database might otherwise not notice for hours.
const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '15s'`

func (s *store) transact(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: begin}, work)
}

// largeInput is the size from which inputs go to and from the database one at a
// time. On the way each is copied about five times, which no budget counts.
const largeInput = 4 << 20

// transactOn is transact for work on a task's input.
func (s *store) transactOn(ctx context.Context, isLarge bool, work func(pgx.Tx) error) error {
	if !isLarge {
		return s.transact(ctx, work)
	}
	select {
	case s.largeTurn <- struct{}{}:
		defer func() { <-s.largeTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	defer conn.Conn().Close(ctx) // or it would keep its large buffers
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: begin}, work)
}

// lock waits until no other transaction holds name in this schema, and holds it
// until tx ends.
func (s *store) lock(ctx context.Context, tx pgx.Tx, name string) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, pgx.Identifier{s.Schema, "task"}.Sanitize()+name)
	return err
}

// accountKey fits an index, whatever a caller's ID holds.
func accountKey(account string) []byte {
	key := sha256.Sum256([]byte(account))
	return key[:]
}

func (s *store) Create(ctx context.Context, task taskstore.Task, limit int) error {
	account := accountKey(task.Account)
	return s.transactOn(ctx, len(task.Arguments) > largeInput, func(tx pgx.Tx) error {
		if err := s.makeRoom(ctx, tx, account, limit); err != nil {
			return err
		}
		r, err := encodeRow(task) // only now, so that callers who wait for a connection hold no copy
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, s.sql(`
			INSERT INTO {schema}.task (id, account, created, expires, spent, record, status, input)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`),
			[]byte(task.ID), account, task.Created, task.Expires, task.Spent, []byte(splitRecord), r.status, r.input)
		if err != nil {
			return err
		}
		return s.enqueue(ctx, tx, task)
	})
}

// makeRoom leaves an account with fewer tasks than limit, and keeps others from
// adding one until tx ends.
func (s *store) makeRoom(ctx context.Context, tx pgx.Tx, account []byte, limit int) error {
	if err := s.lock(ctx, tx, fmt.Sprintf(" %x", account)); err != nil {
		return err
	}
	now := time.Now()
	var count int
	err := tx.QueryRow(ctx, s.sql(`SELECT count(*) FROM {schema}.task WHERE account = $1 AND expires > $2`), account, now).Scan(&count)
	if err != nil || count < limit {
		return err
	}
	excess := int64(count - limit + 1)
	dropped, err := tx.Exec(ctx, s.sql(`
		DELETE FROM {schema}.task WHERE id IN (
			SELECT id FROM {schema}.task WHERE account = $1 AND expires > $2 AND spent ORDER BY created LIMIT $3)`),
		account, now, excess)
	if err == nil && dropped.RowsAffected() < excess {
		return taskstore.ErrTooMany
	}
	return err
}

// enqueue queues the task's round, and tells the replicas once tx commits.
func (s *store) enqueue(ctx context.Context, tx pgx.Tx, task taskstore.Task) error {
	_, err := tx.Exec(ctx, s.sql(`
		WITH queued AS (
			INSERT INTO {schema}.task_queue (task, round, account, size)
			SELECT id, $2, account, coalesce(octet_length(input), 0) FROM {schema}.task WHERE id = $1)
		SELECT pg_notify($3, '')`), []byte(task.ID), task.Round, queuedChannel)
	return err
}

func (s *store) Get(ctx context.Context, id string) (taskstore.Task, error) {
	task, _, err := scanTask(s.pool.QueryRow(ctx, s.sql(selectTask), []byte(id), time.Now(), true))
	return task, err
}

func (s *store) GetStatus(ctx context.Context, id string) (taskstore.Task, error) {
	task, _, err := scanTask(s.pool.QueryRow(ctx, s.sql(selectTask), []byte(id), time.Now(), false))
	return task, err
}

func (s *store) Update(ctx context.Context, id string, change func(*taskstore.Task) error) error {
	return s.update(ctx, id, true, change)
}

func (s *store) UpdateStatus(ctx context.Context, id string, change func(*taskstore.Task) error) error {
	return s.update(ctx, id, false, change)
}

func (s *store) update(ctx context.Context, id string, withInput bool, change func(*taskstore.Task) error) error {
	_, isLarge := s.runningLarge.Load(id)
	return s.transactOn(ctx, withInput && isLarge, func(tx pgx.Tx) error {
		task, old, err := scanTask(tx.QueryRow(ctx, s.sql(selectTask+` FOR NO KEY UPDATE`), []byte(id), time.Now(), withInput))
		if err != nil {
			return err
		}
		round, ended := task.Round, task.Status.Ended()
		if err := change(&task); err != nil {
			return err
		}
		r, err := encodeRow(task)
		if err != nil {
			return err
		}
		// PostgreSQL leaves a large value where it is, unless it is given a new one.
		if bytes.Equal(r.status, old.status) {
			r.status = nil
		}
		if bytes.Equal(r.input, old.input) || !withInput && old.status != nil {
			r.input = nil
		}
		_, err = tx.Exec(ctx, s.sql(`
			UPDATE {schema}.task SET expires = $2, spent = $3, record = $4, status = coalesce($5, status), input = coalesce($6, input)
			WHERE id = $1`), []byte(id), task.Expires, task.Spent, []byte(splitRecord), r.status, r.input)
		switch {
		case err != nil:
		case task.Round > round:
			err = s.enqueue(ctx, tx, task)
		case task.Status.Ended() && !ended:
			_, err = tx.Exec(ctx, s.sql(`DELETE FROM {schema}.task_queue WHERE task = $1`), []byte(id))
		}
		return err
	})
}
