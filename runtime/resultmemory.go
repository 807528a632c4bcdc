package runtime

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// A small request can have a large result, whose size nobody knows beforehand.
// This file charges the caller for it in three steps:
//
//  1. If the caller has a large result of the same entry on its way out, the next
//     call waits for room for one like it before its function runs.
//  2. The result is claimed as soon as it exists. That cannot be refused: without
//     room, the transport lets one such reply be made at a time, and keeps it on disk.
//  3. The call waits for room for the copies that make up the message, or else claims it.

// memory is a request's part of its caller's share.
type memory interface {
	// Reserve may wait for room. Claim is for what exists already.
	Reserve(bytes int) bool
	Claim(bytes int)
	// Account names the caller.
	Account() string
	// Context ends, at the latest, when the memory is given back.
	Context() context.Context
}

const (
	// largeResult is the size from which a result is charged before it is a message.
	largeResult = 32 << 10
	// A reply takes so many times the size of its message while it is being made.
	fastPathCopies, sdkCopies = 2, 4
)

// reserveUpTo makes what the request has reserved at least total. Its decoded
// arguments count towards that, since the result takes their place.
func (req *request) reserveUpTo(total int) bool {
	if total > req.reserved && !req.memory.Reserve(total-req.reserved) {
		return false
	}
	req.reserved = max(req.reserved, total)
	return true
}

func (req *request) claimUpTo(total int) {
	if total > req.reserved {
		req.memory.Claim(total - req.reserved)
		req.reserved = total
	}
}

func (k *call) copies() int {
	if _, ok := k.client.(*fastRequest); ok {
		return fastPathCopies
	}
	return sdkCopies
}

// expectResult is step 1.
func (k *call) expectResult() *reply {
	if size := k.largeResults.expected(k); size > 0 && k.startTask == nil && !k.reserveUpTo(size*k.copies()) {
		k.isOutOfMemory = true
		return refused(OutcomeBusy, transport.ErrBusy)
	}
	return nil
}

// ClaimResult is step 2, for a result that has grown to the given size.
func (k *call) ClaimResult(size int) {
	if size < largeResult || k.memory == nil {
		return
	}
	size = min(size, k.config.MessageSize) // a larger one fails for that reason
	k.largeResults.note(k, size)
	k.claimUpTo(size)
}

// reserveMessage is step 3, for a message of about the given size.
func (k *call) reserveMessage(size int) {
	if size < largeResult || size > k.config.MessageSize || k.memory == nil {
		return
	}
	k.largeResults.note(k, size)
	// A task's result is for its store to keep.
	if !k.reserveUpTo(size*k.copies()) && k.job == nil {
		k.claimUpTo(size * k.copies())
	}
}

// handleWithinShare takes the three steps for a request that no function of ours answers.
func (k *call) handleWithinShare(ctx context.Context) *reply {
	if rep := k.expectResult(); rep != nil {
		return rep
	}
	rep := k.handle(ctx)
	size := contentSize(rep.result)
	k.ClaimResult(size)
	k.reserveMessage(size)
	return rep
}

// contentSize returns the size of the text and data in a result, or in a part of one.
func contentSize(part any) int {
	if v := reflect.ValueOf(part); v.Kind() == reflect.Pointer && v.IsNil() {
		return 0
	}
	switch part := part.(type) {
	case *mcp.CallToolResult:
		return sizeOfAll(part.Content)
	case *mcp.GetPromptResult:
		return sizeOfAll(part.Messages)
	case *mcp.ReadResourceResult:
		return sizeOfAll(part.Contents)
	case *taskwire.Result:
		return len(part.Result)
	case *mcp.PromptMessage:
		return contentSize(part.Content)
	case *mcp.EmbeddedResource:
		return contentSize(part.Resource)
	case *mcp.ResourceContents:
		return len(part.Text) + len(part.Blob)
	case *mcp.TextContent:
		return len(part.Text)
	case *mcp.ImageContent:
		return len(part.Data)
	case *mcp.AudioContent:
		return len(part.Data)
	}
	return 0
}

func sizeOfAll[T any](parts []T) (size int) {
	for _, part := range parts {
		size += contentSize(part)
	}
	return size
}

// largeResults holds the size of the largest result that each caller has had from
// each entry, for as long as any large one is on its way out.
type largeResults struct {
	count atomic.Int32 // of all, so that other calls need not take the lock
	mu    sync.Mutex
	kinds map[resultKind]*resultsOfKind
}

type resultKind struct {
	entry           *entry
	method, account string
}

type resultsOfKind struct{ count, size int }

func (k *call) resultKind() resultKind { return resultKind{k.entry, k.method, k.memory.Account()} }

func (l *largeResults) expected(k *call) (size int) {
	if l.count.Load() == 0 || k.memory == nil {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if results := l.kinds[k.resultKind()]; results != nil {
		return results.size
	}
	return 0
}

func (l *largeResults) note(k *call, size int) {
	kind := k.resultKind()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.kinds == nil {
		l.kinds = map[resultKind]*resultsOfKind{}
	}
	results := l.kinds[kind]
	if results == nil {
		results = new(resultsOfKind)
		l.kinds[kind] = results
	}
	results.size = max(results.size, size)
	results.count++
	l.count.Add(1)
	context.AfterFunc(k.memory.Context(), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.count.Add(-1)
		if results.count--; results.count == 0 {
			delete(l.kinds, kind)
		}
	})
}
