package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxWait limits each wait between attempts. If a server asks for a longer
// wait, the client gives up.
const maxWait = time.Minute

// attempt is one try at a request or at connecting. It is stored in the
// context, so that the connection and the HTTP transport can record what happened.
type attempt struct {
	sent      atomic.Bool
	callsTool atomic.Bool
	reply     atomic.Pointer[jsonrpc.Response]
	failure   atomic.Pointer[failure]

	cancelSent     chan struct{}
	markCancelSent func()
}

type attemptKey struct{}

func startAttempt(ctx context.Context) (context.Context, *attempt, context.CancelFunc) {
	a := &attempt{cancelSent: make(chan struct{})}
	a.markCancelSent = sync.OnceFunc(func() { close(a.cancelSent) })
	ctx, end := context.WithCancel(context.WithValue(ctx, attemptKey{}, a))
	return ctx, a, end
}

func attemptFrom(ctx context.Context) *attempt {
	a, _ := ctx.Value(attemptKey{}).(*attempt)
	return a
}

// result returns the result as the server wrote it, or null if it came from the SDK's cache.
func (a *attempt) result() json.RawMessage {
	if reply := a.reply.Load(); reply != nil && reply.Result != nil {
		return reply.Result
	}
	return json.RawMessage("null")
}

// failure says why an attempt got no reply, and whether to try again.
type failure struct {
	error
	status         int // of the HTTP response, if there was one
	temporary      bool
	mayHaveRun     bool
	sessionExpired bool
	retryAfter     time.Duration
}

func (f *failure) Unwrap() error { return f.error }

// retryPolicy says when to repeat a request. The zero value repeats it after
// every temporary failure, as many times as [WithRetries] allows.
type retryPolicy struct {
	// repeatable, if set, decides whether a request that may have run is repeated.
	repeatable func() bool
	// outlastOutage keeps trying for maxWait, however many attempts that takes.
	// It suits requests about a task, which keeps running during an outage.
	outlastOutage bool
}

// send makes a request, with retries, and returns its result as the server wrote it.
func (c *Client) send(ctx context.Context, policy retryPolicy, request func(context.Context, *mcp.ClientSession) error) (result json.RawMessage, err error) {
	err = c.retry(ctx, policy, func(ctx context.Context) error {
		conn, err := c.connected(ctx)
		if err != nil {
			return err
		}
		ctx, a, end := startAttempt(ctx)
		defer end()
		if err := request(ctx, conn.session); err != nil {
			return conn.classify(ctx, a, err)
		}
		result = a.result()
		return nil
	})
	return result, err
}

// classify replaces an error from the SDK with the server's own error or a failure.
func (conn *connection) classify(ctx context.Context, a *attempt, err error) error {
	reply, f := a.reply.Load(), a.failure.Load()
	if f != nil && f.sessionExpired || errors.Is(err, mcp.ErrConnectionClosed) {
		conn.broken.Store(true)
	}
	switch {
	case reply != nil && reply.Error != nil:
		return reply.Error
	case reply != nil:
		return fmt.Errorf("%w: %w", errProtocol, err)
	case ctx.Err() != nil:
		if a.sent.Load() {
			conn.awaitCancelNotice(a)
		}
		return ctx.Err()
	case f == nil:
		return &failure{error: conn.explainLoss(err), temporary: true, mayHaveRun: a.sent.Load()}
	}
	return f
}

// retry calls try until it succeeds, fails for good, or the client is closed.
func (c *Client) retry(ctx context.Context, policy retryPolicy, try func(context.Context) error) error {
	ctx, cancel := c.whileOpen(ctx)
	defer cancel()
	start, backoff := time.Now(), c.firstWait
	for tries := 1; ; tries++ {
		err := try(ctx)
		f, ok := errors.AsType[*failure](err)
		switch {
		case err == nil:
			return nil
		case c.lifetime.Err() != nil:
			return errClosed
		case !ok:
			return c.hideSecrets(err)
		case f.mayHaveRun && policy.repeatable != nil && !policy.repeatable():
			return c.hideSecrets(fmt.Errorf("%w; %w", f.error, ErrMayHaveRun))
		}
		err = c.hideSecrets(f.error)
		exhausted := tries > c.retries
		if policy.outlastOutage && c.retries > 0 {
			exhausted = time.Since(start) > maxWait
		}
		// Half of the backoff is random, so that clients do not all return at once.
		wait := f.retryAfter + backoff/2 + rand.N(max(backoff/2, 1))
		deadline, hasDeadline := ctx.Deadline()
		if c.dial == nil || !f.temporary || exhausted || f.retryAfter > maxWait || hasDeadline && time.Until(deadline) < wait {
			if tries > 1 {
				err = fmt.Errorf("%w (tried %d times)", err, tries)
			}
			if policy.outlastOutage && f.temporary {
				err = fmt.Errorf("%w; %w", err, ErrMayHaveRun)
			}
			return err
		}
		if sleep(ctx, wait) != nil {
			if c.lifetime.Err() != nil {
				return errClosed
			}
			return fmt.Errorf("%w while waiting to try again: %w", ctx.Err(), err)
		}
		if tries < c.retries { // Attempts beyond that count keep the last backoff.
			backoff = min(2*backoff, maxWait)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
