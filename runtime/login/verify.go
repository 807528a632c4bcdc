package login

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/seal"
)

// The claims that this package adds to the provider's.
const (
	grantClaim   = "login_grant"
	allowedClaim = "login_allowed_scopes"
)

// Verify is the [runtime.Verifier] of a's access tokens. [Auth.Option] installs it.
// Call it from a verifier of your own if the server also accepts API keys.
func (a *Auth) Verify(ctx context.Context, token string) (runtime.Caller, error) {
	// Comparing hashes reveals nothing about a token through timing.
	var buffer [512]byte // Most tokens fit, which saves an allocation.
	key, recent := sha256.Sum256(append(buffer[:0], token...)), a.grants.recent.current()
	if caller, ok := recent.Load(key); ok && time.Now().Before(caller.(runtime.Caller).Expires) {
		return caller.(runtime.Caller), nil
	}
	access, err := openSigned[credential](a.keys, accessToken, token)
	if errors.Is(err, seal.ErrExpired) {
		return runtime.Caller{}, runtime.Errorf("the token has expired; refresh it, or sign in again")
	} else if err != nil {
		return runtime.Caller{}, runtime.ErrInvalidToken
	}
	g, err := a.grants.get(ctx, access.Grant)
	if errors.Is(err, errEnded) {
		return runtime.Caller{}, errSignInAgain
	} else if err != nil {
		return runtime.Caller{}, err
	}
	caller := runtime.Caller{
		ID:      g.User.ID,
		Scopes:  slices.DeleteFunc(access.Scopes, func(scope string) bool { return !slices.Contains(g.Allowed, scope) }),
		Claims:  maps.Clone(g.User.Claims),
		Expires: time.UnixMilli(access.Expires),
	}
	caller.Scopes = slices.Clip(caller.Scopes) // Requests share it, so an append must copy.
	caller.Claims[grantClaim], caller.Claims[allowedClaim] = g.id, g.Allowed
	recent.Store(key, caller)
	return caller, nil
}

// grantOf returns the grant of a caller whom Verify has returned.
func (a *Auth) grantOf(ctx context.Context, caller runtime.Caller) (*grant, error) {
	g, err := a.grants.get(ctx, textOf(caller.Claims[grantClaim]))
	if err == nil && g.User.ID != caller.ID { // The claim came from some other verifier.
		return nil, errEnded
	}
	return g, err
}

var errSignInAgain = runtime.Errorf("the sign-in has ended; sign in again")

// recentTime is how long a replica may take to notice that another has ended a grant.
const recentTime = 5 * time.Second

// recentCallers spares most requests the store. It holds only good tokens, and is
// replaced as a whole, so it needs no other limit.
type recentCallers struct{ period atomic.Pointer[recentPeriod] }

type recentPeriod struct {
	ends    time.Time
	callers sync.Map // from the hash of an access token to its runtime.Caller
}

// current must be called before the store is read. Then what was read before a
// grant ended goes into a map that is no longer used.
func (r *recentCallers) current() *sync.Map {
	period := r.period.Load()
	if period == nil || time.Until(period.ends) <= 0 {
		period = &recentPeriod{ends: time.Now().Add(recentTime)}
		r.period.Store(period)
	}
	return &period.callers
}

func (r *recentCallers) forget() { r.period.Store(nil) }
