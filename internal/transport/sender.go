package transport

import (
	"context"
	"crypto/sha256"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Sender is what is known of who sent a request.
type Sender struct {
	Token   *auth.TokenInfo
	Header  http.Header
	Address netip.Addr
	Local   bool // over the process's own standard input
}

// With returns s with what a transport says of one request.
func (s Sender) With(extra *mcp.RequestExtra) Sender {
	if extra != nil {
		s.Token, s.Header = extra.TokenInfo, extra.Header
	}
	return s
}

// Owner is who a session or stream belongs to. It is "" for all who have no token.
func (s Sender) Owner() string {
	switch {
	case s.Token == nil:
		return ""
	case s.Token.UserID != "":
		return "id " + s.Token.UserID
	}
	sum := sha256.Sum256([]byte(s.Header.Get("Authorization")))
	return "token " + string(sum[:])
}

// Account is who limits are counted for: the owner, or else the remote address.
// It is "" for all on this machine who have no token.
func (s Sender) Account() string {
	switch {
	case s.Token != nil || !s.Address.IsValid() || s.Address.IsLoopback():
		return s.Owner()
	case s.Address.Is4():
		return s.Address.String()
	}
	network, _ := s.Address.Prefix(64) // one host has the whole of it
	return network.String()
}

func senderOf(r *http.Request) Sender {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // a Unix socket has none
	return Sender{Token: auth.TokenInfoFromContext(r.Context()), Header: r.Header, Address: peer.Addr().Unmap()}
}

// VerifyFunc checks a bearer token.
type VerifyFunc func(ctx context.Context, token string) (*auth.TokenInfo, *Refusal)

var (
	errNoToken = refuse(http.StatusUnauthorized, `this server needs a token; sign in, or send an API key in the header "Authorization: Bearer KEY"`)
	errExpired = InvalidToken("the token has expired; get a new one")
	errChanged = InvalidToken("the token's rights have changed; connect again")
)

func (v *Visit) verify() (*auth.TokenInfo, *Refusal) {
	values := v.request.Header.Values("Authorization")
	words := strings.Fields(strings.Join(values, " "))
	if len(values) != 1 || len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return nil, errNoToken
	}
	ctx, cancel := context.WithTimeout(v.request.Context(), v.door.TransferTimeout)
	defer cancel()
	token, refusal := v.door.Verify(ctx, words[1])
	if refusal == nil && expired(token) {
		return nil, errExpired
	}
	return token, refusal
}

func expired(token *auth.TokenInfo) bool {
	return !token.Expiration.IsZero() && !time.Now().Before(token.Expiration)
}

// authenticate refuses the visit, or gives its request the token, where the SDK
// looks for it.
func (v *Visit) authenticate() bool {
	if v.door.Verify == nil {
		return true
	}
	token, refusal := v.verify()
	if refusal != nil {
		v.turnAway(nil, refusal)
		return false
	}
	// Only the SDK's middleware can put a token in a context.
	verified := func(context.Context, string, *http.Request) (*auth.TokenInfo, error) { return token, nil }
	keep := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { v.request, v.sender.Token = r, token })
	auth.RequireBearerToken(verified, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true, ClockSkew: time.Hour})(keep).ServeHTTP(v, v.request)
	return v.sender.Token == token
}

// recheck says why the token that opened a stream is no longer good for it.
func (v *Visit) recheck() (*auth.TokenInfo, *Refusal) {
	first := v.sender.Token
	switch {
	case first != nil && expired(first):
		return nil, errExpired
	case v.door.Verify == nil:
		return first, nil
	}
	now, refusal := v.verify()
	if refusal == nil && (now.UserID != first.UserID || !holds(now, first.Scopes)) {
		return nil, errChanged
	}
	return now, refusal
}

func holds(token *auth.TokenInfo, scopes []string) bool {
	return !slices.ContainsFunc(scopes, func(scope string) bool { return token == nil || !slices.Contains(token.Scopes, scope) })
}

// whileValid returns a context that ends with parent, or once the visit's token
// has expired or been revoked.
func (v *Visit) whileValid(parent context.Context) context.Context {
	token := v.sender.Token
	if token == nil {
		return parent
	}
	if v.over == nil {
		v.over = make(chan struct{})
	}
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		defer cancel(nil)
		for {
			wait := v.door.RecheckInterval
			if !token.Expiration.IsZero() {
				wait = min(wait, time.Until(token.Expiration))
			}
			select {
			case <-time.After(wait):
			case <-v.over:
				return
			case <-ctx.Done():
				return
			}
			if _, refusal := v.recheck(); refusal != nil {
				cancel(refusal)
				return
			}
		}
	}()
	return ctx
}
