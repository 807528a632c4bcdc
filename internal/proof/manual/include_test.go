package manual

import (
	"os/exec"
	"testing"

	"github.com/mcpgen/mcpgen/internal/self"
)

func TestManyPackages(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("the guide needs git")
	}
	r := newReader(t)
	r.startModule()
	r.run("go mod edit -require "+self.Module+"@v0.0.0 -replace "+self.Module+"=$MCPGEN -tool "+self.Tool, "")
	r.follow(readPage(t, "docs/guides/many-packages.md"))
}
