package runtime

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// This file is the adapter for stored tasks.

func (s *Server) prepareTask(tool string) *tasks.Tool {
	e := s.registry.Load().entries[entryKey{KindTool, tool}]
	if e == nil {
		return nil
	}
	return &tasks.Tool{
		Timeout:    s.timeout(e),
		Repeatable: e.Hints&(ReadOnly|Idempotent) != 0,
		Run:        func(ctx context.Context, job *tasks.Job) tasks.Outcome { return s.runTask(ctx, e, job) },
	}
}

// runTask takes a stored call down the usual path.
func (s *Server) runTask(ctx context.Context, e *entry, job *tasks.Job) tasks.Outcome {
	rep := s.callForTask(ctx, e, job)
	// No client is there to try again if there is no room for the decoded arguments.
	for rep.outcome == OutcomeBusy {
		select {
		case <-time.After(time.Second):
			rep = s.callForTask(ctx, e, job)
		case <-ctx.Done():
			return tasks.Outcome{Interrupted: true, Error: refusalOf(methodCallTool, rep.err).Err}
		}
	}

	out := tasks.Outcome{Interrupted: rep.outcome == OutcomeTimeout || rep.outcome == OutcomeCancelled}
	var err error
	switch {
	case rep.err != nil:
		out.Error, _ = errors.AsType[*jsonrpc.Error](rep.err)
	case rep.outcome == OutcomeAsked:
		out.Settled, err = []byte(rep.state), taskwire.Convert(rep.questions, &out.Requests)
	default:
		res, _ := rep.sdkResult(methodCallTool)
		var data []byte
		if data, err = marshalResult(res); err == nil {
			out.Result = slices.Concat([]byte(`{"resultType":"complete",`), data[1:])
		}
	}
	if err != nil {
		out.Error = wire.Errorf(jsonrpc.CodeInternalError, "%s", s.internalError(ctx, "a result cannot be stored", "tool", e.Name, "error", err).text)
	}
	return out
}

func (s *Server) callForTask(ctx context.Context, e *entry, job *tasks.Job) *reply {
	t := &job.Task
	account := t.Account
	if account == digest(share.Everything) {
		account = share.Everything
	}
	client := &taskClient{job: job, sdk: s.sdk, ctx: ctx, memory: s.transport.Memory().Hold(account)}
	req := &request{
		method: methodCallTool, revision: transport.Stateless, isNewer: true, from: new(transport.Sender), client: client, job: job, memory: client,
		kind: KindTool, name: t.Tool, entry: e, json: t.Arguments, talk: &conversation{sentState: string(t.Settled)},
	}
	_ = taskwire.Convert(t.Responses, &req.talk.responses) // they were checked as they came
	replies := make(awaited, 1)
	go func() {
		s.call(ctx, req, replies)
		if req.isOutOfMemory {
			client.memory.Release()
		} else {
			context.AfterFunc(job.Lifetime, client.memory.Release)
		}
	}()
	return <-replies
}

// taskClient is the other end of a task. It polls, and so gets no log.
type taskClient struct {
	job    *tasks.Job
	sdk    *mcp.Server
	ctx    context.Context
	memory share.Hold
}

// Reserve charges the task's caller for its decoded arguments or its result.
func (c *taskClient) Reserve(bytes int) bool { return c.memory.Wait(c.ctx, bytes, 0, time.Minute) }

// Claim holds a task up while there is no room, but never costs it its result.
func (c *taskClient) Claim(bytes int) { _ = c.memory.Overdraw(bytes) || c.Reserve(bytes) }

func (c *taskClient) Account() string          { return c.job.Task.Account }
func (c *taskClient) Context() context.Context { return c.job.Lifetime }

func (c *taskClient) meta() mcp.Meta {
	return mcp.Meta{mcp.MetaKeyProtocolVersion: transport.Stateless, mcp.MetaKeyClientCapabilities: c.job.Task.Capabilities}
}

func (c *taskClient) capabilities() *mcp.ClientCapabilities {
	return parseCapabilities(c.job.Task.Capabilities)
}

func (c *taskClient) progress(_ context.Context, done, total float64, message string) {
	c.job.Report(taskstore.Progress{Done: done, Total: total, Message: message})
}

func (*taskClient) log(context.Context, slog.Level, string, []any) {}
func (*taskClient) session() *mcp.ServerSession                    { return nil }
func (c *taskClient) server() *mcp.Server                          { return c.sdk }
