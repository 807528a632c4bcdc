package login

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// defaultScope stands for all scopes of a user except those in StepUp. Clients are
// told to ask for it, because nobody knows which scopes those are until the user has signed in.
const defaultScope = "default"

// ignoredScopes mean nothing here, but some clients always ask for them.
var ignoredScopes = []string{"openid", "profile", "email", "offline_access"}

func parseScopes(text string) []string {
	scopes := slices.DeleteFunc(strings.Fields(text), func(scope string) bool { return slices.Contains(ignoredScopes, scope) })
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// grantable returns those of a user's scopes that a request covers.
func (a *Auth) grantable(allowed, requested []string) []string {
	return slices.DeleteFunc(slices.Clone(allowed), func(scope string) bool {
		byDefault := slices.Contains(requested, defaultScope) && !slices.Contains(a.config.StepUp, scope)
		return !byDefault && !slices.Contains(requested, scope)
	})
}

// isWithinReach hides an entry that needs a StepUp scope which the user may not
// have. Otherwise it would be listed, and calling it would ask for a sign-in in vain.
func (a *Auth) isWithinReach(_ context.Context, caller runtime.Caller, entry runtime.Entry) bool {
	allowed, _ := caller.Claims[allowedClaim].([]string)
	return !slices.ContainsFunc(entry.Scopes, func(scope string) bool {
		return !caller.Has(scope) && slices.Contains(a.config.StepUp, scope) && !slices.Contains(allowed, scope)
	})
}

// stepUpTime is how soon after a challenge a refresh is taken to be the client's answer to it.
const stepUpTime = 10 * time.Second

// expectStepUp has the next refresh refused, if it comes at once and a new sign-in would give
// the missing scopes. Version 1 of the TypeScript SDK answers a challenge with a refresh,
// which cannot add a scope, and asks the user only if that is refused.
func (a *Auth) expectStepUp(ctx context.Context, caller runtime.Caller, missing []string) {
	if time.Until(caller.Expires) < time.Minute { // Any client may be about to refresh.
		return
	}
	g, err := a.grantOf(ctx, caller)
	if err != nil || !containsAll(g.Allowed, missing) || containsAll(a.grantable(g.Allowed, g.Request.Scopes), missing) {
		return
	}
	_, _ = a.grants.update(ctx, g.id, func(_ context.Context, g *grant) error { // The challenge is sent either way.
		g.StepUpUntil = time.Now().Add(stepUpTime)
		return nil
	})
}

func containsAll(scopes, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(scope string) bool { return !slices.Contains(scopes, scope) })
}
