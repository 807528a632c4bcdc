package pgtasks

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// leaderlessBeats is how long River must have had no leader before its running jobs
// count as abandoned. It is longer than a replica drains by default.
const leaderlessBeats = 15

// riverJobs moves the rounds that earlier releases queued with River into the
// store's own queue. It keeps looking for as long as River's tables exist, since
// such replicas go on queueing during a rolling upgrade.
type riverJobs struct {
	*worker
	leaderless int // looks in a row that found no replica of an earlier release
}

func (r *riverJobs) adopt(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	leaderless := r.leaderless
	r.leaderless = 0 // unless this look succeeds too
	var exists, hasLeader bool
	err := r.pool.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, r.sql(`{schema}.river_job`)).Scan(&exists)
	if err != nil || !exists {
		return err
	}
	err = r.pool.QueryRow(ctx, r.sql(`SELECT EXISTS (SELECT FROM {schema}.river_leader WHERE expires_at > now())`)).Scan(&hasLeader)
	if err != nil {
		return err
	}
	if !hasLeader {
		r.leaderless = leaderless + 1
	}

	// A task gets the expiry that a queued one has now, so that it cannot vanish unrun.
	rows, _ := r.pool.Query(ctx, r.sql(`
		WITH job AS (
			DELETE FROM {schema}.river_job WHERE id IN (
				SELECT id FROM {schema}.river_job
				WHERE kind = 'mcp_task' AND (state IN ('available', 'retryable', 'scheduled', 'discarded') OR state = 'running' AND $1)
				FOR UPDATE SKIP LOCKED)
			RETURNING id, convert_to(args->>'task', 'UTF8') AS task, (args->>'round')::integer AS round
		), kept AS (
			UPDATE {schema}.task SET expires = now() + interval '1 year'
			WHERE id IN (SELECT task FROM job) AND expires > now() AND position('"status":"working"' IN record) > 0
		)
		INSERT INTO {schema}.task_queue (task, round, account, size)
		SELECT t.id, job.round, t.account, octet_length(t.record) FROM job JOIN {schema}.task t ON t.id = job.task ORDER BY job.id
		RETURNING id, task, round, account, size`), r.leaderless > leaderlessBeats)
	rounds, err := pgx.CollectRows(rows, pgx.RowToStructByPos[round])
	if len(rounds) > 0 {
		r.failUnrepeatable(ctx, rounds)
	}
	return err
}
