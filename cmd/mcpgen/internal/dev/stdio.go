package dev

import (
	"context"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// ServeStdio serves one host until its input or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	replies, written := newOutbox(), make(chan struct{})
	go func() {
		defer close(written)
		replies.writeTo(out)
	}()
	err := s.run(ctx, func() error {
		r, left := s.newRelay(replies), make(chan struct{})
		go func() {
			defer close(left)
			eachLine(in, func(line []byte) {
				switch m, err := parseMessage(line); {
				case err != nil:
					replies.put(refusal(nil, jsonrpc.CodeParseError, err.Error()))
				case m.isRequest():
					r.request(m, replies)
				default:
					r.fromHost(m)
				}
			})
		}()
		select {
		case <-left:
		case <-ctx.Done():
		}
		return nil
	})
	replies.close()
	select {
	case <-written:
	case <-time.After(grace): // the host has stopped reading
	}
	return err
}
