package model

import (
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file lets the methods of gRPC and connect clients be served as they are.

// ConnectPath is the import path of connect.
const ConnectPath = "connectrpc.com/connect"

// InConnect returns *T if t is *connect.Request[T] or *connect.Response[T], as name says. Otherwise it returns nil.
func InConnect(t types.Type, name string) types.Type {
	if t, isPointer := pointee(t); isPointer && qualifiedName(t) == ConnectPath+"."+name {
		return types.NewPointer(types.Unalias(t).(*types.Named).TypeArgs().At(0))
	}
	return nil
}

// withoutConnect puts the message in place of each of connect's requests or responses.
func withoutConnect(list []*types.Var, name string) []*types.Var {
	for i, v := range list {
		if message := InConnect(v.Type(), name); message != nil {
			list[i] = types.NewVar(v.Pos(), v.Pkg(), v.Name(), message)
		}
	}
	return list
}

// endsWithOptions reports whether the last parameter is like opts ...grpc.CallOption, which no JSON could give.
func (s *signature) endsWithOptions() bool {
	sig := s.Object.Signature()
	if !sig.Variadic() {
		return false
	}
	slice, ok := sig.Params().At(sig.Params().Len() - 1).Type().(*types.Slice)
	if !ok || !strings.HasSuffix(qualifiedName(slice.Elem()), "Option") || s.withAnnotations(slice.Elem(), site{}).directives != nil {
		return false
	}
	switch u := slice.Elem().Underlying().(type) {
	case *types.Interface:
		return !u.Empty()
	case *types.Signature:
		return true
	}
	return false
}

// rejectStreams reports an error, and returns true, if the function is a streaming method.
func (s *signature) rejectStreams() bool {
	sig := s.Object.Signature()
	for _, v := range slices.AppendSeq(slices.Collect(sig.Params().Variables()), sig.Results().Variables()) {
		t, _ := pointee(v.Type())
		isGRPC, _, _ := types.LookupFieldOrMethod(t, true, nil, "RecvMsg")
		if name := qualifiedName(t); isGRPC != nil && types.IsInterface(t) || strings.HasPrefix(name, ConnectPath+".") && strings.Contains(name, "Stream") {
			s.errorf(s.site(v), diag.Signature, "%s is a streaming method, and a call has one request and one result; serve a function of your own that calls it and collects the messages", s.Object.Name())
			return true
		}
	}
	return false
}
