// Package handwritten enforces the schema of a tool with //mcp:input. Only the
// code generated for such a tool imports it, so other servers link no validator.
//
// Package codec reads each value, with its usual repairs and messages, under as
// much of the schema as it understands. A full validator decides the rest, and
// this package puts that into words. The function's own decoder then fills its
// Go types from the repaired arguments.
package handwritten

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Decoder returns what replaces [codec.Decode] for a hand-written schema. The
// second schema describes the function's Go types.
func Decoder(written, goTypes string) bind.Decoder {
	d := &decoder{goTypes: goTypes, typed: codec.NewSchema(goTypes)}
	d.readers.New = func() any { return newReader(written, goTypes) }
	return d
}

type decoder struct {
	goTypes string
	typed   *codec.Schema
	readers sync.Pool // a validator is slow to compile and not safe for concurrent use
}

func (d *decoder) Edited(schema string) bind.Decoder { return Decoder(schema, d.goTypes) }

func (d *decoder) Decode(args []byte, opts codec.Options, read func(*codec.Decoder)) *codec.Problems {
	r := d.readers.Get().(*reader)
	repaired, problems := r.decode(args, opts)
	d.readers.Put(r)
	if problems != nil {
		return problems
	}
	// Any key that is left and that no field takes is one that the schema allows.
	opts.Repair, opts.Other = codec.Strict, func(d *codec.Decoder, _ string) bool {
		d.Skip()
		return true
	}
	return codec.Decode(d.typed, repaired, opts, read)
}

func marshal(value any) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		panic(fmt.Sprint("handwritten: a value that was read from JSON cannot be written: ", err))
	}
	return bytes.TrimSpace(buf.Bytes())
}
