package runtime

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// completion is an entry that suggests values for one argument of its owner.
type completion struct {
	entry
	others []bind.Argument // the owner's arguments that it takes
	// narrowed holds those of them that an edit has narrowed. One is required if the function must not get its default.
	narrowed []bind.Argument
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
				Entry: about, service: owner.service, sourceHints: about.Hints,
				schema: newSchema(decl.InputSchema), timeout: decl.Timeout, fn: decl.Func,
			},
			others: decl.Arguments,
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

// prepareCompletion keeps those of the other arguments that are valid. The user
// is still typing, so the rest are no reason to refuse.
func (k *call) prepareCompletion() *reply {
	owner, sent := k.entry, k.strings
	c := owner.completions[k.completing.Name]
	if c == nil || !owner.mayHold(k.completing.Name, k.completing.Value) {
		return replyOf(completionResult(nil), nil)
	}
	valid := map[string]string{}
	for _, other := range c.others {
		value, ok := sent[other.Name]
		if !ok || !owner.mayHold(other.Name, value) {
			continue
		}
		if owner.resource != nil && other.IsList {
			items, _ := json.Marshal(strings.Split(value, ",")) // strings only
			if slices.ContainsFunc(strings.Split(value, ","), func(item string) bool { return !owner.mayHold(other.Name, item) }) {
				continue
			}
			value = string(items)
		}
		k.strings = map[string]string{other.Name: value}
		if _, invalid := k.decode(&c.entry); invalid == nil {
			valid[other.Name] = value
		}
	}
	for _, other := range c.narrowed {
		value, ok := valid[other.Name]
		if ok && k.ownerAccepts(other.Name, value) {
			continue
		}
		if other.Required {
			return replyOf(completionResult(nil), nil)
		}
		delete(valid, other.Name)
	}
	k.strings = valid
	return nil
}

// ownerAccepts checks one argument by the owner's rules. It makes no repair, since the completion gets the value as it is.
func (k *call) ownerAccepts(argument, value string) bool {
	opts := k.decoding(ReadOnly)
	opts.Repair, opts.Probe = codec.Strict, []string{argument}
	return codec.DecodeStrings(k.entry.schema, map[string]string{argument: value}, opts, func(d *codec.Decoder) { k.entry.fn.Decode(d) }) == nil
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
