package client

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// streamable is the SDK's transport with one addition: the GET stream on which an
// older server sends questions and log messages outside any request. The SDK
// opens that stream itself only if its connection is not wrapped.
type streamable struct{ mcp.StreamableClientTransport }

func (t *streamable) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.StreamableClientTransport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &streamableConn{Connection: conn, transport: t, messages: make(chan jsonrpc.Message)}
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	go func() {
		for {
			msg, err := conn.Read(s.lifetime)
			if err != nil {
				s.end(err)
				return
			}
			s.deliver(msg)
		}
	}()
	return s, nil
}

type streamableConn struct {
	mcp.Connection
	transport *streamable
	messages  chan jsonrpc.Message
	lifetime  context.Context // ends when Connection does
	end       context.CancelCauseFunc
}

func (s *streamableConn) deliver(msg jsonrpc.Message) {
	select {
	case s.messages <- msg:
	case <-s.lifetime.Done():
	}
}

func (s *streamableConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-s.messages:
		return msg, nil
	case <-s.lifetime.Done():
		return nil, context.Cause(s.lifetime)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *streamableConn) Close() error {
	s.end(io.EOF)
	return s.Connection.Close()
}

// listen opens the session's GET stream, if the server has one.
func (s *streamableConn) listen(ctx context.Context) {
	req, err := http.NewRequestWithContext(s.lifetime, http.MethodGet, s.transport.Endpoint, nil)
	if err != nil || s.SessionID() == "" {
		return
	}
	req.Header.Set("Accept", eventStream)
	req.Header.Set(sessionHeader, s.SessionID())
	opened := make(chan struct{})
	go func() {
		resp, err := s.transport.HTTPClient.Do(req)
		close(opened)
		if err == nil {
			defer resp.Body.Close()
			s.readEvents(resp.Body)
		}
	}()
	select {
	case <-opened:
	case <-ctx.Done():
	case <-time.After(time.Second): // Some servers send no headers until the first event.
	}
}

func (s *streamableConn) readEvents(stream io.Reader) {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, mcp.DefaultMaxLineLength)
	var data []byte
	for lines.Scan() && len(data) <= mcp.DefaultMaxLineLength {
		if part, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			data = append(append(data, part...), '\n')
		} else if len(lines.Bytes()) == 0 {
			if msg, err := jsonrpc.DecodeMessage(data); err == nil {
				s.deliver(msg)
			}
			data = nil
		}
	}
}
