package share

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// grab takes holds of one size until the pool refuses, and returns their sum.
func grab(p *Pool, account string, size int) (total int) {
	for h := p.Hold(account); h.Take(size); h = p.Hold(account) {
		total += size
	}
	return total
}

func TestEachGreedyCallerGetsHalfOfWhatIsLeft(t *testing.T) {
	p := NewPool(1024)
	for i, want := range []int{512, 256, 128} {
		if got := grab(p, fmt.Sprint(i), 1); got != want {
			t.Errorf("caller %d got %d; want %d", i, got, want)
		}
	}
	if got := grab(p, "late", 1); got != 3 {
		t.Errorf("the reserve gave a fourth caller %d; want 3", got)
	}
}

func TestOwnUserGetsEverything(t *testing.T) {
	p := NewPool(1024)
	if got := grab(p, Everything, 64); got != 896 {
		t.Errorf("large holds got %d; want all but the reserve", got)
	}
	if got := grab(p, Everything, 1); got != 128 {
		t.Errorf("small holds got %d; want the reserve", got)
	}
}

func TestCappedPool(t *testing.T) {
	p := NewCappedPool(1024, 700)
	if got := grab(p, "a", 1); got != 700 {
		t.Errorf("got %d; want 700", got)
	}
}

func TestHoldLargerThanThePool(t *testing.T) {
	p := NewPool(1024)
	large, second, small := p.Hold("a"), p.Hold("b"), p.Hold("c")
	if !large.Take(5000) || second.Take(5000) || !small.Take(1) {
		t.Error("want one oversized hold at a time, and room for a small one beside it")
	}
}

func TestOverdraft(t *testing.T) {
	p := NewPool(1024)
	grab(p, "a", 1)
	first, second := p.Hold("a"), p.Hold("a")
	if !first.Overdraw(100) || !first.Overdraw(10) || second.Overdraw(100) {
		t.Fatal("want exactly one hold past the caller's share")
	}
	first.Release()
	if !second.Overdraw(100) {
		t.Error("the overdraft did not pass on")
	}
}

func TestOverdraftsDoNotAddUp(t *testing.T) {
	for _, account := range []func(int) string{func(i int) string { return fmt.Sprint(i) }, func(int) string { return Everything }} {
		p := NewPool(1024)
		for i := range 100 {
			h := p.Hold(account(i))
			h.Overdraw(100)
		}
		if p.Used() > 1024+100 {
			t.Errorf("%d of 1024 are taken", p.Used())
		}
	}
}

// Whatever a dozen callers do, a newcomer gets a little, the pool is overdrawn by
// at most one hold, and all comes back in the end.
func TestRandomGreed(t *testing.T) {
	const size, largest = 1 << 20, 1 << 17
	for seed := range uint64(200) {
		r, p := rand.New(rand.NewPCG(seed, 0)), NewPool(size)
		callers, scale := 1+r.IntN(12), 1+r.IntN(17)
		holds := make([]Hold, 1+r.IntN(2000))
		for i := range holds {
			holds[i] = p.Hold(fmt.Sprint(r.IntN(callers)))
		}
		sizes, total := make([]int, len(holds)), 0
		for step := range 3000 {
			i, n := r.IntN(len(holds)), 1+r.IntN(1<<scale)
			change := 0
			switch act := r.IntN(10); {
			case act == 0 || sizes[i]+n > size/2:
				holds[i].Give(n)
				change = -min(n, sizes[i])
			case act == 1 && holds[i].Overdraw(n), act > 1 && holds[i].Take(n):
				change = n
			}
			sizes[i], total = sizes[i]+change, total+change
			newcomer := p.Hold("newcomer")
			if p.Used() != total || total > size+size/8+largest || !newcomer.Take(size/512) {
				t.Fatalf("seed %d, step %d: the pool counts %d of %d, its holds have %d, and a newcomer has %d", seed, step, p.Used(), size, total, newcomer.size())
			}
			newcomer.Release()
		}
		for i := range holds {
			holds[i].Release()
		}
		checkEmpty(t, p)
	}
}

func checkEmpty(t *testing.T, p *Pool) {
	t.Helper()
	if p.shared != 0 || p.reserved != 0 || p.stalled != 0 || p.leader != nil || len(p.accounts)+len(p.waiters) != 0 {
		t.Fatalf("the pool is not empty: %+v", p)
	}
}

// Uploads that grow in steps fill the pool before any is whole.
func TestGrowingHoldsAllFinish(t *testing.T) {
	const size = 1 << 20
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(seed, 1)), NewPool(size)
			callers := 1 + r.IntN(40)
			var all sync.WaitGroup
			for range 40 {
				h, whole, pause := p.Hold(fmt.Sprint(r.IntN(callers))), size/64+r.IntN(size/4), time.Duration(1+r.IntN(50))*time.Millisecond
				all.Go(func() {
					defer h.Release()
					for held := 0; held < whole; time.Sleep(pause) {
						more := min(max(3*held, 100), whole-held)
						if !h.Wait(t.Context(), more, 0, time.Minute) {
							t.Errorf("seed %d: a hold gave up at %d of %d", seed, held, whole)
							return
						}
						if held += more; p.Used() > size+whole+size/4 {
							t.Errorf("seed %d: %d of %d are taken", seed, p.Used(), size)
						}
					}
				})
			}
			all.Wait()
			checkEmpty(t, p)
		})
	}
}

func TestWaitEnds(t *testing.T) {
	for _, c := range []struct {
		name                            string
		shortest, longest, cancel, want time.Duration
	}{
		{"when the line stands still", 0, time.Minute, time.Hour, standstill},
		{"after the shortest time", 10 * time.Second, time.Minute, time.Hour, 10 * time.Second},
		{"after the longest time", 0, time.Second, time.Hour, time.Second},
		{"with its context", 0, time.Minute, time.Second, time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			p, began := NewPool(1024), time.Now()
			first, second := p.Hold("a"), p.Hold("a")
			first.Take(500)
			ctx, cancel := context.WithTimeout(t.Context(), c.cancel)
			defer cancel()
			if ok := second.Wait(ctx, 500, c.shortest, c.longest); ok || time.Since(began) != c.want {
				t.Errorf("%s: got %v after %v; want false after %v", c.name, ok, time.Since(began), c.want)
			}
			first.Release()
			checkEmpty(t, p)
		})
	}
}

// Only a caller's share should hold it up, not the line of another caller.
func TestWaitersDoNotHoldUpOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(1024)
		grab(p, "greedy", 100)
		for range 10 {
			go new(p.Hold("greedy")).Wait(t.Context(), 100, 0, time.Minute)
		}
		synctest.Wait()
		if h := p.Hold("modest"); !h.Wait(t.Context(), 100, 0, 0) {
			t.Error("the modest caller was refused")
		}
	})
}
