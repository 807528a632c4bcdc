package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// taskSummary is a task in a list.
type taskSummary struct {
	ID      int64  `json:"id"`
	Title   string `json:"title"`
	Status  string `json:"status"`
	DueDate string `json:"due_date"`
}

type task struct {
	taskSummary
	Description string    `json:"description"`
	CreatedBy   string    `json:"created_by"`
	Comments    []comment `json:"comments"`
}

type comment struct {
	TaskID int64  `json:"task_id"`
	Author string `json:"author"`
	Text   string `json:"comment"`
}

type page struct {
	Tasks      []taskSummary `json:"tasks"`
	NextCursor string        `json:"next_cursor"`
}

// actor is a client with a project that no other client changes, so it can
// predict every reply.
type actor struct {
	*client
	random         *rand.Rand
	times          map[kind][]time.Duration
	project        int64
	tasks          []task
	timer          int64  // the ID of the task whose timer is running, or 0
	otherTeamsTask int64  // the ID of another team's task
	notFoundText   string // the error text for a task that does not exist
}

func newActor(ctx context.Context, c *client, seed uint64) (*actor, error) {
	project, err := call[struct{ ID int64 }](ctx, c, "create_project", object{"name": c.person})
	if err != nil {
		return nil, err
	}
	a := &actor{client: c, random: rand.New(rand.NewPCG(seed, 0)), times: map[kind][]time.Duration{}, project: project.ID}
	if a.notFoundText, err = c.callExpectingError(ctx, "get_task", object{"task_id": math.MaxInt32}, "no task"); err != nil {
		return nil, err
	}
	return a, a.create(ctx)
}

// unique returns text that no other call of any client sends.
func (c *client) unique() string { return fmt.Sprintf("%s-call-%d", c.person, c.lastID+1) }

func (a *actor) randomText() string {
	return strings.Repeat(a.unique()+" <é\"\n日>", 1+a.random.IntN(40))
}

func (a *actor) anyTask() *task { return &a.tasks[a.random.IntN(len(a.tasks))] }

func (a *actor) create(ctx context.Context) error {
	want := task{taskSummary: taskSummary{Title: a.unique(), Status: "todo", DueDate: "2030-01-02"}, Description: a.randomText(), CreatedBy: a.person}
	got, err := call[task](ctx, a.client, "create_task",
		object{"title": want.Title, "description": want.Description, "due_date": want.DueDate, "project_id": a.project})
	if err != nil {
		return err
	}
	want.ID = got.ID
	a.tasks = append(a.tasks, want)
	return checkEqual(got, want)
}

func (a *actor) get(ctx context.Context) error {
	want := *a.anyTask()
	want.Comments = append([]comment{}, want.Comments[max(0, len(want.Comments)-100):]...)
	got, err := call[task](ctx, a.client, "get_task", object{"task_id": want.ID})
	return cmp.Or(err, checkEqual(got, want))
}

func (a *actor) list(ctx context.Context) error {
	const limit = 20
	var want []taskSummary
	for _, t := range a.tasks[:min(limit, len(a.tasks))] {
		want = append(want, t.taskSummary)
	}
	got, err := call[page](ctx, a.client, "list_tasks", object{"project_id": a.project, "limit": limit})
	return cmp.Or(err, checkEqual(got.Tasks, want), checkEqual(got.NextCursor != "", len(a.tasks) > limit))
}

func (a *actor) update(ctx context.Context) error {
	t := a.anyTask()
	t.Title, t.Status, t.DueDate = a.unique(), "done", ""
	got, err := call[task](ctx, a.client, "update_task", object{"task_id": t.ID, "title": t.Title, "status": t.Status, "due_date": nil})
	got.Comments = t.Comments // Only get_task returns comments.
	return cmp.Or(err, checkEqual(got, *t))
}

func (a *actor) comment(ctx context.Context) error {
	t := a.anyTask()
	want := comment{t.ID, a.person, a.randomText()}
	t.Comments = append(t.Comments, want)
	got, err := call[comment](ctx, a.client, "add_task_comment", object{"task_id": t.ID, "comment": want.Text})
	return cmp.Or(err, checkEqual(got, want))
}

func (a *actor) switchTimer(ctx context.Context) error {
	type entry struct {
		TaskID int64  `json:"task_id"`
		Person string `json:"person"`
	}
	tool, want := "stop_time_tracking", entry{a.timer, a.person}
	if a.timer = 0; want.TaskID == 0 {
		a.timer = a.anyTask().ID
		tool, want.TaskID = "start_time_tracking", a.timer
	}
	got, err := call[entry](ctx, a.client, tool, object{"task_id": want.TaskID})
	return cmp.Or(err, checkEqual(got, want))
}

func (a *actor) badArguments(ctx context.Context) error {
	notDate := a.unique()
	_, err := a.callExpectingError(ctx, "create_task", object{"title": "x", "project_id": a.project, "due_date": notDate}, `"`+notDate+`"`)
	return err
}

func (a *actor) useOtherTeamsTask(ctx context.Context) error {
	tool, arguments := "get_task", object{"task_id": a.otherTeamsTask}
	if a.random.IntN(2) == 0 {
		tool, arguments["title"] = "update_task", a.unique() // If this succeeded, the owner's checks would fail.
	}
	text, err := a.callExpectingError(ctx, tool, arguments, "")
	return cmp.Or(err, checkEqual(text, a.notFoundText))
}

func (a *actor) badJSON(ctx context.Context) error {
	body := a.message("list_tasks", nil)
	return a.wantStatus(a.request(ctx, "list_tasks", body[:a.random.IntN(len(body))]), http.StatusBadRequest)
}

func (a *actor) badKey(ctx context.Context) error {
	req := a.request(ctx, "list_tasks", a.message("list_tasks", nil))
	req.Header.Set("Authorization", "Bearer "+a.key[:len(a.key)-1])
	return a.wantStatus(req, http.StatusUnauthorized)
}

// tooLarge is a body past the limit of 16 MiB, shared by all clients.
var tooLarge = sync.OnceValue(func() []byte { return bytes.Repeat([]byte(" "), 17*mib) })

func (a *actor) oversizedAnnounced(ctx context.Context) error {
	return a.wantStatus(a.request(ctx, "create_task", tooLarge()), http.StatusRequestEntityTooLarge)
}

// oversizedInChunks hides its size, so the server may answer that it is busy before it reaches the size limit.
func (a *actor) oversizedInChunks(ctx context.Context) error {
	req := a.request(ctx, "create_task", tooLarge())
	req.ContentLength = -1
	return a.wantStatus(req, http.StatusRequestEntityTooLarge, http.StatusTooManyRequests)
}

func (a *actor) wantStatus(req *http.Request, statuses ...int) error {
	r, err := a.sendAndReadConcurrently(req)
	if err == nil && !slices.Contains(statuses, r.status) {
		err = fmt.Errorf("want status %d; got %v", statuses[0], r)
	}
	return err
}

// abandonSending disconnects in the middle of a request. If that created a task,
// list would notice.
func (a *actor) abandonSending(ctx context.Context) error {
	data, _ := serialize(a.request(ctx, "create_task", a.message("create_task", object{"title": a.unique(), "project_id": a.project})))
	return a.abandon(ctx, data[:a.random.IntN(len(data))])
}

// abandonWaiting disconnects after a whole request. That may or may not create a
// task, so the task is in no project.
func (a *actor) abandonWaiting(ctx context.Context) error {
	data, _ := serialize(a.request(ctx, "create_task", a.message("create_task", object{"title": a.unique()})))
	return a.abandon(ctx, data)
}

// abandon sends data and disconnects after a random part of the time that the last
// good call took, so that it interrupts every stage of a call.
func (a *actor) abandon(ctx context.Context, data []byte) error {
	conn, closeConn, err := a.dial(ctx)
	if err != nil {
		return err
	}
	defer closeConn()
	if _, err := conn.Write(data); err != nil {
		return err
	}
	lastDuration := time.Millisecond
	if times := a.times[good]; times != nil {
		lastDuration = times[len(times)-1]
	}
	return sleep(ctx, time.Duration(a.random.Float64()*float64(lastDuration)))
}
