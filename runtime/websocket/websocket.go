// Package websocket carries MCP over WebSocket, a message in each text frame,
// with the subprotocol "mcp".
//
//	srv := runtime.NewServer(service, runtime.WithRoute("/ws", websocket.Handler))
package websocket

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/coder/websocket"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const subprotocol = "mcp"

// Handler serves srv under the same limits and rules of access as its Handler.
// Every call on a connection has the caller of the request that opened it,
// whose token is checked again for each.
func Handler(srv *runtime.Server) http.Handler {
	return transport.Handler(srv, func(w http.ResponseWriter, r *transport.Request) {
		if stream := r.OpenStream(func() (transport.Link, error) { return accept(w, r.Request) }); stream != nil {
			stream.Serve()
		}
	})
}

// accept upgrades a request. If it fails, it has told the client why.
func accept(w http.ResponseWriter, r *http.Request) (transport.Link, error) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
		Subprotocols:       []string{subprotocol},
		InsecureSkipVerify: true, // the server has checked Origin
	})
	if err != nil {
		return nil, err
	}
	if conn.Subprotocol() != subprotocol {
		err := errors.New(`the subprotocol must be "mcp"`)
		return nil, errors.Join(err, conn.Close(websocket.StatusPolicyViolation, err.Error()))
	}
	conn.SetReadLimit(-1) // the server answers a message that is too large, and goes on
	return link{conn}, nil
}

type link struct{ conn *websocket.Conn }

func (l link) Next() (io.Reader, error) {
	_, message, err := l.conn.Reader(context.Background())
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF // a WebSocket that ends carries no more replies either
	}
	return message, err
}

func (l link) Write(ctx context.Context, message []byte) error {
	return l.conn.Write(ctx, websocket.MessageText, message)
}

func (l link) Ping(ctx context.Context) error { return l.conn.Ping(ctx) }

func (l link) Close() error { return l.conn.Close(websocket.StatusGoingAway, "") }
