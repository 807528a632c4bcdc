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

// WithTaskStore sets where tasks are kept. The default is 256 MiB of memory.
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
		c.Store = taskstore.NewMemory(256 << 20)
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
func takesTasks[P mcp.Params](req *mcp.ServerRequest[P]) bool {
	if !mcp.HasParams(req) {
		return false
	}
	revision, _ := req.Params.GetMeta()[mcp.MetaKeyProtocolVersion].(string)
	c := req.ClientCapabilities()
	return revision >= transport.Stateless && c != nil && c.Extensions[taskwire.Extension] != nil
}

func needsTasks(what string) error {
	return &jsonrpc.Error{
		Code:    mcp.CodeMissingRequiredClientCapabilities,
		Message: what + " needs a client and a server that both have the extension " + taskwire.Extension,
		Data:    json.RawMessage(`{"requiredCapabilities":{"extensions":{"` + taskwire.Extension + `":{}}}}`),
	}
}

// accepted is the outcome of a call that became a task.
type accepted struct{ task *taskwire.Result }

func (*accepted) Error() string { return "the call is now a task" }

// startTask takes a call down the usual path, up to where its function would run.
func (s *Server) startTask(ctx context.Context, e *entry, req *mcp.CallToolRequest) (mcp.Result, error) {
	in := newInput(ctx, &s.dispatcher, req)
	in.handOff = func(ctx context.Context, talk *conversation) error {
		t := taskstore.Task{
			Tool: e.Name, Arguments: req.Params.Arguments, Settled: talk.settled(),
			Account: digest(in.from.Account()), Caller: in.caller.storable(),
		}
		// Both came from JSON.
		t.Capabilities, _ = json.Marshal(req.Params.Meta[mcp.MetaKeyClientCapabilities])
		_ = taskwire.Convert(req.Params.InputResponses, &t.Responses)

		task, err := s.tasks.Create(ctx, t)
		if err == nil {
			return &accepted{task}
		}
		if refusal, ok := errors.AsType[*transport.Refusal](err); ok {
			return refusal
		}
		f := s.internalError(ctx, "a task cannot be stored", e.Kind.attr(e.Name), "error", err)
		f.text = e.Name + " could not be stored as a task (reference " + f.reference + "). It may yet run, so check before you try again."
		return f
	}
	res, err := s.answerTool(ctx, e, req, in)
	if a, ok := errors.AsType[*accepted](err); ok {
		s.noteTask(ctx, e, a.task.ID)
		return a.task, nil
	}
	return res, err
}

// answerTask answers tasks/get, tasks/update and tasks/cancel.
func (s *Server) answerTask(ctx context.Context, r *registry, method string, req *mcp.ServerRequest[*taskwire.Params]) (mcp.Result, error) {
	if !takesTasks(req) {
		return nil, needsTasks(method)
	}
	in := newInput(ctx, &s.dispatcher, req)
	if name := strings.TrimSpace(in.from.Header.Get("Mcp-Name")); name != "" && name != req.Params.ID {
		return nil, wire.Errorf(mcp.CodeHeaderMismatch, "the header Mcp-Name is %.80q, which is not the taskId", name)
	}
	return s.tasks.Answer(ctx, method, req.Params, func(t *taskstore.Task) error {
		if t.Caller.Owner != in.caller.owner() {
			return taskstore.ErrNotFound
		}
		e := r.entries[entryKey{KindTool, t.Tool}]
		if e == nil {
			return nil
		}
		s.noteTask(ctx, e, t.ID)
		err := s.authorize(ctx, e, in)
		if refusal, ok := errors.AsType[*transport.Refusal](err); ok && refusal.Hidden {
			return taskstore.ErrNotFound
		}
		return err
	})
}

func (s *Server) noteTask(ctx context.Context, e *entry, id string) {
	if event := s.eventFrom(ctx); event != nil {
		event.Entry, event.Task = e.Entry, tasks.Label(id)
	}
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
