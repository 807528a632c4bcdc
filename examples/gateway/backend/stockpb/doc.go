// Package stockpb is generated from stock.proto. After changing that file, run this in its folder:
//
//	protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative stock.proto
package stockpb
