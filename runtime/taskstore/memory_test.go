package taskstore_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mcpgen/mcpgen/runtime/internal/storetest"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
	"github.com/mcpgen/mcpgen/runtime/internal/taskshare"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

const defaultSize = 128 << 20

var largeResult = strings.Repeat("x", 4e6)

func liveBytes() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func greedyAccounts(n int) (accounts []string) {
	for i := range n {
		accounts = append(accounts, fmt.Sprint("greedy ", i))
	}
	return accounts
}

// checkRoomIsLeft wants the store within half its size, and another caller served.
func checkRoomIsLeft(t *testing.T, r storetest.Replica, before int) {
	t.Helper()
	synctest.Wait()
	live := liveBytes() - before
	if t.Logf("%d MiB are live", live>>20); live > defaultSize/2 {
		t.Errorf("that is more than half of the store's size")
	}
	for range 200 {
		if got := r.Collect(r.Queue("modest", "quick", nil)); got != `"done"` {
			t.Fatalf("another caller got %q", got)
		}
	}
}

func TestUncollectedResultsStayWithinTheirCallersSharesAndNoneIsLost(t *testing.T) {
	for name, accounts := range map[string][]string{"one": greedyAccounts(1), "twelve": greedyAccounts(12), "local": {taskshare.LocalAccount}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				before, large := liveBytes(), storetest.NewGate(largeResult)
				r := storetest.NewReplica(t, taskstore.NewMemory(defaultSize), storetest.Tools{"large": large.Tool, "quick": storetest.Quick})
				r.Start()
				var ids []string
				for range 100 / len(accounts) {
					for _, account := range accounts {
						ids = append(ids, r.Queue(account, "large", nil))
					}
				}
				synctest.Wait()
				atOnce := int(large.Begun.Load())
				large.Open()
				checkRoomIsLeft(t, r, before)

				// Among several callers, one may get a worker before any of its results is known.
				if begun := int(large.Begun.Load()); len(accounts) == 1 && begun > atOnce {
					t.Errorf("%d tasks were started after the first %d, though there was no room for their results", begun-atOnce, atOnce)
				}
				for i, id := range ids {
					if got := r.Collect(id); len(got) != len(largeResult)+2 {
						t.Fatalf("task %d: got %.200q", i, got)
					}
				}
			})
		})
	}
}

func TestTasksWaitForRoomOnceTheSizeOfAResultIsKnown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		large := storetest.Returning(func(context.Context, *tasks.Job) string { return largeResult })
		before := liveBytes()
		r := storetest.NewReplica(t, taskstore.NewMemory(defaultSize), storetest.Tools{"large": large, "quick": storetest.Quick})
		r.Start()
		r.Collect(r.Queue("greedy", "large", nil))
		r.Drain() // or results could fill the share before the last task is queued
		var ids []string
		for range 99 {
			ids = append(ids, r.Queue("greedy", "large", nil))
		}
		r.Start()
		checkRoomIsLeft(t, r, before)
		for i, id := range ids {
			if got := r.Collect(id); len(got) != len(largeResult)+2 {
				t.Fatalf("task %d: got %.200q", i, got)
			}
		}
	})
}

func TestLargeArgumentsStayWithinTheirCallersShares(t *testing.T) {
	for _, callers := range []int{1, 12} {
		synctest.Test(t, func(t *testing.T) {
			before, long := liveBytes(), storetest.NewGate("long")
			defer long.Open()
			r := storetest.NewReplica(t, taskstore.NewMemory(defaultSize), storetest.Tools{"long": long.Tool, "quick": storetest.Quick})
			r.Start()
			for _, account := range greedyAccounts(callers) {
				for size := 8 << 20; size > 1<<10; size /= 2 {
					for err := error(nil); err == nil; {
						_, err = r.Create(t.Context(), taskstore.Task{Account: account, Tool: "long", Arguments: make([]byte, size)})
					}
				}
			}
			checkRoomIsLeft(t, r, before)
		})
	}
}
