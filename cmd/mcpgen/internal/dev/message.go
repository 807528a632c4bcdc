package dev

import (
	"encoding/json"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// parseLimits are as wide as the parser allows, because dev decodes no values and
// the program applies its own limits.
var parseLimits = wire.Limits{Depth: 9000, Decoded: 1 << 30}

// parse reads one message. Its Err is set for anything else, a batch included.
func parse(data []byte) *wire.Message { return &wire.Parse(data, parseLimits).Messages[0] }

// field returns the JSON value at a path of keys, or nil.
func field(value []byte, path ...string) []byte {
	for _, key := range path {
		value = wire.Member(value, key)
	}
	return value
}

// withField returns a copy of a JSON object that has value at a path of keys.
// The values of the other members keep their bytes.
func withField(object, value []byte, path ...string) []byte {
	if len(path) == 0 {
		return value
	}
	var old []byte
	edited := []byte{'{'}
	add := func(key string, member []byte) {
		edited = append(append(append(edited, quote(key)...), ':'), member...)
	}
	wire.Members(object, func(key, member []byte) {
		if string(key) == path[0] {
			old = member
			return
		}
		add(string(key), member)
		edited = append(edited, ',')
	})
	add(path[0], withField(old, value, path[1:]...))
	return append(edited, '}')
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

func notification(method string) []byte {
	return withField([]byte(`{"jsonrpc":"2.0"}`), quote(method), "method")
}

// relayID is the id that a relay gives a request when it passes it on. None is 0.
type relayID int64

// parseRelayID returns 0 for a JSON value that is not an integer.
func parseRelayID(value []byte) relayID {
	n, _ := strconv.ParseInt(string(value), 10, 64)
	return relayID(n)
}

func relayIDOf(m *wire.Message) relayID {
	n, _ := m.ID.Raw().(int64)
	return relayID(n)
}

func (id relayID) json() []byte { return strconv.AppendInt(nil, int64(id), 10) }
