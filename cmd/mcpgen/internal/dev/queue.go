package dev

import "sync"

// writeQueue runs the writes to one host or process in order on another goroutine,
// so that a slow reader holds up neither a reload nor the other readers.
type writeQueue struct {
	mu     sync.Mutex
	writes []func() // the first one is running
}

// maxQueued is the length of a queue beyond which notifications are dropped.
const maxQueued = 10_000

func (q *writeQueue) add(write func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.writes = append(q.writes, write)
	if len(q.writes) == 1 {
		go q.run()
	}
}

// addNotification drops the write if the reader is far behind.
func (q *writeQueue) addNotification(write func()) {
	q.mu.Lock()
	hasRoom := len(q.writes) < maxQueued
	q.mu.Unlock()
	if hasRoom {
		q.add(write)
	}
}

func (q *writeQueue) run() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.writes) > 0 {
		write := q.writes[0]
		q.mu.Unlock()
		write()
		q.mu.Lock()
		q.writes[0], q.writes = nil, q.writes[1:]
	}
}
