package transport

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/mcpgen/mcpgen/internal/deadline"
)

// VerifyFunc checks a bearer token, including its expiry.
type VerifyFunc func(ctx context.Context, token string) (*auth.TokenInfo, *Refusal)

var (
	errNoToken = refusalWithStatus(http.StatusUnauthorized, `this server needs a token; sign in, or send an API key in the header "Authorization: Bearer KEY"`)
	errChanged = InvalidToken("the token's rights have changed; connect again")

	// ErrExpired refuses a token whose time is up.
	ErrExpired = InvalidToken("the token has expired; get a new one")
)

func (h *HTTPRequest) verify() (*auth.TokenInfo, *Refusal) {
	token, ok := bearerToken(h.Header["Authorization"])
	if !ok {
		return nil, errNoToken
	}
	parent := h.Context()
	if len(h.server.Resources) > 1 {
		parent = context.WithValue(parent, resourcesKey{}, &h.server.Resources)
	}
	ctx := deadline.After(parent, h.server.TransferTimeout, nil)
	defer ctx.End()
	return h.server.Verify(ctx, token)
}

// bearerToken reads the values of an Authorization header. A token is long, so
// this does not look at each of its bytes as strings.Fields would.
func bearerToken(values []string) (token string, ok bool) {
	if len(values) != 1 {
		return "", false
	}
	scheme, token, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(values[0], "\t", " ")), " ")
	token = strings.TrimSpace(token)
	return token, strings.EqualFold(scheme, "Bearer") && token != "" && !strings.Contains(token, " ")
}

func expired(token *auth.TokenInfo) bool {
	return !token.Expiration.IsZero() && !time.Now().Before(token.Expiration)
}

// authenticate refuses the request, or notes its token.
func (h *HTTPRequest) authenticate() bool {
	if h.server.Verify == nil {
		return true
	}
	token, refusal := h.verify()
	if refusal != nil {
		h.refuse(nil, refusal)
		return false
	}
	h.from.Token = token
	return true
}

// Context adds the token to the context of the HTTP request, which costs less than a copy of the request.
func (h *HTTPRequest) Context() context.Context { return h.from.InContext(h.Request.Context()) }

// tokenKey is the context key that auth.TokenInfoFromContext asks for. The SDK sets
// it only in its own middleware, which would read and check the header a second time.
var tokenKey = func() any {
	asked := keyRecorder{Context: context.Background()}
	auth.TokenInfoFromContext(&asked)
	return asked.key
}()

type keyRecorder struct {
	context.Context
	key any
}

func (r *keyRecorder) Value(key any) any {
	r.key = key
	return nil
}

// recheck verifies again the token that opened a stream. It returns a refusal if the stream must close.
func (h *HTTPRequest) recheck() (*auth.TokenInfo, *Refusal) {
	first := h.from.Token
	switch {
	case first != nil && expired(first):
		return nil, ErrExpired
	case h.server.Verify == nil:
		return first, nil
	}
	now, refusal := h.verify()
	if refusal == nil && (now.UserID != first.UserID || !holds(now, first.Scopes)) {
		return nil, errChanged
	}
	return now, refusal
}

func holds(token *auth.TokenInfo, scopes []string) bool {
	return !slices.ContainsFunc(scopes, func(scope string) bool { return token == nil || !slices.Contains(token.Scopes, scope) })
}

// whileValid returns a context that ends with parent, or once the request's token
// has expired or been revoked.
func (h *HTTPRequest) whileValid(parent context.Context) context.Context {
	token := h.from.Token
	if token == nil {
		return parent
	}
	ctx, cancel := context.WithCancelCause(parent)
	h.atEnd = append(h.atEnd, func() { cancel(nil) })
	go func() {
		for {
			wait := h.server.RecheckInterval
			if !token.Expiration.IsZero() {
				wait = min(wait, time.Until(token.Expiration))
			}
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return
			}
			if _, refusal := h.recheck(); refusal != nil {
				cancel(refusal)
				return
			}
		}
	}()
	return ctx
}
