package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/mcpgen/mcpgen/bench/shop/shoppb"
)

const (
	protoMcpgen   = "protomcpgen"
	protoSDK      = "protosdk"
	protoContract = "servers/protomcpgen/mcp_contract.json"
	protoGoal     = 2
)

// protoCase is a call whose arguments and result are messages.
type protoCase struct {
	name, tool string
	in, out    proto.Message
}

func protoCases() (cases []protoCase) {
	for _, n := range []int32{0, 20, 1000} {
		order := shoppb.ListStock(&shoppb.ListStockRequest{Limit: n})
		name := figure(float64(n)) + " rows in"
		if n == 0 {
			name = "Two fields in, two out"
		}
		cases = append(cases, protoCase{name, "place_order", order, shoppb.PlaceOrder(order)})
	}
	for _, n := range []int32{20, 1000} {
		in := &shoppb.ListStockRequest{Limit: n}
		cases = append(cases, protoCase{figure(float64(n)) + " rows out", "list_stock", in, shoppb.ListStock(in)})
	}
	return cases
}

func (c protoCase) call(prefix string) call {
	arguments, err := protojson.Marshal(c.in)
	if err != nil {
		panic(err)
	}
	same := func(data []byte) bool {
		got := c.out.ProtoReflect().New().Interface()
		return protojson.Unmarshal(data, got) == nil && proto.Equal(got, c.out)
	}
	return toolCall(c.name, prefix+c.tool, string(arguments), func(r result) error {
		return expect(!r.IsError && same(r.StructuredContent) && len(r.Content) == 1 && same([]byte(r.Content[0].Text)), "the function's result")
	})
}

// protobuf compares mcpgen's readers and writers of messages with protojson under go-sdk.
func (b *bench) protobuf() error {
	if err := b.buildProtoServers(); err != nil {
		return err
	}
	table("Protobuf messages: server CPU per call on stdio, µs", 1, "Call", mcpgen, "protojson", "÷ mcpgen", "Target", "protojson, unchecked", "÷ mcpgen")
	for _, c := range protoCases() {
		entrants, err := b.measureProto(c)
		if err != nil {
			return err
		}
		ours, checked, raw := median(entrants[0].cpu), median(entrants[1].cpu), median(entrants[2].cpu)
		row(c.name, micros(ours), micros(checked), ratio(checked, ours), verdict(protoGoal, checked >= protoGoal*ours), micros(raw), ratio(raw, ours))
	}
	return nil
}

func (b *bench) buildProtoServers() error {
	return errors.Join(b.build(protoMcpgen, filepath.Join("servers", protoMcpgen)), b.build(protoSDK, filepath.Join("servers", protoSDK)))
}

// measureProto returns the scores of mcpgen, and of protojson with and without go-sdk's check of the schema.
func (b *bench) measureProto(c protoCase) (entrants []*entrant, err error) {
	for _, s := range []struct{ binary, prefix string }{{protoMcpgen, ""}, {protoSDK, ""}, {protoSDK, "raw_"}} {
		server, err := start(b.path(s.binary), protoContract, stdio)
		if err != nil {
			return nil, err
		}
		defer server.stop()
		conn, err := connect(server, stdio, newer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.binary, err)
		}
		entrants = append(entrants, withOneCaller(server, conn, c.call(s.prefix)))
	}
	return entrants, b.takeTurns(entrants)
}
