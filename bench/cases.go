package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/mcpgen/mcpgen/bench/shop"
)

// call is a request, and how to tell a right reply.
type call struct {
	name           string
	method, target string
	params         string // the members, without braces
	check          func(result) error

	// How many times less than the cheaper peer it should cost: usually, and over
	// HTTP in 2026-07-28, where the peers have no session to help them.
	goal, statelessGoal float64

	mcpgenOnly bool
	via        transport
}

// result has the members of every result that is checked.
type result struct {
	IsError           bool
	StructuredContent json.RawMessage
	Content, Contents []struct{ Text string }
	Messages          []struct{ Content struct{ Text string } }
	Tools             []struct{ InputSchema json.RawMessage }
}

func (c call) verify(reply []byte) error {
	var message struct{ Result *result }
	err := json.Unmarshal(reply, &message)
	switch {
	case err != nil:
	case message.Result == nil:
		err = errors.New("no result")
	default:
		err = c.check(*message.Result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w in %.400s", c.name, err, reply)
	}
	return nil
}

func expect(ok bool, what string) error {
	if !ok {
		return errors.New("expected " + what)
	}
	return nil
}

func toolCall(name, tool, arguments string, check func(result) error) call {
	return call{name: name, method: "tools/call", target: tool, params: fmt.Sprintf(`"name":%q,"arguments":%s`, tool, arguments), check: check, via: stdio}
}

// valid is a call that must return what f does, as structured content and as text.
func valid[In, Out any](name, tool string, f func(In) Out, arguments string) call {
	var in In
	if err := json.Unmarshal([]byte(arguments), &in); err != nil {
		panic(err)
	}
	want := f(in)
	same := func(data []byte) bool {
		var got Out
		return json.Unmarshal(data, &got) == nil && reflect.DeepEqual(got, want)
	}
	return toolCall(name, tool, arguments, func(r result) error {
		return expect(!r.IsError && same(r.StructuredContent) && len(r.Content) == 1 && same([]byte(r.Content[0].Text)), "the function's result")
	})
}

func refused(name, tool, arguments string) call {
	return toolCall(name, tool, arguments, func(r result) error { return expect(r.IsError, "a refusal") })
}

// repeat joins n items, each with its number in place of every #.
func repeat(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(200+i))
	}
	return strings.Join(items, ",")
}

const (
	plainRow   = `{"sku":"BK-#","quantity":3,"price":#0,"note":"Please wrap it as a gift."}`
	escapedRow = `{"sku":"BK-#","quantity":3,"price":#0,"note":"\"Für Zoë\"\n\t贈り物です 🎁 caf\u00e9 C:\\gifts"}`
)

func order(lines string) string {
	return `{"customer":"desk@library.example","shipping":"express","lines":[` + lines + `]}`
}

func smallCall() call {
	return valid("One field in, three out", "order_status", shop.OrderStatus, `{"order_id":"PT-1041"}`)
}

func rowsIn(name string, n int, row string) call {
	return valid(name, "place_order", shop.PlaceOrder, order(repeat(n, row)))
}

func rowsOut(name string, n int) call {
	return valid(name, "list_stock", shop.ListStock, fmt.Sprintf(`{"limit":%d}`, n))
}

func list(tools int) call {
	return call{name: fmt.Sprintf("A list of %d tools", tools), method: "tools/list", via: stdio, check: func(r result) error {
		return expect(len(r.Tools) == tools && len(r.Tools[0].InputSchema) > 0, "every tool")
	}}
}

func (c call) aiming(goal, statelessGoal float64) call {
	c.goal, c.statelessGoal = goal, statelessGoal
	return c
}

func (c call) over(via transport) call {
	c.via, c.mcpgenOnly = via, via == webSocket
	return c
}

// common are the calls that have targets, and that the floor serves.
func common() []call {
	return []call{
		smallCall().aiming(2.5, 3),
		rowsIn("20 rows in", 20, plainRow).aiming(6, 6),
		rowsIn("20 rows of escaped text", 20, escapedRow).aiming(6, 6),
		rowsIn("1,000 rows in", 1000, plainRow).aiming(12, 12),
		rowsOut("200 rows out", 200).aiming(4, 4),
	}
}

// others are calls of other shapes, most of them also at ten times the size.
func others() (calls []call) {
	var sheet []string
	for _, letter := range "ABCDEFGHIJ" {
		sheet = append(sheet, strings.ReplaceAll(`"?1":#,"?2":7,"?3":"cell #","?4":"text"`, "?", string(letter)))
	}
	const sentence = `Sixty-four bytes of a long text, which has a line break in it.\n`
	for _, shape := range []func(scale int) call{
		func(n int) call {
			return valid(fmt.Sprintf("A string of %d KiB, in and out", 1024*n/10), "echo", shop.Echo, `{"text":"`+strings.Repeat(sentence, 16384*n/10)+`"}`)
		},
		func(n int) call {
			return valid(fmt.Sprintf("%d objects of 40 fields", 2*n), "add_sheets", shop.AddSheets, `{"sheets":[`+repeat(2*n, "{"+strings.Join(sheet, ",")+"}")+`]}`)
		},
		func(n int) call {
			chain := strings.Repeat(`{"weight":3,"next":`, 9*n-1) + `{"weight":1}` + strings.Repeat("}", 9*n-1)
			return valid(fmt.Sprintf("An object %d levels deep", 9*n), "weigh", shop.Weigh, `{"top":`+chain+`}`)
		},
		func(n int) call {
			return valid(fmt.Sprintf("A map of %d numbers, in and out", 50*n), "set_prices", shop.SetPrices, `{"prices":{`+repeat(50*n, `"BK-#":#.25`)+`}}`)
		},
		func(n int) call {
			pair := `{"kind":"card","amount":#,"last4":"4242"},{"amount":#,"code":"GIFT-#","kind":"voucher"}`
			return valid(fmt.Sprintf("%d unions", 20*n), "pay", shop.PayFlat, `{"payments":[`+repeat(10*n, pair)+`]}`)
		},
		func(n int) call {
			member := `{"id":"123e4567-e89b-42d3-a456-426614174#","email":"reader#@library.example","joined":"2027-01-02T15:04:05Z","slug":"avid-reader-#"}`
			return valid(fmt.Sprintf("%d rows of formats and patterns", 20*n), "enrol", shop.Enrol, `{"members":[`+repeat(20*n, member)+`]}`)
		},
		func(n int) call {
			c := rowsIn(fmt.Sprintf("%d rows that need repair", 20*n), 20*n, plainRow)
			c.params, c.mcpgenOnly = strings.ReplaceAll(c.params, `"quantity":3`, `"quantity":"3"`), true
			return c
		},
		func(n int) call {
			return refused(fmt.Sprintf("%d rows, the last refused", 20*n), "place_order", order(repeat(20*n-1, plainRow)+`,{"sku":"BK-1","quantity":0,"price":1}`))
		},
		func(n int) call {
			return refused(fmt.Sprintf("%d rows, each with a misspelt key", 20*n), "place_order", order(repeat(20*n, strings.Replace(plainRow, "quantity", "quantty", 1)))).aiming(2.5, 0)
		},
	} {
		calls = append(calls, shape(1), shape(10))
	}
	return append(calls,
		rowsIn("10,000 rows in", 10_000, plainRow),
		rowsOut("2,000 rows out", 2000),
		list(9),
		call{name: "A resource", goal: 2.5, method: "resources/read", target: "shop://policy", params: `"uri":"shop://policy"`, via: stdio, check: func(r result) error {
			return expect(len(r.Contents) == 1 && r.Contents[0].Text == shop.Policy, "the policy")
		}},
		call{name: "A prompt", goal: 2.5, method: "prompts/get", target: "recommend", params: `"name":"recommend","arguments":{"topic":"bees"}`, via: stdio, check: func(r result) error {
			return expect(len(r.Messages) == 1 && r.Messages[0].Content.Text == shop.Recommend("bees"), "the prompt")
		}},
		smallCall().over(httpWithToken),
		smallCall().over(webSocket),
		rowsIn("20 rows in", 20, plainRow).over(webSocket),
	)
}

// violations each break one rule. A library is measured only if it refuses them all.
func violations() (calls []call) {
	for _, change := range [][2]string{
		{`"BK-200"`, `"200"`}, {`"quantity":3`, `"quantity":101`}, {`"quantity":3`, `"quantity":1.5`}, {`"quantity":3,`, ``},
		{`"express"`, `"pigeon"`}, {`"desk@library.example"`, `""`}, {`"note"`, `"colour"`},
	} {
		arguments := strings.Replace(order(repeat(1, plainRow)), change[0], change[1], 1)
		calls = append(calls, refused(arguments, "place_order", arguments))
	}
	return calls
}
