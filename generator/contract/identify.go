package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// The reasons why a file is not a contract that this version can read.
var (
	ErrSyntax  = errors.New("not valid JSON")
	ErrForeign = errors.New("not a contract")
	ErrNewer   = errors.New("written by a newer mcpgen")
)

// Identify returns nil if data has the shape of a contract, and otherwise
// [ErrSyntax], [ErrForeign] or [ErrNewer].
func Identify(data []byte) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) {
		return ErrSyntax
	}
	var shape struct {
		Format int
		Server *struct{ Name *string }
		Tools  []struct{}
	}
	err := json.Unmarshal(data, &shape)
	switch {
	case shape.Format > Format:
		return fmt.Errorf("%w (format %d; this one knows %d)", ErrNewer, shape.Format, Format)
	case err != nil, shape.Format < 1, shape.Server == nil, shape.Server.Name == nil, shape.Tools == nil:
		return ErrForeign
	}
	return nil
}
