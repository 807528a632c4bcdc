package taskstore

import (
	"bytes"
	"container/list"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/share"
	"github.com/mcpgen/mcpgen/internal/spill"
	"github.com/mcpgen/mcpgen/runtime/internal/taskshare"
)

// NewMemory returns a store whose tasks end with the process, and which adds at
// most size bytes to the process's resident memory. Go's collector lets the heap
// grow to twice what is in use, so the tasks themselves take at most half of size.
//
// The store runs one task at a time for each 2 MiB of size, and at least 100.
// Callers share both the memory and those workers fairly. Tasks that are Spent
// are dropped to make room; after that, Create returns [ErrFull]. A result that
// does not fit is kept in an encrypted temporary file.
func NewMemory(size int) Store {
	// Callers share 3/8 of size. Results that exceed their caller's share may use more, up to overdraftLimit.
	shared := size / 8 * 3
	return &memory{
		bytes: share.NewPool(shared), largestTask: shared / 4 * 3, spentKept: shared / 16, overdraftLimit: size / 16 * 7,
		disk:    share.NewPool(min(size, math.MaxInt/diskPerMemory) * diskPerMemory),
		workers: taskshare.NewWorkers(max(100, size/(2<<20))),
		tasks:   map[string]*kept{}, accounts: map[string]*account{}, queues: map[string][]round{},
		changed: make(chan struct{}, 1),
	}
}

type memory struct {
	bytes, disk    *share.Pool
	largestTask    int // the most bytes that the pool grants to one task
	spentKept      int // this many bytes of Spent tasks are never dropped for another caller
	overdraftLimit int // the most that the pool may hold, with results that exceed a share
	changed        chan struct{}

	mu         sync.Mutex
	workers    *taskshare.Workers
	tasks      map[string]*kept
	accounts   map[string]*account
	queues     map[string][]round // by account, oldest first
	spent      list.List          // of *kept, in the order in which they were spent
	spentBytes int
}

type account struct {
	tasks      []*kept        // oldest first
	running    []*kept        // those that have a worker
	resultSize map[string]int // the size of each tool's latest result
}

// kept is a stored task, with the memory that is reserved for it.
type kept struct {
	Task
	account *account
	expiry  *time.Timer
	hold    share.Hold
	held    int
	inSpent *list.Element
	result  *spill.File // in place of Task.Result, if memory had no room for that

	// roomForResult is set aside while the task runs.
	roomForResult int
}

const (
	// overhead stands for a task's small fields, and for the goroutines that run it.
	overhead = 16 << 10
	// smallOutcome is part of the overhead, so that a task can always be ended.
	smallOutcome = 4 << 10
	// diskPerMemory is how many times the store's size its temporary files may take.
	diskPerMemory = 32
)

func (t *Task) outcomeSize() int { return max(0, len(t.Result)+len(t.Error)-smallOutcome) }

func (t *Task) size() int {
	size := overhead + len(t.Arguments) + len(t.Capabilities) + len(t.Settled) + t.outcomeSize()
	for _, request := range t.Requests {
		size += len(request)
	}
	for _, response := range t.Responses {
		size += len(response)
	}
	return size
}

func (m *memory) Create(_ context.Context, task Task, limit int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := taskshare.Account(task.Account)
	a := m.accounts[name]
	if a == nil {
		a = &account{resultSize: map[string]int{}}
	}
	k := &kept{Task: task, account: a, hold: m.bytes.Hold(name)}
	for _, other := range slices.Clone(a.tasks) {
		if other.expired() { // its timer has yet to fire
			m.drop(other)
		}
	}
	for len(a.tasks) >= limit {
		if !m.dropOwnSpent(k) {
			return ErrTooMany
		}
	}
	if !m.resize(k, task.size()) {
		return ErrFull
	}
	k.expiry = time.AfterFunc(time.Until(task.Expires), func() { m.expire(k) })
	a.tasks = append(a.tasks, k)
	m.tasks[task.ID], m.accounts[name] = k, a
	m.enqueue(k, task.Round)
	return nil
}

func (m *memory) Get(ctx context.Context, id string) (Task, error) {
	m.mu.Lock()
	k := m.tasks[id]
	if k == nil || k.expired() {
		m.mu.Unlock()
		return Task{}, ErrNotFound
	}
	task, file := k.Task, k.result
	m.mu.Unlock()
	task, err := withResult(task, file)
	if errors.Is(err, os.ErrClosed) {
		return m.Get(ctx, id) // the task has changed meanwhile
	}
	return task, err
}

func withResult(task Task, file *spill.File) (_ Task, err error) {
	if file != nil {
		task.Result, err = file.Read()
	}
	return task, err
}

func (m *memory) Update(_ context.Context, id string, change func(*Task) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	k := m.tasks[id]
	if k == nil || k.expired() {
		return ErrNotFound
	}
	next, err := withResult(k.Task, k.result)
	if err != nil {
		return err
	}
	before := next.Result
	if err := change(&next); err != nil {
		return err
	}
	var file *spill.File
	if k.result != nil && bytes.Equal(next.Result, before) {
		file, next.Result = k.result, nil
	}
	if next.Status == Completed && k.Status != Completed {
		k.account.resultSize[k.Tool] = next.outcomeSize()
	}
	size := next.size()
	if next.Status == Working {
		size += k.roomForResult
	}
	if !m.resize(k, size) && !m.overdraw(k, size) {
		if file, err = m.moveToDisk(k, &next); err != nil {
			return err
		}
	}
	k.setResult(file)
	if next.Round > k.Round {
		m.enqueue(k, next.Round)
	}
	if next.Spent && k.inSpent == nil {
		k.inSpent = m.spent.PushBack(k)
		m.spentBytes += k.held
		m.wake()
	}
	k.Task = next
	k.expiry.Reset(time.Until(k.Expires))
	return nil
}

func (k *kept) expired() bool { return !time.Now().Before(k.Expires) }

func (m *memory) expire(k *kept) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.tasks[k.ID] != k:
	case k.expired():
		m.drop(k)
	default:
		k.expiry.Reset(time.Until(k.Expires))
	}
}

// The methods below are called with the lock held.

// resize makes k hold size bytes if its caller's share allows that, once spent
// tasks have been dropped.
func (m *memory) resize(k *kept, size int) bool {
	if size > m.largestTask {
		return false
	}
	k.hold.Give(max(0, k.held-size))
	for size > k.held && !k.hold.Take(size-k.held) {
		if !m.dropOwnSpent(k) && !m.dropOldestSpent(k) {
			return false
		}
	}
	m.noteHeld(k, size)
	return true
}

// moveToDisk takes the result out of next, and makes k hold what is left.
func (m *memory) moveToDisk(k *kept, next *Task) (*spill.File, error) {
	result := next.Result
	next.Result = nil
	if result == nil || !m.resize(k, next.size()) {
		return nil, ErrFull
	}
	file, err := spill.Write(m.disk, taskshare.Account(k.Account), result)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFull, err)
	}
	return file, nil
}

func (k *kept) setResult(file *spill.File) {
	if k.result != nil && k.result != file {
		k.result.Close()
	}
	k.result = file
}

// overdraw lets one task of each caller hold more than the caller's share.
func (m *memory) overdraw(k *kept, size int) bool {
	more := size - k.held
	if size > m.largestTask || m.bytes.Used()+more > m.overdraftLimit || !k.hold.Overdraw(more) {
		return false
	}
	m.noteHeld(k, size)
	return true
}

func (m *memory) noteHeld(k *kept, size int) {
	if k.inSpent != nil {
		m.spentBytes += size - k.held
	}
	k.held = size
}

// dropOwnSpent makes room for k by dropping a Spent task of the same caller.
func (m *memory) dropOwnSpent(k *kept) bool {
	i := slices.IndexFunc(k.account.tasks, func(other *kept) bool { return other != k && other.Spent })
	if i >= 0 {
		m.drop(k.account.tasks[i])
	}
	return i >= 0
}

// dropOldestSpent makes room for k by dropping a Spent task of any caller. It keeps
// the most recent ones, since a caller whose reply was lost will ask again.
func (m *memory) dropOldestSpent(k *kept) bool {
	if m.spentBytes <= m.spentKept || m.spent.Front() == k.inSpent {
		return false
	}
	m.drop(m.spent.Front().Value.(*kept))
	return true
}

func (m *memory) drop(k *kept) {
	k.expiry.Stop()
	k.hold.Release()
	k.setResult(nil)
	if k.inSpent != nil {
		m.spent.Remove(k.inSpent)
		m.spentBytes -= k.held
	}
	delete(m.tasks, k.ID)
	name, a := taskshare.Account(k.Account), k.account
	m.setQueue(name, slices.DeleteFunc(m.queues[name], func(r round) bool { return r.task == k }))
	a.tasks = slices.DeleteFunc(a.tasks, func(other *kept) bool { return other == k })
	if len(a.tasks) == 0 {
		delete(m.accounts, name)
	}
	k.Task = Task{ID: k.ID} // a function that ignores its cancellation keeps k alive
	m.wake()
}
