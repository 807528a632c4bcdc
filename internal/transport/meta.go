package transport

import (
	"encoding/json"
	"hash/maphash"
	"sync/atomic"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// metas decodes the _meta of requests on the lane. Most of that is what the
// client says of itself, the same each time, so it remembers some of those.
type metas struct {
	infos, capabilities [64]atomic.Pointer[declaration]
}

type declaration struct {
	text  string
	value map[string]any
}

// maxDeclaration bounds the memory that is kept.
const maxDeclaration = 4 << 10

var seed = maphash.MakeSeed()

// decode reports false for a _meta that the SDK might refuse or read otherwise.
func (ms *metas) decode(object []byte, newer bool) (meta mcp.Meta, ok bool) {
	if object == nil {
		return nil, true
	}
	meta, ok = mcp.Meta{}, utf8.Valid(object)
	wire.Members(object, func(key, text []byte) {
		var valid bool
		switch string(key) {
		case mcp.MetaKeyProtocolVersion:
			meta[mcp.MetaKeyProtocolVersion], valid = Stateless, string(text) == `"`+Stateless+`"`
		case mcp.MetaKeyClientInfo:
			meta[mcp.MetaKeyClientInfo], valid = declared[mcp.Implementation](ms.infos[:], text)
		case mcp.MetaKeyClientCapabilities:
			meta[mcp.MetaKeyClientCapabilities], valid = declared[mcp.ClientCapabilities](ms.capabilities[:], text)
		default:
			var value any
			valid = json.Unmarshal(text, &value) == nil
			meta[string(key)] = value
		}
		ok = ok && valid
	})
	return meta, ok && (!newer || meta[mcp.MetaKeyClientCapabilities] != nil)
}

// declared decodes an object, and reports whether it is a valid T.
func declared[T any](known []atomic.Pointer[declaration], text []byte) (map[string]any, bool) {
	slot := &known[maphash.Bytes(seed, text)%uint64(len(known))]
	if d := slot.Load(); d != nil && d.text == string(text) {
		return d.value, true
	}
	var value map[string]any
	if json.Unmarshal(text, new(T)) != nil || json.Unmarshal(text, &value) != nil || value == nil {
		return nil, false
	}
	if len(text) <= maxDeclaration {
		slot.Store(&declaration{string(text), value})
	}
	return value, true
}
