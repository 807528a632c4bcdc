// Package codec reads arguments and writes results for generated code.
// Programs have no need to import it themselves.
//
// A generated decoder says only where each value goes:
//
//	func readLine(d *codec.Decoder, p any) {
//		v := p.(*Line)
//		for d.Object(); d.Next(); {
//			switch d.Field {
//			case "sku":
//				codec.String(d, &v.SKU)
//			case "quantity":
//				codec.Int(d, &v.Quantity)
//			}
//		}
//	}
//
// The rules come from the published schema, which the [Decoder] walks in step
// with the bytes. So what a client is told and what the server enforces cannot
// drift apart, and one pass decodes, repairs, validates and fills in defaults.
//
// A reader never returns an error. It records a problem, consumes the value
// and carries on, so that one reply can name everything that is wrong.
//
// Memory whose address has been given to user code, such as a Validate method,
// an unmarshaler or a marshaler, is never used for another value.
//
// Readers and writers take a pointer as an any, and are marked go:noinline
// where they are small. Type parameters or inlining would have the compiler
// copy them into the user's package for each type or field, which makes that
// package compile several times more slowly.
package codec

import "reflect"

// Reader reads the value at hand into what v points to.
type Reader = func(d *Decoder, v any)

// Writer writes the value that v points to.
type Writer = func(e *Encoder, v any)

// target returns the variable that v points to.
func target(v any) reflect.Value { return reflect.ValueOf(v).Elem() }

// address is the inverse of [target].
func address(variable reflect.Value) any { return variable.Addr().Interface() }
