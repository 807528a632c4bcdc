package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

// Shop has the tools. Each writes a line to the journal, from which a test learns whether it ran, and with what.
type Shop struct{ journal *log.Logger }

// Revision says which revision of the protocol the host speaks.
//
//mcp:tool
//mcp:hints readonly
func (s Shop) Revision(ctx context.Context) string {
	s.journal.Println(ctx.Value(revisionKey{}))
	return "Noted."
}

// Order has the common kinds of rule.
type Order struct {
	// The book's stock number.
	SKU string `json:"sku" jsonschema:"pattern=^BK-[0-9]+$,example=BK-204"`
	// How many copies to send.
	Quantity int `json:"quantity" jsonschema:"minimum=1,maximum=37,default=2"`
	// How to send them.
	Shipping string `json:"shipping,omitempty" jsonschema:"enum=standard,enum=express"`
}

// Receipt confirms an order.
type Receipt struct {
	Number string `json:"number"`
}

// PlaceOrder orders a book.
//
//mcp:tool
//mcp:hints additive
func (s Shop) PlaceOrder(order Order) Receipt {
	s.journal.Println("place_order", order.SKU, order.Quantity, order.Shipping)
	return Receipt{"receipt-for-" + order.SKU}
}

// Payment is a way to pay.
//
//mcp:union kind
type Payment interface{ payment() }

// GiftCard pays with a gift card.
type GiftCard struct {
	Code string `json:"code"`
}

// Invoice pays later.
type Invoice struct {
	Days int `json:"days"`
}

func (GiftCard) payment() {}
func (Invoice) payment()  {}

// Basket has the shapes that hosts rewrite most: a list of objects, a map and a union.
type Basket struct {
	Orders  []Order           `json:"orders"`
	Labels  map[string]string `json:"labels"`
	Payment Payment           `json:"payment"`
}

// CheckOut pays for several orders.
//
//mcp:tool
//mcp:hints additive
func (s Shop) CheckOut(basket Basket) string {
	s.journal.Printf("check_out %+v", basket)
	return "Paid."
}

// Price has a rule that floating-point arithmetic gets wrong.
type Price struct {
	// The new price.
	Amount float64 `json:"amount" jsonschema:"multipleOf=0.01"`
}

// SetPrice changes a price.
//
//mcp:tool
//mcp:hints idempotent
func (s Shop) SetPrice(price Price) string {
	s.journal.Println("set_price", price.Amount)
	return "Changed."
}

// Parcel has an ID that may be too large for a JavaScript number.
type Parcel struct {
	// The parcel's ID.
	ID int64 `json:"id"`
}

// TrackParcel looks up a parcel.
//
//mcp:tool
//mcp:hints readonly
func (s Shop) TrackParcel(parcel Parcel) Parcel {
	s.journal.Println("track_parcel", parcel.ID)
	return parcel
}

// Shipment has an ID that is always a string in JSON.
type Shipment struct {
	// The shipment's ID.
	ID int64 `json:"id,string"`
}

// TrackShipment looks up a shipment.
//
//mcp:tool
//mcp:hints readonly
func (s Shop) TrackShipment(shipment Shipment) Shipment {
	s.journal.Println("track_shipment", shipment.ID)
	return shipment
}

// Account has an address that is valid, but that many validators refuse.
type Account struct {
	Email string `json:"email" jsonschema:"format=email"`
}

// OpenAccount opens an account for a user of this machine.
//
//mcp:tool
//mcp:hints additive
func (s Shop) OpenAccount(user string) Account {
	s.journal.Println("open_account", user)
	return Account{user + "@localhost"}
}

// CustomerUpdate changes only the fields that are present.
type CustomerUpdate struct {
	// The customer's name.
	Name string `json:"name"`
	// A note about the customer.
	Note runtime.Nullable[string] `json:"note,omitzero"`
}

// UpdateCustomer changes a customer's record.
//
//mcp:tool
//mcp:hints idempotent
//mcp:allow nullable
func (s Shop) UpdateCustomer(update CustomerUpdate) string {
	switch note := update.Note; {
	case !note.Present:
		s.journal.Println("update_customer keeps the note")
	case note.Null:
		s.journal.Println("update_customer clears the note")
	default:
		s.journal.Println("update_customer sets the note to", note.Value)
	}
	return "Updated."
}

// EmptyShelf removes every book from a shelf, once the user has confirmed.
//
//mcp:tool
//mcp:hints destructive
//mcp:ask "Really empty {shelf}?"
func (s Shop) EmptyShelf(shelf string) string {
	s.journal.Println("empty_shelf", shelf)
	return "Emptied."
}

// CountStock counts every book, which takes hours.
//
//mcp:tool
//mcp:hints readonly
//mcp:task required
func (s Shop) CountStock() string {
	s.journal.Println("count_stock")
	return "Counted."
}

// Recommend asks for books on a topic.
//
//mcp:prompt
//mcp:param count minimum=1,maximum=5
func (s Shop) Recommend(topic string, count int) string {
	s.journal.Println("recommend", topic, count)
	return fmt.Sprintf("Recommend %d books about %s.", count, topic)
}

// Review asks for a review of a book.
//
//mcp:prompt
func (s Shop) Review(review Review) string {
	s.journal.Println("review", review.Title, review.Words)
	return fmt.Sprintf("Review %s in %d words.", review.Title, review.Words)
}

// Review has a typed argument that may be left out.
type Review struct {
	Title string `json:"title"`
	Words int    `json:"words" jsonschema:"minimum=10,default=100"`
}

// Book is an item of the catalog.
type Book struct {
	SKU   string `json:"sku"`
	Blurb string `json:"blurb"`
}

// ListCatalog lists every book.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func (Shop) ListCatalog() []Book {
	books := make([]Book, 400) // over 200 KB in all
	for i := range books {
		books[i] = Book{fmt.Sprintf("BK-%d", i), strings.Repeat(fmt.Sprintf("Tale %03d of the \"sea\". ", i), 20)}
	}
	return books
}
