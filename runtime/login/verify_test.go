package login

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

func TestARecentlyVerifiedTokenStillExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, func(c *Config) { c.TokenLifetime = time.Second })
		token := f.Tokens().Access
		contains(t, f.Call(token, "who").Body, "ada")
		time.Sleep(2 * time.Second)
		if caller, err := f.auth.Verify(t.Context(), token); err == nil {
			t.Errorf("got %v", caller)
		}
	})
}

func TestChangesToAGrantReachItsEarlierTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		tokens := f.Tokens()
		contains(t, f.Call(tokens.Access, "who").Body, "[read]")
		f.setClaim("groups", []string{"staff", "interns"})
		f.Refresh(tokens.Refresh)
		time.Sleep(recentTime)
		contains(t, f.Call(tokens.Access, "who").Body, "[]")

		clear(f.stored()) // as another replica would
		time.Sleep(recentTime)
		f.refusesCall(t, tokens.Access, "the sign-in has ended")
	})
}

func TestAGrantServesOnlyItsOwnIDAndUser(t *testing.T) {
	f := newFixture(t)
	first, _ := openSigned[credential](f.auth.keys, accessToken, f.Tokens().Access)
	if _, err := f.auth.grantOf(t.Context(), runtime.Caller{ID: "bob", Claims: map[string]any{grantClaim: first.Grant}}); !errors.Is(err, errEnded) {
		t.Errorf("for another user: got %v", err)
	}
	token := f.Tokens().Access
	for id := range f.stored() {
		f.stored()[id] = f.stored()[first.Grant]
	}
	f.refusesCall(t, token, "the sign-in has ended")
}
