package dev

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// message is any JSON-RPC message. What the relay does not read stays as it was sent.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

const maxMessage = mcp.DefaultMaxLineLength

var errNotMessage = errors.New("this is not one JSON-RPC message of at most 16 MiB")

func parseMessage(data []byte) (m message, err error) {
	if len(data) > maxMessage || json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m) != nil || m.Method == "" && m.Result == nil && m.Error == nil {
		return m, errNotMessage
	}
	return m, nil
}

func (m message) isRequest() bool { return m.Method != "" && m.ID != nil }

func (m message) line() []byte {
	m.Version = "2.0"
	return append(raw(m), '\n')
}

func refusal(id json.RawMessage, code int64, text string) message {
	if id == nil {
		id = raw(nil)
	}
	return message{ID: id, Error: raw(jsonrpc.Error{Code: code, Message: text})}
}

func raw(v any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // plain values, and JSON that has been parsed
	return bytes.TrimSpace(b.Bytes())
}

// field returns the value at a path of keys, or nil.
func field(value json.RawMessage, path ...string) json.RawMessage {
	for _, key := range path {
		var object map[string]json.RawMessage
		_ = json.Unmarshal(value, &object) // what is no object has no keys
		value = object[key]
	}
	return value
}

// with returns an object that has value at a path of keys.
func with(object, value json.RawMessage, path ...string) json.RawMessage {
	if len(path) == 0 {
		return value
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members == nil {
		members = map[string]json.RawMessage{}
	}
	members[path[0]] = with(members[path[0]], value, path[1:]...)
	return raw(members)
}

// eachLine visits the lines that are not blank. Of an overlong one it keeps only enough to tell so.
func eachLine(r io.Reader, visit func(line []byte)) {
	var line []byte
	for lines := bufio.NewReader(r); ; {
		part, err := lines.ReadSlice('\n')
		if len(line) <= maxMessage {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(bytes.TrimSpace(line)) > 0 {
			visit(line)
		}
		if line = nil; err != nil {
			return
		}
	}
}

// outbox holds messages for one reader, so that a slow reader holds nobody else up.
type outbox struct {
	mu      sync.Mutex
	waiting []message
	closed  bool
	news    chan struct{}
}

func newOutbox() *outbox { return &outbox{news: make(chan struct{}, 1)} }

// maxWaiting is the backlog beyond which notifications are dropped.
const maxWaiting = 10_000

func (o *outbox) put(m message) {
	o.change(func() {
		if !o.closed && (m.ID != nil || len(o.waiting) < maxWaiting) {
			o.waiting = append(o.waiting, m)
		}
	})
}

func (o *outbox) close() { o.change(func() { o.closed = true }) }

func (o *outbox) change(do func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	do()
	select {
	case o.news <- struct{}{}:
	default:
	}
}

// next waits for a message. There is none when ctx ends, or the outbox is closed and empty.
func (o *outbox) next(ctx context.Context) (m message, ok bool) {
	for ctx.Err() == nil {
		o.mu.Lock()
		if ok = len(o.waiting) > 0; ok {
			m, o.waiting[0], o.waiting = o.waiting[0], message{}, o.waiting[1:]
		}
		closed := o.closed
		o.mu.Unlock()
		if ok || closed {
			return m, ok
		}
		select {
		case <-o.news:
		case <-ctx.Done():
		}
	}
	return m, false
}

// writeTo writes a line for each message until the outbox is closed and empty.
func (o *outbox) writeTo(w io.Writer) {
	for m, ok := o.next(context.Background()); ok; m, ok = o.next(context.Background()) {
		_, _ = w.Write(m.line()) // the reader's end shows on the other pipe
	}
}
