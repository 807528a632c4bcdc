package codec

import (
	"bytes"
	"database/sql/driver"
	"encoding"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/runtime/internal/jsonstring"
)

// WriteString writes a string. Bytes that are not UTF-8 become U+FFFD.
func WriteString(e *Encoder, v any) {
	if s, ok := v.(*string); ok {
		e.string(*s)
	} else {
		e.string(target(v).String())
	}
}

func (e *Encoder) string(s string) {
	e.reserve(len(s))
	if !isPlain(s) {
		e.out = jsonstring.Append(e.out, s)
		return
	}
	e.out = append(e.out, '"')
	e.out = append(e.out, s...)
	e.out = append(e.out, '"')
}

// isPlain reports whether s is ASCII that needs no escapes, as most short strings are.
func isPlain(s string) bool {
	if len(s) < 8 {
		for _, c := range []byte(s) {
			if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' {
				return false
			}
		}
		return true
	}
	for i := 0; i < len(s); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[min(i, len(s)-8):]))
		if special(word)|word&topBits != 0 {
			return false
		}
	}
	return true
}

// WriteBool writes a boolean.
//
//go:noinline
func WriteBool(e *Encoder, v any) { e.out = strconv.AppendBool(e.out, target(v).Bool()) }

// WriteInt writes an integer of any size and sign.
func WriteInt(e *Encoder, v any) {
	start := len(e.out)
	if n, ok := v.(*int); ok {
		e.out = strconv.AppendInt(e.out, int64(*n), 10)
	} else if n := target(v); n.CanInt() {
		e.out = strconv.AppendInt(e.out, n.Int(), 10)
	} else {
		e.out = strconv.AppendUint(e.out, n.Uint(), 10)
	}
	if len(e.out)-start >= safeDigits {
		e.quoteIfLarge(start)
	}
}

// WriteFloat writes a finite floating-point number.
func WriteFloat(e *Encoder, v any) {
	number := target(v)
	f := number.Float()
	if math.IsNaN(f) || math.IsInf(f, 0) {
		e.Refuse(strconv.FormatFloat(f, 'g', -1, 64))
	}
	w := jx.Writer{Buf: e.out}
	w.Float(f, number.Type().Bits())
	e.out = w.Buf
}

// WriteNumber writes a number's own digits; an empty one is zero.
func WriteNumber(e *Encoder, v any) {
	switch text := v.(*json.Number).String(); {
	case text == "":
		e.Literal("0")
	case new(decimal).parse([]byte(text)):
		e.Literal(text)
	default:
		e.Refuse("not a number")
	}
}

// WriteBytes writes a base64 string.
func WriteBytes(e *Encoder, v any) {
	data := target(v).Bytes()
	e.reserve(len(data))
	e.out = append(base64.StdEncoding.AppendEncode(append(e.out, '"'), data), '"')
}

// WriteTime writes an RFC 3339 date and time.
func WriteTime(e *Encoder, v any) {
	out, err := as[time.Time](v).AppendText(append(e.out, '"'))
	if err != nil {
		e.fail(err, "is a time that RFC 3339 cannot express")
	}
	e.out = out
	e.Literal(`"`)
}

// WriteDuration writes a duration as Go spells it.
func WriteDuration(e *Encoder, v any) { e.string(as[time.Duration](v).String()) }

// WriteURL writes a URL.
func WriteURL(e *Encoder, v any) { e.string(as[url.URL](v).String()) }

// WriteDay writes the date of a time.Time.
func WriteDay(e *Encoder, v any) { e.string(v.(*time.Time).Format(time.DateOnly)) }

// WriteUUID writes what [UUID] reads.
func WriteUUID(e *Encoder, v any) {
	id := as[[16]byte](v)
	e.string(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
}

// WriteQuoted writes a value inside a string.
func WriteQuoted(e *Encoder, v any, write Writer) {
	e.writeBare(v, write)
	inner := string(e.written())
	e.out = e.out[:e.start]
	e.string(inner)
}

// WriteQuotedInt writes an integer inside a string.
func WriteQuotedInt(e *Encoder, v any) { WriteQuoted(e, v, WriteInt) }

// WriteText writes a string through the type's MarshalText.
func WriteText(e *Encoder, v any) {
	text, err := v.(encoding.TextMarshaler).MarshalText()
	if err != nil {
		if value, ok := v.(interface{ IsZero() bool }); ok && value.IsZero() {
			e.fail(err, "could not be encoded, since it is not set")
		}
		e.fail(err, "could not be encoded")
	}
	e.string(string(text))
}

// WriteSQL writes the text that a database would be sent.
func WriteSQL(e *Encoder, v any) {
	value, err := v.(driver.Valuer).Value()
	text, ok := value.(string)
	if !ok {
		e.fail(err, "could not be encoded")
	}
	e.string(text)
}

// WriteJSON writes a value through the type's MarshalJSON.
func WriteJSON(e *Encoder, v any) { e.marshal(v) }

// WriteAny writes a value whose type is known only at run time.
func WriteAny(e *Encoder, v any) { e.marshal(target(v).Interface()) }

// WriteRaw writes JSON text; an empty one is null.
func WriteRaw(e *Encoder, v any) {
	raw := as[json.RawMessage](v)
	if len(*raw) == 0 {
		e.Literal("null")
		return
	}
	e.marshal(raw)
}

// marshal leaves it to encoding/json to check and compact what others wrote.
func (e *Encoder) marshal(v any) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		if _, ok := errors.AsType[*json.UnsupportedValueError](err); ok {
			e.fail(err, "holds NaN, an infinity or a cycle")
		}
		e.fail(err, "could not be encoded")
	}
	raw := jx.Raw(bytes.ToValidUTF8(bytes.TrimSpace(buf.Bytes()), []byte(string(utf8.RuneError))))
	e.reserve(len(raw))
	if raw.Type() == jx.String {
		e.string(plain(raw)) // one spelling, for OneOf
		return
	}
	if nestsOver(jx.DecodeBytes(raw), e.maxDepth-len(e.path)) {
		e.fail(nil, "is nested over %d levels deep", e.maxDepth)
	}
	e.appendOpen(raw)
}

var errTooDeep = errors.New("too deep")

func nestsOver(in *jx.Decoder, levels int) bool {
	member := func(in *jx.Decoder) error {
		if nestsOver(in, levels-1) {
			return errTooDeep
		}
		return nil
	}
	switch in.Next() {
	case jx.Array:
		return levels == 0 || in.Arr(member) != nil
	case jx.Object:
		return levels == 0 || in.ObjBytes(func(in *jx.Decoder, _ []byte) error { return member(in) }) != nil
	default:
		return in.Skip() != nil
	}
}

// WriteAs writes a value whose JSON type was declared rather than inferred, and holds it to that.
func WriteAs(e *Encoder, declared string, v any, write Writer) {
	want := kinds[declared]
	if want == arrayKind || want == objectKind {
		write(e, v)
		e.emptyIfNull(want)
	} else {
		e.writeBare(v, write)
	}
	raw := jx.Raw(e.written())
	got := kindOfType[raw.Type()]
	if x := new(decimal); want == integerKind && x.parse(raw) && x.isInteger() {
		got = integerKind
	}
	if got != want {
		e.fail(nil, "is %s, not %s", typeNames[raw.Type()], kindNames[want])
	}
	if want == integerKind {
		e.quoteIfLarge(e.start)
	}
}

// emptyIfNull replaces the null that encoding/json has just written for a nil slice or map.
func (e *Encoder) emptyIfNull(want kind) {
	if string(e.written()) != "null" {
		return
	}
	empty := "{}"
	if want == arrayKind {
		empty = "[]"
	}
	e.out = append(e.out[:e.start], empty...)
}

// IsZero reports whether omitzero leaves out what v points to.
//
//go:noinline
func IsZero(v any) bool { return target(v).IsZero() }
