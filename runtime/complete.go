package runtime

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// maxSuggestions is the protocol's limit.
const maxSuggestions = 100

// completion is an entry that suggests values for one argument of its owner.
type completion struct {
	entry
	others []bind.Property // the owner's arguments that it takes
}

func newCompletions(owner *entry, decls []bind.Completion) map[string]*completion {
	completions := make(map[string]*completion, len(decls))
	for _, decl := range decls {
		if decl.Func.Call == nil {
			decl.Func = completeEnum(decl.Values)
		}
		about := owner.Entry
		about.Kind = KindCompletion
		completions[decl.Argument] = &completion{
			entry: entry{
				Entry: about, owner: owner, service: owner.service,
				schema: newSchema(decl.InputSchema), timeout: decl.Timeout, fn: decl.Func,
			},
			others: bind.Properties(decl.InputSchema),
		}
	}
	return completions
}

func completeEnum(values []string) bind.Func {
	return bind.To(codec.NoArguments, func(_ context.Context, req *bind.Request, _ *struct{}) (bind.Result, error) {
		prefix := strings.ToLower(strings.TrimSpace(req.Prefix))
		return bind.Suggestions(slices.DeleteFunc(slices.Clone(values), func(value string) bool {
			return !strings.HasPrefix(strings.ToLower(value), prefix)
		})), nil
	})
}

func (s *Server) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	r, key, argument := s.registry.Load(), target(req), req.Params.Argument
	owner, in := r.entries[key], newInput(ctx, &s.dispatcher, req)
	switch {
	case !r.completes:
		return nil, wire.Errorf(jsonrpc.CodeMethodNotFound, "method not found")
	case owner == nil && s.sdkTaken.Load():
		return new(mcp.CompleteResult), nil
	case owner == nil:
		return nil, s.unknown(ctx, r, req)
	case s.hides(ctx, owner, in.caller):
		return nil, &transport.Refusal{Hidden: true, Err: s.unknown(ctx, r, req)}
	case owner.completions[argument.Name] == nil || !owner.mayHold(argument.Name, argument.Value):
		return new(mcp.CompleteResult), s.authorize(ctx, owner, in)
	}
	c := owner.completions[argument.Name]
	in.prefix = argument.Value
	if req.Params.Context != nil {
		in.strings = s.filledIn(owner, c, req.Params.Context.Arguments)
	}
	res, err := call(ctx, &s.dispatcher, &c.entry, in, func(result bind.Result) (*mcp.CompleteResult, error) {
		values, ok := result.(bind.Suggestions)
		if !ok {
			return nil, errWrongKind
		}
		res := new(mcp.CompleteResult)
		res.Completion = mcp.CompletionResultDetails{
			Values: values[:min(len(values), maxSuggestions)], Total: len(values), HasMore: len(values) > maxSuggestions,
		}
		return res, s.checkSize(res, in.room)
	})
	return res, protocolError(err)
}

// filledIn returns those of the other arguments that are valid. The user is
// still typing, so the rest are no reason to refuse.
func (d *dispatcher) filledIn(owner *entry, c *completion, sent map[string]string) map[string]string {
	valid := map[string]string{}
	for _, other := range c.others {
		value, ok := sent[other.Name]
		if !ok || !owner.mayHold(other.Name, value) {
			continue
		}
		if owner.resource != nil && other.IsArray {
			items, _ := json.Marshal(strings.Split(value, ",")) // strings only
			if slices.ContainsFunc(strings.Split(value, ","), func(item string) bool { return !owner.mayHold(other.Name, item) }) {
				continue
			}
			value = string(items)
		}
		if _, err := d.decode(&c.entry, &input{strings: map[string]string{other.Name: value}}); err == nil {
			valid[other.Name] = value
		}
	}
	return valid
}

// mayHold applies the rules for a template's variables, since a function that
// completes a path is as likely to touch files as one that reads it.
func (e *entry) mayHold(argument, value string) bool {
	if e.resource != nil {
		for _, v := range e.resource.template.Variables {
			if v.Name == argument {
				return v.Check(value) == nil
			}
		}
	}
	return true
}
