package transport

import (
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// noBatches is the first revision without batches.
const noBatches = "2025-06-18"

var errNoBatches = wire.Errorf(jsonrpc.CodeInvalidRequest, "revisions from %s on have no batches", noBatches)

// batch gathers the replies to a batch, which go out as one array.
type batch struct {
	sender
	server *Server
	// finish is given the array, which is nil if no message was owed a reply.
	finish func(array []byte)

	mu       sync.Mutex
	waiting  int
	retained []*Request // their memory stands for the array's
	array    []byte
}

func (b *batch) reply(r *Request, message []byte, _ *Refusal) bool {
	r.Retain()
	if r.cancelledByClient.Load() {
		message = nil
	}
	b.add(r, r.ID, message)
	return true
}

// add takes the outcome of one message. r and reply may be nil.
func (b *batch) add(r *Request, id jsonrpc.ID, reply []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting--
	if r != nil {
		b.retained = append(b.retained, r)
	}
	if reply != nil {
		// Leave room to say of each reply that is still to come that it did not fit.
		tooLarge := wire.Reply(id, b.server.errReplyTooLarge())
		if len(reply) > len(tooLarge) && len(b.array)+len(reply)+(b.waiting+1)*(len(tooLarge)+1) >= b.server.MessageSize {
			reply = tooLarge
		}
		b.array = append(append(b.array, ','), reply...)
	}
	if b.waiting > 0 {
		return
	}
	if b.array != nil {
		b.array[0] = '['
		b.array = append(b.array, ']')
	}
	b.finish(b.array)
	for _, r := range b.retained {
		r.Release()
	}
}
