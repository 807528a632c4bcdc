package codec

import (
	"bytes"
	"encoding"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/internal/formats"
)

// Time reads an RFC 3339 date and time.
func Time(d *Decoder, v any) {
	if s, ok := d.text(); ok {
		*as[time.Time](v), _ = formats.ParseDateTime(s) // the schema's format has been checked
	}
}

// UTC is [Time] for a type that would drop the zone.
func UTC(d *Decoder, v any) {
	Time(d, v)
	t := v.(*time.Time)
	*t = t.UTC()
}

// Day reads a date into a time.Time, as its midnight in UTC.
func Day(d *Decoder, v any) {
	if s, ok := d.text(); ok {
		*v.(*time.Time), _ = time.Parse(time.DateOnly, s) // the schema's format has been checked
	}
}

// UUID reads a UUID into a type of 16 bytes that has no unmarshaler.
func UUID(d *Decoder, v any) {
	if s, ok := d.text(); ok {
		id, _ := hex.DecodeString(strings.ReplaceAll(s, "-", "")) // the schema's format has been checked
		copy(as[[16]byte](v)[:], id)
	}
}

// Duration reads a duration as Go spells it.
func Duration(d *Decoder, v any) {
	d.parse(v, func(s string) error {
		duration, err := time.ParseDuration(s)
		*as[time.Duration](v) = duration
		if err == nil && duration == 0 && d.node.zero != nil {
			d.excluded() // in another spelling
		}
		return err
	})
}

// URL reads a URL.
func URL(d *Decoder, v any) {
	d.parse(v, func(s string) error { return as[url.URL](v).UnmarshalBinary([]byte(s)) })
}

// Text reads a string through the type's UnmarshalText.
func Text(d *Decoder, v any) {
	d.parse(v, func(s string) error { return v.(encoding.TextUnmarshaler).UnmarshalText([]byte(s)) })
}

// SQL reads a string as if a database had sent it.
func SQL(d *Decoder, v any) {
	d.parse(v, func(s string) error { return v.(interface{ Scan(src any) error }).Scan(s) })
}

func (d *Decoder) parse(v any, unmarshal func(string) error) {
	if s, ok := d.text(); ok && d.expose() {
		d.unmarshaled(v, unmarshal(s))
	}
}

// maxDigits bounds the numbers given to unmarshalers, since those of
// arbitrary precision take quadratic time or write 1e9999999 out in full.
const maxDigits = 1000

// JSON reads a value through the type's UnmarshalJSON.
func JSON(d *Decoder, v any) {
	k := d.node.kind
	raw, ok := d.raw()
	if !ok || !d.expose() {
		return
	}
	if x := &d.number; k == integerKind || k == numberKind {
		if len(raw) > maxDigits || x.wholeDigits() > maxDigits || -x.exp > maxDigits {
			d.reject("invalid", func() string { return d.broken("have at most " + strconv.Itoa(maxDigits) + " digits") })
			return
		}
		if k == integerKind || bytes.ContainsAny(raw, "eE") {
			d.spend(max(x.wholeDigits(), -x.exp))
			raw = x.plain() // 5.0 and 5e0 are integers, though few unmarshalers agree
		}
	}
	d.unmarshaled(v, v.(json.Unmarshaler).UnmarshalJSON(raw))
}

// What a string holds under the json tag's string option, or as a map's key.
var quotedKinds = map[jx.Type]*node{jx.Number: newNode(numberKind), jx.Bool: newNode(booleanKind), jx.String: anyKey}

// Quoted reads a value that is written inside a string. The schema's pattern
// or enum has checked its spelling.
func Quoted(d *Decoder, v any, read Reader) {
	s, ok := d.text()
	if !ok {
		return
	}
	n, outer := d.node, d.got
	inner := jx.Raw(s)
	d.got, d.preset = token{typ: inner.Type(), text: inner}, true
	if inner.Type() == jx.String {
		d.got.text = []byte(plain(inner))
	}
	d.node = quotedKinds[inner.Type()]
	if n.bounds != nil { // a 64-bit integer in a protobuf message
		d.node = new(*d.node)
		d.node.bounds = n.bounds
	}
	if n.secret {
		d.node = d.node.asSecret()
	}
	read(d, v)
	d.node, d.got = n, outer
}

// QuotedInt reads an integer that is written inside a string.
func QuotedInt(d *Decoder, v any) { Quoted(d, v, Int) }
