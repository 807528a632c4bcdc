package oidc

import (
	"context"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"
)

const issuerTimeout = 10 * time.Second

// keys wraps the library's key set, which fetches the keys again only when a
// signature fails. We limit that to once a second, so that bad tokens cannot
// flood the issuer. We also force a fetch when the keys are older than KeyMaxAge.
type keys struct {
	remote  *oidc.RemoteKeySet
	refresh *rate.Limiter
}

func newKeys(ctx context.Context, c Config) *keys {
	k := &keys{
		remote:  oidc.NewRemoteKeySet(withTransport(ctx, rateLimitedTransport{c.Transport, rate.NewLimiter(1, 3)}), c.KeysURL),
		refresh: rate.NewLimiter(rate.Every(c.KeyMaxAge), 1),
	}
	k.refresh.Allow() // The first token fetches the keys anyway.
	return k
}

// unverifiableToken matches no key, so verifying it makes the library fetch the keys.
var unverifiableToken = base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"RS256"}`)) + ".e30.AA"

// signatureCheck is the key set for one token. It records the error, because
// the library keeps only its text.
type signatureCheck struct {
	keys   *keys
	called bool
	err    error
}

func (s *signatureCheck) VerifySignature(ctx context.Context, token string) (payload []byte, _ error) {
	if s.keys.refresh.Allow() {
		// If the issuer is down, the old keys stay in use. We cannot pass ctx,
		// because it holds the parsed token, which the library would verify instead.
		_, _ = s.keys.remote.VerifySignature(context.Background(), unverifiableToken)
	}
	s.called = true
	payload, s.err = s.keys.remote.VerifySignature(ctx, token)
	return payload, s.err
}

func withTransport(ctx context.Context, transport http.RoundTripper) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Transport: transport, Timeout: issuerTimeout})
}

type rateLimitedTransport struct {
	next    http.RoundTripper
	limiter *rate.Limiter
}

func (p rateLimitedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := p.limiter.Wait(r.Context()); err != nil {
		return nil, err
	}
	return p.next.RoundTrip(r)
}
