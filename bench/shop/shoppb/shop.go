// Package shoppb has the protobuf messages of the benchmark, and the functions that serve them.
package shoppb

//go:generate go run github.com/mcpgen/mcpgen/internal/proof/protobuf/protoc -plugin "go run google.golang.org/protobuf/cmd/protoc-gen-go" shop.proto

import (
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// PlaceOrder adds up an order.
func PlaceOrder(in *Order) *Receipt {
	receipt := &Receipt{OrderId: in.GetOrderId()}
	for _, line := range in.GetLines() {
		receipt.Total += int64(line.GetQuantity()) * line.GetUnitPrice()
	}
	return receipt
}

// ListStock makes up an order of as many lines as are asked for.
func ListStock(in *ListStockRequest) *Order {
	order := &Order{OrderId: "PT-1041", Shipping: Order_EXPRESS}
	for i := range int64(in.GetLimit()) {
		order.Lines = append(order.Lines, &Line{
			Sku: "BK-" + strconv.FormatInt(i, 10), Quantity: 3, UnitPrice: 2000 + i,
			AddTime: &timestamppb.Timestamp{Seconds: 1_800_000_000 + i}, Extra: &Line_Note{Note: "Please wrap it as a gift."},
		})
	}
	return order
}
