package runtime

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/internal/guest"
)

// This file is the adapter for servers of other libraries.

// Guest is for package mcpgo, which adds a service's tools to a server of mcp-go.
// Programs have no need to call it themselves.
func (s *Service) Guest(opts ...Option) guest.Tools[Caller] {
	// Nobody connects to the SDK's server. It is where ResourceChanged finds no subscribers.
	c := s.coreFor(mcp.NewServer(&mcp.Implementation{Name: s.name}, nil), opts)
	for _, e := range c.registry.Load().services[0].entries {
		if e.Kind != KindTool {
			c.config.Logger.Warn("only tools are added to another library's server, so this is not served", string(e.Kind), e.Name)
		}
	}
	return guestTools{c}
}

type guestTools struct{ *core }

func (g guestTools) List() (tools []*mcp.Tool) {
	for _, e := range g.registry.Load().lists[methodListTools] {
		tools = append(tools, e.listing.(*mcp.Tool))
	}
	return tools
}

func (g guestTools) Name(nameOrAlias string) string {
	if e := g.registry.Load().find(KindTool, nameOrAlias); e != nil {
		return e.Name
	}
	return ""
}

func (g guestTools) Shows(ctx context.Context, name string, caller Caller) bool {
	e := g.registry.Load().find(KindTool, name)
	return e == nil || g.showsOrRecovers(ctx, e, g.callerOf(&request{from: senderOf(caller)}))
}

func (g guestTools) Call(ctx context.Context, caller Caller, in guest.Request) (*mcp.CallToolResult, error) {
	from, p := senderOf(caller), in.Params
	req := &request{
		method: methodCallTool, revision: in.Revision, isNewer: true, from: from,
		kind: KindTool, name: p.Name, entry: g.registry.Load().find(KindTool, p.Name), json: p.Arguments,
		sdkRequest: &mcp.CallToolRequest{Params: p, Extra: cmp.Or(from.Extra(), new(mcp.RequestExtra))},
	}
	req.takeResponses(p.InputResponses, p.RequestState)
	req.client = &guestClient{in: in, sdk: g.sdk}
	res, err := g.answerForOtherServer(ctx, req)
	result, _ := res.(*mcp.CallToolResult)
	return result, err
}

// senderOf is the inverse of [core.callerOf].
func senderOf(c Caller) *transport.Sender {
	from := &transport.Sender{Header: c.Header, Address: c.Address, Local: c.Local}
	if !c.Local && (c.ID != "" || c.Scopes != nil || c.Claims != nil) {
		from.Token = &auth.TokenInfo{UserID: c.ID, Scopes: c.Scopes, Extra: c.Claims, Expiration: c.Expires}
	}
	return from
}

// guestClient reaches a client through the other library.
type guestClient struct {
	in            guest.Request
	sdk           *mcp.Server
	progressLimit progressLimiter
}

func (c *guestClient) meta() mcp.Meta              { return c.in.Params.Meta }
func (c *guestClient) session() *mcp.ServerSession { return nil }
func (c *guestClient) server() *mcp.Server         { return c.sdk }

func (c *guestClient) capabilities() *mcp.ClientCapabilities {
	return parseCapabilities(c.in.Capabilities)
}

func (c *guestClient) progress(ctx context.Context, done, total float64, message string) {
	if token := c.meta()["progressToken"]; token != nil {
		c.progressLimit.report(done, total, func() {
			c.in.Progress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: done, Total: total, Message: message})
		})
	}
}

func (c *guestClient) log(ctx context.Context, level slog.Level, message string, args []any) {
	params := logMessage(level, message, args)
	c.in.Log(ctx, string(params.Level), params.Data)
}
