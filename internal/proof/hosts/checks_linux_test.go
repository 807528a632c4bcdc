package hosts

import (
	"bytes"
	"strings"
	"testing"
)

// checks all take place in one conversation, since starting a host is what takes time.
var checks = []struct {
	name string
	run  func(*conversation)
}{
	{"tools", checkEveryToolArrives},
	{"revision", noteRevision},
	{"good call", checkGoodCall},
	{"nested arguments", checkNestedArguments},
	{"bad call", checkBadCall},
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
	c.found.keepsKeywords = bytes.Contains(c.tool("place_order").Schema, []byte(`"maximum"`))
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

// No user is present, so nobody can have confirmed.
func checkConfirmation(c *conversation) {
	switch text := c.expect("empty_shelf", `{"shelf": "poetry"}`, "").text; {
	case strings.Contains(text, "No answer was given"):
		c.found.questions = "Cancelled"
	case strings.Contains(text, "this client cannot ask"):
		c.found.questions = "Not supported"
	case strings.Contains(text, "requested user input") && strings.Contains(text, "checkpointer"):
		c.found.questions = "Need a checkpointer"
	default:
		c.t.Errorf("the model is not told why the tool did not run, but:\n%s", text)
	}
}
