package codec_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

func TestSlicesShareNoMemory(t *testing.T) {
	schema := codec.NewSchema(`{"type":"array","items":{"type":"array","items":{"type":"integer"}}}`)
	readRow := func(d *codec.Decoder, row any) { codec.Slice(d, row, codec.Int) }
	tables := [][][]int{
		{{1, 2, 3}, {4}, {}},
		{make([]int, 300_000), {5}},
		{{6, 7}, {8, 9}},
		{},
	}
	got := make([][][]int, len(tables))
	for i, table := range tables {
		data, err := json.Marshal(table)
		if err != nil {
			t.Fatal(err)
		}
		if problems := codec.Decode(schema, data, codec.Options{}, func(d *codec.Decoder) { codec.Slice(d, &got[i], readRow) }); problems != nil {
			t.Fatal(problems.Text("table"))
		}
	}
	for i, want := range tables {
		if !reflect.DeepEqual(got[i], want) {
			t.Errorf("table %d is not as it was sent, once later ones have been read", i)
		}
	}
}

func TestAnItemMayPointIntoItself(t *testing.T) {
	type parcel struct {
		ship string
		bill *string
	}
	schema := codec.NewSchema(`{"type":"array","items":{"type":"string"}}`)
	decode := func(args string) (parcels []parcel) {
		problems := codec.Decode(schema, []byte(args), codec.Options{}, func(d *codec.Decoder) {
			codec.Slice(d, &parcels, func(d *codec.Decoder, v any) {
				p := v.(*parcel)
				codec.String(d, &p.ship)
				p.bill = &p.ship // as a Validate method might
			})
		})
		if problems != nil {
			t.Fatal(problems.Text("parcels"))
		}
		return parcels
	}
	first := decode(`["Ada 1","Ada 2","Ada 3","Ada 4","Ada 5"]`)
	decode(`["Bob 1","Bob 2"]`)
	for i := range first {
		if p := &first[i]; p.bill != &p.ship {
			t.Errorf("parcel %d is billed to %q, which is not its own address %q", i, *p.bill, p.ship)
		}
	}
}
