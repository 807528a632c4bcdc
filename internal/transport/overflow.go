package transport

import (
	"errors"
	"time"

	"github.com/mcpgen/mcpgen/internal/spill"
)

// A result's size is known only once its function has run, when it is too late to
// refuse the request. If the caller has no room for it, the request waits for its
// turn to make the reply, so that few such replies are in memory at once. The reply
// goes to a temporary file, and is sent when the caller has read earlier ones.

const (
	overflowTurns = 2
	// diskPerMemory is how many times the memory budget the files may take.
	diskPerMemory = 16
)

func (r *Request) takeTurn() {
	r.conn.server.turns <- struct{}{}
	r.hasTurn.Store(true)
}

func (r *Request) endTurn() {
	if r.hasTurn.Load() && r.hasTurn.Swap(false) {
		<-r.conn.server.turns
	}
}

// replyLater sends the reply when there is room for it. It does not wait or keep message.
func (r *Request) replyLater(message []byte, failure *Refusal) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	file, err := spill.Write(r.conn.server.disk, r.Account(), message)
	if err != nil {
		return err
	}
	r.Retain()
	go func() {
		defer r.Release()
		message, err := r.readBack(file)
		if err != nil {
			message, failure = r.lost(err)
		}
		r.out.reply(r, message, failure)
	}()
	return nil
}

func (r *Request) readBack(file *spill.File) ([]byte, error) {
	defer file.Close()
	_, inBatch := r.out.(*batch)
	start := time.Now()
	for !r.memory.Overdraw(file.Size()) && !r.memory.Wait(&r.ctx, file.Size(), time.Second, time.Second) {
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		if inBatch && time.Since(start) > r.conn.server.TransferTimeout {
			return nil, errors.New("the other replies of its batch fill the caller's share")
		}
	}
	return file.Read()
}

// lost returns the error that takes the place of a reply that could not be kept.
func (r *Request) lost(err error) ([]byte, *Refusal) {
	if r.ctx.Err() == nil {
		r.conn.server.Logger.ErrorContext(&r.ctx, "a reply is lost, because there is no room for it in memory or in a temporary file", "method", r.Method, "error", err)
	}
	return r.failure(errUnreadReplies)
}
