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

// The fields of a runtime.Nullable.
const (
	nullableValue = iota
	nullablePresent
	nullableNull
)

// Nullable reads a runtime.Nullable.
//
//go:noinline
func Nullable(d *Decoder, v any, read Reader) {
	if d.filling {
		return
	}
	n := target(v)
	read(d, address(n.Field(nullableValue)))
	n.Field(nullablePresent).SetBool(!d.absent)
	n.Field(nullableNull).SetBool(!d.absent && !d.stored())
}
