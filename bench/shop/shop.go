// Package shop is the work that every contestant does. It imports no MCP
// library, so that each server links only its own.
package shop

import "strconv"

// Lookup names an order.
type Lookup struct {
	OrderID string `json:"order_id" jsonschema:"pattern=^PT-[0-9]+$"`
}

// Status says where an order is.
type Status struct {
	OrderID string `json:"order_id"`
	Carrier string `json:"carrier"`
	Days    int    `json:"days"`
}

// OrderStatus takes one field and returns three.
func OrderStatus(in Lookup) Status { return Status{in.OrderID, "Royal Mail", 2} }

// Shipping is how fast an order travels.
//
//mcp:enum
type Shipping string

// The ways to ship.
const (
	Standard Shipping = "standard"
	Express  Shipping = "express"
)

// Order is a list of rows.
type Order struct {
	Customer string   `json:"customer" jsonschema:"minLength=1,maxLength=200"`
	Shipping Shipping `json:"shipping"`
	Lines    []Line   `json:"lines" jsonschema:"minItems=1,maxItems=10000"`
}

// Line is one row of an order.
type Line struct {
	SKU      string `json:"sku" jsonschema:"pattern=^BK-[0-9]+$"`
	Quantity int    `json:"quantity" jsonschema:"minimum=1,maximum=100"`
	Price    int    `json:"price" jsonschema:"minimum=0,maximum=1000000"`
	Note     string `json:"note,omitempty" jsonschema:"maxLength=200"`
}

// Tally is a small result that depends on all of the arguments.
type Tally struct {
	Count int `json:"count"`
	Total int `json:"total"`
}

// PlaceOrder takes many rows.
func PlaceOrder(in Order) Tally {
	tally := Tally{Count: len(in.Lines)}
	for _, line := range in.Lines {
		tally.Total += line.Quantity*line.Price + len(line.Note)
	}
	return tally
}

// Page says how many rows to return.
type Page struct {
	Limit int `json:"limit" jsonschema:"minimum=1,maximum=10000"`
}

// Listing is a large result.
type Listing struct {
	Lines []Line `json:"lines"`
}

var stock = func() []Line {
	lines := make([]Line, 10_000)
	for i := range lines {
		lines[i] = Line{"BK-" + strconv.Itoa(200+i), 1 + i%5, 1990 + 10*i, "Please wrap it as a gift."}
	}
	return lines
}()

// ListStock returns many rows.
func ListStock(in Page) Listing { return Listing{stock[:in.Limit]} }

// NumberedLine returns row i of a list that has no end.
func NumberedLine(i int) Line {
	line := stock[i%len(stock)]
	line.Price = i
	return line
}

// Policy is the text of a resource.
const Policy = "Unread books may be returned within thirty days."

// Recommend is the text of a prompt.
func Recommend(topic string) string { return "Recommend three books on " + topic + "." }
