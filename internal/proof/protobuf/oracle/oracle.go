// Package oracle compares a generated server with protojson, on seeded random messages.
package oracle

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

// Counts says how much a comparison tried.
type Counts struct {
	Accepted, RefusedByRule         int // of the messages that protojson wrote
	MutantsAccepted, MutantsRefused int // with strict arguments
	Results                         int
}

type comparison struct {
	*testing.T
	Counts
	tool            string
	like            protoreflect.MessageType
	usual, strict   *runtimetest.Client
	received, reply proto.Message
}

const (
	depth           = 3
	mutantsPerRound = 10
)

// Compare tests a tool of the form func(in *M) *M { return in }, where like is an M:
//
//   - What protojson writes is accepted, unless a documented rule refuses it.
//   - What is accepted without repair, protojson accepts.
//   - Where both accept, the messages are equal.
//   - A result is what protojson writes, without the input-only fields.
func Compare(t *testing.T, service *runtime.Service, tool string, like proto.Message, rounds int) Counts {
	t.Helper()
	c := &comparison{T: t, tool: tool, like: like.ProtoReflect().Type()}
	watch := runtime.WithMiddleware(c.watch)
	c.usual, c.strict = runtimetest.New(t, service, watch), runtimetest.New(t, service, watch, runtime.WithStrictArguments())
	for seed := 0; seed < rounds && !t.Failed(); seed++ {
		c.round(rand.New(rand.NewPCG(uint64(seed), 0)))
	}
	if !t.Failed() && (c.Results == 0 || c.MutantsAccepted == 0 || c.MutantsRefused == 0) {
		t.Errorf("%s: too little was tried: %+v", tool, c.Counts)
	}
	return c.Counts
}

// watch keeps the function's argument, and puts the reply in place of its result.
func (c *comparison) watch(ctx context.Context, call runtime.Call, next func(context.Context) error) error {
	c.received = copyTo(c.like.New().Interface(), call.Arguments.(proto.Message))
	err := next(ctx)
	result := call.Result().(proto.Message)
	if proto.Reset(result); c.reply != nil {
		c.reply = copyTo(result, c.reply)
	}
	return err
}

// copyTo keeps a negative zero, which proto.Merge and proto.Clone drop.
func copyTo(to, from proto.Message) proto.Message {
	return must(to, proto.Unmarshal(must(proto.Marshal(from)), to))
}

func (c *comparison) round(r *rand.Rand) {
	random := func(lawful bool) proto.Message { return maker{r, lawful, c.like}.fill(c.like.New(), depth).Interface() }
	write := func(m proto.Message) []byte {
		return must(protojson.MarshalOptions{UseProtoNames: r.IntN(3) == 0}.Marshal(m))
	}
	lawful := write(random(true))
	for _, client := range []*runtimetest.Client{c.usual, c.strict} {
		if result := c.send(client, lawful); result.IsError {
			c.Fatalf("%s refuses %s:\n%s", c.tool, lawful, result.Text)
		}
	}
	c.Accepted++
	c.checkAnyMessage(must(protojson.MarshalOptions{EmitUnpopulated: r.IntN(2) == 0, UseEnumNumbers: r.IntN(8) == 0}.Marshal(random(false))))
	c.checkResult(lawful, random(false))
	other := write(random(true))
	for range mutantsPerRound {
		mutant := mutate(r, lawful, other)
		c.send(c.usual, mutant)
		if c.send(c.strict, mutant).IsError {
			c.MutantsRefused++
		} else {
			c.MutantsAccepted++
		}
	}
}

// send calls the tool, and checks its verdict and its argument against protojson's.
func (c *comparison) send(client *runtimetest.Client, arguments []byte) runtimetest.Result {
	result, want := client.Call(c.tool, json.RawMessage(arguments)), c.like.New().Interface()
	switch err := protojson.Unmarshal(arguments, want); {
	case result.IsError && (result.Problems == nil || strings.Contains(result.Text, "proto:") || strings.Contains(result.Text, "(line ")):
		c.Errorf("%s does not refuse %s in its own words:\n%s", c.tool, arguments, result.Text)
	case result.IsError:
	case err != nil && client == c.strict:
		c.Errorf("%s accepts %s, but protojson says: %v", c.tool, arguments, err)
	case err == nil && !proto.Equal(c.received, want):
		c.Errorf("%s reads %s as\n%v\nand protojson as\n%v", c.tool, arguments, c.received, want)
	}
	return result
}

func (c *comparison) checkAnyMessage(arguments []byte) {
	result := c.send(c.usual, arguments)
	for _, problem := range result.Problems {
		if !isDocumented(c.like.Descriptor(), parse(arguments), problem) {
			c.Errorf("%s refuses %s for no documented reason: %+v", c.tool, arguments, problem)
		}
	}
	if result.IsError {
		c.RefusedByRule++
	} else {
		c.Accepted++
	}
}

func (c *comparison) checkResult(arguments []byte, reply proto.Message) {
	c.reply = reply
	got := c.usual.Call(c.tool, json.RawMessage(arguments))
	if !proto.Equal(c.reply, reply) {
		c.Errorf("%s changed the function's result from %v to %v", c.tool, reply, c.reply)
	}
	c.reply = nil
	inputOnly := clearInputOnly(reply)
	want := must(protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(reply))
	if got.IsError || !sameJSON(parse([]byte(got.Text)), parse(want), inputOnly) {
		c.Errorf("%s writes\n%s\nand protojson\n%s", c.tool, got.Text, want)
	}
	c.Results++
}

// clearInputOnly clears those fields at every depth, and returns their JSON names.
func clearInputOnly(m proto.Message) map[string]bool {
	names := map[string]bool{}
	return must(names, protorange.Range(m.ProtoReflect(), func(p protopath.Values) error {
		message, ok := p.Index(-1).Value.Interface().(protoreflect.Message)
		for i := 0; ok && i < message.Descriptor().Fields().Len(); i++ {
			if field := message.Descriptor().Fields().Get(i); hasBehavior(field, annotations.FieldBehavior_INPUT_ONLY) {
				message.Clear(field)
				names[field.JSONName()] = true
			}
		}
		return nil
	}))
}

// sameJSON compares two trees, and the text of their numbers. got may lack the optional keys.
func sameJSON(got, want any, optional map[string]bool) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key, value := range want {
			other, has := got[key]
			ok = ok && (has && sameJSON(other, value, optional) || !has && optional[key])
			delete(got, key)
		}
		return ok && len(got) == 0
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i := 0; ok && i < len(want); i++ {
			ok = sameJSON(got[i], want[i], optional)
		}
		return ok
	}
	return reflect.DeepEqual(got, want)
}
