package emit

import (
	"testing"
)

func TestLoggableArguments(t *testing.T) {
	const secret = `{"writeOnly":true}`
	for schema, want := range map[string]string{
		`{"properties":{"a":{"description":"Not \"writeOnly\"."},"writeOnly":{},"b":{"writeOnly":false}}}`:                     "a,writeOnly,b",
		`{"properties":{"a":{},"pin":{"write\u004fnly":true}}}`:                                                                "a",
		`{"properties":{"a":{"$ref":"#/$defs/a"},"pin":{"$ref":"#/$defs/pin"}},"$defs":{"a":{},"pin":` + secret + `}}`:         "a",
		`{"properties":{"a":{},"pin":{}},"allOf":[{"properties":{"pin":` + secret + `,"b":{}}}]}`:                              "a,b",
		`{"properties":{"a":{},"pin":{}},"if":{"required":["a"]},"then":{"properties":{"pin":` + secret + `}}}`:                "a",
		`{"$ref":"#/$defs/all","$defs":{"all":{"properties":{"a":{},"cards":{"items":{"properties":{"n":` + secret + `}}}}}}}`: "a",
		`{"properties":{"a":{},"x-pin":{}},"patternProperties":{"^x-":` + secret + `}}`:                                        "a",
		`{"properties":{"a":{}},"anyOf":[{"properties":{"b":{}}},{}],"unevaluatedProperties":` + secret + `}`:                  "a",
		`{"properties":{"a":{},"pin":` + secret + `,"next":{"$ref":"#"}}}`:                                                     "a",
		`{"properties":{"a":{},"pin,code":{},"pin":` + secret + `}}`:                                                           "a",
		`{"properties":{"a":{}},"allOf":[` + secret + `]}`:                                                                     "",
		`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"any":{}},
			"properties":{"a":{},"login":{"$ref":"#/definitions/any","properties":{"pin":` + secret + `}}}}`: "a",
	} {
		if got := loggable([]byte(schema)); got != want {
			t.Errorf("%s\ngot %q, want %q", schema, got, want)
		}
	}
}
