package taskstore

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"time"
)

// Task is one call of a tool. What its slices and maps refer to is replaced and
// never changed, so a copy of the struct is a snapshot.
type Task struct {
	// A store may act on these.
	ID      string    `json:"id"`
	Account string    `json:"account"` // whose limit it counts against
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
	// Round counts from 1, and rises whenever the task's questions are answered.
	Round int `json:"round"`
	// Timeout is the longest that a run takes. It and Repeatable are set again as
	// each run begins, since a later version of the server may be running it.
	Timeout time.Duration `json:"timeout"`
	// Repeatable reports that the tool is read-only or idempotent.
	Repeatable bool `json:"repeatable,omitempty"`
	// Spent reports that the task has ended and its caller knows how.
	Spent bool `json:"spent,omitempty"`

	// The call.
	Tool         string          `json:"tool"`
	Arguments    []byte          `json:"arguments,omitempty"` // as they were sent
	Caller       Caller          `json:"caller"`
	Capabilities json.RawMessage `json:"capabilities,omitempty"` // the client's

	// How far it has come.
	Status   Status    `json:"status"`
	Updated  time.Time `json:"updated"`
	Progress Progress  `json:"progress,omitzero"`
	// Attempt counts the runs of this round. Only the latest may store anything.
	Attempt int `json:"attempt,omitempty"`

	// Its questions, in the protocol's form, by key.
	Requests  map[string]json.RawMessage `json:"requests,omitempty"`  // still open
	Responses map[string]json.RawMessage `json:"responses,omitempty"` // for the next run
	Settled   []byte                     `json:"settled,omitempty"`   // in earlier rounds

	// How it ended, as the client is sent it.
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
}

// Caller is who made a task. It has no token and no HTTP header.
type Caller struct {
	// Owner is equal for those who may see the task.
	Owner   string         `json:"owner"`
	ID      string         `json:"id,omitempty"`
	Scopes  []string       `json:"scopes,omitempty"`
	Claims  map[string]any `json:"claims,omitempty"`
	Expires time.Time      `json:"expires,omitzero"`
	Local   bool           `json:"local,omitempty"`
	Address netip.Addr     `json:"address,omitzero"`
}

// Progress is a function's latest report. Total is 0 if unknown.
type Progress struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}

// Status is the protocol's word for a task's state.
type Status string

// The statuses.
const (
	Working       Status = "working"
	InputRequired Status = "input_required"
	Completed     Status = "completed"
	Failed        Status = "failed"
	Cancelled     Status = "cancelled"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s == Completed || s == Failed || s == Cancelled }

// format rises when an earlier release would misread a record. A release reads
// every format up to its own.
const format = 1

type record struct {
	Format int `json:"format"`
	Task
}

// Encode returns a task as a store is to keep it: JSON that names its format.
// It may hold \u0000, so it suits a column of bytes better than one of JSON.
func Encode(task Task) ([]byte, error) { return json.Marshal(record{format, task}) }

// Decode reads what [Encode] wrote, in this release or an earlier one.
func Decode(data []byte) (Task, error) {
	var r record
	err := json.Unmarshal(data, &r)
	switch {
	case r.Format > format:
		return Task{}, fmt.Errorf("a stored task has format %d, and this release reads up to %d", r.Format, format)
	case err != nil:
		return Task{}, fmt.Errorf("reading a stored task: %w", err)
	case r.Format < 1:
		return Task{}, errors.New("a stored task names no format")
	}
	return r.Task, nil
}
