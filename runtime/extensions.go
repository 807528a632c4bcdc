package runtime

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/bind"
)

// This file connects a server to the extensions that its entries bring, such as Apps and Skills.

// appendExtensions appends those that the service's resources bring and the list lacks.
func (s *Service) appendExtensions(all []*bind.Extension) []*bind.Extension {
	for _, e := range s.entries {
		if x := e.extension(); x != nil && !slices.Contains(all, x) {
			all = append(all, x)
		}
	}
	return all
}

func (e *entry) extension() *bind.Extension {
	if e.resource == nil || e.resource.decl == nil {
		return nil
	}
	return e.resource.decl.Extension
}

func (c *core) installExtensions() {
	for _, x := range c.registry.Load().extensions {
		if x.Install != nil {
			x.Install(c.sdk)
		}
	}
}

func (r *registry) declareExtensions(c *mcp.ServerCapabilities) {
	for _, x := range r.extensions {
		c.AddExtension(x.Name, x.Settings)
	}
}

// extensionWith returns the extension that has a method, or nil.
func (r *registry) extensionWith(method string) *bind.Extension {
	for _, x := range r.extensions {
		if slices.Contains(x.Methods, method) {
			return x
		}
	}
	return nil
}

// answerExtension answers a request for an extension's method from the resources that the caller is shown.
func (c *core) answerExtension(ctx context.Context, req *request) *reply {
	r := c.registry.Load()
	x := r.extensionWith(req.method)
	query := bind.Query{Method: req.method, Params: req.sdkRequest.GetParams(), CacheScope: c.listScope(req)}
	for _, e := range r.lists[methodListResources] {
		if e.extension() == x && c.isListed(ctx, e, c.callerOf(req)) {
			query.Resources = append(query.Resources, e.resource.decl)
		}
	}
	return replyOf(x.Answer(query))
}

// suits reports whether the client has the extension, if any, without which it must not be shown the entry.
func (e *entry) suits(req *request) bool {
	if e.needsExtension == "" {
		return true
	}
	c := req.client.capabilities()
	return c != nil && c.Extensions[e.needsExtension] != nil
}
