package transport

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/stdio"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// Connect returns the link for a transport of the SDK. Of its stdio and I/O
// transports only the streams are used, since their own framing ends the
// connection at the first bad line.
func Connect(ctx context.Context, t mcp.Transport) (Link, error) {
	switch t := t.(type) {
	case *mcp.StdioTransport:
		in, out, err := stdio.Take()
		if err != nil {
			return nil, err
		}
		return Lines(in, out), nil
	case *mcp.IOTransport:
		return Lines(t.Reader, t.Writer), nil
	}
	conn, err := t.Connect(ctx)
	if err != nil {
		return nil, err
	}
	link := &sdkLink{transport: t, conn: conn}
	link.ctx, link.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return link, nil
}

// Lines returns a link with a message on each line. Blank lines are skipped.
func Lines(in io.ReadCloser, out io.WriteCloser) Link {
	return &lineLink{in: in, reader: bufio.NewReaderSize(in, 256<<10), out: out}
}

type lineLink struct {
	in     io.Closer
	reader *bufio.Reader
	out    io.WriteCloser
	line   bytes.Reader // over the reader's own buffer
}

func (l *lineLink) Next() (io.Reader, error) {
	for {
		part, err := l.reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return &longLine{reader: l.reader, part: part}, nil
		}
		if part = wire.Trim(part); len(part) > 0 {
			l.line.Reset(part)
			return &l.line, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// longLine reads a line that is longer than the reader's buffer.
type longLine struct {
	reader *bufio.Reader
	part   []byte
	isLast bool
}

func (l *longLine) Read(p []byte) (int, error) {
	for len(l.part) == 0 {
		if l.isLast {
			return 0, io.EOF
		}
		part, err := l.reader.ReadSlice('\n')
		l.isLast = !errors.Is(err, bufio.ErrBufferFull)
		if l.isLast {
			part = bytes.TrimRight(part, "\r\n")
		}
		l.part = part
	}
	n := copy(p, l.part)
	l.part = l.part[n:]
	return n, nil
}

func (l *lineLink) Write(_ context.Context, message []byte) error {
	_, err := l.out.Write(append(message, '\n'))
	return err
}

func (l *lineLink) Close() error { return errors.Join(l.out.Close(), l.in.Close()) }

// sdkLink is a transport that does its own framing.
type sdkLink struct {
	transport mcp.Transport
	conn      mcp.Connection
	ctx       context.Context
	cancel    context.CancelFunc
}

// sdkMessage is a message with what its transport says of the sender.
type sdkMessage struct {
	*bytes.Reader
	extra *mcp.RequestExtra
}

func (l *sdkLink) Next() (io.Reader, error) {
	m, err := l.conn.Read(l.ctx)
	if err != nil {
		return nil, err
	}
	data, err := jsonrpc.EncodeMessage(m)
	message := sdkMessage{Reader: bytes.NewReader(data)}
	if request, ok := m.(*jsonrpc.Request); ok {
		message.extra, _ = request.Extra.(*mcp.RequestExtra)
	}
	return message, err
}

func (l *sdkLink) Write(ctx context.Context, message []byte) error {
	// The SDK has no message type for an error without an id.
	if m, err := jsonrpc.DecodeMessage(bytes.Clone(message)); err == nil {
		if err := l.conn.Write(ctx, m); !errors.Is(err, &jsonrpc.Error{Code: codeRejected}) {
			return err
		}
	}
	return nil
}

func (l *sdkLink) Close() error {
	l.cancel()
	return l.conn.Close()
}

func (l *sdkLink) SupportsProtocolVersion(revision string) bool {
	return supports(l.transport, revision)
}
