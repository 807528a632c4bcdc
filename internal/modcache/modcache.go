// Package modcache prepares the module cache for tests that run go offline.
package modcache

import (
	"testing"

	"github.com/mcpgen/mcpgen/internal/gocmd"
	"github.com/mcpgen/mcpgen/internal/self"
)

// Fill downloads every module in the root go.mod, which the tests copy into the modules that they make.
// Building the tests is not enough, since the workspace selects newer versions.
func Fill(t *testing.T) {
	t.Helper()
	source, err := self.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	root := gocmd.Go{Dir: source.Checkout, Env: []string{"GOWORK=off"}}
	if _, err := root.Run(t.Context(), "mod", "download"); err != nil {
		t.Fatal(err)
	}
}
