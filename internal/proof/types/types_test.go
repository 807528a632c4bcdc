package types

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

const (
	id      = `"f47ac10b-58cc-4372-a567-0e02b2c3d479"`
	instant = `"2026-08-05T09:30:00Z"`
	day     = `"2026-08-05"`
	link    = `"https://example.com/a?b=c"`
	// unlike stands for a type for which encoding/json writes something of no use to a model.
	unlike = "-"
)

// cases has, for each field of Row, a value that is accepted and one that is refused. own is what
// encoding/json writes for the Go value that the function got, if that differs from what was sent.
var cases = map[string]struct{ good, bad, own string }{
	"Time": {instant, `"tomorrow"`, ""}, "Duration": {`"1h30m0s"`, `"soon"`, "5400000000000"}, "URL": {link, `"no link"`, unlike},
	"Raw": {`{"a":[1.50]}`, "", ""}, "Number": {"1.50", `"many"`, ""},
	"BigInt": {"12", "1.5", ""}, "BigFloat": {`"1.5"`, `"x"`, ""}, "BigRat": {`"1/3"`, `"1/0"`, ""},
	"Addr": {`"192.0.2.1"`, `"x"`, ""}, "Prefix": {`"192.0.2.0/24"`, `"x"`, ""}, "Level": {`"WARN"`, `"LOUD"`, ""},
	"SQLString": {`""`, "[]", `{"String":"","Valid":true}`}, "SQLOf": {"0", `"x"`, `{"V":0,"Valid":true}`},
	"Date": {day, `"2026-02-30"`, ""}, "Nullable": {"null", "[]", ""},

	"CivilDate": {day, `"x"`, ""}, "UUID": {id, `"x"`, ""}, "NullUUID": {id, `"x"`, ""}, "GofrsUUID": {id, `"x"`, ""}, "GofrsNullUUID": {id, `"x"`, ""},
	"Decimal": {`"19.99"`, `"1e9999"`, ""}, "NullDecimal": {`"19.99"`, `"x"`, ""}, "GitHubTime": {instant, `"x"`, ""}, "JXRaw": {`[1]`, "", `"WzFd"`},

	"PgText": {`""`, "[]", ""}, "PgBool": {"false", "7", ""}, "PgInt2": {"0", "40000", ""}, "PgInt4": {"-1", "3000000000", ""}, "PgInt8": {"5", "1.5", ""},
	"PgUint32": {"7", "-1", ""}, "PgUint64": {"7", "-1", unlike}, "PgFloat4": {"0.5", `"x"`, ""}, "PgFloat8": {"0.1", `"x"`, ""}, "PgNumeric": {"19.99", `"x"`, ""},
	"PgTimestamp": {instant, `"x"`, unlike}, "PgTimestamptz": {instant, `"x"`, ""}, "PgDate": {day, `"infinity"`, ""}, "PgUUID": {id, `"x"`, ""},
	"PgTime":     {`"09:30:00.000000"`, `"25:00:00"`, `{"Microseconds":34200000000,"Valid":true}`},
	"PgInterval": {`"1 mon 2 day 03:00:00"`, `"x"`, `{"Microseconds":10800000000,"Days":2,"Months":1,"Valid":true}`},

	"K8sTime": {instant, `"x"`, ""}, "K8sMicroTime": {instant, `"x"`, `"2026-08-05T09:30:00.000000Z"`}, "K8sDuration": {`"1m30s"`, `"x"`, ""},
	"K8sFields": {`{"f:a":{}}`, "7", ""}, "K8sExtension": {`{"kind":"Pod"}`, "", ""}, "K8sIntOrString": {`"50%"`, "[]", ""}, "K8sQuantity": {`"500Mi"`, `"lots"`, ""},

	"GormDeletedAt": {instant, `"x"`, ""}, "GormDate": {instant, `"x"`, ""}, "GormTime": {`"09:30:00.500000000"`, `"09:30:00.5"`, ""},
	"GormJSON": {`{"a":[1.50]}`, "", ""}, "GormMap": {`{"a":true}`, "7", ""}, "GormSlice": {`["a"]`, "{}", ""},
	"GormTyped": {`{"volume":11}`, `{"volume":12}`, ""}, "GormPointer": {`{"volume":0}`, "{}", ""}, "GormURL": {link, `"no link"`, ""},
	"GormUUID":    {id, `"x"`, "[244,122,193,11,88,204,67,114,165,103,14,2,178,195,212,121]"},
	"GormBinUUID": {id, `"x"`, "[244,122,193,11,88,204,67,114,165,103,14,2,178,195,212,121]"}, "GormNull": {"0", `"x"`, `{"V":0,"Valid":true}`},

	"OAPIDate": {day, `"5 August"`, ""}, "OAPIDuration": {`"P1DT2H"`, `"1h"`, ""}, "OAPIEmail": {`"a@example.com"`, `"a"`, ""}, "OAPIUUID": {id, `"x"`, ""},
	"OAPINullable": {`"abc"`, `"abcd"`, ""}, "OAPIObject": {`{"volume":1}`, `{"volume":12}`, ""},
}

func TestEveryType(t *testing.T) {
	tools := new(Tools)
	client := runtimetest.New(t, MCPService(tools))
	for field := range reflect.TypeFor[Row]().Fields() {
		c, ok := cases[field.Name]
		if !ok {
			t.Fatalf("%s has no case", field.Name)
		}
		row := func(value string) string { return `{"` + field.Name + `":` + value + `}` }
		if res := client.Call("echo", json.RawMessage(row(c.good))); res.IsError || res.Text != row(c.good) {
			t.Errorf("%s came back as %s", row(c.good), res.Text)
		}
		own, err := json.Marshal(reflect.ValueOf(&tools.Last).Elem().FieldByIndex(field.Index).Addr().Interface())
		if want := cmp.Or(c.own, c.good); c.own != unlike && string(own) != want {
			t.Errorf("%s reached the function as %s, %v; want %s", row(c.good), own, err, want)
		}
		if c.bad == "" { // it takes any value
			continue
		}
		if res := client.Call("echo", json.RawMessage(row(c.bad))); !res.IsError || !strings.Contains(res.Text, "\n- "+field.Name) {
			t.Errorf("%s got %s", row(c.bad), res.Text)
		}
	}
}

func TestNullIsNotTheSameAsLeftOut(t *testing.T) {
	tools := new(Tools)
	client := runtimetest.New(t, MCPService(tools))
	for args, want := range map[string][2]bool{`{}`: {false, false}, `{"OAPINullable":null}`: {true, true}, `{"OAPINullable":""}`: {true, false}} {
		res := client.Call("echo", json.RawMessage(args))
		if got := tools.Last.OAPINullable; res.Text != args || [2]bool{got.IsSpecified(), got.IsNull()} != want {
			t.Errorf("%s reached the function as %v, and came back as %s", args, got, res.Text)
		}
	}
}

func TestAWriteOnlyFieldStaysHiddenInsideAGenericType(t *testing.T) {
	tools := new(Tools)
	const settings = `{"volume":1,"secret":"hunter2"}`
	res := runtimetest.New(t, MCPService(tools)).Call("echo", json.RawMessage(`{"GormTyped":`+settings+`,"OAPIObject":`+settings+`}`))
	if res.Text != `{"GormTyped":{"volume":1},"OAPIObject":{"volume":1}}` || tools.Last.GormTyped.Data().Secret != "hunter2" {
		t.Errorf("the result is %s, of %+v", res.Text, tools.Last.GormTyped)
	}
}

func TestAModelNeedsOnlyItsOwnFields(t *testing.T) {
	client := runtimetest.New(t, MCPService(new(Tools)))
	const never = `"0001-01-01T00:00:00Z"`
	res := client.Call("create", json.RawMessage(`{"Name":"Lamp","Owner":"a@example.com","Note":null}`))
	if want := `{"ID":1,"CreatedAt":` + never + `,"UpdatedAt":` + never + `,"Name":"Lamp","Owner":"a@example.com","Note":null}`; res.Text != want {
		t.Errorf("got %s, want %s", res.Text, want)
	}
	res = client.Call("create", json.RawMessage(`{"Name":"Lamp","Owner":"a@example.com","Note":"","Sold":`+instant+`}`))
	if !strings.HasSuffix(res.Text, `"Note":"","Sold":`+instant+`}`) {
		t.Errorf("a product that was sold came back as %s", res.Text)
	}
	if res := client.Call("create", json.RawMessage(`{"Name":"Lamp","Owner":"a@example.com"}`)); !strings.Contains(res.Text, "- Note: missing") {
		t.Errorf("a product with no note got %s", res.Text)
	}
}
