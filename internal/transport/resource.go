package transport

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// Resource is a URL at which OAuth clients connect. A client insists that the
// metadata names the very URL that it uses, so each route has its own.
type Resource struct {
	URL          string
	Route        string // the path at which the server receives it, or "" for any other
	MetadataURL  string
	MetadataPath string
}

// NewResource derives the address of a resource's metadata, as RFC 9728 describes.
func NewResource(resource, route string) Resource {
	u, _ := url.Parse(resource) // The caller has checked it.
	path := "/.well-known/oauth-protected-resource"
	if u.Path != "/" {
		path += u.EscapedPath()
	}
	address := u.Scheme + "://" + u.Host + strings.TrimSuffix(path+"?"+u.RawQuery, "?")
	return Resource{URL: resource, Route: route, MetadataURL: address, MetadataPath: path}
}

// metadataURL returns the address of the metadata for the route that r came to, or "".
func (s *Server) metadataURL(r *http.Request) (address string) {
	for _, resource := range s.Resources {
		if resource.Route == "" || resource.Route == r.URL.Path {
			address = resource.MetadataURL
		}
	}
	return address
}

type resourcesKey struct{}

// ResourcesFrom returns the resources of the server that is verifying a token, if
// it has several. A token for any of them is a token for that server.
func ResourcesFrom(ctx context.Context) []Resource {
	resources, _ := ctx.Value(resourcesKey{}).(*[]Resource)
	if resources == nil {
		return nil
	}
	return *resources
}
