package pgtasks

import (
	"time"

	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// SetBeatInterval must be called before the store's Work.
func SetBeatInterval(s taskstore.Store, interval time.Duration) { s.(*store).beatInterval = interval }
