package transport

import (
	"net/http"
	"testing"
)

func TestCheckArgumentHeader(t *testing.T) {
	for _, test := range []struct {
		value  string // of the argument a.b
		header []string
		agrees bool
	}{
		{`"x"`, []string{"x"}, true},
		{`""`, []string{""}, true},
		{`"\u00e9"`, []string{"=?base64?w6k=?="}, true},
		{`true`, []string{"true"}, true},
		{`7.0`, []string{"7"}, true},
		{`null`, nil, true},
		{`"x"`, nil, false},
		{`"x"`, []string{"X"}, false},
		{`"x"`, []string{"x", "x"}, false},
		{`"x","b":"y"`, []string{"y"}, false},
		{`"é"`, []string{"é"}, false},
		{`"x"`, []string{"=?base64?!?="}, false},
		{`null`, []string{"null"}, false},
		{`1.5`, []string{"1.5"}, false},
		{`9007199254740993`, []string{"9007199254740992"}, false},
		{`[]`, []string{"[]"}, false},
	} {
		h := http.Header{}
		for _, value := range test.header {
			h.Add("Mcp-Param-Region", value)
		}
		refusal := CheckArgumentHeader(h, "region", []byte(`{"a":{"b":`+test.value+`}}`), []string{"a", "b"})
		if (refusal == nil) != test.agrees {
			t.Errorf("%s with the header %q: got %v", test.value, test.header, refusal)
		}
	}
}
