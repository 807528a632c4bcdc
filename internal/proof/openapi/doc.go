// Package openapi tests servers that were imported from OpenAPI documents. Each
// calls a mock, which checks every request against the document with kin-openapi.
//
// A document in testdata has a file NAME.calls beside it. To run your own:
//
//	go test ./internal/proof/openapi -documents /their/folder
package openapi
