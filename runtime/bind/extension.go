package bind

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Extension is an extension of the protocol that a resource brings with it. Its code is in a
// package of its own, so that only the servers that have such a resource link it.
type Extension struct {
	Name     string
	Settings map[string]any
	// Methods lists the requests that it adds. The functions below are nil if there are none.
	Methods []string
	// Install makes an SDK server decode those requests.
	Install func(*mcp.Server)
	Answer  func(Query) (mcp.Result, error)
}

// Query is a request for one of an extension's methods.
type Query struct {
	Method string
	Params mcp.Params
	// Resources holds those of the extension's resources that the caller is shown, sorted by URI.
	Resources  []*Resource
	CacheScope string
}

// Bundle is a resource's folder of files. The files are not listed, and can be read by whoever can read the resource.
type Bundle struct {
	URIs []string // without the resource's own
	// Manifest returns the JSON by which the extension describes the folder.
	Manifest func() json.RawMessage
}
