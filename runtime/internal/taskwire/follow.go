package taskwire

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// Started returns the task in the result of a call, or nil if it has none.
func Started(result json.RawMessage) (*Result, error) {
	var kind string
	if _ = json.Unmarshal(wire.Member(result, "resultType"), &kind); kind != TypeTask {
		return nil, nil
	}
	task := new(Result)
	if err := json.Unmarshal(result, task); err != nil || task.ID == "" {
		return nil, errors.New("the server's reply breaks the protocol: it has a task that is malformed")
	}
	return task, nil
}

// Polling lets runtimetest control how the client polls the task of one call,
// without the client exporting options that only a test needs.
type Polling struct {
	// MaxInterval overrides a server that asks for a longer wait between polls.
	MaxInterval time.Duration
	// Started is set by the client if the call becomes a task.
	Started bool
}

type pollingKey struct{}

// WithPolling returns a context for a call that is polled as p says.
func WithPolling(ctx context.Context, p *Polling) context.Context {
	return context.WithValue(ctx, pollingKey{}, p)
}

// PollingFrom returns the Polling in ctx, or the default.
func PollingFrom(ctx context.Context) *Polling {
	if p, ok := ctx.Value(pollingKey{}).(*Polling); ok {
		return p
	}
	return &Polling{MaxInterval: time.Minute}
}
