package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
)

// Verifier returns the caller that a bearer token belongs to: its ID, and any
// Scopes, Claims and Expires. It is called for every request, so a revoked token
// stops working at once.
//
// For a bad token it returns [ErrInvalidToken] or another error of [Errorf],
// whose text the user gets with status 401. Text that wraps it goes only to the log.
// Any other error means that the token could not be checked: it is logged, and the
// status is 503.
type Verifier func(ctx context.Context, token string) (Caller, error)

// ErrInvalidToken is what a [Verifier] returns for a token that it does not know.
var ErrInvalidToken = Errorf("the token is unknown or has been revoked; check it, or get a new one")

// WithBearerAuth serves only those HTTP requests that have a token that verify
// accepts. For OAuth, see package oidc.
func WithBearerAuth(verify Verifier) Option {
	if verify == nil {
		panic("runtime: WithBearerAuth needs a verifier; got nil")
	}
	return func(c *config) { c.verifier = verify }
}

// WithRecheckInterval sets how often the token of an open stream is verified
// again. The default is 30 seconds.
func WithRecheckInterval(d time.Duration) Option {
	return limit("WithRecheckInterval", d, func(c *config) *time.Duration { return &c.RecheckInterval })
}

// verify calls the verifier and converts its answer for the transport.
// The token reaches neither the log nor the reply.
func (c *core) verify(ctx context.Context, token string) (info *auth.TokenInfo, refusal *transport.Refusal) {
	scrub := func(value any) string { return strings.ReplaceAll(fmt.Sprint(value), token, withheld) }
	unverifiable := func(args ...any) *transport.Refusal {
		return transport.Unverifiable(c.internalError(ctx, "a token could not be checked", args...).reference)
	}
	invalid := func(refusal *transport.Refusal, reason error) *transport.Refusal {
		if c.rates.Take(rate.Key{Kind: "refused token"}, refusalLogRate, time.Now()) == 0 {
			c.config.Logger.InfoContext(ctx, "a token was refused", "reason", fmt.Sprintf("%.1000s", scrub(reason)))
		}
		return refusal
	}
	defer func() {
		if value := recover(); value != nil {
			info, refusal = nil, unverifiable("panic", scrub(value), "stack", string(debug.Stack()))
		}
	}()
	caller, err := c.config.verifier(ctx, token)
	switch {
	case errors.Is(err, auth.ErrInvalidToken) || errors.Is(err, ErrInvalidToken):
		return nil, invalid(transport.InvalidToken(ErrInvalidToken.Error()), err)
	case err != nil:
		if text, _ := new(Service).publicText(err, false); text != "" {
			if len(token) >= minSecret {
				text = scrub(text)
			}
			return nil, invalid(transport.InvalidToken(text), err)
		}
		return nil, unverifiable("error", scrub(err), "hint", "for a bad token, return runtime.ErrInvalidToken")
	case caller.ID == "":
		return nil, unverifiable("error", "the verifier returned a Caller without an ID")
	case !caller.Expires.IsZero() && !time.Now().Before(caller.Expires):
		return nil, invalid(transport.ErrExpired, transport.ErrExpired)
	}
	return &auth.TokenInfo{UserID: caller.ID, Scopes: caller.Scopes, Extra: caller.Claims, Expiration: caller.Expires}, nil
}

// refusalLogRate keeps strangers from flooding the log with bad tokens.
var refusalLogRate = rate.Limit{Calls: 60, Per: time.Minute}

// minSecret is the length below which a token in a message is more likely a
// part of some word.
const minSecret = 8

// WithTrustedProxies names the proxies in front of the server, by address or by
// network, as in "10.0.0.0/8". For their requests the caller's address is taken from
// X-Forwarded-For, which they must set or append to. It panics on anything else.
func WithTrustedProxies(proxies ...string) Option {
	var networks []netip.Prefix
	for _, proxy := range proxies {
		proxy = strings.TrimSpace(proxy)
		network, _ := netip.ParsePrefix(proxy)
		if address, err := netip.ParseAddr(proxy); err == nil {
			network = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		}
		if network.Bits() <= 0 || network.Addr().Is4In6() { // Trusting everyone would let callers choose their address.
			panic(fmt.Sprintf("runtime: WithTrustedProxies needs the addresses or networks of your proxies, such as 127.0.0.1 or 10.0.0.0/8; got %q", proxy))
		}
		networks = append(networks, network)
	}
	return func(c *config) { c.TrustedProxies = append(c.TrustedProxies, networks...) }
}

// WithAllowedOrigins lets web pages of these origins, such as
// "https://app.example.com", use the server (CORS). It panics on anything else,
// "*" included.
func WithAllowedOrigins(origins ...string) Option {
	origins = slices.Clone(origins)
	for i, origin := range origins {
		u, err := url.Parse(strings.ToLower(strings.TrimSpace(origin)))
		if err != nil || u.Scheme == "" || u.Host == "" || strings.Trim(u.Path, "/") != "" || strings.Contains(u.Host, "*") {
			panic(fmt.Sprintf("runtime: WithAllowedOrigins needs origins such as https://app.example.com; got %q", origin))
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme] // browsers leave it out
		origins[i] = u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPort)
	}
	return func(c *config) { c.AllowedOrigins = append(c.AllowedOrigins, origins...) }
}
