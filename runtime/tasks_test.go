package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

func taskOffice(t *testing.T, service *runtime.Service, opts ...runtime.Option) *office {
	t.Parallel()
	o := &office{t: t, revision: newer}
	o.Server = runtime.NewServer(service, append([]runtime.Option{
		runtime.WithBearerAuth(o.Verify), runtime.WithDrainTimeout(100 * time.Millisecond),
		runtime.WithLogger(slog.New(slog.NewTextHandler(&o.log, nil))),
		runtime.WithAudit(slog.New(slog.NewTextHandler(&o.audit, nil))),
	}, opts...)...)
	server := httptest.NewServer(o.Handler())
	t.Cleanup(server.Close)
	t.Cleanup(o.DrainTasks)
	o.url = server.URL
	return o
}

// askAsTasker asks as a client that has tasks and forms.
func (p *process) askAsTasker(method string, params object) message {
	p.t.Helper()
	params["_meta"] = object{mcp.MetaKeyClientCapabilities: object{"elicitation": object{}, "extensions": object{taskwire.Extension: object{}}}}
	return p.ask(method, params)
}

func (p *process) tryTask(tool string, args object) message {
	return p.askAsTasker("tools/call", object{"name": tool, "arguments": args})
}

func (p *process) startTask(tool string, args object) (id string) {
	p.t.Helper()
	m := p.tryTask(tool, args)
	task, _ := taskwire.Started(m.Result)
	if task == nil {
		p.t.Fatalf("no task in %s", m.raw)
	}
	return task.ID
}

func (p *process) aboutTask(method, id string) message {
	return p.askAsTasker(method, object{"taskId": id})
}

// awaitTask polls until the reply has text in it.
func (p *process) awaitTask(id, text string) (reply string) {
	p.t.Helper()
	eventually(p.t, text, func() bool {
		reply = p.aboutTask(taskwire.Get, id).raw
		return strings.Contains(reply, text)
	})
	return reply
}

var forEver = object{"n": 1 << 30}

func TestTaskGivesWhatADirectCallDoes(t *testing.T) {
	t.Parallel()
	limit := runtime.WithMaxMessageSize(1 << 20)
	direct := runtimetest.New(t, testservice.Everything(), limit).Answering("note", `{"text":"NOT VALID"}`)
	asTask := runtimetest.New(t, testservice.Tasks(), limit).Answering("note", `{"text":"NOT VALID"}`)
	references := regexp.MustCompile(`reference \w+`)
	held, _ := holdStubborn(t)
	for _, call := range [][2]string{
		{"echo", `{"text":"<\u0000é>","n":"9007199254740993"}`}, {"caller", `{}`}, {"count", `{"n":1000}`},
		{"fail", `{"text":"public"}`}, {"fail", `{"text":"protocol"}`}, {"fail", `{}`}, {"stubborn", toJSON(held)},
		{"result", `{"text":"shared"}`}, {"quote", `{"text":"NaN"}`}, {"wrapped", `{}`},
		{"repeat", `{"text":"x","n":2000000}`}, {"delete", `{}`}, {"delete", `{"n":0}`}, {"tip", `{}`}, {"sample", `{}`},
	} {
		want, got := direct.Call(call[0], call[1]), asTask.Call(call[0], call[1])
		want.Task = true
		equal(t, references.ReplaceAllString(toJSON(got), ""), references.ReplaceAllString(toJSON(want), ""))
	}
	for _, how := range []string{"panic", "exit"} {
		res := asTask.Call("fail", object{"text": how})
		contains(t, fmt.Sprint(res.Code, " ", res.Text), "-32603 internal error (reference ")
	}
	res := asTask.Call("echo", `{"n":-1}`)
	equal(t, fmt.Sprint(res.Task, " ", res.Problems[0].Code), "false minimum")
}

func TestAskFirst(t *testing.T) {
	t.Parallel()
	c := runtimetest.New(t, testservice.AskFirst())
	res := c.Call("delete", `{"text":"it"}`)
	equal(t, fmt.Sprint(res.Task, " ", res.Text), "false The user declined, so delete did not run.")
	res = c.Answering("name", `{"text":"ada"}`).Answering("town", `{"text":"rome"}`).Answering("colour", `{"text":"red"}`).Call("survey", nil)
	equal(t, fmt.Sprint(res.Task, res.Questions, res.Text), "true [Name? Town? Colour, ada?]run 1 name=ada town=rome colour=red")
}

func TestOtherClientsGetThePlainCallUnlessRequired(t *testing.T) {
	o := taskOffice(t, testservice.Tasks())
	contains(t, o.as("ada").ask("server/discover", object{}).raw, `"extensions":{"`+taskwire.Extension+`":{}}`)
	contains(t, o.as("ada").ask(taskwire.Get, object{"taskId": "A"}).text(), "error -32021: tasks/get needs a client")
	for revision, kind := range map[string]string{newer: "error -32021", older: "failed"} {
		o.revision = revision
		equal(t, o.as("ada").call("wait", nil).text(), "waited")
		contains(t, o.as("ada").call("export", nil).text(), kind+": export did not run: it needs a client")
	}
}

func TestListeningToTasksNeedsTheExtension(t *testing.T) {
	p := taskOffice(t, testservice.Tasks()).as("ada")
	listen := func() object { return object{"notifications": object{"taskIds": []string{"A"}}} }
	refusal := p.ask("subscriptions/listen", listen())
	equal(t, refusal.status, 400)
	contains(t, refusal.raw, `"code":-32021`, `{"extensions":{"`+taskwire.Extension)

	params := listen()
	params["_meta"] = object{mcp.MetaKeyClientCapabilities: object{"extensions": object{taskwire.Extension: object{}}}}
	_, body := p.request("subscriptions/listen", params)
	p.send(body)
	first := p.next()
	equal(t, first.Error, nil)
	lacks(t, first.raw, "taskIds") // no notices of tasks are sent
}

func TestTaskHeaderMustRepeatTheID(t *testing.T) {
	p := taskOffice(t, testservice.Tasks()).as("ada")
	for _, method := range taskwire.Methods {
		for _, test := range []struct {
			names []string
			want  string
		}{
			{[]string{"A"}, "400 -32602"}, {[]string{"=?base64?QQ==?="}, "400 -32602"}, {nil, "400 -32602"}, // there is no such task
			{[]string{"B"}, "400 -32020"}, {[]string{"A", "B"}, "400 -32020"}, {[]string{"", "B"}, "400 -32020"},
		} {
			p.header["Mcp-Name"] = test.names
			reply := p.aboutTask(method, "A")
			equal(t, fmt.Sprint(reply.status, reply.Error.Code), test.want)
		}
	}
}

func TestServerWithoutTasksOffersNone(t *testing.T) {
	p := taskOffice(t, testservice.Tools()).as("ada")
	lacks(t, p.ask("server/discover", object{}).raw, taskwire.Extension)
	contains(t, p.aboutTask(taskwire.Get, "A").text(), "error -32601")
}

func TestTaskQuestionsNeverShareAKey(t *testing.T) {
	p := taskOffice(t, testservice.Tasks()).as("ada")
	id := p.startTask("tip", nil)
	respond := func(key string, response object) string {
		return p.askAsTasker(taskwire.Update, object{"taskId": id, "inputResponses": object{key: response}}).raw
	}
	saying := func(text string) object { return object{"action": "accept", "content": object{"text": text}} }
	p.awaitTask(id, `"1:note"`)
	contains(t, respond("1:note", object{"text": "bare"}), "a response is malformed, so none was taken")
	respond("1:note", saying("LOUD"))
	contains(t, p.awaitTask(id, `"2:note"`), "Please correct")
	respond("1:note", saying("stale"))
	respond("2:note", saying("fresh"))
	contains(t, p.awaitTask(id, `"completed"`), "run 1 note=fresh")
}

func TestTaskAsksWhatTheFunctionAsks(t *testing.T) {
	p := taskOffice(t, testservice.Tasks()).as("ada")
	task, _ := taskwire.Started(p.ask("tools/call", object{"name": "sample", "_meta": object{
		mcp.MetaKeyClientCapabilities: object{"sampling": object{}, "extensions": object{taskwire.Extension: object{}}},
	}}).Result)
	contains(t, p.awaitTask(task.ID, `"1:poem"`), "sampling/createMessage")
	poem := object{"role": "assistant", "model": "bard", "content": object{"type": "text", "text": "Roses."}}
	p.askAsTasker(taskwire.Update, object{"taskId": task.ID, "inputResponses": object{"1:poem": poem}})
	contains(t, p.awaitTask(task.ID, `"completed"`), "mine bard")
}

func TestTaskBelongsToItsCaller(t *testing.T) {
	o := taskOffice(t, testservice.Tasks())
	ada, bob := o.as("ada"), o.as("bob")
	id := ada.startTask("wait", forEver)
	for _, method := range taskwire.Methods {
		for _, id := range []string{id, strings.Repeat("A", len(id)), "\x00", ""} {
			equal(t, bob.aboutTask(method, id).text(), fmt.Sprintf("error -32602: unknown task %q; it may have expired", id))
		}
	}
	contains(t, o.as("ada+renewed").aboutTask(taskwire.Get, id).raw, `"status":"working"`)
	lacks(t, o.audit.String(), id)
}

func TestTaskTakesTheUsualPath(t *testing.T) {
	refund := testservice.Tool("refund", 0, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
		return bind.Text("refunded by " + runtime.CallerFrom(ctx).ID), nil
	})
	refund.Policy = bind.Policy{Scopes: []string{"write"}, Rate: bind.Rate{Calls: 1, Per: time.Hour}}
	var hidden atomic.Bool
	var passes atomic.Int32
	o := taskOffice(t, testservice.TaskService(refund),
		runtime.WithFilter(func(context.Context, runtime.Caller, runtime.Entry) bool { return !hidden.Load() }),
		runtime.WithMiddleware(func(ctx context.Context, _ runtime.Call, next func(context.Context) error) error {
			passes.Add(1)
			return next(ctx)
		}))
	ada := o.as("ada+write")
	equal(t, o.as("bob").tryTask("refund", nil).status, http.StatusForbidden)
	id := ada.startTask("refund", nil)
	contains(t, ada.awaitTask(id, `"completed"`), "refunded by ada")
	equal(t, ada.tryTask("refund", nil).status, http.StatusTooManyRequests)
	equal(t, passes.Load(), 1)
	contains(t, o.audit.String(), "name=refund task="+id[:8]+" outcome=accepted", "caller=ada address=127.0.0.1 method=tools/call name=refund task="+id[:8]+" outcome=ok")

	equal(t, o.as("ada").aboutTask(taskwire.Get, id).status, http.StatusForbidden)
	hidden.Store(true)
	contains(t, ada.aboutTask(taskwire.Get, id).text(), "unknown task")
	contains(t, ada.tryTask("refund", nil).text(), `unknown tool "refund"`)
}

func TestTasksPerCaller(t *testing.T) {
	begun, release := make(chan struct{}), make(chan struct{})
	deaf := testservice.Tool("deaf", 0, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
		runtime.Progress(ctx, 1500000, 2000000, "rows")
		close(begun)
		<-release
		return nil, nil
	})
	o := taskOffice(t, testservice.Tasks(), runtime.WithMaxTasksPerCaller(1))
	o.Add(testservice.TaskService(deaf))
	ada := o.as("ada")
	const refusal = "error 429: echo did not run: you have reached the limit of 1 tasks"
	id := ada.startTask("echo", nil)
	eventually(t, "the run", func() bool { return strings.Contains(o.audit.String(), "outcome=ok") })
	contains(t, ada.tryTask("echo", nil).text(), refusal)
	o.as("bob").startTask("echo", nil)
	ada.awaitTask(id, `"completed"`)

	id = ada.startTask("deaf", nil)
	<-begun
	ada.awaitTask(id, `"statusMessage":"1500000 of 2000000: rows"`)
	ada.aboutTask(taskwire.Cancel, id)
	contains(t, ada.aboutTask(taskwire.Get, id).raw, `"status":"cancelled"`)
	contains(t, ada.tryTask("echo", nil).text(), refusal)
	close(release)
	eventually(t, "room", func() bool { return ada.tryTask("echo", nil).Error == nil })
}

func TestTasksExpire(t *testing.T) {
	const brief = 50 * time.Millisecond
	p := taskOffice(t, testservice.Tasks(), runtime.WithTaskRetention(brief), runtime.WithAnswerTimeout(brief)).as("ada")
	running := p.startTask("wait", forEver)
	p.awaitTask(p.startTask("echo", nil), "it may have expired")
	p.awaitTask(p.startTask("delete", nil), "it may have expired")
	contains(t, p.aboutTask(taskwire.Get, running).raw, `"status":"working"`)
}

func TestTaskStoresNoCredential(t *testing.T) {
	const token = "key-4711"
	store := taskstore.NewMemory(1 << 20)
	p := taskOffice(t, testservice.Tasks(), runtime.WithTaskStore(store),
		runtime.WithBearerAuth(func(_ context.Context, token string) (runtime.Caller, error) {
			return runtime.Caller{ID: "ada", Claims: object{"team": "blue", "raw": token, "forward": http.Header{"Authorization": {"Bearer " + token}}}}, nil
		})).as(token)
	p.header.Set("Cookie", "session="+token)
	id := p.startTask("wait", forEver)
	stored := func() string {
		task, _ := store.Get(t.Context(), id)
		data, _ := taskstore.Encode(task)
		return string(data)
	}
	contains(t, stored(), `"claims":{"team":"blue"}`, `"arguments"`)
	lacks(t, stored(), token)
	p.aboutTask(taskwire.Cancel, id)
	lacks(t, stored(), `"arguments"`)
}

// shaky is a store that can be switched off.
type shaky struct {
	taskstore.Store
	down    atomic.Bool
	refused atomic.Int32 // reads
}

var errDown = errors.New(testservice.Secret)

func (s *shaky) Create(ctx context.Context, task taskstore.Task, limit int) error {
	if s.down.Load() {
		return errDown
	}
	return s.Store.Create(ctx, task, limit)
}

func (s *shaky) Get(ctx context.Context, id string) (taskstore.Task, error) {
	if s.down.Load() {
		s.refused.Add(1)
		return taskstore.Task{}, errDown
	}
	return s.Store.Get(ctx, id)
}

func (s *shaky) Update(ctx context.Context, id string, change func(*taskstore.Task) error) error {
	if s.down.Load() {
		return errDown
	}
	return s.Store.Update(ctx, id, change)
}

func TestTaskAndClientOutlastAnOutage(t *testing.T) {
	const exact = `{"z":9223372036854775807,"a":1}`
	store := &shaky{Store: taskstore.NewMemory(1 << 20)}
	cut := testservice.Tool("cut", 0, func(context.Context, *bind.Request, *testservice.Args) (bind.Result, error) {
		store.down.Store(true)
		return bind.ToolResult{CallToolResult: &mcp.CallToolResult{StructuredContent: json.RawMessage(exact)}}, nil
	})
	o := taskOffice(t, testservice.Tasks(), runtime.WithTaskStore(store))
	o.Add(testservice.TaskService(cut))
	c, err := client.Dial(t.Context(), o.url, client.WithHeader("Authorization", "Bearer ada"), client.WithRetries(1, time.Millisecond))
	equal(t, err, nil)
	defer c.Close()
	outcome := make(chan string)
	go func() {
		res, err := c.Call(t.Context(), "cut", json.RawMessage(`{}`))
		if err != nil {
			outcome <- err.Error()
			return
		}
		outcome <- string(res.Structured())
	}()
	eventually(t, "more polls than retries", func() bool { return store.refused.Load() > 2 })
	bob := o.as("bob")
	equal(t, bob.aboutTask(taskwire.Get, "A").text(), "error 503: the server cannot reach its tasks just now; try again in a second")
	contains(t, bob.tryTask("echo", nil).text(), "echo could not be stored as a task (reference ")
	store.down.Store(false)
	equal(t, <-outcome, exact)
}
