package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

// These tests call the tools as a model would: through defaults and validation.

func TestOrderStatus(t *testing.T) {
	c := runtimetest.New(t, MCPService(open(t, "")))
	order := runtimetest.Call[Order](c, "order_status", `{"order_id": "PT-1041"}`)
	if order.Status != Shipped || order.Carrier != "Delhivery" || order.Arrives.String() != "2026-08-05" || order.Total != 74700 {
		t.Errorf("got %+v", order)
	}
}

func TestShippingIsStandardByDefault(t *testing.T) {
	c := runtimetest.New(t, MCPService(open(t, "")))
	order := runtimetest.Call[Order](c, "place_order", `{"customer": "A", "lines": [{"sku": "BK-204", "quantity": 1}]}`)
	if order.Status != Placed || order.Shipping != Standard {
		t.Errorf("got %+v", order)
	}
}

func TestListingBooksAPageAtATime(t *testing.T) {
	c := runtimetest.New(t, MCPService(open(t, "")))
	first := c.Call("list_books", `{"genre": "poetry", "limit": 1}`).Text
	if !strings.HasPrefix(first, `{"items":[{"sku":"BK-201","title":"Gitanjali","author":"Rabindranath Tagore"}],"next_cursor":`) {
		t.Errorf("the first page is %s", first)
	}
	poetry := runtimetest.Items[Book](c, "list_books", `{"genre": "poetry", "limit": 1, "fields": ["sku", "stock"]}`)
	if !slices.Equal(poetry, []Book{{SKU: "BK-201", Stock: 12}, {SKU: "BK-203", Stock: 4}}) {
		t.Errorf("the pages have %+v", poetry)
	}
	if all := runtimetest.Items[Book](c, "list_books", `{"limit": 3}`); len(all) != 8 {
		t.Errorf("the whole catalogue is %+v", all)
	}
	if got := c.Call("list_books", `{"fields": ["isbn"]}`); len(got.Problems) != 1 {
		t.Errorf("a field outside the view gives %s", got.Text)
	}
}

func TestModelIsToldWhatToMend(t *testing.T) {
	c := runtimetest.New(t, MCPService(open(t, "")))
	for _, call := range []struct{ tool, args, want string }{
		{"order_status", `{"order_id": "1041"}`, `such as "PT-1041"`},
		{"order_status", `{"order_id": "PT-9999"}`, "no order has that number"},
		{"search_books", `{"query": "home", "genre": "fictoin"}`, `did you mean "fiction"?`},
		{"place_order", `{"customer": "A", "lines": [{"sku": "BK-204", "quantity": -1}]}`, "lines[0].quantity: must be at least 1"},
		{"place_order", `{"customer": "A", "lines": [{"sku": "BK-204", "quantity": 1}, {"sku": "BK-204", "quantity": 2}]}`, "BK-204 is on two lines"},
		{"place_order", `{"customer": "A", "lines": [{"sku": "BK-206", "quantity": 1}]}`, "BK-206 has 0 in stock"},
	} {
		if got := c.Call(call.tool, call.args); !got.IsError || !strings.Contains(got.Text, call.want) {
			t.Errorf("%s %s: got %q, want an error with %q", call.tool, call.args, got.Text, call.want)
		}
	}
}

func TestDatabaseErrorsStayInTheLog(t *testing.T) {
	store := open(t, "")
	store.Close()
	got := runtimetest.New(t, MCPService(store)).Call("order_status", `{"order_id": "PT-1041"}`)
	if !strings.Contains(strings.ToLower(got.Text), "internal error") || strings.Contains(got.Text, "sql") {
		t.Errorf("got %q, want only an internal error", got.Text)
	}
}

func TestCancellingAsksWhy(t *testing.T) {
	store := open(t, "")
	c := runtimetest.New(t, MCPService(store))
	declined := c.Call("cancel_order", `{"order_id": "PT-1042"}`)
	if !declined.IsError || !slices.Equal(declined.Questions, []string{"Why are you cancelling PT-1042?"}) {
		t.Errorf("got %+v, want a question and no cancellation", declined)
	}
	wantStock(t, store, "BK-205", 9)

	order := runtimetest.Call[Order](c.Answering("why", Reason{"Too slow."}), "cancel_order", `{"order_id": "PT-1042"}`)
	var reason string
	err := store.db.QueryRow(`SELECT reason FROM orders WHERE id = 'PT-1042'`).Scan(&reason)
	if err != nil || order.Status != Cancelled || reason != "Too slow." {
		t.Errorf("got %s for the reason %q, %v", order.Status, reason, err)
	}
}

func TestResources(t *testing.T) {
	c := runtimetest.New(t, MCPService(open(t, "")))
	for uri, want := range map[string]string{
		"policies://returns":    "within 30 days",
		"books://9780000002044": `"title":"Pride and Prejudice"`,
		"books://9780000000002": "Resource not found",
		"books://BK-204":        `such as "9780000002044"`,
	} {
		if got := c.Read(uri); !strings.Contains(got.Text, want) {
			t.Errorf("%s: got %q, want %q in it", uri, got.Text, want)
		}
	}
}

func TestRecommend(t *testing.T) {
	c := runtimetest.New(t, MCPService(open(t, "")))
	isbns := c.Complete("recommend", "isbn", "978000000204", nil)
	if !slices.Equal(isbns, []string{"9780000002044"}) {
		t.Fatalf("got completions %q", isbns)
	}
	got := c.Prompt("recommend", map[string]string{"isbn": isbns[0], "count": "2"})
	if !strings.Contains(got.Text, `"Pride and Prejudice" by Jane Austen`) || !strings.Contains(got.Text, "up to 2") {
		t.Errorf("got %q", got.Text)
	}
}
