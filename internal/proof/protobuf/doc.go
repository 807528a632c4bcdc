// Package protobuf tests servers of protobuf messages, and of gRPC and connect clients.
// It is a module of its own, so that no other test links these libraries.
package protobuf

import (
	// The scripts import these.
	_ "connectrpc.com/connect"
	_ "google.golang.org/grpc"
)
