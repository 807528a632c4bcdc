package pgtasks

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// SetBeatInterval must be called before the store's Work.
func SetBeatInterval(s taskstore.Store, interval time.Duration) { s.(*store).beatInterval = interval }

// Rescue treats the whole queue as the rounds of a dead worker.
func Rescue(ctx context.Context, s taskstore.Store, run taskstore.Run) error {
	w := &worker{store: s.(*store), run: run}
	rows, _ := w.pool.Query(ctx, w.sql(`SELECT id, task, round, account, size FROM {schema}.task_queue`))
	rounds, err := pgx.CollectRows(rows, pgx.RowToStructByPos[round])
	w.failUnrepeatable(ctx, rounds)
	return err
}
