package runtime

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"time"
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
	// Address is the proxy's, unless it is one of [WithTrustedProxies].
	Header  http.Header
	Address netip.Addr
}

// Has reports whether the caller holds scope. The local user holds every scope.
func (c Caller) Has(scope string) bool { return c.Local || slices.Contains(c.Scopes, scope) }

// CallerFrom returns who made the call that ctx belongs to. Outside a call it
// returns the zero Caller.
func CallerFrom(ctx context.Context) Caller {
	if k := callFrom(ctx); k != nil {
		return k.caller()
	}
	return Caller{}
}

func (k *call) caller() Caller { return k.callerOf(k.request) }

func (c *core) callerOf(req *request) Caller {
	if req.job != nil {
		stored := &req.job.Task.Caller
		return Caller{ID: stored.ID, Scopes: stored.Scopes, Claims: stored.Claims, Expires: stored.Expires, Local: stored.Local, Address: stored.Address}
	}
	from := req.from
	caller := Caller{Header: from.Header, Address: from.Address}
	if t := from.Token; t != nil {
		caller.ID, caller.Scopes, caller.Claims, caller.Expires = t.UserID, t.Scopes, t.Extra, t.Expiration
	} else {
		caller.Local = from.Local || c.config.localCaller
	}
	return caller
}

// identity tells one caller from another. It may hold a credential.
func (c Caller) identity() []string {
	credential := ""
	if c.ID == "" {
		credential = c.Header.Get("Authorization")
	}
	return []string{c.ID, strconv.FormatBool(c.Local), credential}
}
