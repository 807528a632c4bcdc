package transport

import (
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/mcpgen/mcpgen/internal/spill"
)

// A result's size is known only once its function has run, when it is too late to
// refuse the request. If the caller has no room for it, the request waits for its
// turn to make the reply, so that few such replies are in memory at once. The reply
// goes to a temporary file, and is sent when the caller has read earlier ones. A result
// that has an HTTP response to itself is sent straight from the file, since its caller
// may be waiting for it before reading the others.

const (
	// overflowTurns is how many such replies are made at once. Their memory is outside
	// the budget, and with two a dozen callers could take the process past twice that.
	overflowTurns = 1
	// diskPerMemory is how many times the memory budget the files may take.
	diskPerMemory = 16
	// fileTimeouts is how many times the transfer timeout a reply from a file may take.
	// It holds no memory, and its caller may have many others to read first.
	fileTimeouts = 20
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
	if err := r.Context().Err(); err != nil {
		return err
	}
	file, err := spill.Write(r.conn.server.disk, r.Account(), message)
	if err != nil {
		return err
	}
	r.Retain()
	go func() {
		defer r.Release()
		if out, ok := r.out.(*response); ok && failure == nil {
			out.replyFrom(file)
			return
		}
		message, err := r.readBack(file)
		if err != nil {
			message, failure = r.lost(err)
		}
		r.out.reply(r, message, failure)
	}()
	return nil
}

// replyFrom is reply for a result that is in a file, which it closes.
func (out *response) replyFrom(file *spill.File) {
	out.mu.Lock()
	defer out.mu.Unlock()
	defer out.noteWritten()
	defer file.Close()
	out.finished = true
	out.nameSession()
	h, isEvent := out.h, out.isStreaming || !out.takesJSON
	if !isEvent {
		h.w.Header().Set("Content-Type", "application/json")
		h.w.Header().Set("Content-Length", strconv.Itoa(file.Size()))
	} else if h.WriteEvent(eventStart) != nil {
		return
	}
	_ = h.control().SetWriteDeadline(time.Now().Add(fileTimeouts * h.server.TransferTimeout))
	if _, err := io.Copy(h.w, file.Reader()); err == nil && isEvent {
		_ = h.WriteEvent(eventEnd) // nothing follows, so a failure changes nothing
	}
}

func (r *Request) readBack(file *spill.File) ([]byte, error) {
	defer file.Close()
	_, inBatch := r.out.(*batch)
	start := time.Now()
	for !r.memory.Overdraw(file.Size()) && !r.memory.Wait(r.Context(), file.Size(), time.Second, time.Second) {
		if err := r.Context().Err(); err != nil {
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
	if r.Context().Err() == nil {
		r.conn.server.Logger.ErrorContext(r.Context(), "a reply is lost, because there is no room for it in memory or in a temporary file", "method", r.Method, "error", err)
	}
	return r.failure(errUnreadReplies)
}
