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

// Connect returns the link for a transport. The SDK's stdio and I/O transports
// only name their streams: the framing is the door's.
func (d *Door) Connect(ctx context.Context, t mcp.Transport) (Link, error) {
	switch t := t.(type) {
	case *mcp.StdioTransport:
		in, out, err := stdio.Take()
		if err != nil {
			return nil, err
		}
		return d.lines(in, out), nil
	case *mcp.IOTransport:
		return d.lines(t.Reader, t.Writer), nil
	}
	conn, err := t.Connect(ctx)
	if err != nil {
		return nil, err
	}
	link := &sdkLink{door: d, transport: t, conn: conn}
	link.ctx, link.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return link, nil
}

// lineLink has a packet on each line.
type lineLink struct {
	door   *Door
	in     io.Closer
	reader *bufio.Reader
	out    io.WriteCloser
}

func (d *Door) lines(in io.ReadCloser, out io.WriteCloser) Link {
	return &lineLink{door: d, in: in, reader: bufio.NewReaderSize(in, 256<<10), out: out}
}

func (l *lineLink) Read() (Frame, error) {
	for {
		var parts [][]byte     // joined once, where appending would copy a long line many times
		var skim *wire.Skimmer // once the line is too long to keep
		err := bufio.ErrBufferFull
		for size := 0; errors.Is(err, bufio.ErrBufferFull); {
			var part []byte
			part, err = l.reader.ReadSlice('\n')
			if skim == nil && size+len(bytes.TrimRight(part, "\r\n")) > l.door.MessageSize {
				skim = new(wire.Skimmer)
				skim.Scan(bytes.Join(parts, nil))
				parts = nil
			}
			switch size += len(part); {
			case skim != nil:
				skim.Scan(part)
			case err == nil:
				parts = append(parts, part)
			default:
				parts = append(parts, bytes.Clone(part)) // the reader will overwrite it
			}
		}
		if skim != nil {
			return Frame{Packet: skim.Refuse(l.door.errTooLarge())}, nil
		}
		if line := wire.Trim(bytes.Join(parts, nil)); len(line) > 0 {
			return Frame{Packet: l.door.parse(line)}, nil
		}
		if err != nil {
			return Frame{}, err
		}
	}
}

func (l *lineLink) Write(_ context.Context, data []byte) error {
	_, err := l.out.Write(append(data, '\n'))
	return err
}

func (l *lineLink) Close() error { return errors.Join(l.out.Close(), l.in.Close()) }

// sdkLink is a transport that does its own framing.
type sdkLink struct {
	door      *Door
	transport mcp.Transport
	conn      mcp.Connection
	ctx       context.Context
	cancel    context.CancelFunc
}

func (l *sdkLink) Read() (frame Frame, err error) {
	m, err := l.conn.Read(l.ctx)
	if err != nil {
		return frame, err
	}
	data, err := jsonrpc.EncodeMessage(m)
	if err != nil {
		return frame, err
	}
	if request, ok := m.(*jsonrpc.Request); ok {
		frame.extra, _ = request.Extra.(*mcp.RequestExtra)
	}
	if frame.Packet = l.door.parse(data); len(data) > l.door.MessageSize {
		frame.Messages[0].Err = l.door.errTooLarge()
	}
	return frame, nil
}

func (l *sdkLink) Write(ctx context.Context, data []byte) error {
	// The SDK has no message type for an error without an id.
	if m, err := jsonrpc.DecodeMessage(bytes.Clone(data)); err == nil {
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
