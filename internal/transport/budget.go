package transport

import (
	"cmp"
	"sync"
	"time"
)

const (
	// smallMessage is what can be read free of charge, so that a full server
	// still hears cancel notices and answers.
	smallMessage = 16 << 10
	// copies is the resident memory that a byte of a request takes at its peak:
	// the SDK's copies, the decoded arguments, a result that repeats them, and
	// garbage not yet collected. TestResidentMemory in package runtime checks it.
	copies = 20
	// standstill is how long large messages wait in a line that does not move.
	standstill = 3 * time.Second
)

// load is an amount of each thing that the server has only so much of.
type load struct {
	requests, streams int
	bytes             int    // of memory
	bulk              int    // the part of bytes that is for large messages
	account           string // whose share it is of; "" has no share to keep to
}

func (l load) plus(m load) load {
	return load{l.requests + m.requests, l.streams + m.streams, l.bytes + m.bytes, l.bulk + m.bulk, l.account}
}

func (l load) minus(m load) load {
	return l.plus(load{requests: -m.requests, streams: -m.streams, bytes: -m.bytes, bulk: -m.bulk})
}

// memoryOf returns as much of the memory in l as m has too.
func (l load) memoryOf(m load) load {
	return load{bytes: min(l.bytes, m.bytes), bulk: min(l.bulk, m.bulk)}
}

func (l load) fits(used, limit load) bool {
	fits := func(more, used, limit int) bool { return more == 0 || used+more <= limit }
	return fits(l.requests, used.requests, limit.requests) && fits(l.streams, used.streams, limit.streams) &&
		fits(l.bytes, used.bytes, limit.bytes) && fits(l.bulk, used.bulk, limit.bulk)
}

// budget is the load of all transports together.
type budget struct {
	limit load
	share load // the limit of each account

	mu        sync.Mutex
	used      load
	accounts  map[string]load // only those that have any
	bulkFreed time.Time
	freed     chan struct{} // closed by the next give; nil while nobody waits
}

func newBudget(c Config) *budget {
	b := &budget{accounts: map[string]load{}}
	// Large messages leave room for small ones.
	b.limit = load{requests: c.Requests, streams: c.Sessions, bytes: c.InFlightSize, bulk: c.InFlightSize - c.InFlightSize/8}
	b.share = load{
		requests: cmp.Or(c.CallerRequests, (c.Requests+1)/2), streams: (c.Sessions + 1) / 2,
		bytes: b.limit.bytes, bulk: max(b.limit.bulk/2, b.cost(c.MessageSize).bulk),
	}
	return b
}

// cost is what a message takes. The largest fits, with room to spare for others.
func (b *budget) cost(size int) load {
	bytes := int(min(copies*int64(size), int64(b.limit.bytes/4*3)))
	if size <= smallMessage {
		return load{bytes: bytes}
	}
	return load{bytes: bytes, bulk: bytes}
}

// take adds l if it fits. If not, it returns a channel that is closed when
// there is more room.
func (b *budget) take(l load) (ok bool, freed <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.fits(b.used, b.limit) && (l.account == "" || l.fits(b.accounts[l.account], b.share)) {
		b.book(l)
		return true, nil
	}
	if b.freed == nil {
		b.freed = make(chan struct{})
	}
	return false, b.freed
}

// requests returns how many are in flight.
func (b *budget) requests() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used.requests
}

// book is called with the lock held.
func (b *budget) book(l load) {
	b.used = b.used.plus(l)
	if l.account == "" {
		return
	}
	if held := b.accounts[l.account].plus(l); held == (load{}) {
		delete(b.accounts, l.account)
	} else {
		b.accounts[l.account] = held
	}
}

// await is take that waits up to patience for room.
func (b *budget) await(l load, patience time.Duration) bool {
	var timeout <-chan time.Time
	for {
		ok, freed := b.take(l)
		if ok || patience == 0 {
			return ok
		}
		if timeout == nil {
			timeout = time.After(patience)
		}
		select {
		case <-freed:
		case <-timeout:
			return false
		}
	}
}

// admit is await for a request whose bytes were paid for as they were read.
// They are the request's from here on, as it may outlast its reader.
func (b *budget) admit(l load, paid *load, patience time.Duration) bool {
	prepaid := l.memoryOf(*paid)
	if !b.await(l.minus(prepaid), patience) {
		return false
	}
	*paid = paid.minus(prepaid)
	return true
}

// queue raises what is paid for a large message to cost. It waits as long as
// others of its kind keep finishing, up to longest.
func (b *budget) queue(paid *load, cost load, longest time.Duration) bool {
	if paid.bytes >= cost.bytes {
		return true
	}
	// Those that wait hold only their buffers, or they could block one another.
	b.refund(paid, load{bytes: paid.bytes / copies})
	more := load{account: paid.account}.plus(cost).minus(*paid)
	for start := time.Now(); !b.await(more, min(longest, standstill)); {
		b.mu.Lock()
		stalled := time.Since(b.bulkFreed) > standstill
		b.mu.Unlock()
		if stalled || time.Since(start) >= longest {
			return false
		}
	}
	*paid = paid.plus(more)
	return true
}

// refund lowers what is paid for a message to cost.
func (b *budget) refund(paid *load, cost load) {
	if paid.bytes > cost.bytes {
		surplus := load{account: paid.account}.plus(paid.memoryOf(*paid)).minus(paid.memoryOf(cost))
		b.give(surplus)
		*paid = paid.minus(surplus)
	}
}

func (b *budget) give(l load) {
	if l == (load{account: l.account}) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.book(load{account: l.account}.minus(l))
	if l.bulk > 0 {
		b.bulkFreed = time.Now()
	}
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}

// owe counts a reply while it is written. It cannot be refused, but it keeps
// new requests out. The result undoes it.
func (b *budget) owe(bytes int) func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used.bytes += bytes
	return func() { b.give(load{bytes: bytes}) }
}
