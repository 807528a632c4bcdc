package runtime

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// metaChecker checks the _meta of requests on the fast path. Most of that is what
// a client says of itself, the same each time, so it remembers some that were valid.
type metaChecker struct {
	infos, capabilities [64]atomic.Pointer[string]
}

var metaSeed = maphash.MakeSeed()

// check reports false for a _meta that the SDK might refuse or read otherwise.
func (c *metaChecker) check(meta []byte, isNewer bool) bool {
	ok, hasCapabilities := len(meta) <= maxFastMeta && utf8.Valid(meta), false
	wire.Members(meta, func(key, value []byte) {
		switch {
		case !ok:
		case string(key) == mcp.MetaKeyProtocolVersion:
			ok = string(value) == `"`+transport.Stateless+`"`
		case string(key) == mcp.MetaKeyClientInfo:
			ok = isValid[mcp.Implementation](c.infos[:], value)
		case string(key) == mcp.MetaKeyClientCapabilities:
			ok, hasCapabilities = isValid[mcp.ClientCapabilities](c.capabilities[:], value), true
		case string(key) == mcp.MetaKeyLogLevel: //nolint:staticcheck // logging is deprecated, and still in the protocol
			ok = slices.Contains(levelNames, logLevel(wire.Text(value)))
		default:
			ok = value[0] == '"' || json.Unmarshal(value, new(any)) == nil
		}
	})
	return ok && (hasCapabilities || !isNewer)
}

// isValid reports whether value is an object that can be read as a T.
func isValid[T any](known []atomic.Pointer[string], value []byte) bool {
	slot := &known[maphash.Bytes(metaSeed, value)%uint64(len(known))]
	if text := slot.Load(); text != nil && *text == string(value) {
		return true
	}
	if value[0] != '{' || json.Unmarshal(value, new(T)) != nil || json.Unmarshal(value, new(any)) != nil {
		return false
	}
	slot.Store(new(string(value)))
	return true
}

// parseCapabilities reads what a client has declared. It returns nil if that is not valid.
func parseCapabilities(declared []byte) *mcp.ClientCapabilities {
	var c *mcp.ClientCapabilities
	if json.Unmarshal(declared, &c) != nil || c == nil {
		return nil
	}
	_ = json.Unmarshal(wire.Member(declared, "roots"), &c.RootsV2) //nolint:staticcheck // the SDK's type leaves this field to its own decoder
	return c
}
