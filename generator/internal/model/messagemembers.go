package model

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/protobuf"
)

// This file matches protobuf's descriptors with the Go that protoc-gen-go wrote for them.

// Accessor says how to reach a message's field that is not a Go field of the message.
type Accessor struct {
	// The names of its methods. Has is empty if the field has no presence.
	Get, Set, Has string

	// A member of a oneof in the open API has neither Set nor Has. It is the only
	// field of the struct Wrapper, to which the message's field Oneof points.
	Oneof   string
	Wrapper types.Type
}

// member is a message's field in both languages.
type member struct {
	*protobuf.Field
	hop    Hop
	goType types.Type
	notes  *annotations.Notes
}

// IsMessageType reports whether t has the method of a protobuf message, and not just from an embedded field.
func IsMessageType(t types.Type) bool {
	fn, via := method(t, "ProtoReflect")
	return fn != nil && len(via) == 0
}

func objectOf(named types.Type) *types.TypeName { return types.Unalias(named).(*types.Named).Obj() }

// descriptors returns those of the file that declares a named type.
func (b *builder) descriptors(t types.Type) *protobuf.File {
	syntax := b.reader.FileOf(objectOf(t))
	if b.protoFiles[syntax] == nil {
		b.protoFiles[syntax] = protobuf.Read(syntax)
	}
	return b.protoFiles[syntax]
}

// message returns the descriptor of t if it is a message whose JSON is an object of its fields.
func (b *builder) message(t types.Type) *protobuf.Message {
	if !IsMessageType(t) || isProtoKnown(t) {
		return nil
	}
	return b.descriptors(t).Messages[objectOf(t).Name()]
}

// protoEnum returns the descriptor of t if it is a protobuf enum.
func (b *builder) protoEnum(t types.Type) *protobuf.Enum {
	if fn, via := method(t, "Number"); fn == nil || len(via) > 0 {
		return nil
	}
	return b.descriptors(t).Enums[objectOf(t).Name()]
}

// scopeOf returns the scope of the package that declares a named type.
func (b *builder) scopeOf(t types.Type, at site) *types.Scope {
	pkg := objectOf(t).Pkg()
	scope, err := b.reader.Scope(pkg)
	if err != nil {
		b.errorf(at, diag.Source, "cannot read package %s: %v", pkg.Path(), err)
	}
	return scope
}

// membersOf returns the fields of the message t, in the order of their declarations.
func (b *builder) membersOf(t types.Type, m *protobuf.Message, at site) (members []member) {
	if known, ok := b.messageMembers[m]; ok {
		return known
	}
	defer func() { b.messageMembers[m] = members }()
	scope := b.scopeOf(t, at)
	var byNumber map[int]member
	// The hybrid API is treated as opaque, so that the generated code also suits the build tag protoopaque.
	if builder := scope.Lookup(objectOf(t).Name() + "_builder"); builder != nil {
		byNumber = b.opaqueMembers(t, builder.Type(), m)
	} else {
		byNumber = b.openMembers(t, scope)
	}
	for _, field := range m.Fields {
		found, ok := byNumber[field.Number]
		if found.Field = field; ok {
			members = append(members, found)
		} else {
			b.errorf(at, diag.Type, "%s has no Go field or method for its field %s; generate it again with protoc-gen-go", b.typeName(t), field.Name)
		}
	}
	return members
}

// opaqueMembers finds the fields' accessors from the message's builder, which has the fields in order, with their comments.
func (b *builder) opaqueMembers(t, builder types.Type, m *protobuf.Message) map[int]member {
	members := map[int]member{}
	st, ok := builder.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	fields := slices.DeleteFunc(slices.Collect(st.Fields()), func(f *types.Var) bool { return !f.Exported() })
	for i, field := range fields[:min(len(fields), len(m.Fields))] {
		name := field.Name()
		if fn, _ := method(t, "Set_"+name); fn != nil { // the hybrid API adds this where a name would clash
			name = "_" + name
		}
		getter, _ := method(t, "Get"+name)
		if getter == nil {
			continue
		}
		accessor := &Accessor{Get: "Get" + name, Set: "Set" + name}
		if m.Fields[i].HasPresence {
			accessor.Has = "Has" + name
		}
		members[m.Fields[i].Number] = member{
			hop: Hop{Name: field.Name(), Accessor: accessor}, goType: getter.Signature().Results().At(0).Type(), notes: b.reader.Of(field),
		}
	}
	return members
}

// openMembers finds the fields by the numbers in their tags.
func (b *builder) openMembers(t types.Type, scope *types.Scope) map[int]member {
	members := map[int]member{}
	add := func(st *types.Struct, i int, accessor *Accessor) {
		_, rest, _ := strings.Cut(reflect.StructTag(st.Tag(i)).Get("protobuf"), ",")
		text, _, _ := strings.Cut(rest, ",")
		if number, err := strconv.Atoi(text); err == nil {
			field := st.Field(i)
			members[number] = member{hop: Hop{Name: field.Name(), Accessor: accessor}, goType: field.Type(), notes: b.reader.Of(field)}
		}
	}
	st := t.Underlying().(*types.Struct)
	for i := range st.NumFields() {
		oneof, isOneof := st.Field(i).Type().Underlying().(*types.Interface)
		if !isOneof {
			add(st, i, nil)
			continue
		}
		for _, name := range scope.Names() {
			if !strings.HasPrefix(name, objectOf(t).Name()+"_") {
				continue
			}
			obj, _ := scope.Lookup(name).(*types.TypeName)
			if obj == nil || !types.Implements(types.NewPointer(obj.Type()), oneof) {
				continue
			}
			if wrapper, ok := obj.Type().Underlying().(*types.Struct); ok && wrapper.NumFields() == 1 {
				add(wrapper, 0, &Accessor{Get: "Get" + wrapper.Field(0).Name(), Oneof: st.Field(i).Name(), Wrapper: obj.Type()})
			}
		}
	}
	return members
}

// throughGetter returns a message's field as its getter gives it, which works on a nil message too.
func throughGetter(message types.Type, f *Field) *Field {
	hop := f.Path[0]
	getter, _ := method(message, "Get"+hop.Name)
	if hop.Accessor != nil || getter == nil {
		return f
	}
	hop.Accessor = &Accessor{Get: getter.Name()}
	value := new(*f.Value)
	value.Go = getter.Signature().Results().At(0).Type()
	return &Field{Path: Path{hop}, Value: value}
}

// protoEnumValues returns the names that a value of an enum may have, with their comments.
func (r *resolver) protoEnumValues(t types.Type, at site) (values []enumValue) {
	enum, scope := r.protoEnum(t), r.scopeOf(t, at)
	for _, value := range enum.Values {
		isUnspecified := value.Number == 0 && strings.HasSuffix(value.Name, "UNSPECIFIED") && len(enum.Values) > 1
		if r.input && (isUnspecified || !cmp.Or(at.proto, new(protoSite)).admits(value.Number)) {
			continue
		}
		var doc string
		if constant := scope.Lookup(enum.Prefix + value.Name); constant != nil && !isUnspecified {
			doc = protobuf.Summary(r.reader.Of(constant).Doc)
		}
		values = append(values, enumValue{quote(value.Name), doc})
	}
	if values == nil {
		r.errorf(at, diag.Impossible, "protovalidate's rules allow no name of %s; %s", r.typeName(t), at.remedies("widen them"))
	}
	return values
}
