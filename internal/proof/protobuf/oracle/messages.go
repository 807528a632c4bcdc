package oracle

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// maker makes random messages.
type maker struct {
	*rand.Rand
	// lawful keeps to the documented rules for arguments. Without it, any message can come out.
	lawful bool
	// inAny is the type of the messages that it puts into an Any.
	inAny protoreflect.MessageType
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func hasBehavior(field protoreflect.FieldDescriptor, b annotations.FieldBehavior) bool {
	return slices.Contains(proto.GetExtension(field.Options(), annotations.E_FieldBehavior).([]annotations.FieldBehavior), b)
}

func isOutputOnly(field protoreflect.FieldDescriptor) bool {
	return hasBehavior(field, annotations.FieldBehavior_OUTPUT_ONLY)
}

func isRequired(field protoreflect.FieldDescriptor) bool {
	oneof := field.ContainingOneof()
	return (oneof == nil || oneof.IsSynthetic()) &&
		(field.Cardinality() == protoreflect.Required || field.Name() == "update_mask" || hasBehavior(field, annotations.FieldBehavior_REQUIRED))
}

func isUnspecified(value protoreflect.EnumValueDescriptor) bool {
	return value.Number() == 0 && strings.HasSuffix(string(value.Name()), "UNSPECIFIED")
}

// fill sets some fields of m. At depth 0 it sets only those that are required.
func (k maker) fill(m protoreflect.Message, depth int) protoreflect.Message {
	if known := k.wellKnown(m.Descriptor().FullName(), depth); known != nil {
		proto.Merge(m.Interface(), known)
		return m
	}
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		isWanted := depth > 0 && k.IntN(2+fields.Len()/12) == 0
		if k.lawful && isOutputOnly(field) || !isWanted && !isRequired(field) {
			continue
		}
		// protojson leaves a zero value out, which a required field must not be.
		for k.set(m, field, depth-1); isRequired(field) && !m.Has(field); {
			k.set(m, field, depth-1)
		}
	}
	return m
}

func (k maker) set(m protoreflect.Message, field protoreflect.FieldDescriptor, depth int) {
	switch {
	case field.IsMap():
		entries := m.Mutable(field).Map()
		for range k.IntN(3) {
			entries.Set(k.scalar(field.MapKey()).MapKey(), k.value(field.MapValue(), entries.NewValue(), depth))
		}
	case field.IsList():
		items := m.Mutable(field).List()
		for range k.IntN(3) {
			items.Append(k.value(field, items.NewElement(), depth))
		}
	default:
		m.Set(field, k.value(field, m.NewField(field), depth))
	}
}

func (k maker) value(field protoreflect.FieldDescriptor, empty protoreflect.Value, depth int) protoreflect.Value {
	if field.Message() == nil {
		return k.scalar(field)
	}
	return protoreflect.ValueOf(k.fill(empty.Message(), depth))
}

func (k maker) text() string {
	return pick(k.Rand, "", "a", "null", "7", "true", `"quoted" \ <&>`, "two\nlines\x00", "贈り物 🎁 \u2028", "{}")
}

func (k maker) float() float64 {
	if !k.lawful && k.IntN(4) == 0 {
		return pick(k.Rand, math.NaN(), math.Inf(1), math.Inf(-1))
	}
	return pick(k.Rand, 0, math.Copysign(0, -1), 1, 0.1, 1e-7, 1e21, 1<<60, math.MaxFloat32, math.SmallestNonzeroFloat32, k.NormFloat64()*1e6)
}

func (k maker) scalar(field protoreflect.FieldDescriptor) protoreflect.Value {
	bits := pick(k.Rand, 0, 1, math.MaxUint64, math.MaxInt32, 1<<31, math.MaxInt64, 1<<63, 1<<53+1, k.Uint64(), k.Uint64N(1000))
	switch field.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(k.IntN(2) == 0)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(int32(bits))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOf(int64(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(bits))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(bits)
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(k.float()))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(k.float())
	case protoreflect.StringKind:
		return protoreflect.ValueOf(k.text())
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte(pick(k.Rand, k.text(), "\xff\xfe\xfb")))
	default:
		return protoreflect.ValueOf(k.enum(field.Enum()))
	}
}

func (k maker) enum(enum protoreflect.EnumDescriptor) protoreflect.EnumNumber {
	if !k.lawful && !enum.IsClosed() && enum.Name() != "NullValue" && k.IntN(4) == 0 {
		return 9999
	}
	for values := enum.Values(); ; {
		if value := values.Get(k.IntN(values.Len())); !k.lawful || !isUnspecified(value) || values.Len() == 1 {
			return value.Number()
		}
	}
}

// wellKnown returns a valid message of a type whose fields have rules of their own, or else nil.
func (k maker) wellKnown(name protoreflect.FullName, depth int) proto.Message {
	nanos := pick(k.Rand, 0, 1, 1000, 5e8, 1e6, k.Int32N(1e9))
	switch name {
	case "google.protobuf.Timestamp":
		return &timestamppb.Timestamp{Seconds: pick(k.Rand, 0, -62135596800, 253402300799, k.Int64N(4e9)), Nanos: nanos}
	case "google.protobuf.Duration":
		sign := pick[int32](k.Rand, 1, -1)
		return &durationpb.Duration{Seconds: int64(sign) * pick(k.Rand, 0, 315576000000, k.Int64N(1000)), Nanos: sign * nanos}
	case "google.protobuf.FieldMask":
		paths := []string{"name", "retry_policy.max_count", "a1._b"}
		if k.lawful {
			return &fieldmaskpb.FieldMask{Paths: paths[:1+k.IntN(3)]}
		}
		return &fieldmaskpb.FieldMask{Paths: paths[:k.IntN(4)]}
	case "google.protobuf.Value":
		return must(structpb.NewValue(pick[any](k.Rand, nil, true, k.text(), k.NormFloat64(), 1e300, float64(1<<60),
			[]any{nil, 1, k.text(), []any{}}, map[string]any{k.text(): nil, "inner": map[string]any{"x": 2.5}})))
	case "google.protobuf.Any":
		if depth > 0 {
			return must(anypb.New(k.fill(k.inAny.New(), depth-1).Interface()))
		}
		return pick(k.Rand, new(anypb.Any), must(anypb.New(durationpb.New(90))))
	}
	return nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
