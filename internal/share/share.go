// Package share divides something that a server has only so much of, such as
// request slots or memory, so that no caller can leave the others without.
//
// A caller may take more only while it would hold no more than is still free.
// So the first greedy caller gets half, the second a quarter, and so on. An
// eighth is kept in reserve for callers who hold next to nothing.
package share

import (
	"sync"
	"time"
)

// Everything is the account of a server's own user, who may take all but the reserve.
const Everything = ""

// A caller holds next to nothing if it holds at most one part in so many of what is free.
const littleParts = 32

// Pool is a fixed amount to be shared. Its methods, and those of its holds, may
// be called concurrently.
type Pool struct {
	size, reserve int
	perCaller     int // replaces the rule for one caller's part, unless it is 0

	mu       sync.Mutex
	shared   int                // what is taken, outside the reserve
	reserved int                // what is taken from the reserve
	accounts map[string]account // only those that hold something
	user     account            // that of Everything

	waiters []*waiter // the oldest hold first
	stalled int       // what the waiters hold already
	leader  *Hold     // the one that went past the limit to end a deadlock
	serial  int
	moved   time.Time // when a large amount was last taken or given back
}

type account struct {
	held, stalled int
	overdraft     *Hold
}

// NewPool returns a pool of the given size.
func NewPool(size int) *Pool { return NewCappedPool(size, 0) }

// NewCappedPool returns a pool of which each caller may take up to perCaller,
// however little that leaves. If perCaller is 0, it is [NewPool].
func NewCappedPool(size, perCaller int) *Pool {
	return &Pool{size: size, reserve: size / 8, perCaller: perCaller, accounts: map[string]account{}}
}

// Used returns how much is taken.
func (p *Pool) Used() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.shared + p.reserved
}

// Hold is what one request, stream or task has taken for its caller. It must
// not be copied once it is in use.
type Hold struct {
	pool             *Pool
	account          string
	shared, reserved int
	serial           int // its age among those that have waited
}

// Hold returns an empty hold for an account.
func (p *Pool) Hold(account string) Hold { return Hold{pool: p, account: account} }

func (h *Hold) size() int { return h.shared + h.reserved }

// Take takes n more if the caller's share allows it.
func (h *Hold) Take(n int) bool {
	h.pool.mu.Lock()
	defer h.pool.mu.Unlock()
	return h.take(n)
}

// Overdraw is [Hold.Take] for something that exists already and would be lost if
// it were refused, such as a result. Each caller may have one hold past its
// share, until the pool as a whole is overdrawn.
func (h *Hold) Overdraw(n int) bool {
	p := h.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if h.take(n) {
		return true
	}
	a := p.account(h.account)
	if p.shared >= p.size || a.overdraft != nil && a.overdraft != h && h.account != Everything {
		return false
	}
	a.overdraft = h
	p.setAccount(h.account, a)
	h.book(h.capped(n), 0)
	return true
}

// Give gives back n, or all that h holds if that is less.
func (h *Hold) Give(n int) {
	p := h.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if n = min(n, h.size()); n == 0 {
		return
	}
	reserved := min(n, h.reserved)
	h.book(reserved-n, -reserved)
	p.wake()
}

// Release gives back all that h holds. It may then take again.
func (h *Hold) Release() { h.Give(int(^uint(0) >> 1)) }

// The methods below are called with the lock held.

func (h *Hold) take(n int) bool {
	p := h.pool
	held := p.account(h.account).held
	switch n = h.capped(n); {
	case n == 0:
	case p.perCaller > 0 && h.account != Everything && held+n > p.perCaller:
		return false
	case h.fitsShared(n, held, p.shared):
		h.book(n, 0)
	case h.fitsReserve(n, held):
		h.book(0, n)
	default:
		return false
	}
	return true
}

// capped keeps a hold within three quarters of the pool, so that the largest
// request can be served however small the pool is.
func (h *Hold) capped(n int) int { return max(0, min(n, h.pool.size-h.pool.size/4-h.size())) }

// fitsShared applies the rule to a caller who holds so much, of a pool of which
// so much is taken. A caller's only large hold may grow as long as there is room.
func (h *Hold) fitsShared(n, held, taken int) bool {
	p := h.pool
	free := p.size - taken - p.reserved
	isFair := h.account == Everything || p.perCaller > 0 || held+n <= free || held-h.size() <= free/littleParts
	return isFair && taken+n <= p.size-p.reserve
}

func (h *Hold) fitsReserve(n, held int) bool {
	if h.account == Everything {
		held = h.size() // the user's large requests leave room for the small ones
	}
	free := h.pool.reserve - h.pool.reserved
	return n <= free && held+n <= max(1, free/littleParts)
}

func (h *Hold) book(shared, reserved int) {
	p, change := h.pool, shared+reserved
	h.shared, h.reserved = h.shared+shared, h.reserved+reserved
	p.shared, p.reserved = p.shared+shared, p.reserved+reserved
	if max(change, -change) > max(1, p.reserve/littleParts) {
		p.moved = time.Now()
	}
	a := p.account(h.account)
	if h.size() == 0 && a.overdraft == h {
		a.overdraft = nil
	}
	if h.size() == 0 && p.leader == h {
		p.leader = nil
	}
	a.held += change
	p.setAccount(h.account, a)
}

func (p *Pool) account(name string) account {
	if name == Everything {
		return p.user
	}
	return p.accounts[name]
}

func (p *Pool) setAccount(name string, a account) {
	switch {
	case name == Everything:
		p.user = a
	case a.held == 0:
		delete(p.accounts, name)
	default:
		p.accounts[name] = a
	}
}
