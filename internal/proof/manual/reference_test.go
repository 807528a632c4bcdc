package manual

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpgen/mcpgen/generator"
)

var update = flag.Bool("update", false, "rewrite docs/reference/directives.md")

func TestDirectivesPageIsCurrent(t *testing.T) {
	path := filepath.Join(checkout, "docs", "reference", "directives.md")
	if *update {
		if err := os.WriteFile(path, []byte(generator.Reference()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if readFile(t, path) != generator.Reference() {
		t.Error("docs/reference/directives.md is out of date; run: go test ./internal/proof/manual -run Directives -update")
	}
}
