package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/coder/websocket"
)

type transport string

const (
	stdio         transport = "stdio"
	plainHTTP     transport = "HTTP"
	httpWithToken transport = "HTTP, bearer token"
	webSocket     transport = "WebSocket"
)

// The newest revisions with and without a handshake.
const (
	older = "2025-11-25"
	newer = "2026-07-28"
)

const token = "a-token-for-measuring"

// clients is how many call at once: a host has one pipe, and a service many callers.
func (t transport) clients() int {
	if t == stdio {
		return 1
	}
	return 8
}

// A connection is the least that a client can be, so that it leaves the
// processors to the server.
type connection struct {
	via      transport
	revision string
	session  string
	addr     string
	token    string
	out      io.Writer
	in       *bufio.Reader
	socket   *websocket.Conn
	reply    bytes.Buffer
}

// connect opens a connection, which lasts as long as p, and shakes hands if the revision does.
func connect(p *process, via transport, revision string) (*connection, error) {
	c := &connection{via: via, revision: revision, addr: p.addr, token: p.token}
	switch via {
	case stdio:
		c.out, c.in = p.stdin, bufio.NewReaderSize(p.stdout, 64<<10)
	case webSocket:
		socket, _, err := websocket.Dial(context.Background(), "ws://"+p.addr+"/ws", &websocket.DialOptions{Subprotocols: []string{"mcp"}}) //nolint:bodyclose // Dial does
		if err != nil {
			return nil, err
		}
		c.socket = socket
	default:
		conn, err := net.Dial("tcp", p.addr)
		if err != nil {
			return nil, err
		}
		c.out, c.in = conn, bufio.NewReaderSize(conn, 64<<10)
	}
	if revision == newer {
		return c, nil
	}
	hello := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + older + `","capabilities":{},"clientInfo":` + clientInfo + `}}`
	if _, err := c.exchange(c.frame(hello, ""), true); err != nil {
		return nil, err
	}
	_, err := c.exchange(c.frame(`{"jsonrpc":"2.0","method":"notifications/initialized"}`, ""), false)
	return c, err
}

const (
	clientInfo = `{"name":"bench","version":"1.0.0"}`
	meta       = `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + newer + `","io.modelcontextprotocol/clientInfo":` + clientInfo +
		`,"io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{}}}}`
)

// request returns the bytes that make a call on this connection.
func (c *connection) request(id int, call call) []byte {
	params, headers := call.params, ""
	if c.revision == newer {
		if params != "" {
			params += ","
		}
		params += meta
		headers = "Mcp-Method: " + call.method + "\r\n"
		if call.target != "" {
			headers += "Mcp-Name: " + call.target + "\r\n"
		}
	}
	return c.frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, id, call.method, params), headers)
}

func (c *connection) frame(message, headers string) []byte {
	if c.via == stdio || c.via == webSocket {
		return []byte(message + "\n")
	}
	if c.session != "" {
		headers += "Mcp-Session-Id: " + c.session + "\r\n"
	}
	if c.token != "" {
		headers += "Authorization: Bearer " + c.token + "\r\n"
	}
	return fmt.Appendf(nil, "POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"+
		"Mcp-Protocol-Version: %s\r\n%sContent-Length: %d\r\n\r\n%s", c.addr, c.revision, headers, len(message), message)
}

// exchange sends a frame and returns the reply, which is valid until the next exchange.
func (c *connection) exchange(frame []byte, awaitsReply bool) (reply []byte, err error) {
	if c.via == webSocket {
		if err = c.socket.Write(context.Background(), websocket.MessageText, frame); err == nil && awaitsReply {
			_, reply, err = c.socket.Read(context.Background())
		}
		return reply, err
	}
	if _, err := c.out.Write(frame); err != nil {
		return nil, err
	}
	c.reply.Reset()
	if c.via != stdio {
		return c.readResponse()
	}
	for more := awaitsReply; more; {
		var part []byte
		part, more, err = c.in.ReadLine()
		c.reply.Write(part)
	}
	return c.reply.Bytes(), err
}

func (c *connection) readResponse() ([]byte, error) {
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if id := response.Header.Get("Mcp-Session-Id"); id != "" {
		c.session = id
	}
	if _, err := c.reply.ReadFrom(response.Body); err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %.300s", response.Status, &c.reply)
	}
	return bytes.TrimPrefix(c.reply.Bytes(), []byte("event: message\ndata: ")), nil
}
