package hosts

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// checks all take place in one conversation, since starting a host is what takes time.
var checks = []struct {
	name string
	run  func(*conversation)
}{
	{"tools", checkEveryToolArrives},
	{"rules", checkRulesAreReadable},
	{"revision", noteRevision},
	{"good call", checkGoodCall},
	{"nested arguments", checkNestedArguments},
	{"bad call", checkBadCall},
	{"price", checkPrice},
	{"large ID", checkLargeID},
	{"unusual result", checkUnusualResult},
	{"nullable", checkNullable},
	{"pages", checkPages},
	{"task", checkTask},
	{"confirmation", checkConfirmation},
}

func TestHosts(t *testing.T) {
	needHosts(t)
	for _, h := range allHosts {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			found := map[string]findings{}
			for _, transport := range []string{"stdio", "http"} {
				t.Run(transport, func(t *testing.T) {
					c := newConversation(t, h)
					c.useShop(transport)
					c.start()
					ran := 0
					for _, check := range checks {
						t.Run(check.name, func(subtest *testing.T) {
							c.t = subtest
							check.run(c)
							ran++
						})
					}
					c.t = t
					c.finish()
					if ran == len(checks) { // -run may have left some out
						found[transport] = c.found
					}
				})
			}
			if len(found) == 2 && !t.Failed() {
				checkManualRow(t, h, found["stdio"], found["http"])
			}
		})
	}
}

func checkEveryToolArrives(c *conversation) {
	for _, name := range c.shopTools() {
		if tool := c.tool(name); tool.Description == "" || len(tool.Schema) == 0 {
			c.t.Errorf("%s arrives without its description or its schema: %+v", name, tool)
		}
	}
}

func checkRulesAreReadable(c *conversation) {
	schema := c.tool("place_order").Schema
	for _, rule := range []string{"1 to 37", "default 2", "matches ^BK-[0-9]+$", `"express"`} {
		if !bytes.Contains(schema, []byte(rule)) {
			c.t.Errorf("the model cannot read %q in %s", rule, schema)
		}
	}
	c.found.keepsKeywords = bytes.Contains(schema, []byte(`"maximum"`))
}

func noteRevision(c *conversation) {
	c.found.revision = c.call("revision", `{}`).ran
}

func checkGoodCall(c *conversation) {
	const receipt = "receipt-for-BK-204"
	c.expect("place_order", `{"sku": "BK-204", "shipping": "express"}`, "place_order BK-204 2 express", receipt)
	// The server sends a result both as text and as structured content.
	if n := bytes.Count(c.turn.Body, []byte(receipt)); n != 1 {
		c.t.Errorf("the model is sent the result %d times", n)
	}
}

func checkNestedArguments(c *conversation) {
	c.expect("check_out",
		`{"orders": [{"sku": "BK-1", "quantity": 3}], "labels": {"gift": "yes"}, "payment": {"kind": "invoice", "days": 30}}`,
		"check_out {Orders:[{SKU:BK-1 Quantity:3 Shipping:}] Labels:map[gift:yes] Payment:{Days:30}}", "Paid.")
}

const badOrder = `{"sku": "BK-204", "quantity": 99}`

func checkBadCall(c *conversation) {
	if got := c.expect("place_order", badOrder, ""); kindOfMessage(got.text) != c.host.badCall {
		c.t.Errorf("the model should get %q, but is told:\n%s", c.host.badCall, got.text)
	}
}

// kindOfMessage classifies the answer to badOrder.
func kindOfMessage(text string) message {
	switch text = strings.ReplaceAll(text, `"quantity":99`, ""); { // repeating the call names no argument
	case strings.Contains(text, "quantity: must be at most 37; got 99"):
		return ourMessage
	case strings.Contains(text, "quantity") && strings.Contains(text, "37"):
		return hostsMessage
	case strings.Contains(text, "did not match expected schema"):
		return vagueMessage
	}
	return ""
}

// In floating point, 19.99 is not a multiple of 0.01.
func checkPrice(c *conversation) {
	c.expect("set_price", `{"amount": 19.99}`, "set_price 19.99", "Changed.")
	c.expect("set_price", `{"amount": 19.999}`, "", "amount: must be a multiple of 0.01")
}

// A float64 holds this ID as 9007199254740992.
func checkLargeID(c *conversation) {
	const id = "9007199254740993"
	got := c.call("track_parcel", `{"id": `+id+`}`)
	c.found.largeID = "Exact"
	if got.ran == "" && strings.Contains(got.text, "must be sent in quotes") {
		got = c.call("track_parcel", `{"id": "`+id+`"}`)
		c.found.largeID = "Exact, once quoted"
	}
	switch {
	case got.ran == "" && c.host.badCall != ourMessage: // it validates first, and the schema says integer
		c.found.largeID = "Refused"
	case got.ran != "track_parcel "+id || !strings.Contains(got.text, id):
		c.t.Errorf("the journal has %q, and the model is told:\n%s", got.ran, got.text)
	}
	c.expect("track_shipment", `{"id": "`+id+`"}`, "track_shipment "+id, id)
}

// A host that checks format=email would report this write as failed.
func checkUnusualResult(c *conversation) {
	got := c.expect("open_account", `{"user": "root"}`, "open_account root")
	var account struct{ Email string }
	if c.decodeResult(got.text, &account); account.Email != "root@localhost" {
		c.t.Errorf("the model is told:\n%s", got.text)
	}
}

func checkNullable(c *conversation) {
	c.expect("update_customer", `{"name": "Ada"}`, "update_customer keeps the note")
	c.expect("update_customer", `{"name": "Ada", "note": null}`, "update_customer clears the note")
}

// Hosts cut a result of this size, or give the model only the path of a file.
func checkPages(c *conversation) {
	readCatalog(c, func(arguments string) outcome { return c.call("list_catalog", arguments) })
}

func readCatalog(c *conversation, list func(arguments string) outcome) {
	books, size := 0, 0
	for arguments := `{"limit": 400}`; ; {
		var page struct {
			Items []struct{ SKU, Blurb string }
			Next  string `json:"next_cursor"`
		}
		size += c.decodeResult(list(arguments).text, &page)
		for _, book := range page.Items {
			if book.SKU != fmt.Sprintf("BK-%d", books) || book.Blurb != strings.Repeat(fmt.Sprintf(`Tale %03d of the "sea". `, books), 20) {
				c.t.Fatalf("book %d arrives as %+v", books, book)
			}
			books++
		}
		if page.Next == "" || len(page.Items) == 0 {
			break
		}
		arguments = fmt.Sprintf(`{"limit": 400, "cursor": %q}`, page.Next)
	}
	if books != 400 || size < 200_000 {
		c.t.Errorf("the model is sent %d books in %d bytes, want 400 in over 200 KB", books, size)
	}
}

// None of the hosts has the tasks extension.
func checkTask(c *conversation) {
	text := c.expect("count_stock", `{}`, "").text
	hidesErrors := c.host.name == openAIAgents.name // it replaces each JSON-RPC error with "Please try again"
	if strings.Contains(text, "io.modelcontextprotocol/tasks") == hidesErrors {
		c.t.Errorf("the manual says otherwise, but the model is told:\n%s", text)
	}
}

// No user is present, so nobody can have confirmed. Codex would accept a form without fields by itself.
func checkConfirmation(c *conversation) {
	switch text := c.expect("empty_shelf", `{"shelf": "poetry"}`, "").text; {
	case strings.Contains(text, "No answer was given"):
		c.found.questions = "Cancelled"
	case strings.Contains(text, "The user declined"):
		c.found.questions = "Declined"
	case strings.Contains(text, "this client cannot ask"):
		c.found.questions = "Not supported"
	case strings.Contains(text, "requested user input") && strings.Contains(text, "checkpointer"):
		c.found.questions = "Need a checkpointer"
	default:
		c.t.Errorf("the model is not told why the tool did not run, but:\n%s", text)
	}
}
