package tasks

import (
	"testing"
	"testing/synctest"
)

func TestEachCallerHasItsOwnLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := turns{lines: map[string]*line{}}
		var taken []func()
		take := func(account string, want bool) {
			t.Helper()
			done, ok := turns.take(t.Context(), account)
			if taken = append(taken, done); ok != want {
				t.Fatalf("%s got a turn: %v; want %v", account, ok, want)
			}
		}
		for range turnsPerCaller {
			take("greedy", true)
		}
		take("greedy", false)
		take("modest", true)
		go taken[0]()
		take("greedy", true)
		for _, done := range taken[1:] {
			done()
		}
		if synctest.Wait(); len(turns.lines) != 0 {
			t.Errorf("lines are left: %v", turns.lines)
		}
	})
}
