package codec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/internal/protowire"
)

// This file has protobuf's well-known types whose JSON is left open.

// protoValueSize is about what a google.protobuf.Value takes, with its oneof's wrapper.
const protoValueSize = 96

// ProtoValue reads a google.protobuf.Value. build is structpb.NewValue.
func ProtoValue[V any](d *Decoder, v any, build func(any) (*V, error)) {
	var value any
	protoJSON(d, &value)
	if d.keepNull(); d.Keeping() && d.stored() {
		built, _ := build(value) // it takes whatever protoJSON makes
		target(v).FieldByName("Kind").Set(target(built).FieldByName("Kind"))
	}
}

// protoJSON is like [Any], but every number must fit in a float64.
func protoJSON(d *Decoder, v any) {
	d.spend(protoValueSize)
	switch p := v.(*any); d.shape() {
	case integerKind, numberKind:
		*p = typed[float64](d, Float)
	case arrayKind:
		*p = typed[[]any](d, func(d *Decoder, v any) { Slice(d, v, protoJSON) })
	case objectKind:
		*p = typed[map[string]any](d, func(d *Decoder, v any) { Map(d, v, String, protoJSON) })
	default:
		Any(d, v)
	}
}

// WriteProtoValue writes a google.protobuf.Value.
func WriteProtoValue(e *Encoder, v any) { e.marshal(v.(interface{ AsInterface() any }).AsInterface()) }

const typeKey = "@type"

// anyMemberSize is a guess at what protojson allocates for each value inside an Any.
const anyMemberSize = 128

// ProtoAny reads a google.protobuf.Any. unmarshal is protojson.Unmarshal, and find is the
// registry's FindMessageByURL. No message shows a value, since the schema cannot say which are secret.
func ProtoAny[M, T any](d *Decoder, v any, unmarshal func([]byte, M) error, find func(url string) (T, error)) {
	raw, ok := d.raw()
	if !ok || d.trying {
		return
	}
	d.spend(len(raw) + anyMemberSize*bytes.Count(raw, []byte(",")))
	if unmarshal(raw, v.(M)) == nil {
		return
	}
	members := map[string]jx.Raw{}
	eachMember(raw, func(key string, value jx.Raw) { members[key] = value })
	var url string
	if json.Unmarshal(members[typeKey], &url) != nil {
		d.Reject("required", `have "@type", a string such as "type.googleapis.com/example.Message"`)
		return
	}
	if _, err := find(url); err != nil {
		d.Reject("invalid", `have a "@type" that this server knows; got `+quote(cut(url)))
		return
	}
	delete(members, typeKey)
	var unfit []string
	keys := slices.Sorted(maps.Keys(members))
	for _, key := range keys[:min(len(keys), maxListed)] {
		if unmarshal(fmt.Appendf(nil, `{"@type":%s,%s:%s}`, quote(url), quote(key), members[key]), v.(M)) != nil {
			unfit = append(unfit, cut(key))
		}
	}
	if unfit == nil {
		d.Reject("invalid", "be a whole "+quote(cut(url))+", with at most one field of each oneof")
	} else {
		d.Reject("invalid", "be a valid "+quote(cut(url))+", but these are unknown or have a wrong value: "+listed(unfit, quote))
	}
}

// WriteProtoAny writes a google.protobuf.Any with marshal. If that fails, as it does for a type
// that the program does not link, it writes the type alone, so that the rest of the result is not lost.
func WriteProtoAny[A interface{ GetTypeUrl() string }](e *Encoder, v any, marshal func(A) ([]byte, error)) {
	if raw, err := marshal(v.(A)); err == nil {
		e.marshal(json.RawMessage(raw))
	} else {
		e.marshal(map[string]string{typeKey: v.(A).GetTypeUrl()})
	}
}

// IsInputOnly reports whether a field's encoded options give it the behavior INPUT_ONLY.
// It takes the results of proto.Marshal, and says yes if there is an error.
func IsInputOnly(options []byte, err error) bool {
	parsed, ok := protowire.Parse(options)
	return err != nil || !ok || protowire.InputOnly.In(parsed)
}
