package contract_test

import (
	"fmt"
	"testing"

	"github.com/mcpgen/mcpgen/generator/contract"
)

func TestAnotherLibrarysListIsComparedWhole(t *testing.T) {
	const schema = `{"type":"object","properties":{"n":{"type":"integer",%s}}}`
	list, err := contract.Parse(fmt.Appendf(nil, `[{"name":"a","inputSchema":`+schema+`}]`, `"exclusiveMinimum":0`))
	if err != nil {
		t.Fatal(err)
	}
	for rule, want := range map[string]bool{`"minimum":1`: false, `"exclusiveMinimum":5`: true} {
		now := contract.New(contract.Server{})
		now.Tools = []contract.Tool{{Name: "a", InputSchema: fmt.Appendf(nil, schema, rule)}}
		changes, breaks := contract.Compare(list, now), false
		for _, c := range changes {
			breaks = breaks || c.Impact == contract.Breaking
		}
		if breaks != want {
			t.Errorf("%s: got %v", rule, changes)
		}
	}
}
