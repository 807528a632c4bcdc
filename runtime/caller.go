package runtime

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
)

// Caller is who made a request. The zero Caller is anonymous. Do not change
// what its fields refer to.
type Caller struct {
	// ID, Scopes, Claims and Expires are those of a verified bearer token, if
	// there is one. Sessions, rates and call slots go by ID, so no two people
	// may share one, even in different teams.
	ID      string
	Scopes  []string
	Claims  map[string]any // whatever else the verifier knows, such as a team
	Expires time.Time      // zero for never

	// Local reports the user who started the server: see [WithLocalCaller].
	Local bool
	// Header and Address are the HTTP request's, if there is one. Behind a proxy,
	// Address is the proxy's.
	Header  http.Header
	Address netip.Addr
}

// Has reports whether the caller holds scope. The local user holds every scope.
func (c Caller) Has(scope string) bool { return c.Local || slices.Contains(c.Scopes, scope) }

// CallerFrom returns who made the call that ctx belongs to. Outside a call it
// returns the zero Caller.
func CallerFrom(ctx context.Context) Caller {
	if in := inputFrom(ctx); in != nil {
		return in.caller
	}
	return Caller{}
}

func senderOf(ctx context.Context, req mcp.Request) transport.Sender {
	var from transport.Sender
	if door := transport.From(ctx); door != nil {
		from = door.Sender
	}
	return from.With(req.GetExtra())
}

func (d *dispatcher) callerOf(from transport.Sender) Caller {
	c := Caller{Header: from.Header, Address: from.Address}
	if t := from.Token; t != nil {
		c.ID, c.Scopes, c.Claims, c.Expires = t.UserID, t.Scopes, t.Extra, t.Expiration
	} else {
		c.Local = from.Local || d.config.localCaller
	}
	return c
}
