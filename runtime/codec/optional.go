package codec

import "reflect"

// allocate returns a pointer to a new value, within the limit on decoded size.
func (d *Decoder) allocate(t reflect.Type) reflect.Value {
	d.spend(int(t.Size()))
	return reflect.New(t)
}

// Pointer reads into a new value. The pointer stays nil if there is none.
//
//go:noinline
func Pointer(d *Decoder, v any, read Reader) {
	if d.filling {
		return
	}
	pointer := target(v)
	value := d.allocate(pointer.Type().Elem())
	read(d, value.Interface())
	if d.stored() {
		pointer.Set(value)
	}
}

// Embedded returns an embedded struct, which it first allocates if need be.
func Embedded[T any](d *Decoder, v **T) *T {
	if *v == nil {
		*v = d.allocate(reflect.TypeFor[T]()).Interface().(*T)
	}
	return *v
}

// Flagged reads the value of a type such as sql.NullString, and sets its flag
// if there is one.
//
//go:noinline
func Flagged(d *Decoder, v any, valid *bool, read Reader) {
	if !d.filling {
		read(d, v)
		*valid = d.stored()
	}
}

// nullableFields returns the fields of a runtime.Nullable, or of ogen's like types. Some of those have no flag for presence.
func nullableFields(v any) (value, present, null reflect.Value) {
	n := target(v)
	if n.NumField() == 3 {
		present = n.Field(1)
	}
	return n.Field(0), present, n.Field(n.NumField() - 1)
}

// Nullable reads a runtime.Nullable, or a struct like it.
//
//go:noinline
func Nullable(d *Decoder, v any, read Reader) {
	if d.filling {
		return
	}
	value, present, null := nullableFields(v)
	read(d, address(value))
	if present.IsValid() {
		present.SetBool(!d.absent)
	}
	null.SetBool(!d.absent && !d.stored())
}

// NullableMap reads oapi-codegen's Nullable: a map in which true has the value, and false stands for null.
//
//go:noinline
func NullableMap(d *Decoder, v any, read Reader) {
	if d.filling {
		return
	}
	m := target(v)
	value := d.allocate(m.Type().Elem())
	if read(d, value.Interface()); !d.absent {
		d.spend(mapSize + minMapSlots*int(m.Type().Elem().Size()))
		m.Set(reflect.MakeMap(m.Type()))
		m.SetMapIndex(reflect.ValueOf(d.stored()), value.Elem())
	}
}

// OnlyField returns the address of the one field of the struct that v points to, though it is not exported.
func OnlyField[T any](v any) *T {
	st := target(v)
	if st.NumField() != 1 || st.Field(0).Type() != reflect.TypeFor[T]() {
		panic("codec: " + st.Type().String() + " has changed; generate the code again")
	}
	return (*T)(st.Addr().UnsafePointer())
}

// as returns v, which points to a T or to a type that is defined as T.
func as[T any](v any) *T {
	if p, ok := v.(*T); ok {
		return p
	}
	return reflect.ValueOf(v).Convert(reflect.TypeFor[*T]()).Interface().(*T)
}
