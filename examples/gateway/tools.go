package main

import (
	"github.com/mcpgen/mcpgen/examples/gateway/backend"
	"github.com/mcpgen/mcpgen/examples/gateway/backend/stockpb"
	"github.com/mcpgen/mcpgen/examples/gateway/shipping"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/rest"
)

// Checks and reserves a warehouse's stock, and sends and tracks its parcels.
//
//mcp:server warehouse
//mcp:include ./stock
//mcp:include ./shipping
type _ struct{}

// newService returns the tools of both services.
func newService(services backend.Services) (*runtime.Service, error) {
	parcels, err := shipping.New(rest.Config{BaseURL: services.ShippingURL}, shipping.Credentials{Token: rest.Secret(services.Token)})
	if err != nil {
		return nil, err
	}
	return MCPService(stockpb.NewStockClient(services.Stock), parcels), nil
}
