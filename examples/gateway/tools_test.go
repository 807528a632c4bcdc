package main

import (
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/examples/gateway/backend"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

func TestBothServicesAnswer(t *testing.T) {
	services, err := backend.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	service, err := newService(services)
	if err != nil {
		t.Fatal(err)
	}
	c := runtimetest.New(t, service)
	for _, call := range []struct {
		tool, args string
		isError    bool
		want       string
	}{
		{"list_items", `{"zone": "CHILLED"}`, false, `{"items":[{"sku":"CHS-2","name":"Goat's cheese","zone":"CHILLED","available":3}]}`},
		{"reserve_item", `{"sku": "CHS-2"}`, false, `"available":2}`},
		{"reserve_item", `{"sku": "CHS-2", "quantity": 3}`, true, "FailedPrecondition: only 2 are available"},
		{"reserve_item", `{"quantity": 0}`, true, "2 problems"},
		{"delete_item", `{"sku": "CHS-2"}`, true, `unknown tool "delete_item"`},
		{"send_parcel", `{"address": "9 Quay Street"}`, false, `{"id":"P-2","address":"9 Quay Street","speed":"standard","status":"booked"}`},
		{"track_parcel", `{"id": "P-2"}`, false, `"status":"booked"`},
		{"track_parcel", `{"id": "P-9"}`, true, "the API answered 404 Not Found: there is no such parcel"},
	} {
		if got := c.Call(call.tool, call.args); got.IsError != call.isError || !strings.Contains(got.Text, call.want) {
			t.Errorf("%s %s gives %s", call.tool, call.args, got.Text)
		}
	}
}
