package main

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// ErrNoSuchTask is also returned for another team's task. Every query names
// the team, so the code never learns the difference.
//
//mcp:error
var ErrNoSuchTask = errors.New("no task has that id; list_tasks shows those that exist")

// TaskID is a task's id.
//
//mcp:schema minimum=1
type TaskID int64

// Title is a few words that say what is to be done.
//
//mcp:schema minLength=1,maxLength=200,example=Send the invoices
type Title string

// Validate refuses a title of only spaces, with a clearer message than a pattern gives.
func (t Title) Validate() error { return notBlank(string(t)) }

func notBlank(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("must not be blank")
	}
	return nil
}

// Status is how far a task has come.
//
//mcp:enum
type Status string

// The statuses.
const (
	Todo       Status = "todo"
	InProgress Status = "in_progress"
	Done       Status = "done"
)

// Summary is what a list shows of a task.
type Summary struct {
	ID        TaskID        `json:"id"`
	Title     Title         `json:"title"`
	Status    Status        `json:"status"`
	ProjectID *ProjectID    `json:"project_id,omitempty"`
	DueDate   *runtime.Date `json:"due_date,omitempty"`
}

// Task is a piece of work.
type Task struct {
	Summary
	Description string    `json:"description,omitempty"`
	CreatedBy   string    `json:"created_by"`
	CreatedAt   time.Time `json:"created_at"`
}

const taskColumns = `id, title, status, project_id, due_date, description, created_by, created_at`

func scanTask(r row) (t Task, err error) {
	err = r.Scan(&t.ID, &t.Title, &t.Status, &t.ProjectID, &t.DueDate, &t.Description, &t.CreatedBy, unixTime{&t.CreatedAt})
	return t, ifNoRows(err, ErrNoSuchTask)
}

func readTask(ctx context.Context, db querier, team string, id TaskID) (Task, error) {
	return scanTask(db.QueryRowContext(ctx, `SELECT `+taskColumns+` FROM tasks WHERE team = $1 AND id = $2`, team, id))
}

// NewTask is a task to be created.
type NewTask struct {
	Title       Title         `json:"title"`
	Description string        `json:"description,omitempty" jsonschema:"maxLength=10000"`
	ProjectID   *ProjectID    `json:"project_id,omitempty"`
	DueDate     *runtime.Date `json:"due_date,omitempty"`
}

// CreateTask adds a task with the status todo, and returns it with its id.
//
//mcp:tool
//mcp:hints additive closedworld
//mcp:scope tasks:write
func (s *Store) CreateTask(ctx context.Context, in NewTask) (Task, error) {
	me := s.caller(ctx)
	return transact(ctx, s.writes, func(tx *sql.Tx) (Task, error) {
		if err := checkProject(ctx, tx, me.team, in.ProjectID); err != nil {
			return Task{}, err
		}
		return scanTask(tx.QueryRowContext(ctx, `
			INSERT INTO tasks (team, title, status, project_id, due_date, description, created_by, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING `+taskColumns,
			me.team, in.Title, Todo, in.ProjectID, in.DueDate, in.Description, me.person, s.now().Unix()))
	})
}

// Changes says what to change in a task. A pointer tells "left out" from a
// value; a Nullable also tells both from null.
//
//mcp:allow nullable
type Changes struct {
	TaskID TaskID  `json:"task_id"`
	Title  *Title  `json:"title,omitempty"`
	Status *Status `json:"status,omitempty"`
	// The new description, or null for none.
	Description runtime.Nullable[string] `json:"description,omitzero" jsonschema:"maxLength=10000"`
	// The project to move it to, or null for none.
	ProjectID runtime.Nullable[ProjectID] `json:"project_id,omitzero"`
	// The new due date, or null for none.
	DueDate runtime.Nullable[runtime.Date] `json:"due_date,omitzero"`
}

// UpdateTask changes the fields that are sent, and returns the task. A field
// that is left out stays as it is; null clears it.
//
//mcp:tool
//mcp:hints destructive idempotent closedworld
//mcp:scope tasks:write
func (s *Store) UpdateTask(ctx context.Context, in Changes) (Task, error) {
	me := s.caller(ctx)
	return transact(ctx, s.writes, func(tx *sql.Tx) (Task, error) {
		if err := checkProject(ctx, tx, me.team, orNil(in.ProjectID)); err != nil {
			return Task{}, err
		}
		// A single statement ensures that concurrent changes to different fields are all kept.
		return scanTask(tx.QueryRowContext(ctx, `
			UPDATE tasks SET
				title       = coalesce($3, title),
				status      = coalesce($4, status),
				description = CASE WHEN $5 THEN $6 ELSE description END,
				project_id  = CASE WHEN $7 THEN $8 ELSE project_id END,
				due_date    = CASE WHEN $9 THEN $10 ELSE due_date END
			WHERE team = $1 AND id = $2 RETURNING `+taskColumns,
			me.team, in.TaskID, in.Title, in.Status,
			in.Description.Present, in.Description.Value,
			in.ProjectID.Present, orNil(in.ProjectID),
			in.DueDate.Present, orNil(in.DueDate)))
	})
}

// orNil returns n's value, or nil, which the database stores as NULL.
func orNil[T any](n runtime.Nullable[T]) *T {
	if value, ok := n.Get(); ok {
		return &value
	}
	return nil
}

// Details is a task with all that belongs to it.
type Details struct {
	Task
	// The time on stopped timers, of the whole team.
	TrackedSeconds int64 `json:"tracked_seconds"`
	// The latest 100 comments, oldest first.
	Comments []Comment `json:"comments"`
	// Present if there are earlier comments: send it to get_task to read them.
	CommentsBefore *CommentID `json:"comments_before,omitempty"`
}

// GetTask returns a task with its description, comments and tracked time.
//
//mcp:tool
//mcp:hints readonly closedworld
//mcp:scope tasks:read
//mcp:param commentsBefore description=From the last result, to read earlier comments.
func (s *Store) GetTask(ctx context.Context, taskID TaskID, commentsBefore *CommentID) (d Details, err error) {
	team := s.caller(ctx).team
	if d.Task, err = readTask(ctx, s.reads, team, taskID); err != nil {
		return d, err
	}
	if d.TrackedSeconds, err = trackedSeconds(ctx, s.reads, team, taskID); err != nil {
		return d, err
	}
	d.Comments, d.CommentsBefore, err = readComments(ctx, s.reads, team, taskID, commentsBefore)
	return d, err
}
