// Package differential holds the test that sets generated code beside two
// independent references, on random Go types: santhosh-tekuri/jsonschema for
// verdicts and encoding/json for values. The server must accept exactly what
// the contract does, and the published schema at least that. Large integers must
// pass through a host that rounds them exactly, or not at all.
//
// It runs one seed by default. For a longer run:
//
//	go test ./internal/proof/differential -seeds 50 -calls 2000
package differential
