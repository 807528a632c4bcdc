package fairness

import (
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
)

const (
	newer  = "2026-07-28"
	older  = "2025-11-25"
	oldest = "2025-03-26" // the last with batches
)

// message is something to send. Its large parts are shared by all its copies.
type message struct {
	method, name string
	params, meta []byte // members, each followed by a comma
	isNotice     bool
	batchOf      int    // so many copies go in one batch
	raw          []byte // replaces all of the above
	padding      []byte // the value of an extra HTTP header
}

func toolCall(name, arguments string) message {
	return message{method: "tools/call", name: name, params: fmt.Appendf(nil, `"name":%q,"arguments":%s,`, name, arguments)}
}

func text(size int) string  { return `{"text":"` + strings.Repeat("x", size) + `"}` }
func order(size int) string { return fmt.Sprintf(`{"size":%d}`, size) }

// list returns a JSON array of about the given size.
func list(item string, size int) string {
	return "[" + strings.Repeat(item+",", size/(len(item)+1)) + item + "]"
}

const capabilities = `{"elicitation":{"form":{}},"extensions":{"io.modelcontextprotocol/tasks":{}}}`

func handshake(revision string) message {
	return message{method: "initialize", params: fmt.Appendf(nil,
		`"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"test","version":"1"},`, revision, capabilities)}
}

var lastID atomic.Int64

// encode returns m as a client of the given revision sends it, with a new id.
func (m message) encode(revision string) (id int64, parts net.Buffers) {
	if m.raw != nil {
		return 0, net.Buffers{m.raw}
	}
	if copies := m.batchOf; copies > 0 {
		m.batchOf = 0
		for range copies {
			_, one := m.encode(revision)
			parts = append(append(parts, []byte(",")), one...)
		}
		parts[0] = []byte("[")
		return 0, append(parts, []byte("]"))
	}
	id = lastID.Add(1)
	head := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":{`, id, m.method)
	if m.isNotice {
		head = fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q,"params":{`, m.method)
	}
	tail := fmt.Appendf(nil, `"progressToken":%d}}}`, id)
	if revision == newer {
		tail = fmt.Appendf(nil, `"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":%s,%s`, newer, capabilities, tail)
	}
	return id, net.Buffers{head, m.params, []byte(`"_meta":{`), m.meta, tail}
}

func size(parts net.Buffers) (n int) {
	for _, part := range parts {
		n += len(part)
	}
	return n
}

// result is what the tests read of a tool's result or of a task.
type result struct {
	Content        []struct{ Text string }
	IsError        bool
	TaskID, Status string
	Result         *result
}

func (r *result) text() string {
	if r == nil || len(r.Content) == 0 {
		return ""
	}
	return r.Content[0].Text
}

// replyTo returns the result or the error in data, or neither if data is no reply to id.
func replyTo(id int64, data []byte) (*result, error) {
	var reply struct {
		ID     int64
		Method string
		Result *result
		Error  json.RawMessage
	}
	switch err := json.Unmarshal(data, &reply); {
	case err != nil:
		return nil, fmt.Errorf("%w in %.200s", err, data)
	case reply.Error != nil:
		return nil, fmt.Errorf("%s", reply.Error)
	case reply.ID != id || reply.Method != "":
		return nil, nil
	}
	return reply.Result, nil
}
