package pgtasks

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// row is a task in two parts, so that polls and progress never touch its input.
// Each is what [taskstore.Encode] writes.
//
// Earlier releases kept the whole task in the column record. Such a row has no
// status, and is split when it is next updated.
type row struct{ status, input []byte }

// splitRecord is the record of a row that is split. During a rolling upgrade it
// makes an earlier release refuse the task, which it would otherwise misread.
const splitRecord = `{"format":2}`

// selectTask takes an ID, the time, and whether to read the input.
const selectTask = `
	SELECT record, status, CASE WHEN $3 THEN input END, expires, spent
	FROM {schema}.task WHERE id = $1 AND expires > $2`

func swapInput(a, b *taskstore.Task) {
	a.Arguments, b.Arguments = b.Arguments, a.Arguments
	a.Capabilities, b.Capabilities = b.Capabilities, a.Capabilities
	a.Responses, b.Responses = b.Responses, a.Responses
	a.Settled, b.Settled = b.Settled, a.Settled
	a.Caller.Claims, b.Caller.Claims = b.Caller.Claims, a.Caller.Claims
}

func encodeRow(task taskstore.Task) (r row, err error) {
	var input taskstore.Task
	swapInput(&task, &input)
	task.Spent = false // it has a column, so collecting a result does not write the result again
	if r.status, err = taskstore.Encode(task); err == nil {
		r.input, err = taskstore.Encode(input)
	}
	return r, err
}

func scanTask(selected pgx.Row) (task taskstore.Task, r row, err error) {
	var record []byte
	var expires time.Time
	var spent bool
	switch err = selected.Scan(&record, &r.status, &r.input, &expires, &spent); {
	case errors.Is(err, pgx.ErrNoRows):
		return task, r, taskstore.ErrNotFound
	case err != nil:
		return task, r, err
	case r.status == nil:
		task, err = taskstore.Decode(record)
		task.Expires = expires // riverJobs.adopt may have put it off
		return task, r, err
	}
	var input taskstore.Task
	if task, err = taskstore.Decode(r.status); err == nil && r.input != nil {
		input, err = taskstore.Decode(r.input)
	}
	swapInput(&task, &input)
	task.Spent = spent
	return task, r, err
}
