// Package rate keeps a token bucket for each of any number of callers, in
// bounded memory.
package rate

import (
	"hash/maphash"
	"sync"
	"time"
)

const (
	// maxBuckets is how many buckets a Table tracks.
	maxBuckets = 1 << 17
	// evictionSample is how many buckets evict examines.
	evictionSample = 8
)

// Limit allows a burst of Calls, and refills evenly over Per.
type Limit struct {
	Calls int
	Per   time.Duration
}

// Key identifies a bucket.
type Key struct{ Caller, Kind, Name string }

// Table stores only the time at which each bucket will have refilled. When the
// table is full, it drops a bucket that has almost refilled. The zero Table is
// ready to use.
type Table struct {
	mu         sync.Mutex
	refilledAt map[uint64]time.Duration // maps the hash of a Key to a time since start
}

var (
	start = time.Now()
	seed  = maphash.MakeSeed()
)

// Wait returns how long it is until a call is allowed, or 0.
func (t *Table) Wait(key Key, limit Limit, now time.Time) time.Duration {
	return t.check(key, limit, now.Sub(start), false)
}

// Take is like Wait, but also counts the call if it is allowed.
func (t *Table) Take(key Key, limit Limit, now time.Time) time.Duration {
	return t.check(key, limit, now.Sub(start), true)
}

func (t *Table) check(key Key, limit Limit, now time.Duration, take bool) time.Duration {
	hash := maphash.Comparable(seed, key)
	t.mu.Lock()
	defer t.mu.Unlock()
	refilledAt, known := t.refilledAt[hash]
	if !known || refilledAt < now {
		refilledAt = now
	}
	refilledAt += limit.Per / time.Duration(limit.Calls)
	if wait := refilledAt - now - limit.Per; wait > 0 || !take {
		return max(wait, 0)
	}
	if !known {
		t.evict(now)
	}
	t.refilledAt[hash] = refilledAt
	return 0
}

// evict makes room for one more bucket.
func (t *Table) evict(now time.Duration) {
	if t.refilledAt == nil {
		t.refilledAt = map[uint64]time.Duration{}
	}
	var soonest uint64
	seen := 0
	for hash, refilledAt := range t.refilledAt { // Iteration starts at a random entry.
		if refilledAt <= now {
			delete(t.refilledAt, hash)
		}
		if seen == 0 || refilledAt < t.refilledAt[soonest] {
			soonest = hash
		}
		if seen++; seen == evictionSample {
			break
		}
	}
	if len(t.refilledAt) >= maxBuckets {
		delete(t.refilledAt, soonest)
	}
}
