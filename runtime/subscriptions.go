package runtime

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// ResourceChanged tells the clients that subscribed to uri to read it again.
// From within a call, the function [ResourceChanged] does the same.
func (s *Server) ResourceChanged(uri string) { announce(s.sdk, uri) }

// ResourceChanged is [Server.ResourceChanged] on the server whose call ctx
// belongs to. Outside a call it does nothing.
func ResourceChanged(ctx context.Context, uri string) {
	if in := inputFrom(ctx); in != nil {
		in.client.resourceChanged(uri)
	}
}

// announce waits only briefly, so that a subscriber that has stopped reading
// does not hold up the caller. For the others the notice precedes the reply.
func announce(server *mcp.Server, uri string) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_ = server.ResourceUpdated(context.Background(), &mcp.ResourceUpdatedNotificationParams{URI: uri}) // always nil
	}()
	select {
	case <-sent:
	case <-time.After(100 * time.Millisecond):
	}
}

// maxSubscriptions bounds what the SDK keeps for one connection or session.
const maxSubscriptions = 1000

// subscriptions counts the resources that each session is subscribed to.
type subscriptions struct {
	mu   sync.Mutex
	uris map[*mcp.ServerSession]map[string]bool
}

func (s *Server) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	uri := req.Params.URI
	if door := transport.From(ctx); door != nil && door.Sessionless {
		return wire.Errorf(jsonrpc.CodeInvalidRequest, "subscribing needs a session, or protocol revision %s", transport.Stateless)
	}
	if ctx.Value(vettedKey{}) == nil {
		if err := s.mayWatch(ctx, s.registry.Load().findResource(uri), req); err != nil {
			return err
		}
	}
	return s.subscriptions.add(req.Session, uri)
}

// vettedKey marks the context of a listen whose URIs have all passed mayWatch.
type vettedKey struct{}

// vet drops the URIs that may not be watched. The acknowledgement says which are
// honoured, whereas the SDK would refuse them all.
func (s *Server) vet(ctx context.Context, r *registry, req *mcp.SubscriptionsListenRequest) context.Context {
	if wanted := req.Params.Notifications; wanted != nil && len(wanted.ResourceSubscriptions) > 0 {
		uris := wanted.ResourceSubscriptions
		wanted.ResourceSubscriptions = slices.DeleteFunc(uris[:min(len(uris), maxSubscriptions+1)], func(uri string) bool {
			e := r.findResource(uri)
			one := &mcp.SubscribeRequest{ID: req.ID, Session: req.Session, Extra: req.Extra, Params: &mcp.SubscribeParams{Meta: req.Params.Meta, URI: uri}}
			_, err := s.observeSDK(ctx, "resources/subscribe", one, e, func(ctx context.Context) (mcp.Result, error) { return nil, s.mayWatch(ctx, e, one) })
			return err != nil
		})
	}
	return context.WithValue(ctx, vettedKey{}, true)
}

// mayWatch says why the caller may not hear of changes to a resource. Only its
// function knows whose it is, so for a caller with a token it is read once.
func (s *Server) mayWatch(ctx context.Context, e *entry, req *mcp.SubscribeRequest) error {
	uri := req.Params.URI
	if e == nil {
		if !s.sdkTaken.Load() || len(uri) > maxURI {
			return notFound(uri, "")
		}
		return nil
	}
	in := newInput(ctx, &s.dispatcher, req)
	if in.from.Token == nil {
		_, err := e.uriArguments(uri)
		return cmp.Or(s.authorize(ctx, e, in), protocolError(err))
	}
	res, err := s.readResource(ctx, e, &mcp.ReadResourceRequest{
		ID: req.ID, Session: req.Session, Extra: req.Extra, Params: &mcp.ReadResourceParams{Meta: req.Params.Meta, URI: uri},
	})
	if err == nil && asks(res) {
		return wire.Errorf(jsonrpc.CodeInvalidRequest, "a resource that asks before it is read cannot be subscribed to")
	}
	return err
}

func (s *Server) unsubscribe(_ context.Context, req *mcp.UnsubscribeRequest) error {
	s.subscriptions.mu.Lock()
	defer s.subscriptions.mu.Unlock()
	delete(s.subscriptions.uris[req.Session], req.Params.URI)
	return nil
}

func (s *subscriptions) add(session *mcp.ServerSession, uri string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	uris := s.uris[session]
	if uris == nil {
		uris = map[string]bool{}
		s.uris[session] = uris
		go func() {
			_ = session.Wait() // however it ends
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.uris, session)
		}()
	}
	if len(uris) >= maxSubscriptions && !uris[uri] {
		return wire.Errorf(jsonrpc.CodeInvalidRequest, "a client may subscribe to at most %d resources", maxSubscriptions)
	}
	uris[uri] = true
	return nil
}
