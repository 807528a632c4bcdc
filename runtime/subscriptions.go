package runtime

import (
	"context"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/uritemplate"
)

// ResourceChanged tells the clients that subscribed to uri to read it again.
// From within a call, the function [ResourceChanged] does the same.
func (s *Server) ResourceChanged(uri string) { announce(s.sdk, uri) }

// ResourceChanged is [Server.ResourceChanged] on the server whose call ctx
// belongs to. Outside a call it does nothing.
func ResourceChanged(ctx context.Context, uri string) {
	if k := callFrom(ctx); k != nil {
		announce(k.client.server(), uri)
	}
}

// announce waits only briefly, so that a subscriber that has stopped reading
// does not hold up the caller. For the others the notice precedes the reply.
func announce(server *mcp.Server, uri string) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		// The SDK compares URIs as text, and many clients encode one before they subscribe.
		for _, uri := range slices.Compact([]string{uri, uritemplate.Normalize(uri)}) {
			_ = server.ResourceUpdated(context.Background(), &mcp.ResourceUpdatedNotificationParams{URI: uri}) // always nil
		}
	}()
	select {
	case <-sent:
	case <-time.After(100 * time.Millisecond):
	}
}

const (
	methodListen = "subscriptions/listen"
	// maxSubscriptions bounds what the SDK keeps for one connection or session.
	maxSubscriptions = 1000
	// subscriptionSize is about the memory that one takes besides its URI.
	subscriptionSize = 512
)

// onlyWatches reports a subscription for which the resource is not read. Only its
// function knows whose a resource is, so for a caller with a token it is read once.
// With [Service.AddTo] on the SDK's HTTP+SSE handler, only the context shows that there is a token.
func (k *call) onlyWatches() bool {
	return k.method == methodSubscribe && k.from.Token == nil && auth.TokenInfoFromContext(&k.ctx) == nil
}

func needsSession(context.Context) *reply {
	return refused(OutcomeFailed, wire.Errorf(jsonrpc.CodeInvalidRequest, "subscribing needs a session, or protocol revision %s", transport.Stateless))
}

var errAsksFirst = wire.Errorf(jsonrpc.CodeInvalidRequest, "a resource that asks before it is read cannot be subscribed to")

// filterSubscriptions drops from a listen the URIs that the caller may not watch.
// The acknowledgement then says which are honoured, whereas the SDK would refuse them all.
func (s *Server) filterSubscriptions(ctx context.Context, listen *request) {
	wanted := listen.sdkRequest.GetParams().(*mcp.SubscriptionsListenParams).Notifications
	if wanted == nil {
		return
	}
	uris := wanted.ResourceSubscriptions
	wanted.ResourceSubscriptions = slices.DeleteFunc(uris[:min(len(uris), maxSubscriptions+1)], func(uri string) bool {
		req := s.subscription(listen, uri)
		s.chooseHandler(ctx, req, nil)
		return s.await(ctx, req).outcome != OutcomeOK
	})
}

// subscription returns the request that one URI of a listen stands for.
func (c *core) subscription(listen *request, uri string) *request {
	return &request{
		method: methodSubscribe, id: listen.id, revision: listen.revision, isNewer: true, from: listen.from, client: listen.client,
		kind: KindResource, name: uri, entry: c.registry.Load().findResource(uri),
		source: listen.source, sdkRequest: listen.sdkRequest, memory: listen.memory,
	}
}

// countSubscription is called by the SDK before it makes a subscription.
func countSubscription(ctx context.Context, req *mcp.SubscribeRequest) error {
	c, uri := sdkConnFrom(ctx), req.Params.URI
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.subscribed[uri]:
		return nil
	case len(c.subscribed) >= maxSubscriptions:
		return wire.Errorf(jsonrpc.CodeInvalidRequest, "a client may subscribe to at most %d resources", maxSubscriptions)
	case !c.conn.Keep(subscriptionSize + len(uri)):
		return transport.ErrBusy
	case c.subscribed == nil:
		c.subscribed = map[string]bool{}
	}
	c.subscribed[uri] = true
	return nil
}

// forgetSubscription is called by the SDK before it ends a subscription.
func forgetSubscription(ctx context.Context, req *mcp.UnsubscribeRequest) error {
	if c, uri := sdkConnFrom(ctx), req.Params.URI; c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.subscribed[uri] {
			delete(c.subscribed, uri)
			c.conn.Forget(subscriptionSize + len(uri))
		}
	}
	return nil
}

// dropSubscriptions unsubscribes a client that has left, since the SDK would keep its URIs for ever.
func (s *Server) dropSubscriptions(c *sdkConn) {
	c.mu.Lock()
	uris := c.subscribed
	c.subscribed = nil
	c.mu.Unlock()
	for uri := range uris {
		req := &mcp.UnsubscribeRequest{Session: c.session, Params: &mcp.UnsubscribeParams{URI: uri}}
		_, _ = s.sdkHandler(context.Background(), "resources/unsubscribe", req) // only forgetSubscription could fail
	}
}
