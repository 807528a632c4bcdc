package transport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/netip"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

const (
	// patience is how long a full server stops reading a stream. After that it
	// refuses requests, so as to reach the cancel notices and answers behind them.
	patience = time.Second
	// noBatches is the first revision without batches.
	noBatches = "2025-06-18"
	// codeRejected tells the SDK that one message failed, not the connection.
	codeRejected = -32005
)

// Link carries packets to and from one client. If it is an
// [mcp.ProtocolVersionSupporter], only the revisions that it supports are offered.
type Link interface {
	// Read returns io.EOF if the client has no more to say but may still be
	// listening. Any other error means that it is gone.
	Read() (Frame, error)
	// Write is called by one goroutine at a time. It may append to data, but not keep it.
	Write(ctx context.Context, data []byte) error
	Close() error
}

// Frame is a packet and what is known of its sender.
type Frame struct {
	wire.Packet
	extra   *mcp.RequestExtra
	address netip.Addr
	values  context.Context
	paid    load
	refusal *Refusal // of all its requests
}

// stream is the SDK's transport and connection for a link.
type stream struct {
	door  *Door
	link  Link
	group *group
	scope scope
	local bool

	session *mcp.ServerSession
	values  context.Context
	level   askedLevel

	inbox   chan jsonrpc.Message
	closed  context.Context
	close   context.CancelFunc
	writing sync.Mutex

	// Only the goroutine that reads uses these.
	revision string
	stalled  bool
}

// Serve answers the client of link until it is done or ctx ends, drains, and
// closes link.
func (d *Door) Serve(ctx context.Context, link Link, local bool) error {
	defer link.Close()
	s := &stream{door: d, link: link, group: newGroup(true), scope: d.newScope(), local: local, inbox: make(chan jsonrpc.Message)}
	s.closed, s.close = context.WithCancel(context.Background())
	defer s.close()
	session, err := d.sdk.Connect(context.WithValue(ctx, scopeKey{}, s.scope), s, nil)
	if err != nil {
		return err
	}
	s.session, s.values = session, context.WithoutCancel(ctx)
	// The connection can break at any time, also while it drains.
	context.AfterFunc(s.closed, s.abandon)
	ended := make(chan error, 1)
	go func() {
		if err := s.receive(); errors.Is(err, io.EOF) {
			ended <- nil
		} else {
			ended <- err
			s.close()
		}
	}()

	select {
	case <-ctx.Done():
	case <-s.closed.Done():
		select {
		case err = <-ended:
		default:
		}
	case err = <-ended:
	}
	s.group.drain(d.DrainTimeout)
	return err
}

// abandon cancels the requests in flight, and gives up on their replies.
func (s *stream) abandon() {
	s.group.abort(nil)
	for _, id := range s.door.idsIn(s.scope) {
		s.reply(context.Background(), id, nil)
	}
}

func (s *stream) receive() error {
	for {
		frame, err := s.link.Read()
		if err != nil {
			return err
		}
		if frame.Batch && s.revision >= noBatches {
			frame.Packet = wire.Refuse(wire.Errorf(jsonrpc.CodeInvalidRequest, "revisions from %s on have no batches", noBatches))
		}
		var b *batch
		if frame.Batch {
			b = &batch{stream: s, waiting: len(frame.Messages)}
		}
		for i := range frame.Messages {
			m := &frame.Messages[i]
			admitted, refusal := s.accept(m, &frame, b)
			switch {
			case admitted:
			case refusal == nil || m.Response: // never answer an answer
				s.settle(context.Background(), b, nil, m.ID, nil)
			default:
				s.door.Refused(cmp.Or(frame.values, context.Background()), s.sender(&frame), m, refusal)
				s.settle(context.Background(), b, nil, m.ID, wire.Reply(m.ID, refusal.Err))
			}
		}
		s.door.budget.give(frame.paid)
	}
}

func (s *stream) sender(frame *Frame) Sender {
	return Sender{Local: s.local, Address: frame.address}.With(frame.extra)
}

// accept hands m to the lane or the SDK, and reports whether a reply will come from there.
func (s *stream) accept(m *wire.Message, frame *Frame, b *batch) (admitted bool, refusal *Refusal) {
	switch {
	case m.Err != nil:
		return false, refusalOf(m.Err, 0)
	case m.Response:
		if response, err := jsonrpc.DecodeMessage(m.Raw); err == nil {
			s.forward(response)
		}
		return false, nil
	case m.Cancels.IsValid():
		s.door.withdraw(key{s.scope, m.Cancels})
	}
	if m.IsCall() {
		if frame.refusal != nil {
			return false, frame.refusal
		}
		if err := s.admit(m, frame, b); err != nil {
			return false, refusalOf(err, 0)
		}
		if b == nil && s.direct(m) {
			return true, nil
		}
	}
	if !s.forward(&jsonrpc.Request{ID: m.ID, Method: m.Method, Params: m.Params(), Extra: frame.extra}) && m.IsCall() {
		s.reply(context.Background(), m.ID, nil)
	}
	return m.IsCall(), nil
}

func (s *stream) admit(m *wire.Message, frame *Frame, b *batch) *jsonrpc.Error {
	if !s.group.join() {
		return errClosing
	}
	defer s.group.leave()
	wait := patience
	if s.stalled {
		wait = 0
	}
	from := s.sender(frame)
	r := &Request{Sender: from, group: s.group, load: s.door.loadOf(m, from.Account()), values: cmp.Or(frame.values, s.values), batch: b, level: &s.level}
	if s.stalled = !s.door.budget.admit(r.load, &frame.paid, wait); s.stalled {
		return errBusy
	}
	if !s.door.enter(key{s.scope, m.ID}, r) {
		return errSameID
	}
	if m.Revision != "" {
		s.revision = m.Revision
	}
	return nil
}

func (s *stream) forward(m jsonrpc.Message) bool {
	select {
	case s.inbox <- m:
		return true
	case <-s.closed.Done():
		return false
	}
}

// reply ends a request in flight. With nil data, it sends nothing.
func (s *stream) reply(ctx context.Context, id jsonrpc.ID, data []byte) {
	r := s.door.retire(key{s.scope, id})
	if r == nil {
		return
	}
	if r.withdrawn.Load() {
		data = nil
	} else if len(data) >= s.door.MessageSize {
		data = wire.Reply(id, s.door.errReplyTooLarge())
	}
	s.settle(ctx, r.batch, r, id, data)
}

// settle sends what a message is owed, at once or with its batch, and then
// releases r.
func (s *stream) settle(ctx context.Context, b *batch, r *Request, id jsonrpc.ID, data []byte) {
	if b != nil {
		b.add(r, id, data)
		return
	}
	s.send(ctx, data)
	r.Release()
}

func (s *stream) send(ctx context.Context, data []byte) {
	if data == nil || s.closed.Err() != nil {
		return
	}
	defer s.door.budget.owe(len(data))()
	s.writing.Lock()
	defer s.writing.Unlock()
	// A message that is cut short would spoil the stream for every other call.
	if err := s.link.Write(context.WithoutCancel(ctx), data); err != nil {
		s.close()
	}
}

// batch gathers the replies to a batch, which go out as one array.
type batch struct {
	stream  *stream
	mu      sync.Mutex
	waiting int
	held    []*Request
	array   []byte
}

func (b *batch) add(r *Request, id jsonrpc.ID, reply []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting--
	b.held = append(b.held, r)
	if reply != nil {
		// Leave room to say of each that is still to come that it did not fit.
		refusal := wire.Reply(id, b.stream.door.errReplyTooLarge())
		if len(reply) > len(refusal) && len(b.array)+len(reply)+(b.waiting+1)*(len(refusal)+1) >= b.stream.door.MessageSize {
			reply = refusal
		}
		b.array = append(append(b.array, ','), reply...)
	}
	if b.waiting > 0 {
		return
	}
	if b.array != nil {
		b.array[0] = '['
		b.stream.send(context.Background(), append(b.array, ']'))
	}
	for _, r := range b.held {
		r.Release()
	}
}

func (s *stream) Connect(context.Context) (mcp.Connection, error) { return s, nil }

func (s *stream) SessionID() string { return "" }

func (s *stream) SupportsProtocolVersion(revision string) bool { return supports(s.link, revision) }

func supports(transport any, revision string) bool {
	t, ok := transport.(mcp.ProtocolVersionSupporter)
	return !ok || t.SupportsProtocolVersion(revision)
}

// Read keeps the end of input from the SDK until the calls are drained, since
// the SDK would cancel them.
func (s *stream) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case m := <-s.inbox:
		return m, nil
	case <-s.closed.Done():
		return nil, io.EOF
	}
}

func (s *stream) Write(ctx context.Context, m jsonrpc.Message) error {
	if response, ok := m.(*jsonrpc.Response); ok {
		s.reply(ctx, response.ID, encodeResponse(response))
		return nil
	}
	data, err := jsonrpc.EncodeMessage(m)
	if err != nil || len(data) >= s.door.MessageSize {
		return wire.Errorf(codeRejected, "the message is not valid JSON of at most %d bytes", s.door.MessageSize)
	}
	s.send(ctx, data)
	return nil
}

func encodeResponse(response *jsonrpc.Response) []byte {
	data, err := jsonrpc.EncodeMessage(response)
	if err != nil {
		return wire.Reply(response.ID, wire.Errorf(jsonrpc.CodeInternalError, "the reply is not valid JSON"))
	}
	return data
}

func (s *stream) Close() error {
	s.close()
	return nil
}
