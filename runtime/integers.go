package runtime

import "github.com/mcpgen/mcpgen/runtime/internal/exact"

// RoundsIntegers implements [codec.Client]. Every host that has been tried rounds,
// so a client is taken to do so unless it declares otherwise.
func (req *request) RoundsIntegers() bool {
	if !req.knowsRounding { // a page asks for each item
		c := req.client.capabilities()
		isExact := c != nil && c.Experimental[exact.Capability] != nil || req.client.meta()[exact.Capability] != nil
		req.knowsRounding, req.roundsIntegers = true, !isExact
	}
	return req.roundsIntegers
}
