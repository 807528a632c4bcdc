// Package wire reads the envelopes of JSON-RPC messages, and leaves their
// contents as bytes.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// AppsExtension is the key of MCP Apps among capabilities.
const AppsExtension = "io.modelcontextprotocol/ui"

const (
	// MaxID is the length of the longest request id, as JSON. A reply repeats it.
	MaxID = 1024
	// envelopeDepth allows for the levels around a call's arguments, and for a
	// few more: slightly too deep is left to the decoder, which names the place.
	envelopeDepth = 16
	// valueSize is about what one JSON value takes in a map[string]any.
	valueSize = 64

	callTool = "tools/call"
)

// Limits bound the work that one packet can cause.
type Limits struct {
	Depth   int // levels of nesting in arguments
	Decoded int // bytes, for the parts that the SDK decodes
	Batch   int // messages
}

// Packet is what arrives at once: a message, or a batch of them.
type Packet struct {
	Messages []Message
	Batch    bool
}

// Message is a request, a notification or a response.
type Message struct {
	ID       jsonrpc.ID
	Method   string
	Name     string // of the tool or prompt
	URI      string // of the resource
	Raw      []byte
	Revision string         // the protocol revision in its _meta, if any
	Err      *jsonrpc.Error // why it cannot be served

	Meta, Arguments []byte // of the params
	Response        bool
	Plain           bool // the params hold at most those and a name or URI, and nothing else is out of the ordinary
}

// Params returns the message's params. It reads them anew.
func (m *Message) Params() []byte { return Member(m.Raw, "params") }

// Handshake returns the revision that an initialize request asks for, and "" for any other message.
func (m *Message) Handshake() string {
	if m.Method != "initialize" {
		return ""
	}
	return Text(Member(m.Params(), "protocolVersion"))
}

// Cancels returns the request that a cancel notice is about, and the zero ID for any other message.
func (m *Message) Cancels() jsonrpc.ID {
	if m.Method != "notifications/cancelled" || m.IsCall() {
		return jsonrpc.ID{}
	}
	return parseID(Member(m.Params(), "requestId"))
}

// IsCall reports whether the message is a request that awaits a reply.
func (m *Message) IsCall() bool { return !m.Response && m.ID.IsValid() }

// Trim removes a byte order mark and the space around a message.
func Trim(data []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(data), []byte("\ufeff")))
}

// Parse reads a trimmed packet, in time linear in its size. The packet has at
// least one message, and refers to data.
func Parse(data []byte, limits Limits) Packet {
	if nestsOver(data, limits.Depth+envelopeDepth) {
		var skim Skimmer
		_, _ = skim.Write(data)
		return skim.Refuse(Errorf(jsonrpc.CodeInvalidRequest, "the message is nested more than %d levels deep", limits.Depth))
	}
	var p Packet
	add := func(raw []byte) error {
		m, err := parseMessage(raw, &limits.Decoded)
		p.Messages = append(p.Messages, m)
		return err
	}
	var err error
	p.Batch = bytes.HasPrefix(data, []byte("["))
	if p.Batch {
		err = eachItem(data, limits.Batch, add)
	} else {
		err = add(data)
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return Refuse(refusal)
	}
	switch {
	case err != nil:
		return Refuse(Errorf(jsonrpc.CodeParseError, "the message is not valid JSON"))
	case len(p.Messages) == 0:
		return Refuse(Errorf(jsonrpc.CodeInvalidRequest, "the batch is empty"))
	}
	return p
}

var errTrailing = errors.New("text after the message")

func eachItem(batch []byte, limit int, visit func(item []byte) error) error {
	d, count := jx.DecodeBytes(batch), 0
	err := d.Arr(func(d *jx.Decoder) error {
		count++
		if count > limit {
			return Errorf(jsonrpc.CodeInvalidRequest, "a batch may hold at most %d messages", limit)
		}
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		return visit(bytes.Clone(bytes.TrimSpace(raw))) // so that a slow call does not keep the whole batch in memory
	})
	if err != nil {
		return err
	}
	return expectEnd(d)
}

// parseMessage returns an error only for what is not JSON. It takes what the
// SDK would need to decode the message from room.
func parseMessage(raw []byte, room *int) (Message, error) {
	m := Message{Raw: raw}
	invalid := func(format string, args ...any) (Message, error) {
		m.Err = Errorf(jsonrpc.CodeInvalidRequest, format, args...)
		return m, nil
	}
	if !bytes.HasPrefix(raw, []byte("{")) {
		if err := jx.DecodeBytes(raw).Validate(); err != nil {
			return m, err
		}
		return invalid("a message must be a JSON object")
	}
	var e envelope
	if err := e.read(raw); err != nil {
		return m, err
	}
	m.ID = parseID(e.id)
	m.Response = e.method == nil && (e.result != nil || e.failure != nil)
	m.Method = callTool // which saves most messages a copy
	if string(e.method) != `"`+callTool+`"` {
		m.Method = Text(e.method)
	}
	switch {
	case e.repeated != "":
		return invalid("the message has %q twice", e.repeated)
	case string(e.version) != `"2.0"` && Text(e.version) != "2.0":
		return invalid(`the message must have "jsonrpc": "2.0"`)
	case (e.id != nil || m.Response) && !m.ID.IsValid():
		return invalid(`"id" must be an integer, or a string of at most %d bytes`, MaxID)
	case m.Method == "" && !m.Response:
		return invalid(`the message must have a "method" that is a string`)
	case e.repeatedParam != "":
		return invalid("the params have %q twice", e.repeatedParam)
	}

	revision := Member(e.meta, mcp.MetaKeyProtocolVersion)
	m.Name, m.URI, m.Revision, m.Meta, m.Arguments = Text(e.name), Text(e.uri), Text(revision), e.meta, e.arguments
	m.Plain = e.isPlain() && (e.uri == nil || m.Method == "resources/read" && e.name == nil && isIntact(m.URI))

	if rest := len(raw) - len(m.toolArguments()); rest*valueSize <= *room {
		*room -= rest
	} else if *room -= m.DecodedSize(); *room < 0 {
		return invalid("the message holds too many values to decode")
	}
	return m, nil
}

// toolArguments stay bytes until the tool's own decoder, which keeps count too.
func (m *Message) toolArguments() []byte {
	if m.Method == callTool {
		return m.Arguments
	}
	return nil
}

// DecodedSize estimates the memory that the SDK takes for the message's values, without their text.
func (m *Message) DecodedSize() int {
	_, all := measure(m.Raw)
	_, undecoded := measure(m.toolArguments())
	return (all - undecoded) * valueSize
}

// Text returns the value of a JSON string, and "" for anything else.
func Text(raw []byte) string {
	if len(raw) == 0 {
		return ""
	}
	if last := len(raw) - 1; last > 0 && raw[0] == '"' && raw[last] == '"' && bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1:last])
	}
	s, _ := jx.DecodeBytes(raw).Str()
	return s
}

// parseID returns the zero ID for one that a reply could not repeat faithfully.
func parseID(raw []byte) (id jsonrpc.ID) {
	if len(raw) == 0 || len(raw) > MaxID || !utf8.Valid(raw) {
		return id
	}
	if raw[0] == '"' {
		id, _ = jsonrpc.MakeID(Text(raw))
	} else if f, err := strconv.ParseFloat(string(raw), 64); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		id, _ = jsonrpc.MakeID(f)
	} else if _, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		id, _ = jsonrpc.MakeID(json.Number(raw))
	}
	return id
}

// AppendID appends a valid id as JSON.
func AppendID(dst []byte, id jsonrpc.ID) []byte {
	if n, ok := id.Raw().(int64); ok {
		return strconv.AppendInt(dst, n, 10)
	}
	text, _ := json.Marshal(id.Raw()) // a string
	return append(dst, text...)
}

// Errorf returns a protocol error.
func Errorf(code int64, format string, args ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Refuse returns a packet that stands for unusable input with no readable id.
func Refuse(err *jsonrpc.Error) Packet {
	return Packet{Messages: []Message{{Err: err}}}
}

// Reply returns the response that carries err. It has no id if id is not valid.
func Reply(id jsonrpc.ID, err *jsonrpc.Error) []byte {
	data, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: id, Error: err}) // holds only strings and numbers
	return data
}
