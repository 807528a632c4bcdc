package transport

import (
	"context"
	"errors"
	"testing"
)

func TestARequestsContextEndsOnlyWithTheRequest(t *testing.T) {
	type key struct{}
	carrier, hangUp := context.WithCancelCause(context.WithValue(t.Context(), key{}, "kept"))
	hangUp(errors.New("the HTTP request has ended"))

	for _, isAwaited := range []bool{false, true} {
		for cause, want := range map[error]error{nil: context.Canceled, ErrShutdown: ErrShutdown} {
			r := &Request{values: carrier}
			ctx := r.Context()
			if err := ctx.Err(); err != nil {
				t.Fatalf("it has ended from the start: %v", err)
			}
			if isAwaited {
				var cancel context.CancelFunc
				ctx, cancel = context.WithCancel(ctx)
				defer cancel()
			}
			r.cancel(cause)
			r.cancel(errors.New("too late to count"))
			<-ctx.Done()
			if got := context.Cause(ctx); !errors.Is(got, want) || ctx.Err() == nil || ctx.Value(key{}) != "kept" || From(ctx) != r {
				t.Errorf("awaited %v: got the cause %v, want %v", isAwaited, got, want)
			}
		}
	}
}
