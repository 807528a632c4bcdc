package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime"
)

// ErrNoSuchOrder may be shown to the model. Errors that are neither marked like
// this nor made by runtime.Errorf, such as the database's, go only to the log.
//
//mcp:error
var ErrNoSuchOrder = errors.New("no order has that number; ask the customer to check the receipt")

// OrderID is the number on the receipt.
//
//mcp:schema pattern=^PT-[0-9]{4,}$,example=PT-1041
type OrderID string

// Status is how far an order has come.
//
//mcp:enum
type Status string

// The statuses.
const (
	Placed    Status = "placed"  // Still in the shop, so it can be cancelled.
	Shipped   Status = "shipped" // With the carrier.
	Delivered Status = "delivered"
	Cancelled Status = "cancelled"
)

// Shipping is how fast an order travels.
//
//mcp:enum
type Shipping string

// The ways to ship.
const (
	Standard Shipping = "standard"
	Express  Shipping = "express"
)

// Order is an order as it stands now.
type Order struct {
	ID      OrderID `json:"order_id"`
	Status  Status  `json:"status"`
	Carrier string  `json:"carrier,omitempty"`
	// The day that a shipped order is due.
	Arrives  *runtime.Date `json:"arrives,omitempty"`
	Shipping Shipping      `json:"shipping"`
	Lines    []OrderLine   `json:"lines"`
	Total    Paise         `json:"total_paise"`
}

// OrderLine is one title in an order.
type OrderLine struct {
	SKU      SKU    `json:"sku"`
	Title    string `json:"title"`
	Quantity int    `json:"quantity"`
	// What one copy cost, in hundredths of a rupee.
	Price Paise `json:"price_paise"`
}

// NewOrder is what a customer asks for.
type NewOrder struct {
	// The customer's name or email address.
	Customer string    `json:"customer" jsonschema:"minLength=1,maxLength=200"`
	Lines    []NewLine `json:"lines" jsonschema:"minItems=1,maxItems=50"`
	Shipping Shipping  `json:"shipping" jsonschema:"default=standard"`
}

// NewLine is a book and the number of copies wanted.
type NewLine struct {
	SKU      SKU `json:"sku"`
	Quantity int `json:"quantity" jsonschema:"minimum=1,maximum=100"`
}

// Validate checks a rule that tags cannot express. It runs once the tags' rules have passed.
func (o NewOrder) Validate() error {
	seen := map[SKU]bool{}
	for _, line := range o.Lines {
		if seen[line.SKU] {
			return fmt.Errorf("%s is on two lines; give it one line with the whole quantity", line.SKU)
		}
		seen[line.SKU] = true
	}
	return nil
}

// Reason is the user's own answer, which the model never writes.
type Reason struct {
	// A few words for the shop.
	Text string `json:"reason" jsonschema:"minLength=1,maxLength=500"`
}

// OrderStatus reports where an order is and when it will arrive.
//
//mcp:tool
//mcp:hints readonly closedworld
func (s *Store) OrderStatus(ctx context.Context, orderID OrderID) (Order, error) {
	return readOrder(ctx, s.db, orderID)
}

// PlaceOrder orders books for a customer. If any book is short, nothing is ordered.
//
//mcp:tool
//mcp:hints additive closedworld
func (s *Store) PlaceOrder(ctx context.Context, in NewOrder) (Order, error) {
	var order Order
	err := s.transact(ctx, func(tx *sql.Tx) error {
		var id OrderID
		err := tx.QueryRowContext(ctx, `INSERT INTO orders (customer, shipping, status) VALUES (?, ?, ?) RETURNING id`,
			in.Customer, in.Shipping, Placed).Scan(&id)
		if err != nil {
			return err
		}
		for _, line := range in.Lines {
			if err := addLine(ctx, tx, id, line); err != nil {
				return err
			}
		}
		order, err = readOrder(ctx, tx, id)
		return err
	})
	return order, err
}

// addLine moves copies from the shelf to an order. The transaction holds the
// write lock, so the stock cannot change between the check and the update.
func addLine(ctx context.Context, tx *sql.Tx, id OrderID, line NewLine) error {
	var (
		stock int
		price Paise
	)
	err := tx.QueryRowContext(ctx, `SELECT stock, price_paise FROM books WHERE sku = ?`, line.SKU).Scan(&stock, &price)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return runtime.Errorf("no book has the SKU %s; search_books finds the right one", line.SKU)
	case err != nil:
		return err
	case stock < line.Quantity:
		return runtime.Errorf("%s has %d in stock, not the %d asked for; nothing was ordered", line.SKU, stock, line.Quantity)
	}
	if _, err := tx.ExecContext(ctx, `UPDATE books SET stock = stock - ? WHERE sku = ?`, line.Quantity, line.SKU); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO order_lines VALUES (?, ?, ?, ?)`, id, line.SKU, line.Quantity, price)
	return err
}

// CancelOrder cancels an order that has not been shipped, and puts its books
// back in stock. Cancelling it again changes nothing.
//
//mcp:tool
//mcp:hints destructive idempotent closedworld
//mcp:ask why "Why are you cancelling {order_id}?"
func (s *Store) CancelOrder(ctx context.Context, orderID OrderID, why Reason) (Order, error) {
	var order Order
	err := s.transact(ctx, func(tx *sql.Tx) (err error) {
		order, err = readOrder(ctx, tx, orderID)
		switch {
		case err != nil || order.Status == Cancelled:
			return err
		case order.Status != Placed:
			return runtime.Errorf("%s has been %s, so it is too late to cancel it", orderID, order.Status)
		}
		for _, line := range order.Lines {
			if _, err := tx.ExecContext(ctx, `UPDATE books SET stock = stock + ? WHERE sku = ?`, line.Quantity, line.SKU); err != nil {
				return err
			}
		}
		order.Status = Cancelled
		_, err = tx.ExecContext(ctx, `UPDATE orders SET status = ?, reason = ? WHERE id = ?`, order.Status, why.Text, orderID)
		return err
	})
	return order, err
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func readOrder(ctx context.Context, db querier, id OrderID) (Order, error) {
	rows, err := db.QueryContext(ctx, `
		SELECT o.status, o.carrier, o.arrives, o.shipping, l.sku, b.title, l.quantity, l.price_paise
		FROM orders o JOIN order_lines l ON l.order_id = o.id JOIN books b USING (sku)
		WHERE o.id = ? ORDER BY l.rowid`, id)
	if err != nil {
		return Order{}, err
	}
	defer rows.Close()
	o := Order{ID: id}
	for rows.Next() {
		var l OrderLine
		if err := rows.Scan(&o.Status, &o.Carrier, &o.Arrives, &o.Shipping, &l.SKU, &l.Title, &l.Quantity, &l.Price); err != nil {
			return Order{}, err
		}
		o.Lines = append(o.Lines, l)
		o.Total += l.Price * Paise(l.Quantity)
	}
	if err := rows.Err(); err != nil {
		return Order{}, err
	}
	if len(o.Lines) == 0 {
		return Order{}, ErrNoSuchOrder
	}
	return o, nil
}
