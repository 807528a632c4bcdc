package model

import (
	"encoding/json"
	"go/token"
	"go/types"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/protobuf"
)

// Value is one use of a Go type, in an input or in an output. The two are
// resolved separately, since they differ in fields, marshalers and rules.
type Value struct {
	Go    types.Type
	Shape Shape
	Rules Rules // a Pointer, Wrapper or Nullable has its rules on its Elem
	// Validators holds the path to each Validate method that runs on an input.
	Validators []Path

	Pos     token.Position
	Allowed []string // the rules that //mcp:allow silences here
	// Findings are reported later, for each function that uses the value and does not allow them.
	Findings []diag.Finding

	broken      bool
	rejectsZero bool    // the validate tag would refuse the field if it were left out
	paths       paths   // those that led here, without the type's own
	leftOut     leftOut // of a struct's body
	viewed      bool    // of a result's body: a view chose its fields
	partial     bool    // of a message's body: the caller cannot send some field that an update could erase
}

// Shape says how a value is laid out in Go and in JSON.
type Shape interface{ shape() }

type (
	// Scalar is a value that a pair of functions in runtime/codec reads and
	// writes whole. That includes an any, and a type with its own marshalers.
	Scalar struct {
		Codec    string // names the pair: "Int" stands for codec.Int and codec.WriteInt
		Kind     annotations.Kinds
		Declared bool // Kind comes from the type keyword, so results are checked against it
		Quoted   bool // written inside a string
	}
	// Pointer is a pointer. A nil one is left out.
	Pointer struct{ Elem *Value }
	// Wrapper is a struct whose JSON is that of one of its fields, such as sql.NullString.
	Wrapper struct {
		Field    string // empty if the wrapper itself is read and written; if not exported, the only one
		Presence Presence
		Finite   bool // it has an InfinityModifier, which must be unset
		Elem     *Value
	}
	// Nullable is a type that tells null from a value, such as runtime.Nullable.
	Nullable struct {
		Elem *Value
		Form NullForm
	}
	// List is a slice or an array.
	List struct {
		Elem    *Value
		IsArray bool
	}
	// Map is a map.
	Map struct{ Key, Elem *Value }
	// Object is a struct. It appears only as the body of a Def.
	Object struct{ Fields []*Field }
	// Union is an interface with //mcp:union. It appears only as the body of a Def.
	Union struct{ Variants []Variant }
	// Def is a type that is resolved once for all its uses.
	Def struct {
		Name      string // describes the type in one identifier
		Body      *Value
		Recursive bool
		// Synthetic is set on the structs that hold plain parameters and
		// results, which the generated code must declare.
		Synthetic bool

		// These cache [Def.HiddenDefaults].
		defaults      *Value
		defaultsKnown bool
	}
)

func (Scalar) shape()   {}
func (Pointer) shape()  {}
func (Wrapper) shape()  {}
func (Nullable) shape() {}
func (List) shape()     {}
func (Map) shape()      {}
func (Object) shape()   {}
func (Union) shape()    {}
func (*Def) shape()     {}

// Presence says how a [Wrapper] represents a missing value.
type Presence int

// The ways to represent a missing value.
const (
	AlwaysPresent Presence = iota
	ValidFlag
	SetFlag
	ZeroIsAbsent
)

// Flag returns the name of the field that says whether there is a value, or "".
func (p Presence) Flag() string { return map[Presence]string{ValidFlag: "Valid", SetFlag: "Set"}[p] }

// NullForm says how a [Nullable] is laid out in Go.
type NullForm int

// The first three are structs that have the field Value, and then the flags that are named.
const (
	PresentAndNull NullForm = iota + 1
	SetAndNull
	NullAlone
	KeyedByPresence // a map in which true has the value, and false stands for null
)

// Flag returns the name of the field that says whether the key was sent, or "".
func (f NullForm) Flag() string {
	return map[NullForm]string{PresentAndNull: "Present", SetAndNull: "Set"}[f]
}

// Field is a property of an object.
type Field struct {
	Name     string
	Link     string // how diagnostics name it
	Path     Path   // nil if the property has no Go field: it names a union's variant, or mcpgen added it
	Added    string // for an argument that a directive added, its field in bind.Added
	Value    *Value
	Required bool
	Aliases  annotations.Keywords // its former names; only inputs have them
	// OmitEmpty and OmitZero are the json tag's options.
	OmitEmpty, OmitZero bool
	// Tag is set on the property that names a union's variant.
	Tag bool
	// Selectable is set if //mcp:select lets the caller leave the property out of a result.
	Selectable bool
	// IsNullInText is set for a pointer that //mcp:output text sends as null if it is nil.
	IsNullInText bool
	// Oneof is set on a message's field that belongs to one.
	Oneof *protobuf.Oneof

	isAlwaysRequired bool // a keyword or a validate tag requires it, and not just its Go type
}

// Path is a sequence of field selections from a struct, such as .Base.ID.
type Path []Hop

func (p Path) hasPointer() bool {
	return slices.ContainsFunc(p, func(h Hop) bool { return h.Pointer })
}

// Hop is one field on a [Path].
type Hop struct {
	Name     string
	Pointer  bool
	Accessor *Accessor // nil for a Go field
}

// Variant is one of a union's structs.
type Variant struct {
	Name    string
	Value   *Value
	Pointer bool // only its pointer implements the interface
}

// Rules holds what a schema says about a value, apart from its shape.
type Rules struct {
	Description string
	// Keywords holds the keywords that are copied to the schema.
	Keywords annotations.Keywords
	Enum     []json.RawMessage
	Default  *Literal
	Examples []Literal
	Excluded json.RawMessage // the zero value that validate:"required" refuses
	Base64   bool
}

// Literal is a value that a keyword gave.
type Literal struct {
	JSON    json.RawMessage
	Keyword annotations.Keyword
}

// Inner returns the value inside any pointers and wrappers, which JSON does not show.
func (v *Value) Inner() *Value {
	switch s := v.Shape.(type) {
	case Pointer:
		return s.Elem.Inner()
	case Wrapper:
		return s.Elem.Inner()
	case Nullable:
		return s.Elem.Inner()
	}
	return v
}

// Kind returns the value's JSON type, or 0 if it could not be resolved.
func (v *Value) Kind() annotations.Kinds {
	switch s := v.Inner().Shape.(type) {
	case Scalar:
		if s.Quoted {
			return annotations.String
		}
		return s.Kind
	case List:
		return annotations.Array
	case *Def:
		switch s.Body.Go.Underlying().(type) {
		case *types.Slice, *types.Array:
			return annotations.Array
		}
	case nil:
		return 0
	}
	return annotations.Object
}

// Parts returns the values directly inside v. The only part of a Def is its body.
func (v *Value) Parts() (parts []*Value) {
	switch s := v.Shape.(type) {
	case Pointer:
		return []*Value{s.Elem}
	case Wrapper:
		return []*Value{s.Elem}
	case Nullable:
		return []*Value{s.Elem}
	case List:
		return []*Value{s.Elem}
	case Map:
		return []*Value{s.Key, s.Elem}
	case *Def:
		return []*Value{s.Body}
	case Object:
		for _, f := range s.Fields {
			parts = append(parts, f.Value)
		}
	case Union:
		for _, variant := range s.Variants {
			parts = append(parts, variant.Value)
		}
	}
	return parts
}

// Fields returns the properties of a struct.
func (v *Value) Fields() []*Field {
	switch s := v.Inner().Shape.(type) {
	case *Def:
		return s.Body.Fields()
	case Object:
		return s.Fields
	}
	return nil
}

// Broken reports whether an error was found in the value itself, so that it has no schema.
func (v *Value) Broken() bool { return v.Shape == nil || v.broken }
