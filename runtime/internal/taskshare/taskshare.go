// Package taskshare applies the rule of package share to the task stores.
package taskshare

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/share"
)

// LocalAccount is the Account of the tasks of a server's own user, and of callers
// without a token on the same machine. It is the runtime's digest of "".
const LocalAccount = "5df6e0e2761359d30a8275058e299fcc0381534545f55cf43e41983f5d4c9456"

// Account returns the name in a [share.Pool] for a task's Account.
func Account(account string) string {
	if account == LocalAccount {
		return share.Everything
	}
	return account
}

// Workers decides whose task runs next. Its methods must not be called concurrently.
type Workers struct {
	pool     *share.Pool
	turn     int
	lastTurn map[string]int // of each account that is waiting
}

// NewWorkers returns n idle workers.
func NewWorkers(n int) *Workers { return &Workers{pool: share.NewPool(n)} }

// Offer offers workers to the accounts in turn, each within its share, until none
// is taken. accept either starts a task and releases the worker when it has ended,
// or returns false. The account that was served longest ago goes first, so that a
// long backlog does not get every worker that falls idle.
func (w *Workers) Offer(accounts []string, accept func(account string, worker *share.Hold) bool) {
	lastTurn := make(map[string]int, len(accounts))
	for _, account := range accounts {
		lastTurn[account] = w.lastTurn[account]
	}
	w.lastTurn = lastTurn
	line := slices.SortedStableFunc(slices.Values(accounts), func(a, b string) int { return lastTurn[a] - lastTurn[b] })
	for len(line) > 0 {
		account, worker := line[0], w.pool.Hold(line[0])
		line = line[1:]
		if !worker.Take(1) || !accept(account, &worker) {
			worker.Release()
			continue
		}
		w.turn++
		lastTurn[account] = w.turn
		line = append(line, account)
	}
}
