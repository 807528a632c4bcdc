package client

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK opens with server/discover, and falls back to initialize on an error.
// Some older servers send no reply at all. A short timeout would mistake a server
// that is slow to start for one of them, so the client sends a ping after it:
// a server that answers only the ping has ignored the request before it.

const (
	methodDiscover = "server/discover"
	// lastSessionRevision is the last revision that begins with initialize.
	lastSessionRevision = "2025-11-25"

	pingDelay       = time.Second // before the ping, and again after its reply
	discoverTimeout = 10 * time.Second
)

// pingID cannot clash with the SDK's IDs, which are numbers.
var pingID, _ = jsonrpc.MakeID("ping")

// discoveringKey marks the context of a server/discover that may be abandoned.
type discoveringKey struct{}

// abandonIgnoredDiscover is SDK middleware that fails a server/discover which gets no reply.
func (conn *connection) abandonIgnoredDiscover(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method != methodDiscover {
			return next(ctx, method, req)
		}
		ctx, abandon := context.WithTimeout(context.WithValue(ctx, discoveringKey{}, true), discoverTimeout)
		defer abandon()
		// With the same _meta, the ping does not tie a newer server to an older revision.
		params, _ := json.Marshal(req.GetParams()) // The SDK is about to do the same.
		go func() {
			if sleep(ctx, pingDelay) != nil || conn.Connection.Write(ctx, &jsonrpc.Request{ID: pingID, Method: "ping", Params: params}) != nil {
				return
			}
			select {
			case <-conn.pingAnswered:
				_ = sleep(ctx, pingDelay) // Replies may come in any order.
				abandon()
			case <-ctx.Done():
			}
		}()
		return next(ctx, method, req)
	}
}
