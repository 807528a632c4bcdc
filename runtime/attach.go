package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Attach adds content, such as an image or a link to a resource, to the result of the
// tool that ctx belongs to. It follows the result's own content, in the order of the calls.
// A function or middleware may call it, from any goroutine, until it returns.
//
// It does nothing outside a call to a generated tool, and a call that fails is sent without the content.
func Attach(ctx context.Context, content ...mcp.Content) {
	if k := callFrom(ctx); k != nil && len(content) > 0 {
		a := k.additions()
		a.mu.Lock()
		defer a.mu.Unlock()
		a.content = append(a.content, content...)
	}
}

// SetMeta sets one key of the _meta of the result that ctx belongs to, whether of a tool, a
// resource or a prompt. That is for the client, and hosts seldom show it to the model. Give the key a
// prefix of your own, as in "com.example/cost". The value is written at once, with [json.Marshal].
// A function or middleware may call it, from any goroutine, until it returns.
//
// It does nothing outside a call to a generated function, and a call that fails is sent without the key.
func SetMeta(ctx context.Context, key string, value any) {
	if k := callFrom(ctx); k != nil {
		k.additions().setMeta(key, value)
	}
}

var errNilAttachment = errors.New("content that was given to runtime.Attach is nil")

// additions holds what [Attach] and [SetMeta] were given during one round of a call.
type additions struct {
	mu      sync.Mutex
	content []mcp.Content
	meta    mcp.Meta
	err     error // a value for _meta has no JSON form
}

// additions makes them on first use, since few calls have any.
func (req *request) additions() *additions {
	if req.attached.Load() == nil {
		req.attached.CompareAndSwap(nil, new(additions))
	}
	return req.attached.Load()
}

func (a *additions) setMeta(key string, value any) {
	data, err := json.Marshal(value)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.err = &publicError{fmt.Sprintf("%.80q in its _meta cannot be written as JSON", key), []error{err}}
		return
	}
	if a.meta == nil {
		a.meta = mcp.Meta{}
	}
	a.meta[key] = json.RawMessage(data)
}

// clone returns a copy that later calls do not change. It returns nil for nil.
func (a *additions) clone() *additions {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return &additions{content: slices.Clone(a.content), meta: maps.Clone(a.meta), err: a.err}
}

// withAdditions returns a successful reply with what has been added to it.
func (k *call) withAdditions(rep *reply) (*reply, error) {
	a := k.attached.Load().clone()
	switch {
	case a == nil || rep.outcome != OutcomeOK:
		return rep, nil
	case a.err != nil:
		return nil, a.err
	}
	res, _ := rep.sdkResult(k.method) // the reply has no error, and its result and _meta are our own copies
	if tool, ok := res.(*mcp.CallToolResult); ok {
		if slices.ContainsFunc(a.content, isNil) {
			return nil, errNilAttachment
		}
		tool.Content = slices.Concat(tool.Content, a.content)
	}
	if a.meta != nil {
		meta := mcp.Meta{}
		maps.Copy(meta, res.GetMeta())
		maps.Copy(meta, a.meta)
		res.SetMeta(meta)
	}
	return k.checked(res)
}
