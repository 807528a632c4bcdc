package runtime

import (
	"bytes"
	"encoding/json"
)

// Nullable is a property that may be absent, null or a value. It suits
// updates, where leaving a property out keeps it and null clears it.
//
// The zero Nullable is absent. Give the field the omitzero option, so that
// encoding/json leaves it out too.
type Nullable[T any] struct {
	// Value is the value, if Present is true and Null is false.
	Value T
	// Present reports that the key was sent, with a value or with null.
	Present bool
	// Null reports that the key was sent with null.
	Null bool
}

// Some returns a Nullable that holds v.
func Some[T any](v T) Nullable[T] { return Nullable[T]{Value: v, Present: true} }

// Null returns a Nullable that is present and null.
func Null[T any]() Nullable[T] { return Nullable[T]{Present: true, Null: true} }

// Get returns the value and true, or T's zero value and false if n is absent
// or null.
func (n Nullable[T]) Get() (T, bool) {
	if !n.Present || n.Null {
		var zero T
		return zero, false
	}
	return n.Value, true
}

// IsZero reports whether n is absent.
func (n Nullable[T]) IsZero() bool { return !n.Present }

// MarshalJSON writes the value, or null if there is none.
func (n Nullable[T]) MarshalJSON() ([]byte, error) {
	value, ok := n.Get()
	if !ok {
		return []byte("null"), nil
	}
	// Pass the address, so that a marshaler with a pointer receiver is used.
	return json.Marshal(&value)
}

// UnmarshalJSON reads null or a value, and marks n present. On error n is
// unchanged.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	if string(bytes.TrimSpace(data)) == "null" {
		*n = Null[T]()
		return nil
	}
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	*n = Some(value)
	return nil
}
