package backend

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/mcpgen/mcpgen/examples/gateway/backend/stockpb"
)

// addToken is the client's interceptor.
func (s Services) addToken(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, next grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	return next(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+s.Token), method, req, reply, conn, opts...)
}

// checkToken is the service's only access check. It runs for calls that arrive over gRPC, and for no others.
func (s Services) checkToken(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if !slices.ContainsFunc(metadata.ValueFromIncomingContext(ctx, "authorization"), s.accepts) {
		return nil, status.Error(codes.Unauthenticated, "the token is wrong")
	}
	return next(ctx, req)
}

type stock struct {
	stockpb.UnimplementedStockServer

	mu    sync.Mutex
	items []*stockpb.Item
}

func newStock() *stock {
	return &stock{items: []*stockpb.Item{
		{Sku: "TEA-1", Name: "Assam tea", Zone: stockpb.Zone_AMBIENT, Available: 40, CostCents: 310},
		{Sku: "CHS-2", Name: "Goat's cheese", Zone: stockpb.Zone_CHILLED, Available: 3, CostCents: 540},
	}}
}

func (s *stock) ListItems(_ context.Context, req *stockpb.ListItemsRequest) (*stockpb.ListItemsResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	resp := &stockpb.ListItemsResponse{}
	for _, item := range s.items {
		if req.GetZone() == stockpb.Zone_ZONE_UNSPECIFIED || req.GetZone() == item.GetZone() {
			resp.Items = append(resp.Items, proto.CloneOf(item))
		}
	}
	return resp, nil
}

func (s *stock) ReserveItem(_ context.Context, req *stockpb.ReserveItemRequest) (*stockpb.Item, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	item, err := s.find(req.GetSku())
	switch {
	case err != nil:
		return nil, err
	case req.GetQuantity() < 1:
		return nil, status.Error(codes.InvalidArgument, "the quantity must be at least 1")
	case req.GetQuantity() > item.GetAvailable():
		return nil, status.Errorf(codes.FailedPrecondition, "only %d are available", item.GetAvailable())
	}
	item.Available -= req.GetQuantity()
	item.LastReserved = timestamppb.Now()
	return proto.CloneOf(item), nil
}

func (s *stock) DeleteItem(_ context.Context, req *stockpb.DeleteItemRequest) (*stockpb.Item, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	item, err := s.find(req.GetSku())
	s.items = slices.DeleteFunc(s.items, func(other *stockpb.Item) bool { return other == item })
	return item, err
}

func (s *stock) find(sku string) (*stockpb.Item, error) {
	for _, item := range s.items {
		if item.GetSku() == sku {
			return item, nil
		}
	}
	return nil, status.Errorf(codes.NotFound, "there is no item %q", sku)
}
