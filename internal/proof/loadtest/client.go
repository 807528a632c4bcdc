package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// The revisions of the protocol that clients speak.
const (
	newRevision = "2026-07-28"
	oldRevision = "2025-11-25"
)

// object is JSON to be sent.
type object = map[string]any

// client is one person, who makes one call at a time. It writes HTTP itself,
// because runtime/client would hide faults by retrying and cannot send bad requests.
type client struct {
	server                      *server
	team, person, key, revision string
	transport                   *http.Transport
	lastID                      int // Every client counts from 1, so IDs collide between clients.
	busy                        int // how many busy replies it has retried after
}

func newClient(s *server, team, person, revision string) *client {
	return &client{server: s, team: team, person: person, revision: revision, transport: new(http.Transport)}
}

// message returns the next call's JSON.
func (c *client) message(tool string, arguments object) []byte {
	c.lastID++
	params := object{"name": tool, "arguments": arguments}
	if c.revision == newRevision {
		params["_meta"] = object{"io.modelcontextprotocol/protocolVersion": newRevision, "io.modelcontextprotocol/clientCapabilities": object{}}
	}
	data, _ := json.Marshal(object{"jsonrpc": "2.0", "id": c.lastID, "method": "tools/call", "params": params}) // These values always marshal.
	return data
}

func (c *client) request(ctx context.Context, tool string, body []byte) *http.Request {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.server.url, bytes.NewReader(body)) // The server's URL is valid.
	req.Header = http.Header{
		"Authorization":        {"Bearer " + c.key},
		"Content-Type":         {"application/json"},
		"Accept":               {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {c.revision},
		"Mcp-Method":           {"tools/call"},
		"Mcp-Name":             {tool},
	}
	return req
}

// errNoReply marks a connection that failed or broke.
var errNoReply = errors.New("no reply")

// reply is an HTTP response, and the JSON-RPC message in it if there is one.
type reply struct {
	status     int
	retryAfter time.Duration
	body       []byte

	ID     int
	Result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
	}
}

func (r *reply) String() string { return fmt.Sprintf("%d %.600s", r.status, r.body) }

func (r *reply) isBusy() bool { return r.status == http.StatusTooManyRequests && r.retryAfter > 0 }

func readReply(resp *http.Response, err error) (*reply, error) {
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoReply, err)
	}
	defer resp.Body.Close()
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // 0 if absent
	r := &reply{status: resp.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
	if r.body, err = io.ReadAll(resp.Body); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoReply, err)
	}
	if r.status != http.StatusOK {
		return r, nil
	}
	data := r.body
	if resp.Header.Get("Content-Type") == "text/event-stream" {
		_, data, _ = bytes.Cut(data, []byte("data: ")) // A second event would make parsing fail.
	}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("the reply is not one message: %w: %v", err, r)
	}
	return r, nil
}

// send makes a call, and repeats it for as long as the server says that it is busy.
func (c *client) send(ctx context.Context, tool string, arguments object) (*reply, error) {
	for {
		r, err := readReply(c.transport.RoundTrip(c.request(ctx, tool, c.message(tool, arguments))))
		if err != nil || !r.isBusy() {
			return r, err
		}
		c.busy++
		if err := sleep(ctx, r.retryAfter); err != nil {
			return nil, err
		}
	}
}

// text returns the text of r, which must be the result of the last call and match isError.
func (c *client) text(r *reply, isError bool) (string, error) {
	if r.status != http.StatusOK || r.ID != c.lastID || r.Result.IsError != isError || len(r.Result.Content) != 1 {
		return "", fmt.Errorf("want a result for id %d with isError %t; got %v", c.lastID, isError, r)
	}
	return r.Result.Content[0].Text, nil
}

// resultOf returns the result in r, which must be a success.
func resultOf[T any](c *client, r *reply) (result T, err error) {
	text, err := c.text(r, false)
	if err != nil {
		return result, err
	}
	var fromText T
	err = errors.Join(json.Unmarshal(r.Result.StructuredContent, &result), json.Unmarshal([]byte(text), &fromText))
	if err != nil {
		return result, fmt.Errorf("%w: %v", err, r)
	}
	return result, checkEqual(fromText, result)
}

// call returns the result of a call that must succeed.
func call[T any](ctx context.Context, c *client, tool string, arguments object) (result T, err error) {
	r, err := c.send(ctx, tool, arguments)
	if err != nil {
		return result, err
	}
	return resultOf[T](c, r)
}

// callExpectingError returns the text of a call that must fail with an error containing want.
func (c *client) callExpectingError(ctx context.Context, tool string, arguments object, want string) (string, error) {
	r, err := c.send(ctx, tool, arguments)
	if err != nil {
		return "", err
	}
	text, err := c.text(r, true)
	if err == nil && !strings.Contains(text, want) {
		err = fmt.Errorf("want %q in %q", want, text)
	}
	return text, err
}

// dial opens a raw connection, for a client that misbehaves. It closes when ctx ends.
func (c *client) dial(ctx context.Context) (conn net.Conn, closeConn func(), err error) {
	if conn, err = new(net.Dialer).DialContext(ctx, "tcp", c.server.addr()); err != nil {
		return nil, nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	return conn, func() { stop(); conn.Close() }, nil
}

// sendAndReadConcurrently reads a reply that may arrive before the whole request is sent.
func (c *client) sendAndReadConcurrently(req *http.Request) (*reply, error) {
	conn, closeConn, err := c.dial(req.Context())
	if err != nil {
		return nil, err
	}
	defer closeConn()
	go req.Write(conn) //nolint:errcheck // A server that refuses the request stops reading it.
	return readReply(http.ReadResponse(bufio.NewReader(conn), req))
}

// serialize returns req as it is sent, and where its body begins.
func serialize(req *http.Request) (data []byte, bodyAt int) {
	var buffer bytes.Buffer
	_ = req.Write(&buffer) // Writing to a buffer cannot fail.
	return buffer.Bytes(), buffer.Len() - int(req.ContentLength)
}

func checkEqual[T any](got, want T) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("got %.600s, want %.600s", fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
	return nil
}
