package taskstore_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/storetest"
	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) (a, b taskstore.Store) {
		s := taskstore.NewMemory(64 << 20)
		return s, s
	})
}

func TestMemoryDropsOnlySpentTasksWhenFull(t *testing.T) {
	s := taskstore.NewMemory(8 << 20) // of which callers share 3 MiB
	create := func(id string) error {
		return s.Create(t.Context(), taskstore.Task{ID: id, Account: id, Arguments: make([]byte, 1<<20), Expires: time.Now().Add(time.Hour)}, 1)
	}
	if err := errors.Join(create("a"), create("b")); err != nil {
		t.Fatal(err)
	}
	if err := create("c"); !errors.Is(err, taskstore.ErrFull) {
		t.Fatalf("a third megabyte: %v", err)
	}
	spend := func(task *taskstore.Task) error { task.Spent = true; return nil }
	if err := errors.Join(s.Update(t.Context(), "b", spend), create("c")); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Get(t.Context(), "a"); err != nil {
		t.Errorf("the task that was not spent: %v", err)
	}
}

func TestMemoryLeavesRoomForOtherAccounts(t *testing.T) {
	s := taskstore.NewMemory(12 << 20) // of which callers share 4.5 MiB
	for i, want := range []error{nil, nil, taskstore.ErrFull, nil} {
		task := taskstore.Task{ID: "abcd"[i:], Account: "aaab"[i : i+1], Arguments: make([]byte, 1<<20), Expires: time.Now().Add(time.Hour)}
		if err := s.Create(t.Context(), task, 10); !errors.Is(err, want) {
			t.Errorf("task %d: got %v, want %v", i, err, want)
		}
	}
}

// Every later release must read this record.
const formatOne = `{"format":1,"id":"T","account":"a","created":"2027-01-02T03:04:05Z","expires":"2027-01-02T04:04:05Z",` +
	`"round":2,"timeout":60000000000,"repeatable":true,"spent":true,"tool":"export","arguments":"e30=",` +
	`"caller":{"owner":"o","id":"ann","scopes":["read"],"claims":{"team":"blue"},"expires":"2027-01-02T05:04:05Z","local":true,"address":"::1"},` +
	`"capabilities":{},"status":"completed","updated":"2027-01-02T03:05:05Z","progress":{"done":1,"total":2,"message":"m"},"attempt":1,` +
	`"requests":{"q":{}},"responses":{"r":{}},"settled":"e30=","result":{"content":[]},"error":{"code":1}}`

func TestFormat(t *testing.T) {
	task, err := taskstore.Decode([]byte(formatOne))
	if err != nil {
		t.Fatal(err)
	}
	if again, err := taskstore.Encode(task); string(again) != formatOne {
		t.Errorf("written again as %s (error %v)", again, err)
	}
	for data, want := range map[string]string{
		`{"format":2,"round":"two"}`: "has format 2, and this release reads up to 1",
		`{"id":"T"}`:                 "names no format",
		`{"format":1,`:               "reading a stored task",
	} {
		if _, err := taskstore.Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}
