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
	"time"

	"github.com/coder/websocket"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime"
)

const subprotocol = "mcp"

// Handler serves srv under the same limits and rules of access as its Handler.
// Every call on a connection has the caller of the request that opened it,
// whose token is checked again for each.
func Handler(srv *runtime.Server) http.Handler {
	door := srv.Handler().(*transport.Door)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		door.Guard(w, r, func(visit *transport.Visit, r *http.Request) {
			closing, ok := visit.OpenStream()
			if !ok {
				return
			}
			conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
				Subprotocols:       []string{subprotocol},
				InsecureSkipVerify: true, // the door has checked Origin
			})
			if err != nil {
				return // Accept has answered
			}
			if conn.Subprotocol() != subprotocol {
				_ = conn.Close(websocket.StatusPolicyViolation, `the subprotocol must be "mcp"`)
				return
			}
			conn.SetReadLimit(-1) // the door answers a message that is too large, and goes on
			l := &link{door: door, visit: visit, conn: conn}
			defer transport.KeepAlive(l.ping)()
			_ = door.Serve(closing, l, false) // a client that leaves is no fault
		})
	})
}

type link struct {
	door  *transport.Door
	visit *transport.Visit
	conn  *websocket.Conn
}

func (l *link) Read() (transport.Frame, error) {
	_, message, err := l.conn.Reader(context.Background())
	if err != nil {
		return transport.Frame{}, gone(err)
	}
	slow := time.AfterFunc(l.door.TransferTimeout, func() { _ = l.conn.CloseNow() })
	defer slow.Stop()
	frame, err := l.visit.ReadFrame(message)
	return frame, gone(err)
}

// gone keeps an error from being taken for the end of input: a WebSocket that
// ends carries no more replies either.
func gone(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (l *link) Write(ctx context.Context, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, l.door.TransferTimeout)
	defer cancel()
	return l.conn.Write(ctx, websocket.MessageText, data)
}

func (l *link) ping() {
	ctx, cancel := context.WithTimeout(context.Background(), l.door.TransferTimeout)
	defer cancel()
	_ = l.conn.Ping(ctx) // Read notices a broken connection
}

func (l *link) Close() error { return l.conn.Close(websocket.StatusGoingAway, "") }
