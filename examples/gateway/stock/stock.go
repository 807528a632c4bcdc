// Package stock serves two methods of a gRPC service as tools.
package stock

import (
	"context"

	"google.golang.org/grpc"

	"github.com/mcpgen/mcpgen/examples/gateway/backend/stockpb"
)

//mcp:view sku name zone available
type _ = stockpb.Item

// Client names the methods of [stockpb.StockClient] that a model may call.
type Client interface {
	// ListItems lists what is in the warehouse.
	//
	//mcp:tool
	//mcp:hints readonly
	ListItems(ctx context.Context, in *stockpb.ListItemsRequest, opts ...grpc.CallOption) (*stockpb.ListItemsResponse, error)

	// ReserveItem sets some of an item aside for an order.
	//
	//mcp:tool
	//mcp:param sku required
	//mcp:param quantity default=1,minimum=1
	ReserveItem(ctx context.Context, in *stockpb.ReserveItemRequest, opts ...grpc.CallOption) (*stockpb.Item, error)
}
