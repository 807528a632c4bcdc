package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// WithAudit writes a record to logger for each call, completion and
// subscription, and for each request that is refused: who, what, the outcome,
// the duration and any reference. It holds no token, result or argument value.
func WithAudit(logger *slog.Logger) Option {
	if logger == nil {
		panic("runtime: WithAudit needs a logger; got nil")
	}
	return func(c *config) { c.audit = logger }
}

// WithAuditArguments adds valid arguments to the records of [WithAudit], each cut
// at 1,000 characters. One that is or may hold a writeOnly field is withheld.
func WithAuditArguments() Option { return func(c *config) { c.auditArguments = true } }

const withheld = "[withheld]"

var auditedMethods = []string{methodCallTool, methodGetPrompt, methodRead, methodSubscribe, methodComplete, taskwire.Update, taskwire.Cancel}

func auditor(logger *slog.Logger, withArguments bool) Observer {
	return func(ctx context.Context, e *Event) (context.Context, func()) {
		return ctx, func() {
			if (e.Outcome == OutcomeOK || e.Outcome == OutcomeCancelled) && !slices.Contains(auditedMethods, e.Method) {
				return
			}
			attrs := make([]slog.Attr, 0, 10)
			add := func(key, value string) {
				if value != "" {
					attrs = append(attrs, slog.String(key, value))
				}
			}
			add("caller", e.Caller.ID)
			if e.Caller.Local {
				attrs = append(attrs, slog.Bool("local", true))
			}
			if e.Caller.Address.IsValid() {
				add("address", e.Caller.Address.String())
			}
			add("method", fmt.Sprintf("%.80s", e.Method))
			add("name", e.Entry.Name)
			if k := e.call; k.name != e.Entry.Name && k.kind != KindResource { // a URI holds values
				add("requested", fmt.Sprintf("%.80s", k.name))
			}
			add("task", e.Task)
			add("outcome", string(e.Outcome))
			attrs = append(attrs, slog.Duration("duration", e.Duration))
			add("reference", e.Reference)
			if k := e.call; withArguments && k.decoded.Load() {
				attrs = append(attrs, slog.GroupAttrs("arguments", k.entry.auditArguments(k.request)...))
			}
			logger.LogAttrs(ctx, slog.LevelInfo, "audit", attrs...)
		}
	}
}

// auditArguments returns a call's arguments as text. A key that the schema does not
// list may be a former name of a secret, so its value is withheld too.
func (e *entry) auditArguments(req *request) (attrs []slog.Attr) {
	values := req.strings
	if e.Kind == KindTool {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(req.json, &members) // they are valid, or absent
		values = map[string]string{}
		for key, raw := range members {
			text := string(raw)
			_ = json.Unmarshal(raw, &text) // anything but a string stays JSON
			values[key] = text
		}
	}
	const most = 100
	for _, key := range slices.Sorted(maps.Keys(values))[:min(len(values), most)] {
		value := withheld
		if e.loggable.Has(key) {
			value = fmt.Sprintf("%.1000s", values[key])
		}
		attrs = append(attrs, slog.String(fmt.Sprintf("%.80s", key), value))
	}
	return attrs
}
