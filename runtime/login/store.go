package login

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// record is a grant as it is stored.
type record struct {
	id, owner string
	version   int64
	expires   time.Time
	data      string // encrypted
}

// store keeps records. Only a user whom Allow has let in can cause one to be made.
type store interface {
	// insert adds r, and drops its owner's records that expire first if there would be more than maxGrantsPerUser.
	insert(ctx context.Context, r record) error
	// get returns errEnded if there is no such record, or it has expired.
	get(ctx context.Context, id string) (record, error)
	// replace stores r if the stored version is the one before r's.
	replace(ctx context.Context, r record) (replaced bool, err error)
	remove(ctx context.Context, id string) error
}

const (
	maxGrantsPerUser  = 50
	maxGrantsInMemory = 50_000
)

type memoryStore struct {
	mu      sync.RWMutex
	records map[string]record
	byOwner map[string][]string
	swept   time.Time
}

func newMemoryStore() *memoryStore {
	return &memoryStore{records: map[string]record{}, byOwner: map[string][]string{}}
}

func (m *memoryStore) insert(_ context.Context, r record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if now := time.Now(); now.Sub(m.swept) > time.Minute {
		m.swept = now
		for id, old := range m.records {
			if !old.expires.After(now) {
				m.drop(id)
			}
		}
	}
	if ids := m.byOwner[r.owner]; len(ids) >= maxGrantsPerUser {
		m.drop(slices.MinFunc(ids, func(a, b string) int { return m.records[a].expires.Compare(m.records[b].expires) }))
	}
	if len(m.records) >= maxGrantsInMemory {
		return errors.New("there are too many sign-ins to keep in memory; set Config.DB")
	}
	m.records[r.id], m.byOwner[r.owner] = r, append(m.byOwner[r.owner], r.id)
	return nil
}

func (m *memoryStore) get(_ context.Context, id string) (record, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if r := m.records[id]; r.expires.After(time.Now()) {
		return r, nil
	}
	return record{}, errEnded
}

func (m *memoryStore) replace(_ context.Context, r record) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if old, ok := m.records[r.id]; !ok || old.version != r.version-1 {
		return false, nil
	}
	m.records[r.id] = r
	return true, nil
}

func (m *memoryStore) remove(_ context.Context, id string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drop(id)
	return nil
}

func (m *memoryStore) drop(id string) {
	owner := m.records[id].owner
	delete(m.records, id)
	m.byOwner[owner] = slices.DeleteFunc(m.byOwner[owner], func(other string) bool { return other == id })
	if len(m.byOwner[owner]) == 0 {
		delete(m.byOwner, owner)
	}
}
