package deadline

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

type onInterrupt func(context.Context)

func (f onInterrupt) Interrupt(ctx context.Context) { f(ctx) }

func TestItEndsOnTimeThoughItsTimerIsSetLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, interrupted := time.Now(), make(chan error, 1)
		ctx := After(t.Context(), time.Minute, onInterrupt(func(ctx context.Context) { interrupted <- ctx.Err() }))
		defer ctx.End()
		time.Sleep(20 * time.Second)
		child, cancel := context.WithCancel(ctx)
		defer cancel()
		<-child.Done()
		if err := <-interrupted; time.Since(start) != time.Minute || !errors.Is(err, context.DeadlineExceeded) || !ctx.HasEnded() {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestEndCancelsWithoutInterrupting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, hasTimer := range []bool{false, true} {
			ctx := After(t.Context(), time.Minute, onInterrupt(func(context.Context) { t.Error("it was interrupted") }))
			if hasTimer {
				ctx.SetTimer()
			}
			ctx.End()
			<-ctx.Done()
			time.Sleep(time.Hour)
			if !errors.Is(ctx.Err(), context.Canceled) {
				t.Errorf("got %v", ctx.Err())
			}
		}
	})
}
