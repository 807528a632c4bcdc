package fairness

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/coder/websocket"
)

// A route is a transport with a protocol revision.
type route struct {
	transport, revision string
	hasSession          bool
}

func (r route) String() string {
	if r.hasSession {
		return r.transport + "-" + r.revision + "-session"
	}
	return r.transport + "-" + r.revision
}

var (
	overHTTP      = route{transport: "http", revision: newer}
	overWebSocket = route{transport: "websocket", revision: newer}
	routes        = []route{
		overHTTP, {"http", older, true}, {"http", oldest, true}, {"http", older, false}, {"http", oldest, false},
		overWebSocket, {"websocket", oldest, false}, {"sse", oldest, false},
	}
)

// caller is one user of a server. Its methods may be called concurrently.
type caller struct {
	server *server
	token  string
	ctx    context.Context // ends when it leaves, which closes its connections
	end    context.CancelFunc
	client *http.Client

	plain      *http.Client // with ordinary sockets, which outlast ctx
	handshakes sync.RWMutex
	mu         sync.Mutex
	sessions   []*link
}

func (s *server) caller(token string) *caller {
	c := &caller{server: s, token: token, plain: &http.Client{Transport: new(http.Transport), Timeout: hung}}
	c.ctx, c.end = context.WithCancel(context.Background())
	c.client = &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return c.dial() }}}
	s.t.Cleanup(c.end)
	return c
}

func (c *caller) dial() (net.Conn, error) {
	conn, err := (&net.Dialer{Control: likeEthernet}).DialContext(c.ctx, "tcp", c.server.addr)
	if err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0) // so that its port is free at once
		context.AfterFunc(c.ctx, func() { conn.Close() })
	}
	return conn, err
}

// leave closes the caller's connections, and ends its sessions.
func (c *caller) leave() {
	c.end()
	c.handshakes.Lock()
	defer c.handshakes.Unlock()
	defer c.plain.CloseIdleConnections()
	for _, l := range c.sessions {
		if response, err := c.plain.Do(l.request(context.Background(), http.MethodDelete, message{})); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	}
}

// link is a caller's connection or session. It reads only during a call, so
// what is sent in any other way leaves its reply unread.
type link struct {
	*caller
	route
	path, session string
	socket        *websocket.Conn
	lines         *bufio.Reader // of stdio or SSE
}

// open connects, and shakes hands if the route needs that.
func (c *caller) open(r route) (_ *link, err error) {
	l := &link{caller: c, route: r, path: "/mcp"}
	switch r.transport {
	case "stdio":
		l.lines = c.server.stdout
	case "websocket":
		l.socket, _, err = websocket.Dial(c.ctx, "ws://"+c.server.addr+"/ws", &websocket.DialOptions{ //nolint:bodyclose // Dial does
			HTTPClient: c.client, HTTPHeader: l.header(message{}), Subprotocols: []string{"mcp"},
		})
	case "sse":
		l.path = "/sse"
		if l.lines, err = l.listen(); err == nil {
			var endpoint []byte
			endpoint, err = nextData(l.lines)
			l.path = string(endpoint)
		}
	}
	if err != nil || r.revision == newer || r.transport == "http" && !r.hasSession {
		return l, err
	}
	if _, err = l.call(handshake(r.revision)); err == nil {
		err = l.notify(message{method: "notifications/initialized", isNotice: true})
	}
	return l, err
}

func (l *link) header(m message) http.Header {
	h := http.Header{
		"Authorization": {"Bearer " + l.token}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {l.revision},
	}
	for name, value := range map[string]string{"Mcp-Session-Id": l.session, "Mcp-Method": m.method, "Mcp-Name": m.name} {
		if value != "" {
			h.Set(name, value)
		}
	}
	return h
}

func (l *link) request(ctx context.Context, method string, m message) *http.Request {
	request := must(http.NewRequestWithContext(ctx, method, "http://"+l.server.addr+l.path, nil))
	request.Header = l.header(m)
	return request
}

// listen opens the event stream of a session.
func (l *link) listen() (*bufio.Reader, error) {
	response, err := l.client.Do(l.request(l.ctx, http.MethodGet, message{}))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, errors.New(response.Status)
	}
	return bufio.NewReader(response.Body), nil
}

// nextData returns the next line of JSON, or the data of the next event.
func nextData(lines *bufio.Reader) ([]byte, error) {
	for {
		line, err := lines.ReadBytes('\n')
		if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok || bytes.HasPrefix(line, []byte("{")) {
			return bytes.TrimSpace(data), nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// write sends a message on the link's stream, or in a POST whose response it returns.
func (l *link) write(m message, parts net.Buffers) ([]byte, error) {
	switch l.transport {
	case "stdio":
		parts = append(parts, []byte("\n"))
		_, err := parts.WriteTo(l.server.stdin)
		return nil, err
	case "websocket":
		w, err := l.socket.Writer(l.ctx, websocket.MessageText)
		if err != nil {
			return nil, err
		}
		_, err = parts.WriteTo(w)
		return nil, errors.Join(err, w.Close())
	}
	ctx, client := l.ctx, l.client
	if m.method == "initialize" && l.hasSession {
		// It is seen through even if the caller is leaving, which needs the session's id.
		l.handshakes.RLock()
		defer l.handshakes.RUnlock()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		ctx, client = context.Background(), l.plain
	}
	request := l.request(ctx, http.MethodPost, m)
	request.ContentLength, request.Body = int64(size(parts)), io.NopCloser(&parts)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if id := response.Header.Get("Mcp-Session-Id"); id != "" {
		l.session = id
		l.mu.Lock()
		l.sessions = append(l.sessions, l)
		l.mu.Unlock()
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return body, err
}

// notify sends m without a connection of its own, and waits for no reply on a stream.
func (l *link) notify(m message) error {
	_, parts := m.encode(l.revision)
	_, err := l.write(m, parts)
	return err
}

// call sends m and reads until its reply.
func (l *link) call(m message) (*result, error) {
	id, parts := m.encode(l.revision)
	data, err := l.write(m, parts)
	lines := l.lines
	if l.transport == "http" {
		lines = bufio.NewReader(bytes.NewReader(data))
	}
	for err == nil {
		if l.socket != nil {
			l.socket.SetReadLimit(-1)
			_, data, err = l.socket.Read(l.ctx)
		} else {
			data, err = nextData(lines)
		}
		if err != nil {
			break
		}
		if res, err := replyTo(id, data); res != nil || err != nil {
			return res, err
		}
	}
	return nil, err
}

// send sends m so many times without waiting, and never reads a reply. It stops
// if the server hangs up, as the server may do on a greedy caller.
func (l *link) send(times int, m message) {
	for range times {
		_, parts := m.encode(l.revision)
		var err error
		if l.transport == "http" || l.transport == "sse" {
			err = l.upload(m, size(parts), parts)
		} else {
			_, err = l.write(m, parts)
		}
		if err != nil {
			return
		}
	}
}

// upload begins a POST on a new connection, which stays open.
func (l *link) upload(m message, announced int, parts net.Buffers) error {
	conn, err := l.dial()
	if err != nil {
		return err
	}
	var head bytes.Buffer
	fmt.Fprintf(&head, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n", l.path, l.server.addr, announced)
	_ = l.header(m).Write(&head) // a buffer takes every write
	parts = append(net.Buffers{head.Bytes(), []byte("Padding: x"), m.padding, []byte("\r\n\r\n")}, parts...)
	go parts.WriteTo(conn) //nolint:errcheck // the server may refuse the rest
	return nil
}

// begin sends the first bytes of a message that it never finishes.
func (l *link) begin(announced int, first []byte) {
	switch l.transport {
	case "stdio":
		_, _ = l.server.stdin.Write(first)
	case "websocket":
		if w, err := l.socket.Writer(l.ctx, websocket.MessageText); err == nil {
			go w.Write(first) //nolint:errcheck // the server may hang up
		}
	default:
		_ = l.upload(toolCall("measure", "{}"), announced, net.Buffers{first})
	}
}

func opening(size int) []byte {
	return []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"measure","arguments":{"text":"` + strings.Repeat("x", size))[:size]
}
