package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// Period is a span of due dates, reckoned from the server's date so that the
// caller need not know it.
//
//mcp:enum
type Period string

// The periods.
const (
	Overdue  Period = "overdue" // Before today, and not done.
	Today    Period = "today"
	ThisWeek Period = "this_week" // Monday to Sunday.
	NextWeek Period = "next_week"
)

// days returns the first and last day of p. A nil first day means no lower bound.
func (p Period) days(today runtime.Date) (first, last *runtime.Date) {
	monday := today.AddDays(-int(today.In(time.UTC).Weekday()+6) % 7)
	switch p {
	case Overdue:
		return nil, new(today.AddDays(-1))
	case ThisWeek:
		return &monday, new(monday.AddDays(6))
	case NextWeek:
		return new(monday.AddDays(7)), new(monday.AddDays(13))
	default:
		return &today, &today
	}
}

// Cursor is a place in a list. It holds the id of the last task shown: ids never
// change, so no write between two pages makes a task show twice, or hides one
// that was there when the first page was read.
type Cursor struct{ after TaskID }

// MarshalText makes a Cursor a string in JSON.
func (c Cursor) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "after-%d", c.after), nil }

// UnmarshalText reads what MarshalText wrote. The model is shown its error.
func (c *Cursor) UnmarshalText(text []byte) error {
	digits, ok := strings.CutPrefix(string(text), "after-")
	id, err := strconv.ParseUint(digits, 10, 63)
	if !ok || err != nil {
		return errors.New("must be the next_cursor of an earlier page")
	}
	c.after = TaskID(id)
	return nil
}

// Filter says which tasks to list. A task must meet every condition given.
type Filter struct {
	Status    *Status    `json:"status,omitempty"`
	ProjectID *ProjectID `json:"project_id,omitempty"`
	Due       Period     `json:"due,omitempty"`
	// Only tasks due on this day or later.
	DueFrom *runtime.Date `json:"due_from,omitempty"`
	// Only tasks due on this day or earlier.
	DueTo *runtime.Date `json:"due_to,omitempty"`
	// The most tasks on a page.
	Limit int `json:"limit" jsonschema:"minimum=1,maximum=200,default=50"`
	// The next_cursor of the page before. Send the same filters with it.
	Cursor Cursor `json:"cursor,omitzero"`
}

// Validate refuses conditions that would find nothing for a reason that is easy to miss.
func (f Filter) Validate() error {
	switch {
	case f.Due != "" && (f.DueFrom != nil || f.DueTo != nil):
		return errors.New("send either due, or due_from and due_to")
	case f.DueFrom != nil && f.DueTo != nil && f.DueFrom.Compare(*f.DueTo) > 0:
		return errors.New("due_from is after due_to")
	}
	return nil
}

// Page is part of a list of tasks.
type Page struct {
	Tasks []Summary `json:"tasks"`
	// Present if there are more tasks.
	NextCursor Cursor `json:"next_cursor,omitzero"`
	// The server's date.
	Today runtime.Date `json:"today"`
}

// ListTasks finds the team's tasks, oldest first. For what is due this week,
// send due: "this_week".
//
//mcp:tool
//mcp:hints readonly closedworld
//mcp:scope tasks:read
func (s *Store) ListTasks(ctx context.Context, in Filter) (Page, error) {
	team, today := s.caller(ctx).team, s.today()
	if err := checkProject(ctx, s.reads, team, in.ProjectID); err != nil {
		return Page{}, err
	}
	if in.Due != "" {
		in.DueFrom, in.DueTo = in.Due.days(today)
	}
	tasks, err := selectAll(ctx, s.reads, scanSummary, `
		SELECT id, title, status, project_id, due_date FROM tasks
		WHERE team = $1 AND id > $2
			AND (status = $3 OR $3 IS NULL)
			AND (project_id = $4 OR $4 IS NULL)
			AND (due_date >= $5 OR $5 IS NULL)
			AND (due_date <= $6 OR $6 IS NULL)
			AND NOT ($7 AND status = 'done')
		ORDER BY id LIMIT $8`,
		team, in.Cursor.after, in.Status, in.ProjectID, in.DueFrom, in.DueTo, in.Due == Overdue, in.Limit+1)
	page := Page{Tasks: tasks, Today: today}
	if len(tasks) > in.Limit { // The extra row shows that there is another page.
		page.Tasks, page.NextCursor = tasks[:in.Limit], Cursor{tasks[in.Limit-1].ID}
	}
	return page, err
}

func scanSummary(r row) (t Summary, err error) {
	err = r.Scan(&t.ID, &t.Title, &t.Status, &t.ProjectID, &t.DueDate)
	return t, err
}
