package hosts

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the rows of the manual's table of hosts")

const manualPage = "../../../docs/reference/tested-hosts.md"

// manualLock is held while a test reads or rewrites manualPage.
var manualLock sync.Mutex

// findings are the facts about a host that a conversation shows, and that the manual reports.
type findings struct {
	revision      string
	keepsKeywords bool
	largeID       string // what becomes of an integer argument past 2^53
	questions     string // what becomes of them when no user is present
}

// checkManualRow checks that the host's row in the manual says what this run found.
func checkManualRow(t *testing.T, h host, stdio, http findings) {
	var pinned struct{ Version string }
	readJSON(t, packageFile(cmp.Or(h.programPackage, h.npmName)+"/package.json"), &pinned)
	rules := "Descriptions only"
	if stdio.keepsKeywords && http.keepsKeywords {
		rules = "Keywords and descriptions"
	}
	want := fmt.Sprintf("| %s | `%s` %s | %s | %s | %s | %s | %s |", h.title, h.npmName, pinned.Version,
		onEachTransport(stdio.revision, http.revision), rules, h.badCall,
		onEachTransport(stdio.largeID, http.largeID), onEachTransport(stdio.questions, http.questions))

	manualLock.Lock()
	defer manualLock.Unlock()
	page, err := os.ReadFile(manualPage)
	if err != nil {
		t.Fatal(err)
	}
	row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(h.title) + ` \|[^\r\n]*`)
	switch got := string(row.Find(page)); {
	case got == want:
	case got == "":
		t.Errorf("add this row to %s:\n%s", manualPage, want)
	case *update:
		if err := os.WriteFile(manualPage, row.ReplaceAllLiteral(page, []byte(want)), 0o666); err != nil {
			t.Error(err)
		}
	default:
		t.Errorf("the manual's table is out of date; run .ci/hosts/run -update\nit says: %s\n  found: %s", got, want)
	}
}

func onEachTransport(stdio, http string) string {
	if stdio == http {
		return stdio
	}
	return stdio + "; over HTTP, " + strings.ToLower(http)
}
