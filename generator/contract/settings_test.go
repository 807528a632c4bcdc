package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/generator/contract"
)

func TestChangesToSettings(t *testing.T) {
	const (
		optional = `{"name":"A","schema":{"type":"integer"}}`
		required = `{"name":"A","required":true,"schema":{"type":"integer"}}`
	)
	for _, c := range []struct{ before, now, want string }{
		{required, required, ""},
		{"", required, `breaking setting "A": added, and required`},
		{"", optional, `safe setting "A": added`},
		{optional, required, `breaking setting "A": now required`},
		{required, optional, `safe setting "A": now optional`},
		{optional, "", `breaking setting "A": removed`},
		{required, `{"name":"B","aliases":["A"],"required":true,"schema":{"type":"integer"}}`, `safe setting "B": renamed from "A", which still works`},
		{optional, `{"name":"A","schema":{"type":"integer","minimum":1}}`, `breaking setting "A": minimum changed from none to 1`},
		{optional, `{"name":"A","schema":{"type":"integer","writeOnly":true}}`, `safe setting "A": writeOnly changed from none to true`},
		{`{"name":"A","schema":{"default":1}}`, `{"name":"A","schema":{"default":2}}`, `breaking setting "A": default changed from 1 to 2`},
	} {
		var got []string
		for _, change := range contract.Compare(withSetting(t, c.before), withSetting(t, c.now)) {
			got = append(got, fmt.Sprint(change.Impact, " ", change))
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("from %s to %s: got %q, want %q", c.before, c.now, got, c.want)
		}
	}
}

// withSetting parses a contract. Without a setting it has no such key, like one from before there were any.
func withSetting(t *testing.T, setting string) *contract.Contract {
	t.Helper()
	if setting != "" {
		setting = `,"settings":[` + setting + `]`
	}
	c, err := contract.Parse([]byte(`{"format":1,"server":{"name":"shop"},"tools":[]` + setting + `}`))
	if err != nil {
		t.Fatal(err)
	}
	return c
}
