// Package runtime serves the functions that mcpgen generated code for.
//
//	srv := runtime.NewServer(MCPService(store))
//	err := srv.Run(ctx, addr) // stdio if addr is "", else HTTP at /mcp
//
// The official Go SDK speaks the protocol, in every revision that it supports.
// This package adds validation, limits and safe defaults; [Option] changes them.
//
// Every request for a tool, resource, prompt or completion takes one path,
// whatever the transport: authorize, limit, decode and validate, ask the user,
// [Middleware], the function, encode, audit. Functions run concurrently, as HTTP
// handlers do. Their errors stay in the log unless they are public: see [Errorf].
//
// A function may keep its arguments, whose memory is never reused. It must not
// change a result after returning it, since the result is encoded afterwards.
package runtime
