package model

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/protobuf"
)

// This file resolves the values in a protobuf message, and protobuf's well-known types, as protojson has them.

// protoSite is what is known of a value inside a message.
type protoSite struct {
	protobuf.Rules // empty for a result

	link    string // how diagnostics name the field
	nonZero bool
}

// with returns the site of an item or a key, which has these rules.
func (p *protoSite) with(rules *protobuf.Rules) *protoSite {
	return &protoSite{Rules: *cmp.Or(rules, new(protobuf.Rules)), link: p.link}
}

// admits reports whether the rules allow an enum's number.
func (p *protoSite) admits(number int) bool {
	return (p.In == nil || slices.Contains(p.In, number)) && !slices.Contains(p.NotIn, number) && (number != 0 || !p.nonZero)
}

// protoKnownPath begins the import path of each of protobuf's well-known types.
const protoKnownPath = "google.golang.org/protobuf/types/known/"

const (
	maskName  = `[A-Za-z][A-Za-z0-9]*`
	maskList  = maskName + `([.,]` + maskName + `)*`
	nullValue = protoKnownPath + "structpb.NullValue"
)

var (
	protoScalars = map[string]known{
		"timestamppb.Timestamp": knownString("ProtoTimestamp", "format=date-time", ""),
		"durationpb.Duration":   knownString("ProtoDuration", `pattern=^-?(0|[1-9][0-9]*)(\.[0-9]{1,9})?s$,example=90s`, ""),
		"fieldmaskpb.FieldMask": knownString("ProtoFieldMask", `pattern=^(`+maskList+`)?$,example=displayName\,retryPolicy.maxCount`, "^"+maskList+"$"),
		"structpb.Value":        knownJSON("ProtoValue", annotations.Any),
		"anypb.Any":             knownJSON("ProtoAny", annotations.Object),
	}

	// protoWrappers holds the field of each message whose JSON is that of its only field.
	protoWrappers = map[string]string{
		"structpb.Struct": "Fields", "structpb.ListValue": "Values",
		"wrapperspb.BoolValue": "Value", "wrapperspb.StringValue": "Value", "wrapperspb.BytesValue": "Value",
		"wrapperspb.Int32Value": "Value", "wrapperspb.Int64Value": "Value", "wrapperspb.UInt32Value": "Value", "wrapperspb.UInt64Value": "Value",
		"wrapperspb.FloatValue": "Value", "wrapperspb.DoubleValue": "Value",
	}
)

// protoKnownName returns the key of t in the tables above, or "".
func protoKnownName(t types.Type) string {
	name, ok := strings.CutPrefix(qualifiedName(t), protoKnownPath)
	if _, isScalar := protoScalars[name]; ok && (isScalar || protoWrappers[name] != "") {
		return name
	}
	return ""
}

// isProtoKnown reports whether t is a message with a JSON form of its own.
func isProtoKnown(t types.Type) bool { return protoKnownName(t) != "" }

// isProtoObject reports whether t is one of those whose JSON is always an object.
func isProtoObject(t types.Type) bool {
	return protoKnownName(t) == "structpb.Struct" || protoKnownName(t) == "anypb.Any"
}

// resolveProto resolves a message, an enum, or any value inside a message. It reports false for
// anything else, and for a pointer.
func (r *resolver) resolveProto(v *Value, at site) bool {
	_, isPointer := v.Go.Underlying().(*types.Pointer)
	// With //mcp:enum, the user has asked for an enum's numbers.
	isEnum := r.protoEnum(v.Go) != nil && !annotations.Enum.In(at.directives)
	isMessage, name := r.message(v.Go) != nil, protoKnownName(v.Go)
	if isPointer || !isEnum && !isMessage && name == "" && at.proto == nil {
		return false
	}
	at.proto = cmp.Or(at.proto, &protoSite{link: r.typeName(v.Go)})
	if field := protoWrappers[name]; field != "" {
		r.wrap(v, Wrapper{Field: field}, at)
		return true
	}
	if (isEnum || isMessage) && at.doc == r.reader.Of(objectOf(v.Go)).Doc {
		at.doc = protobuf.Summary(at.doc)
	}
	at.keywords = at.keywords.Over(at.proto.Keywords)
	v.flagUnsupported(at.proto.Unsupported, at.pos, at.proto.link)
	switch {
	case isMessage:
		r.resolveDef(v, at)
	case name != "":
		r.protoKnown(v, protoScalars[name], at)
	case qualifiedName(v.Go) == nullValue && r.input:
		at.keywords = r.inferred("enum=NULL_VALUE").Over(at.keywords)
		r.scalar(v, at, Scalar{Codec: "ProtoNull", Kind: annotations.String})
	case qualifiedName(v.Go) == nullValue:
		r.scalar(v, at, Scalar{Codec: "ProtoNull", Kind: annotations.Any})
	case isEnum:
		r.scalar(v, at, Scalar{Codec: "ProtoEnum", Kind: annotations.String})
	default:
		r.protoUnderlying(v, at)
	}
	return true
}

func (r *resolver) protoKnown(v *Value, k known, at site) {
	if at.proto.nonZero && k.nonZero != "" {
		at.keywords = at.keywords.Over(r.inferred("pattern=" + k.nonZero))
	}
	isAny := k.Codec == "ProtoAny"
	if isAny && r.input { // it may hold input-only fields, so it is neither logged nor echoed
		at.keywords = at.keywords.Over(r.inferred("writeOnly"))
	}
	r.knownScalar(v, k, at)
	if isAny && r.input {
		v.addSentence(`Any message: its fields, and "@type", such as "type.googleapis.com/example.Message".`)
	}
}

// protoUnderlying resolves a scalar, a list or a map in a message.
func (r *resolver) protoUnderlying(v *Value, at site) {
	items := at.inside()
	items.paths, items.proto = at.paths, at.proto.with(at.proto.Items)
	atLeastOne := func(keyword string) string {
		if at.proto.nonZero {
			return keyword + "=1"
		}
		return ""
	}
	switch u := v.Go.Underlying().(type) {
	case *types.Basic:
		r.protoBasic(v, u, at)
	case *types.Map:
		key := at.inside()
		key.proto, key.quoted = at.proto.with(at.proto.Keys), !types.Identical(u.Key(), types.Typ[types.String])
		v.Shape = Map{r.value(u.Key(), key), r.value(u.Elem(), items)}
		r.rules(v, at, atLeastOne("minProperties"))
	case *types.Slice:
		if r.isByte(u.Elem()) {
			v.Shape = Scalar{Codec: "ProtoBytes", Kind: annotations.String}
			r.rules(v, at, atLeastOne("minLength"))
			v.Rules.Base64 = true
			return
		}
		items.keywords, at.keywords = at.keywords.Split(suitsOnlyItems)
		v.Shape = List{Elem: r.value(u.Elem(), items)}
		r.rules(v, at, atLeastOne("minItems"))
	default:
		r.resolveUnderlying(v, at)
	}
}

func (r *resolver) protoBasic(v *Value, b *types.Basic, at site) {
	if at.proto.nonZero { // which is what this means in a validate tag
		at.validate = parseValidate([]string{"required"}, at.pos)
	}
	if b.Info()&types.IsFloat != 0 && !r.input {
		r.scalar(v, at, Scalar{Codec: "ProtoFloat", Kind: annotations.Number})
		return
	}
	if at.quoted = at.quoted || integerBits[b.Kind()] == 64; !at.quoted || b.Info()&types.IsInteger == 0 {
		r.basic(v, b, at)
		return
	}
	// JSON Schema has no bounds for digits in a string. The codec enforces them, and the description gives them.
	var bounds annotations.Keywords
	bounds, at.keywords = at.keywords.Take("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
	r.basic(v, b, at)
	if r.input && bounds != nil {
		v.Rules.Keywords = append(v.Rules.Keywords, r.checkBounds(unquoted(v, v.Shape.(Scalar)), bounds, at)...)
		v.Rules.Examples = slices.DeleteFunc(v.Rules.Examples, func(l Literal) bool { return !l.Keyword.Pos.IsValid() })
	}
}

// rulesRejectZero reports whether protovalidate would refuse a field without presence if it were left out.
func (r *resolver) rulesRejectZero(t types.Type, rules protobuf.Rules) bool {
	kind := annotations.Array
	if b, ok := t.Underlying().(*types.Basic); ok && b.Info()&types.IsNumeric != 0 {
		kind = annotations.Number
	} else if ok {
		kind = annotations.String
	}
	return !rules.IgnoresZero && (rejectsZero(kind, rules.Keywords) || !(&protoSite{Rules: rules}).admits(0))
}

// Fallback returns the other JSON type that a result may have, or 0: protojson writes
// an enum's unknown value as a number, and NaN and the infinities as strings.
func (s Scalar) Fallback() annotations.Kinds {
	return map[string]annotations.Kinds{"ProtoEnum": annotations.Integer, "ProtoFloat": annotations.String}[s.Codec]
}
