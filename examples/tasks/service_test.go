package main

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	api "github.com/mcpgen/mcpgen/examples/tasks/tasksclient"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

// These tests use the service as a program would: over HTTP, with a key and the
// generated client.

const both = "tasks:read,tasks:write"

// service is a server whose clock is stopped at noon on Wednesday 2030-01-09.
type service struct {
	t       *testing.T
	store   *Store
	url     string
	elapsed atomic.Int64 // seconds by which a test has moved the clock
}

func start(t *testing.T, db string) *service {
	s := &service{t: t, store: open(t, db)}
	s.store.now = func() time.Time { return time.Date(2030, 1, 9, 12, 0, int(s.elapsed.Load()), 0, time.UTC) }
	config := webConfig{callsPerMinute: 6000, callTimeout: time.Minute, clientTimeout: time.Minute}
	srv, err := config.server(t.Context(), s.store, slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(srv.DrainTasks)
	web := httptest.NewServer(srv.Handler())
	t.Cleanup(web.Close)
	s.url = web.URL
	return s
}

func (s *service) key(team, person, scopes string) string {
	key, secret, err := newKey(team, person, scopes)
	check(s.t, errors.Join(err, s.store.addKey(s.t.Context(), key, secret)))
	return secret
}

func (s *service) dial(key string, opts ...client.Option) user {
	c, err := api.Dial(s.t.Context(), s.url, append(opts, client.WithHeader("Authorization", "Bearer "+key))...)
	check(s.t, err)
	s.t.Cleanup(func() { c.Close() })
	return user{c, s.t}
}

func (s *service) as(team, person string) user { return s.dial(s.key(team, person, both)) }

// user is a client, with helpers that set up a test.
type user struct {
	*api.Client
	t *testing.T
}

func (u user) create(in api.CreateTaskInput) int64 {
	u.t.Helper()
	task, err := u.CreateTask(u.t.Context(), in)
	check(u.t, err)
	return task.ID
}

func (u user) project(name string) int64 {
	u.t.Helper()
	project, err := u.CreateProject(u.t.Context(), api.CreateProjectInput{Name: name})
	check(u.t, err)
	return project.ID
}

func (u user) get(id int64) api.GetTaskResult {
	u.t.Helper()
	task, err := u.GetTask(u.t.Context(), api.GetTaskInput{TaskID: id})
	check(u.t, err)
	return task
}

func (u user) titles(filter api.ListTasksInput) string {
	u.t.Helper()
	page, err := u.ListTasks(u.t.Context(), filter)
	check(u.t, err)
	var titles []string
	for _, task := range page.Tasks {
		titles = append(titles, task.Title)
	}
	return strings.Join(titles, ", ")
}

func (u user) review(project *int64) string {
	u.t.Helper()
	prompt, err := u.WeeklyReviewPrompt(u.t.Context(), api.WeeklyReviewPromptInput{ProjectID: project})
	check(u.t, err)
	return prompt.Messages[0].Content.(*mcp.TextContent).Text
}

func january(day int) *runtime.Date { return &runtime.Date{Year: 2030, Month: 1, Day: day} }

func errorOf[T any](_ T, err error) error { return err }

func wantStatus(t *testing.T, err error, status int) {
	t.Helper()
	if refusal, ok := errors.AsType[*client.StatusError](err); !ok || refusal.Status != status {
		t.Errorf("got %v, want status %d", err, status)
	}
}

func TestOtherTeamsThingsDoNotExist(t *testing.T) {
	s, ctx := start(t, newDatabase(t)), t.Context()
	owner, rival := s.as("acme", "ana"), s.as("rival", "ana")
	own := rival.create(api.CreateTaskInput{Title: "Own"})
	const task, project = 2, 1 // the ids that the owner's will get
	attempts := func() (answers []string) {
		for _, err := range []error{
			errorOf(rival.GetTask(ctx, api.GetTaskInput{TaskID: task})),
			errorOf(rival.UpdateTask(ctx, api.UpdateTaskInput{TaskID: task, Title: new("Taken")})),
			errorOf(rival.AddTaskComment(ctx, api.AddTaskCommentInput{TaskID: task, Comment: "Hello"})),
			errorOf(rival.StartTimeTracking(ctx, api.StartTimeTrackingInput{TaskID: task})),
			errorOf(rival.StopTimeTracking(ctx, api.StopTimeTrackingInput{TaskID: new(int64(task))})),
			errorOf(rival.CreateTask(ctx, api.CreateTaskInput{Title: "Planted", ProjectID: new(int64(project))})),
			errorOf(rival.UpdateTask(ctx, api.UpdateTaskInput{TaskID: own, ProjectID: runtime.Some[int64](project)})),
			errorOf(rival.ListTasks(ctx, api.ListTasksInput{ProjectID: new(int64(project))})),
			errorOf(rival.ReadProject(ctx, api.ReadProjectInput{ProjectID: project})),
			errorOf(rival.WeeklyReviewPrompt(ctx, api.WeeklyReviewPromptInput{ProjectID: new(int64(project))})),
		} {
			if err == nil || !regexp.MustCompile("no (task|project|timer)|not found").MatchString(err.Error()) {
				t.Fatalf("attempt %d: got %v", len(answers), err)
			}
			answers = append(answers, err.Error())
		}
		projects, err := rival.ReadProjects(ctx)
		check(t, err)
		answers = append(answers, string(projects), rival.titles(api.ListTasksInput{}), rival.review(nil))
		completer := runtimetest.New(t, MCPService(s.store)).As(runtime.Caller{ID: "rival/ana", Scopes: knownScopes})
		return append(answers, completer.Complete("weekly_review", "project_id", "", nil)...)
	}

	before := attempts()
	if p := owner.project("Secret"); p != project || owner.create(api.CreateTaskInput{Title: "Secret", ProjectID: &p, DueDate: january(9)}) != task {
		t.Fatal("the ids are not those that were tried")
	}
	check(t, errorOf(owner.StartTimeTracking(ctx, api.StartTimeTrackingInput{TaskID: task})))
	if after := attempts(); !slices.Equal(before, after) {
		t.Errorf("before they existed:\n%q\nafter:\n%q", before, after)
	}
	if got := s.as("ACME", "bo").get(task); got.Title != "Secret" || len(got.Comments) > 0 {
		t.Errorf("a teammate got %+v", got)
	}
	if rival.project("Secret") == project {
		t.Error("two teams share a project by its name")
	}
}

func TestKeysAndScopesAreEnforced(t *testing.T) {
	s, ctx := start(t, newDatabase(t)), t.Context()
	wantStatus(t, errorOf(api.Dial(ctx, s.url)), http.StatusUnauthorized)

	key := s.key("acme", "", "tasks:read")
	reader, writer := s.dial(key), s.dial(s.key("acme", "", "tasks:write"))
	wantStatus(t, errorOf(reader.CreateTask(ctx, api.CreateTaskInput{Title: "Refused"})), http.StatusForbidden)
	writer.create(api.CreateTaskInput{Title: "Allowed"})
	wantStatus(t, errorOf(writer.ListTasks(ctx, api.ListTasksInput{})), http.StatusForbidden)
	if got := reader.titles(api.ListTasksInput{}); got != "Allowed" {
		t.Errorf("got %q", got)
	}

	check(t, s.store.revokeKey(ctx, key))
	wantStatus(t, errorOf(reader.ListTasks(ctx, api.ListTasksInput{})), http.StatusUnauthorized)
}

func TestAKeySeesOnlyWhatItsScopeAllows(t *testing.T) {
	s, ctx := start(t, newDatabase(t)), t.Context()
	for scope, reads := range map[string]bool{"tasks:read": true, "tasks:write": false} {
		c := s.dial(s.key("acme", "", scope)).Conn()
		tools, err := c.Tools(ctx)
		check(t, err)
		var names []string
		for _, tool := range tools {
			names = append(names, tool.Name)
		}
		want := "add_task_comment create_project create_task start_time_tracking stop_time_tracking update_task"
		if reads {
			want = "export_time_report get_task list_projects list_tasks"
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %q", scope, got)
		}
		if _, err := c.Read(ctx, "tasks://projects"); (err == nil) != reads {
			t.Errorf("%s, reading: got %v", scope, err)
		}
		if _, err := c.Prompt(ctx, "weekly_review", nil); (err == nil) != reads {
			t.Errorf("%s, the prompt: got %v", scope, err)
		}
	}
}

// TestMain lets a test start this binary as the server.
func TestMain(m *testing.M) {
	if os.Getenv("TASKS_AS_SERVER") != "" {
		main()
		return
	}
	m.Run()
}

func TestStdioServesOneUserWithoutAKey(t *testing.T) {
	db := newDatabase(t)
	start(t, db).as("acme", "bo").create(api.CreateTaskInput{Title: "Shared"})
	for flags, want := range map[string]string{"": "Mine by me", "--team acme --user ana": "Shared, Mine by ana"} {
		cmd := exec.Command(os.Args[0], append(strings.Fields(flags), "--db", db)...)
		cmd.Env = append(os.Environ(), "TASKS_AS_SERVER=1")
		c, err := api.Start(t.Context(), cmd)
		check(t, err)
		local := user{c, t}
		author := local.get(local.create(api.CreateTaskInput{Title: "Mine"})).CreatedBy
		if got := local.titles(api.ListTasksInput{}) + " by " + author; got != want {
			t.Errorf("%q: got %q, want %q", flags, got, want)
		}
		check(t, c.Close())
	}
}
