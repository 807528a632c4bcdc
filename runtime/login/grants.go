package login

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/oauth2"
)

// grant is one user's consent to one client. Its code and all its tokens end with it.
type grant struct {
	id, owner string
	version   int64
	expires   time.Time

	Request  request
	User     User
	Allowed  []string // the scopes that the user may have
	Upstream *oauth2.Token
	// Generation is the number of the one credential that can be redeemed: 0 for
	// the authorization code, and then one more for each refresh token.
	Generation  int
	LockedUntil time.Time
	StepUpUntil time.Time // see expectStepUp
}

// errEnded means that a grant is gone. A change that returns it ends the grant.
var errEnded = errors.New("the sign-in has ended")

// grants encrypts grants into a store.
type grants struct {
	store  store
	cipher jsonCipher
	recent recentCallers
}

func (gs *grants) record(g *grant) record {
	return record{id: g.id, owner: g.owner, version: g.version, expires: g.expires, data: gs.cipher.encrypt(g.id, g)}
}

func (gs *grants) add(ctx context.Context, g *grant) error { return gs.store.insert(ctx, gs.record(g)) }

func (gs *grants) get(ctx context.Context, id string) (*grant, error) {
	r, err := gs.store.get(ctx, id)
	if err != nil {
		return nil, err
	}
	g := &grant{id: id, owner: r.owner, version: r.version, expires: r.expires}
	if !gs.cipher.decrypt(id, r.data, g) {
		return nil, errEnded
	}
	return g, nil
}

// save stores g, unless it has been changed or ended since it was read.
func (gs *grants) save(ctx context.Context, g *grant) (saved bool, err error) {
	next := gs.record(g)
	next.version++
	if saved, err = gs.store.replace(ctx, next); saved {
		g.version = next.version
	}
	return saved, err
}

// unlock stores g as changed. It waits out a short failure of the store, since g may
// hold the only refresh token that the provider still accepts.
func (gs *grants) unlock(ctx context.Context, g *grant) (saved bool, err error) {
	g.LockedUntil = time.Time{}
	for giveUp := time.Now().Add(lockTime - changeTimeout); ; time.Sleep(5 * lockPoll) {
		if saved, err = gs.save(ctx, g); err == nil || ctx.Err() != nil || time.Now().After(giveUp) {
			return saved, err
		}
	}
}

func (gs *grants) end(ctx context.Context, id string) error {
	defer gs.recent.forget()
	return gs.store.remove(ctx, id)
}

const (
	changeTimeout = 20 * time.Second
	lockTime      = 30 * time.Second // A lock lapses by itself, in case its replica dies.
	lockPoll      = 50 * time.Millisecond
)

// update calls change while no other goroutine or replica can. Providers may take a second
// use of their refresh token for theft, so it is not enough to detect a conflict afterwards.
//
// The grant is stored even if change fails or ctx ends, so that a new upstream token is never lost.
func (gs *grants) update(ctx context.Context, id string, change func(context.Context, *grant) error) (*grant, error) {
	g, err := gs.lock(ctx, id)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTime)
	defer cancel()
	changing, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	failure := change(changing, g)
	if errors.Is(failure, errEnded) {
		if err := gs.end(ctx, id); err != nil {
			return nil, err
		}
		return nil, failure
	}
	switch saved, err := gs.unlock(ctx, g); {
	case err != nil:
		return nil, err
	case !saved:
		return nil, errEnded
	}
	return g, failure
}

func (gs *grants) lock(ctx context.Context, id string) (*grant, error) {
	ctx, cancel := context.WithTimeout(ctx, lockTime+time.Second)
	defer cancel()
	for {
		g, err := gs.get(ctx, id)
		if err != nil {
			return nil, err
		}
		if now := time.Now(); now.After(g.LockedUntil) {
			g.LockedUntil = now.Add(lockTime)
			if saved, err := gs.save(ctx, g); saved || err != nil {
				return g, err
			}
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for another request of the same sign-in: %w", ctx.Err())
		}
	}
}

// errNotAllowed is the verdict of Config.Allow.
var errNotAllowed = errors.New("this account is not allowed to use the server")

// admit records in g what the provider says of its user, and applies Allow and Scopes.
func (a *Auth) admit(g *grant, user User) error {
	if !a.config.Allow(user) {
		return errNotAllowed
	}
	g.User, g.Allowed = user, nil
	if a.config.Scopes != nil {
		g.Allowed = a.config.Scopes(user)
	}
	return nil
}

// askProvider renews g's upstream token, and admits its user again.
func (a *Auth) askProvider(ctx context.Context, g *grant) error {
	token, err := a.provider.renew(ctx, g.Upstream)
	var user User
	if err == nil {
		g.Upstream = token
		user, err = a.provider.identify(ctx, token, "")
	}
	if err == nil && user.ID != g.User.ID {
		err = fmt.Errorf("%w: it now names another user", errSignedOut)
	}
	if err == nil {
		err = a.admit(g, user)
	}
	if errors.Is(err, errSignedOut) || errors.Is(err, errNotAllowed) {
		return fmt.Errorf("%w: %w", errEnded, err)
	}
	return err
}
