package pgtasks

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Each worker raises a number in the database at every beat. It takes another for
// dead when that one's number has stood still for missedBeats of its own, all on
// one connection. No clock is compared, and the time in which the database was
// away counts against nobody.
const (
	beatInterval = 3 * time.Second
	missedBeats  = 10
)

const queuedChannel = "mcpgen_task_queued"

// heartbeat is a worker's state on one connection.
type heartbeat struct {
	*worker
	conn   *pgx.Conn
	others map[string]pulse
	rescue func([]round)
}

type pulse struct {
	beat   int64
	missed int
}

// keepAlive beats, and listens for new rounds, until ctx ends.
func (w *worker) keepAlive(ctx context.Context) {
	var rescues sync.WaitGroup
	defer rescues.Wait()
	rescue := func(rounds []round) { rescues.Go(func() { w.failUnrepeatable(ctx, rounds) }) }
	w.repeat(ctx, w.beatInterval/3, nil, "tell other replicas that this one is alive", func(ctx context.Context) error {
		conn, err := w.connect(ctx)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		h := &heartbeat{worker: w, conn: conn, rescue: rescue}
		for err == nil {
			if err = h.beat(ctx); err == nil {
				err = h.listen(ctx)
			}
		}
		return err
	})
}

// connect opens a listening connection as the pool would, but outside it: tools
// that use up the pool must not make the worker look dead.
func (w *worker) connect(ctx context.Context) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	config := w.pool.Config()
	config.MinConns, config.MinIdleConns = 0, 0
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := pooled.Exec(ctx, `LISTEN `+queuedChannel); err != nil {
		pooled.Release()
		return nil, err
	}
	w.wake() // for what was queued while nobody listened
	return pooled.Hijack(), nil
}

// listen passes on notifications until the next beat is due.
func (h *heartbeat) listen(ctx context.Context) error {
	interval, cancel := context.WithTimeout(ctx, h.beatInterval)
	defer cancel()
	for interval.Err() == nil {
		if _, err := h.conn.WaitForNotification(interval); err == nil {
			h.wake()
		} else if interval.Err() == nil {
			return err
		}
	}
	return ctx.Err()
}

func (h *heartbeat) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := h.conn.Query(ctx, h.sql(`
		WITH own AS (
			INSERT INTO {schema}.task_worker AS w VALUES ($1, 0) ON CONFLICT (id) DO UPDATE SET beat = w.beat + 1)
		SELECT id, beat FROM {schema}.task_worker WHERE id <> $1`), h.id)
	others := map[string]pulse{}
	var id string
	var beat int64
	_, err := pgx.ForEachRow(rows, []any{&id, &beat}, func() error {
		others[id] = pulse{beat: beat}
		if last, ok := h.others[id]; ok && last.beat == beat {
			others[id] = pulse{beat, last.missed + 1}
		}
		return nil
	})
	h.others = others
	for id, p := range others {
		if err == nil && p.missed >= missedBeats {
			err = h.removeDead(ctx, id, p.beat)
		}
	}
	return err
}

// removeDead puts a worker's rounds back in line, unless it has just come back.
func (h *heartbeat) removeDead(ctx context.Context, id string, beat int64) error {
	rows, _ := h.conn.Query(ctx, h.sql(`
		WITH dead AS (DELETE FROM {schema}.task_worker WHERE id = $1 AND beat = $2 RETURNING id)
		SELECT id, task, round, account, size FROM {schema}.task_queue WHERE worker IN (SELECT id FROM dead)`), id, beat)
	rounds, err := pgx.CollectRows(rows, pgx.RowToStructByPos[round])
	if len(rounds) > 0 {
		h.Logger.WarnContext(ctx, "a replica stopped while it was running tasks", "tasks", len(rounds))
		h.rescue(rounds)
	}
	return err
}
