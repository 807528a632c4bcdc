package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

const (
	// streamSlotTimeout is how long a full server stops reading a stream. After that
	// it refuses requests, so as to reach the cancel notices and answers behind them.
	streamSlotTimeout = time.Second
)

// Link carries messages to and from one client. Package runtime/transport has its full description.
type Link interface {
	// Next waits for a message. It returns io.EOF if the client has no more to
	// say but may still be listening. Any other error means that the client is gone.
	Next() (io.Reader, error)
	// Write is called by one goroutine at a time. It may append to message, but not keep it.
	Write(ctx context.Context, message []byte) error
	Close() error
}

func supports(link any, revision string) bool {
	limited, ok := link.(mcp.ProtocolVersionSupporter)
	return !ok || limited.SupportsProtocolVersion(revision)
}

// Stream serves the client of a link.
type Stream struct {
	conn   Conn
	link   Link
	group  *group
	from   Sender
	opener *HTTPRequest // nil unless the stream is carried by HTTP

	stopping context.Context // ends when the stream is to drain
	broken   context.Context // ends when nothing more can be sent
	fail     context.CancelFunc
	writing  sync.Mutex
	backlog  backlog

	accepting sync.Mutex // keeps packets in order, and guards the next two
	revision  string
	full      bool // the last request found no room
}

// newStream returns a stream that drains when ctx ends.
func (s *Server) newStream(ctx context.Context, link Link, from Sender) *Stream {
	st := &Stream{link: link, group: newGroup(true), from: from}
	st.broken, st.fail = context.WithCancel(context.Background())
	st.conn = Conn{Values: context.WithoutCancel(ctx), server: s, ids: idSpace{conn: &st.conn}, out: st, link: link, memory: s.memory.Hold(from.Account())}
	st.stopping, st.conn.end = context.WithCancel(ctx)
	st.conn.receiver = s.handler.Open(&st.conn)
	return st
}

// ServeLink serves the client of link until it is done or ctx ends, drains, and
// closes link. local says that the client is the user who started the process.
func (s *Server) ServeLink(ctx context.Context, link Link, local bool) error {
	return s.newStream(ctx, link, Sender{Local: local}).Serve()
}

// Serve answers the client until it is done or the server shuts down. It then
// waits for the calls in flight, and closes the link.
func (st *Stream) Serve() (err error) {
	defer st.link.Close()
	defer st.conn.end()
	abandon := sync.OnceFunc(func() {
		st.fail()
		st.group.abort(nil)
		st.conn.close()
	})
	defer abandon()
	context.AfterFunc(st.broken, abandon) // it can break at any time, also while it drains

	ended := make(chan error, 1)
	go func() {
		if err := st.readAll(); errors.Is(err, io.EOF) {
			ended <- nil
		} else {
			ended <- err
			st.fail()
		}
	}()
	select {
	case err = <-ended:
	case <-st.stopping.Done():
	case <-st.broken.Done():
		select {
		case err = <-ended:
		default:
		}
	}
	st.group.drain(st.conn.server.DrainTimeout)
	return err
}

func (st *Stream) readAll() error {
	for {
		message, err := st.link.Next()
		if err != nil {
			return err
		}
		p := &packet{from: &st.from, values: st.conn.Values, group: st.group}
		if err = st.read(p, message); err == nil {
			st.accept(p)
		}
		p.release()
		if err != nil {
			return fmt.Errorf("reading a message: %v", err) //nolint:errorlint // not even io.EOF is a proper end here
		}
		// A client that sends one call at a time is waiting, so there is nothing to
		// read. The call can have this thread, and need not wait for another to wake.
		if st.conn.server.slots.Used() == 1 {
			runtime.Gosched()
		}
	}
}

// read fills p with a message. One that is too large, or for which there is no
// room, is skimmed for its id, so that it can be refused and the stream can go on.
func (st *Stream) read(p *packet, message io.Reader) error {
	s, size := st.conn.server, -1
	if m, ok := message.(interface{ Len() int }); ok {
		size = m.Len()
	}
	if m, ok := message.(sdkMessage); ok {
		p.from = new(p.from.With(m.extra))
	}
	p.account = p.from.Account()
	if st.opener != nil {
		defer time.AfterFunc(s.TransferTimeout, st.fail).Stop()
	}
	data, err := s.read(p, message, size)
	refusal := ErrBusy.Err
	switch {
	case err == nil:
		p.Packet = s.parse(data)
		if st.opener != nil && (p.Batch || p.Messages[0].IsCall()) {
			if token, refusal := st.opener.recheck(); refusal != nil {
				p.refusal = refusal
			} else if token != nil {
				from := *p.from
				from.Token = token
				p.from, p.values = &from, from.InContext(p.values)
			}
		}
		return nil
	case errors.Is(err, errOverLimit):
		refusal = s.errTooLarge()
	case !errors.Is(err, ErrBusy):
		return err
	}
	var skim wire.Skimmer
	_, _ = skim.Write(data)
	p.release()
	_, err = io.Copy(&skim, message)
	p.Packet = skim.Refuse(refusal)
	return err
}

// accept passes on each message of a packet, or refuses it.
func (st *Stream) accept(p *packet) {
	st.accepting.Lock()
	defer st.accepting.Unlock()
	s := st.conn.server
	if p.Batch && st.revision >= noBatches {
		p.Packet = wire.Refuse(errNoBatches)
	}
	var out replier = st
	var b *batch
	if p.Batch {
		b = &batch{sender: st, server: s, waiting: len(p.Messages), finish: st.sendSoon}
		out = b
	}
	for i := range p.Messages {
		m, timeout := &p.Messages[i], streamSlotTimeout
		if st.full {
			timeout = 0
		}
		r, refusal := st.conn.accept(m, p, out, timeout)
		if m.IsCall() {
			st.full = refusal == ErrBusy
		}
		if r != nil {
			if revision := cmp.Or(m.Handshake(), m.Revision); revision != "" {
				st.revision = revision
			}
			continue
		}
		var reply []byte
		if refusal != nil && !m.Response { // never answer an answer
			s.handler.Refused(p.values, *p.from, m, refusal)
			reply = wire.Reply(m.ID, refusal.Err)
		}
		if b != nil {
			b.add(nil, m.ID, reply)
		} else {
			st.sendSoon(reply)
		}
	}
}

func (st *Stream) reply(r *Request, message []byte, _ *Refusal) bool {
	return !r.cancelledByClient.Load() && st.send(message)
}

func (st *Stream) send(message []byte) bool {
	st.writing.Lock()
	defer st.writing.Unlock()
	if st.broken.Err() != nil {
		return false
	}
	// No request's context applies: a message that is cut short would spoil the stream for all.
	ctx := context.Background()
	if st.opener != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(st.broken, st.conn.server.TransferTimeout)
		defer cancel()
	}
	err := st.link.Write(ctx, message)
	if err != nil {
		st.fail()
	}
	return err == nil
}
