// Package backend stands for two services that you already run: Stock on gRPC, and
// Shipping on REST. Neither knows about MCP, and both keep their data in memory.
package backend

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/mcpgen/mcpgen/examples/gateway/backend/stockpb"
)

// Services says how to reach the running services.
type Services struct {
	Stock       *grpc.ClientConn // it sends Token with each call
	ShippingURL string
	Token       string // both services need it as a bearer token
}

// Start serves both on loopback until ctx ends.
func Start(ctx context.Context) (Services, error) {
	var config net.ListenConfig
	stockListener, err := config.Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return Services{}, err
	}
	shippingListener, err := config.Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		stockListener.Close()
		return Services{}, err
	}
	s := Services{ShippingURL: "http://" + shippingListener.Addr().String(), Token: rand.Text()}

	stock := grpc.NewServer(grpc.UnaryInterceptor(s.checkToken))
	stockpb.RegisterStockServer(stock, newStock())
	shipping := &http.Server{Handler: s.requireToken(newShipping()), ReadHeaderTimeout: 10 * time.Second}
	go stock.Serve(stockListener)       //nolint:errcheck // if it stops early, calls fail and say so
	go shipping.Serve(shippingListener) //nolint:errcheck // likewise
	context.AfterFunc(ctx, func() {
		stock.Stop()
		shipping.Close()
	})

	s.Stock, err = grpc.NewClient(stockListener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUnaryInterceptor(s.addToken))
	if err == nil {
		context.AfterFunc(ctx, func() { s.Stock.Close() })
	}
	return s, err
}

func (s Services) accepts(authorization string) bool {
	return subtle.ConstantTimeCompare([]byte(authorization), []byte("Bearer "+s.Token)) == 1
}
