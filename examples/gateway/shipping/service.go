// Package shipping serves a REST service as tools. `mcpgen import` wrote it from ../backend/openapi.yaml.
package shipping

import (
	"context"

	"github.com/mcpgen/mcpgen/runtime/rest"
)

//go:generate go tool mcpgen

// API has a tool for each chosen operation of Shipping. Pass it to MCPService.
type API struct {
	client *rest.Client
	token  rest.Scheme
}

// Credentials holds what the API takes to authenticate, such as a
// [rest.Secret]. Set those that you have.
type Credentials struct {
	// Token is sent as a bearer token.
	Token rest.Credential
}

// New returns tools that call the API at cfg.BaseURL.
func New(cfg rest.Config, credentials Credentials) (*API, error) {
	client, err := rest.NewClient(cfg)
	if err != nil {
		return nil, err
	}
	return &API{
		client: client,
		token:  rest.Bearer(credentials.Token),
	}, nil
}

// SendParcel sends a parcel, and returns its ID.
//
//mcp:tool
func (a *API) SendParcel(ctx context.Context, in SendParcelInput) (string, error) {
	return a.client.Do(ctx, rest.Operation{
		Method:   "POST",
		Path:     "/parcels",
		Body:     rest.Body{Type: "application/json"},
		Accept:   "application/json",
		Security: [][]rest.Scheme{{a.token}},
	}, in)
}

// TrackParcel tells where a parcel is.
//
//mcp:tool
//mcp:hints readonly
func (a *API) TrackParcel(ctx context.Context, in TrackParcelInput) (string, error) {
	return a.client.Do(ctx, rest.Operation{
		Method:   "GET",
		Path:     "/parcels/{id}",
		Params:   []rest.Param{{In: rest.Path, Name: "id"}},
		Accept:   "application/json",
		Security: [][]rest.Scheme{{a.token}},
	}, in)
}
