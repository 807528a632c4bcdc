package testservice

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// Keys verifies tokens such as "ada+read+write": a name and scopes. One with the
// scope "brief" expires soon after it is first seen.
type Keys struct {
	// Checks counts the calls of Verify.
	Checks atomic.Int64

	revoked, expiries sync.Map
}

// Revoke makes a token unknown.
func (k *Keys) Revoke(token string) { k.revoked.Store(token, true) }

// Verify is a [runtime.Verifier].
func (k *Keys) Verify(_ context.Context, token string) (runtime.Caller, error) {
	k.Checks.Add(1)
	if _, revoked := k.revoked.Load(token); revoked {
		return runtime.Caller{}, runtime.ErrInvalidToken
	}
	words := strings.Split(token, "+")
	caller := runtime.Caller{ID: words[0], Scopes: words[1:]}
	if caller.Has("brief") {
		expiry, _ := k.expiries.LoadOrStore(token, time.Now().Add(2*time.Second))
		caller.Expires = expiry.(time.Time)
	}
	return caller, nil
}
