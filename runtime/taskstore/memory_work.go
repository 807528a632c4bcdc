package taskstore

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/runtime/internal/taskshare"
)

const retryDelay = time.Second

type round struct {
	task   *kept
	number int
}

func (m *memory) Work(ctx context.Context, run Run) error {
	var running sync.WaitGroup
	defer running.Wait()
	defer m.wake() // another server may share the store
	for ctx.Err() == nil {
		m.mu.Lock()
		m.workers.Offer(slices.Collect(maps.Keys(m.queues)), func(account string, worker *share.Hold) bool {
			r, ok := m.dequeue(account)
			if ok {
				id := r.task.ID
				running.Go(func() { m.finish(r, worker, run(context.WithoutCancel(ctx), id, r.number)) })
			}
			return ok
		})
		m.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-m.changed:
		}
	}
	return nil
}

// wake has Work look again for rounds that can start.
func (m *memory) wake() {
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

func (m *memory) finish(r round, worker *share.Hold, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	k := r.task
	worker.Release()
	i := slices.Index(k.account.running, k)
	k.account.running = slices.Delete(k.account.running, i, i+1)
	if m.tasks[k.ID] == k && k.Round == r.number {
		k.roomForResult = 0
		m.resize(k, k.size())
	}
	m.wake()
	if err == nil {
		return
	}
	time.AfterFunc(retryDelay, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.tasks[k.ID] == k {
			m.enqueue(k, r.number)
		}
	})
}

// The methods below are called with the lock held.

func (m *memory) enqueue(k *kept, number int) {
	name := taskshare.Account(k.Account)
	m.queues[name] = append(m.queues[name], round{k, number})
	m.wake()
}

func (m *memory) setQueue(account string, queue []round) {
	if len(queue) == 0 {
		delete(m.queues, account)
	} else {
		m.queues[account] = queue
	}
}

// dequeue takes an account's oldest round that can start. Later ones may pass a
// round that waits for memory, but only those of other tools.
func (m *memory) dequeue(account string) (round, bool) {
	m.setQueue(account, slices.DeleteFunc(m.queues[account], func(r round) bool { return r.task.Status.Ended() }))
	var waiting []string
	for _, r := range slices.Clone(m.queues[account]) { // making room can change the queue
		k := r.task
		if slices.Contains(waiting, k.Tool) || m.tasks[k.ID] != k {
			continue
		}
		if !m.setAsideRoom(k) {
			waiting = append(waiting, k.Tool)
			continue
		}
		m.setQueue(account, slices.DeleteFunc(m.queues[account], func(other round) bool { return other == r }))
		k.account.running = append(k.account.running, k)
		return r, true
	}
	return round{}, false
}

// setAsideRoom reserves memory for a result as large as the last that k's tool
// gave this caller. It reports false if k had better wait, because its caller has
// no room now and will have once its other tasks are collected.
func (m *memory) setAsideRoom(k *kept) bool {
	a := k.account
	room := a.resultSize[k.Tool]
	// Those that began before the size was known come first.
	for _, other := range a.running {
		if other.Tool == k.Tool && other.Status == Working && other.roomForResult < room {
			if !m.resize(other, other.size()+room) {
				return false
			}
			other.roomForResult = room
		}
	}
	idle := len(a.running) == 0
	if size := k.size() + room; m.resize(k, size) || idle && m.overdraw(k, size) {
		k.roomForResult = room
		return true
	}
	return idle && !slices.ContainsFunc(a.tasks, func(other *kept) bool { return other.Status.Ended() && !other.Spent })
}
