// Package exact names the capability by which a client says that it keeps every
// digit of an integer. A server then takes and sends large integers without quotes.
package exact

// Capability is the key among a client's experimental capabilities. Before revision
// 2026-07-28 it is also a key of each request's _meta, since a server without
// sessions does not remember capabilities.
const Capability = "mcpgen/exactIntegers"
