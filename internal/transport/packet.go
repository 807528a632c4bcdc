package transport

import (
	"context"
	"errors"
	"io"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/internal/wire"
)

const (
	// smallMessage is the most that is read without a charge, so that a full
	// server still hears cancel notices and answers.
	smallMessage = 16 << 10
	// The buffer of a hugeMessage is charged double. Such buffers come and go
	// faster than the garbage collector frees them, and each outgrows several others.
	hugeMessage = 1 << 20
	// usualMessage is the first buffer for a message of unknown size.
	usualMessage = 2<<10 - 1
)

// packet is a message or a batch as it arrived, with what is known of its sender.
type packet struct {
	wire.Packet
	from       *Sender // which is not to be changed
	headerSize int     // of its own HTTP request
	account    string
	values     context.Context
	group      *group
	isMember   bool        // its HTTP request joined the group, so it is served even if shutdown has begun since
	memory     *share.Hold // nil for a small one, and once a request has taken it over
	arriving   *share.Hold // for its HTTP request, until its messages are accepted
	refusal    *Refusal    // of all its requests
}

func (p *packet) release() {
	p.arrived()
	if p.memory != nil {
		p.memory.Release()
	}
}

func (p *packet) arrived() {
	if p.arriving != nil {
		p.arriving.Release()
		p.arriving = nil
	}
}

var errOverLimit = errors.New("over the size limit")

// read reads all of r, whose size is negative if it is unknown. The sender is
// charged for the buffer as it grows, so a size that is only announced costs nothing.
// The error may be errOverLimit or [ErrBusy].
func (s *Server) read(p *packet, r io.Reader, size int) ([]byte, error) {
	limit, first, growth := size, smallMessage, 4
	if size < 0 {
		limit, first, growth = s.MessageSize, usualMessage, 2
	} else if size > s.MessageSize {
		return nil, errOverLimit
	}
	data := make([]byte, 0, min(limit, first)+1) // the extra byte finds the end
	for charged := 0; ; {
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch {
		case len(data) > limit:
			return data, errOverLimit
		case err == io.EOF:
			return data, nil
		case err != nil:
			return data, err
		case len(data) < cap(data):
			continue
		}
		room := growth * len(data)
		if room > limit || size >= 0 && 2*room > limit {
			room = limit + 1
		}
		if room > smallMessage {
			if p.memory == nil {
				// With all that its request will take, or a message could be read whole and then refused.
				p.memory, charged = new(s.memory.Hold(p.account)), -s.overhead-p.headerSize
			}
			cost := room
			if room > hugeMessage {
				cost *= 2
			}
			if !p.memory.Wait(p.group.alive, cost-charged, 0, s.TransferTimeout/2) {
				return data, ErrBusy
			}
			charged = cost
		}
		data = append(make([]byte, 0, room), data...)
	}
}

func (s *Server) parse(data []byte) wire.Packet {
	return wire.Parse(wire.Trim(data), wire.Limits{Depth: s.Depth, Decoded: s.DecodedSize, Batch: s.Requests})
}
