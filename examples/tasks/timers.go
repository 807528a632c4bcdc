package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// ErrNoTimer is returned for stopping a timer that is not running.
//
//mcp:error
var ErrNoTimer = errors.New("you have no timer running; start_time_tracking starts one")

// TimeEntry is a spell of one person's work on a task.
type TimeEntry struct {
	TaskID    TaskID    `json:"task_id"`
	Person    string    `json:"person"`
	StartedAt time.Time `json:"started_at"`
	// Absent while the timer runs.
	StoppedAt time.Time `json:"stopped_at,omitzero"`
	// How long it ran. Absent while the timer runs.
	Seconds *int64 `json:"seconds,omitempty"`
}

const timeEntryColumns = `task_id, person, started_at, stopped_at, stopped_at - started_at`

func scanTimeEntry(r row) (e TimeEntry, err error) {
	err = r.Scan(&e.TaskID, &e.Person, unixTime{&e.StartedAt}, unixTime{&e.StoppedAt}, &e.Seconds)
	return e, err
}

// StartTimeTracking starts the caller's timer on a task. A person has one timer,
// so this fails if it is already running.
//
//mcp:tool
//mcp:hints additive closedworld
//mcp:scope tasks:write
func (s *Store) StartTimeTracking(ctx context.Context, taskID TaskID) (TimeEntry, error) {
	me := s.caller(ctx)
	return transact(ctx, s.writes, func(tx *sql.Tx) (TimeEntry, error) {
		if _, err := readTask(ctx, tx, me.team, taskID); err != nil {
			return TimeEntry{}, err
		}
		// The index one_running_timer lets only one of several concurrent calls succeed, even across processes.
		entry, err := scanTimeEntry(tx.QueryRowContext(ctx, `
			INSERT INTO time_entries (team, task_id, person, started_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT DO NOTHING RETURNING `+timeEntryColumns,
			me.team, taskID, me.person, s.now().Unix()))
		if !errors.Is(err, sql.ErrNoRows) {
			return entry, err
		}
		var running TaskID
		err = tx.QueryRowContext(ctx, `SELECT task_id FROM time_entries WHERE team = $1 AND person = $2 AND stopped_at IS NULL`,
			me.team, me.person).Scan(&running)
		if err != nil {
			return TimeEntry{}, ifNoRows(err, runtime.Errorf("your timer was running until a moment ago; try again"))
		}
		return TimeEntry{}, runtime.Errorf("your timer is already running on task %d; stop_time_tracking stops it", running)
	})
}

// StopTimeTracking stops the caller's timer, and returns the time spent.
//
//mcp:tool
//mcp:hints additive closedworld
//mcp:scope tasks:write
//mcp:param taskID description=Stop the timer only if it is on this task.
func (s *Store) StopTimeTracking(ctx context.Context, taskID *TaskID) (TimeEntry, error) {
	me := s.caller(ctx)
	return transact(ctx, s.writes, func(tx *sql.Tx) (TimeEntry, error) {
		// The clock may have been set back since the start.
		entry, err := scanTimeEntry(tx.QueryRowContext(ctx, `
			UPDATE time_entries SET stopped_at = CASE WHEN started_at > $3 THEN started_at ELSE $3 END
			WHERE team = $1 AND person = $2 AND stopped_at IS NULL RETURNING `+timeEntryColumns,
			me.team, me.person, s.now().Unix()))
		if err == nil && taskID != nil && *taskID != entry.TaskID {
			return TimeEntry{}, runtime.Errorf("your timer is on task %d, so it was left running", entry.TaskID)
		}
		return entry, ifNoRows(err, ErrNoTimer)
	})
}

func trackedSeconds(ctx context.Context, db querier, team string, task TaskID) (seconds int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce(sum(stopped_at - started_at), 0) FROM time_entries WHERE team = $1 AND task_id = $2`,
		team, task).Scan(&seconds)
	return seconds, err
}
