package websocket

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ClientTransport is the SDK transport for a client of a WebSocket server.
type ClientTransport struct {
	// URL is the server's address, such as "ws://localhost:8080/ws".
	URL string
	// Header and HTTPClient, if set, are used for the handshake request.
	Header     http.Header
	HTTPClient *http.Client
	// MaxMessageSize limits what the server sends. Zero means 16 MiB.
	MaxMessageSize int
}

// Transport returns a [ClientTransport], in the form that client.WithWebSocket takes.
func Transport(url string, client *http.Client) mcp.Transport {
	return &ClientTransport{URL: url, HTTPClient: client}
}

// Connect implements [mcp.Transport].
func (t *ClientTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, response, err := websocket.Dial(ctx, t.URL, &websocket.DialOptions{ //nolint:bodyclose // Dial closes the body.
		Subprotocols: []string{subprotocol}, HTTPHeader: t.Header, HTTPClient: t.HTTPClient,
	})
	if err != nil {
		if response != nil && response.Body != nil {
			reason, _ := io.ReadAll(response.Body) // Dial keeps only the start of the body.
			err = fmt.Errorf("%w: %q", err, reason)
		}
		return nil, err
	}
	conn.SetReadLimit(int64(cmp.Or(t.MaxMessageSize, mcp.DefaultMaxLineLength)))
	return clientConn{conn}, nil
}

type clientConn struct{ conn *websocket.Conn }

func (c clientConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	_, data, err := c.conn.Read(ctx)
	if status := websocket.CloseStatus(err); status == websocket.StatusNormalClosure || status == websocket.StatusGoingAway {
		err = io.EOF
	}
	if err != nil {
		return nil, err
	}
	return jsonrpc.DecodeMessage(data)
}

func (c clientConn) Write(ctx context.Context, m jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(m)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	// A context that ends during a write would close the connection for all calls.
	return c.conn.Write(context.WithoutCancel(ctx), websocket.MessageText, data)
}

func (c clientConn) Close() error {
	_ = c.conn.Close(websocket.StatusNormalClosure, "") // It fails only if the server has gone.
	return nil
}

func (clientConn) SessionID() string { return "" }
