package contract

import (
	"encoding/json"
	"testing"

	"github.com/mcpgen/mcpgen/internal/publish"
)

func TestCostIsThatOfThePublishedTools(t *testing.T) {
	enforced := json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer","minimum":1,"default":5}},"additionalProperties":false}`)
	file := &Contract{Tools: []Tool{{Name: "count", InputSchema: enforced}}}
	listed := &Contract{Tools: []Tool{{Name: "count", InputSchema: publish.Input(enforced)}}, FromLists: true}
	want := CostOf(listed.Tools).Total
	if want == CostOf(file.Tools).Total {
		t.Fatal("publishing does not change this schema's size, so it proves nothing")
	}

	if change := CompareCost(&Contract{Tools: []Tool{}}, file); change == nil || change.New != want {
		t.Errorf("a new tool: got %v, want it to cost %v", change, want)
	}
	if change := CompareCost(file, listed); change != nil {
		t.Errorf("a server and its own contract: got %v, want no change", change)
	}
}
