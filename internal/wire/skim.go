package wire

import (
	"bytes"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// nesting follows strings and brackets through JSON that need not be valid.
type nesting struct {
	depth             int
	inString, escaped bool
}

// step takes the next byte, and reports whether it is outside any string.
func (n *nesting) step(c byte) bool {
	switch {
	case n.escaped:
		n.escaped = false
	case n.inString:
		n.escaped, n.inString = c == '\\', c != '"'
	case c == '"':
		n.inString = true
	default:
		switch c {
		case '{', '[':
			n.depth++
		case '}', ']':
			n.depth--
		}
		return true
	}
	return false
}

// nestsOver reports whether data is nested more than limit levels deep. Most
// messages do not even have so many brackets, apart from those that begin the next row of a list.
func nestsOver(data []byte, limit int) bool {
	if len(data) <= limit {
		return false
	}
	brackets := bytes.Count(data, []byte("{")) + bytes.Count(data, []byte("["))
	if brackets <= limit || brackets-bytes.Count(data, []byte("},{")) <= limit {
		return false
	}
	depth, _ := measure(data)
	return depth > limit
}

// measure returns how deep data is nested, and about how many values it holds.
func measure(data []byte) (depth, values int) {
	for i, level := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			level++
			depth, values = max(depth, level), values+1
		case '}', ']':
			level--
		case ',':
			values++
		}
	}
	return depth, values
}

// Skimmer finds the id of a message that is too large or too deep to parse, in
// constant space, so that its sender is not left waiting. Many clients put the
// id last.
type Skimmer struct {
	nesting
	token     []byte // the start of the top-level key or value being read
	key       string
	id        jsonrpc.ID
	hasMethod bool
	isAnswer  bool
}

// Write takes the next part of the message. It never fails.
func (s *Skimmer) Write(part []byte) (int, error) {
	for _, c := range part {
		before := s.depth
		bare := s.step(c)
		switch {
		case before != 1:
		case bare && c == ':':
			s.key, s.token = Text(bytes.TrimSpace(s.token)), s.token[:0]
			s.hasMethod = s.hasMethod || s.key == "method"
			s.isAnswer = s.isAnswer || s.key == "result" || s.key == "error"
		case bare && (c == ',' || c == '}'):
			if s.key == "id" {
				s.id = parseID(bytes.TrimSpace(s.token))
			}
			s.key, s.token = "", s.token[:0]
		case len(s.token) <= 2*MaxID:
			s.token = append(s.token, c)
		}
	}
	return len(part), nil
}

// Refuse returns a packet that stands for the skimmed message.
func (s *Skimmer) Refuse(err *jsonrpc.Error) Packet {
	return Packet{Messages: []Message{{ID: s.id, Response: s.isAnswer && !s.hasMethod, Err: err}}}
}
