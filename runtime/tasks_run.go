package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// taskEnvelopeSize is room for what tasks/get adds to a result, with its progress.
const taskEnvelopeSize = 2048

func (s *Server) prepareTask(tool string) *tasks.Tool {
	e := s.registry.Load().entries[entryKey{KindTool, tool}]
	if e == nil {
		return nil
	}
	return &tasks.Tool{
		Timeout:    cmp.Or(e.timeout, s.config.callTimeout),
		Repeatable: e.Hints&(ReadOnly|Idempotent) != 0,
		Run:        func(ctx context.Context, job *tasks.Job) tasks.Outcome { return s.runTask(ctx, e, job) },
	}
}

// runTask takes a stored call down the usual path.
func (s *Server) runTask(ctx context.Context, e *entry, job *tasks.Job) tasks.Outcome {
	t, c := &job.Task, &job.Task.Caller
	req := &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{
		Name: t.Tool, Arguments: t.Arguments, RequestState: string(t.Settled),
		Meta: mcp.Meta{mcp.MetaKeyProtocolVersion: transport.Stateless, mcp.MetaKeyClientCapabilities: t.Capabilities},
	}}
	_ = taskwire.Convert(t.Responses, &req.Params.InputResponses) // they were checked as they came
	in := &input{
		name: t.Tool, job: job, room: s.config.MessageSize - s.envelope - min(taskEnvelopeSize, s.config.MessageSize/2),
		caller: Caller{ID: c.ID, Scopes: c.Scopes, Claims: c.Claims, Expires: c.Expires, Local: c.Local, Address: c.Address},
		client: taskClient{&sdkClient{server: s.sdk, declared: req.ClientCapabilities}, job},
	}
	event := &Event{Method: "tools/call", Revision: transport.Stateless, Caller: in.caller, Task: tasks.Label(t.ID), name: t.Tool}
	res, err := s.observe(ctx, event, e, func(ctx context.Context) (mcp.Result, error) { return s.answerTool(ctx, e, req, in) })

	out := tasks.Outcome{Interrupted: in.interrupted}
	switch result, _ := res.(*mcp.CallToolResult); {
	case err != nil:
	case asks(result):
		out.Settled, err = []byte(result.RequestState), taskwire.Convert(result.InputRequests, &out.Requests)
	default:
		var data []byte
		if data, err = json.Marshal(result); err == nil {
			out.Result = append([]byte(`{"resultType":"complete",`), data[1:]...)
		}
	}
	if protocol, ok := errors.AsType[*jsonrpc.Error](err); ok {
		out.Error = protocol
	} else if err != nil {
		out.Error = wire.Errorf(jsonrpc.CodeInternalError, "%v", s.internalError(ctx, "a result cannot be stored", e.Kind.attr(e.Name), "error", err))
	}
	return out
}

// taskClient is the other end of a task: one that polls, and so gets no log.
type taskClient struct {
	*sdkClient
	job *tasks.Job
}

func (c taskClient) progress(_ context.Context, done, total float64, message string) {
	c.job.Report(taskstore.Progress{Done: done, Total: total, Message: message})
}

func (taskClient) log(context.Context, slog.Record) {}
