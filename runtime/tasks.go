package runtime

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// WithTaskStore sets where tasks are kept. The default is 128 MiB of memory.
// Servers that share a store are taken for replicas of each other.
func WithTaskStore(store taskstore.Store) Option { return func(c *config) { c.tasks.Store = store } }

// WithMaxTasksPerCaller limits a caller's tasks that have not ended, or whose
// result it has not collected. The default is 100.
func WithMaxTasksPerCaller(tasks int) Option {
	return limit("WithMaxTasksPerCaller", tasks, func(c *config) *int { return &c.tasks.PerCaller })
}

// WithTaskRetention sets how long a task is kept once it has ended. The default is an hour.
func WithTaskRetention(d time.Duration) Option {
	return limit("WithTaskRetention", d, func(c *config) *time.Duration { return &c.tasks.Retention })
}

// DrainTasks begins no more tasks, and waits for those that run here, at most for
// the drain timeout. [Server.Run] does so itself. With [Server.Handler] or
// [Server.ServeTransport], call it before the process ends.
func (s *Server) DrainTasks() { s.tasks.Drain() }

func (s *Server) setUpTasks() {
	c := s.config.tasks
	if c.Store == nil {
		c.Store = taskstore.NewMemory(128 << 20)
	}
	c.PerCaller, c.Retention = cmp.Or(c.PerCaller, 100), cmp.Or(c.Retention, time.Hour)
	c.AnswerTimeout, c.DrainTimeout, c.Logger, c.Prepare = s.config.answerTimeout, s.config.DrainTimeout, s.config.Logger, s.prepareTask
	s.tasks = tasks.New(c)
	for _, method := range taskwire.Methods {
		// This only has the SDK decode the method. Its handlers are not told who
		// calls, so a server that has tasks answers in its middleware.
		_ = mcp.AddReceivingCustomMethod(s.sdk, method, func(context.Context, *mcp.ServerSession, *taskwire.Params) (*taskwire.Result, error) {
			return nil, wire.Errorf(jsonrpc.CodeMethodNotFound, "method not found")
		})
	}
}

// runTasks has tasks run for as long as any [Server.Run] does. They drain when ctx
// ends or stop is called, and drained ends, and stop returns, once they have.
func (s *Server) runTasks(ctx context.Context) (drained context.Context, stop func()) {
	s.runs.Add(1)
	if s.registry.Load().hasTasks {
		s.tasks.Start()
	}
	ctx, end := context.WithCancel(ctx)
	drained, done := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		defer done()
		if s.runs.Add(-1) == 0 {
			s.DrainTasks()
		}
	})
	return drained, func() { end(); <-drained.Done() }
}

// takesTasks reports whether a request declares the extension, which no earlier
// revision has.
func takesTasks(req *request) bool {
	if !req.isNewer {
		return false
	}
	c := req.client.capabilities()
	return c != nil && c.Extensions[taskwire.Extension] != nil
}

func needsTasks(what string) *reply {
	return refused(OutcomeFailed, &jsonrpc.Error{
		Code:    mcp.CodeMissingRequiredClientCapabilities,
		Message: what + " needs a client and a server that both have the extension " + taskwire.Extension,
		Data:    json.RawMessage(`{"requiredCapabilities":{"extensions":{"` + taskwire.Extension + `":{}}}}`),
	})
}

// taskStarter returns what stores a call as a task, in place of running its function.
func (s *Server) taskStarter(req *request) func(context.Context, []byte) *reply {
	return func(ctx context.Context, settled []byte) *reply {
		e := req.entry
		t := taskstore.Task{Tool: e.Name, Arguments: req.json, Settled: settled, Account: digest(req.from.Account()), Caller: s.callerOf(req).storable()}
		// Both came from JSON.
		t.Capabilities, _ = json.Marshal(req.client.meta()[mcp.MetaKeyClientCapabilities])
		_ = taskwire.Convert(req.conversation().responses, &t.Responses)

		task, err := s.tasks.Create(ctx, t)
		if err == nil {
			return &reply{outcome: OutcomeAccepted, result: task, task: tasks.Label(task.ID), taskEntry: e}
		}
		if _, ok := errors.AsType[*transport.Refusal](err); ok {
			return replyOf(nil, err)
		}
		rep := s.internalError(ctx, "a task cannot be stored", req.logAttr(), "error", err)
		rep.text = e.Name + " could not be stored as a task (reference " + rep.reference + "). It may yet run, so check before you try again."
		return rep
	}
}

// answerTask answers tasks/get, tasks/update and tasks/cancel.
func (s *Server) answerTask(ctx context.Context, req *request, params *taskwire.Params) *reply {
	if params == nil || !takesTasks(req) {
		return needsTasks(req.method)
	}
	var e *entry
	rep := replyOf(s.tasks.Answer(ctx, digest(req.from.Account()), req.method, params, func(t *taskstore.Task) error {
		if t.Caller.Owner != s.callerOf(req).owner() {
			return taskstore.ErrNotFound
		}
		if e = s.registry.Load().find(KindTool, t.Tool); e == nil {
			return nil
		}
		if s.hides(ctx, e, s.callerOf(req)) {
			return taskstore.ErrNotFound
		}
		if forbidden := s.checkScopes(e, req); forbidden != nil {
			return forbidden.err
		}
		return nil
	}))
	rep.task, rep.taskEntry = tasks.Label(params.ID), e
	return rep
}

func (c Caller) owner() string { return digest(c.identity()...) }

func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		part := sha256.Sum256([]byte(part))
		sum.Write(part[:])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// storable returns c without its headers, or any claim in which a verifier has
// passed on the token.
func (c Caller) storable() taskstore.Caller {
	claims := maps.Clone(c.Claims)
	if words := strings.Fields(c.Header.Get("Authorization")); len(words) > 0 {
		token := words[len(words)-1]
		maps.DeleteFunc(claims, func(_ string, claim any) bool {
			data, _ := json.Marshal(claim) // what cannot be written cannot be stored
			return strings.Contains(string(data), `"`+token+`"`) || strings.Contains(string(data), " "+token+`"`)
		})
	}
	return taskstore.Caller{Owner: c.owner(), ID: c.ID, Scopes: c.Scopes, Claims: claims, Expires: c.Expires, Local: c.Local, Address: c.Address}
}
