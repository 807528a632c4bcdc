package codec

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-faster/jx"
)

// This file has protobuf's well-known types that are strings in JSON.

// The ranges that timestamp.proto and duration.proto allow, in seconds.
const (
	firstTimestamp  = -62135596800 // 0001-01-01T00:00:00Z
	lastTimestamp   = 253402300799 // 9999-12-31T23:59:59Z
	longestDuration = 315576000000 // 10,000 years
)

const (
	nanosPerSecond = int32(time.Second)
	nanoDigits     = 9
)

// secondsAndNanos is a Timestamp or a Duration.
type secondsAndNanos interface {
	GetSeconds() int64
	GetNanos() int32
}

func setSecondsAndNanos(v any, seconds, nanos int64) {
	message := target(v)
	message.FieldByName("Seconds").SetInt(seconds)
	message.FieldByName("Nanos").SetInt(nanos)
}

// ProtoTimestamp reads a google.protobuf.Timestamp.
func ProtoTimestamp(d *Decoder, v any) {
	s, ok := d.text()
	if !ok {
		return
	}
	if d.repairs() {
		s = strings.ToUpper(s)
	}
	_, fraction, _ := strings.Cut(s, ".")
	t, err := time.Parse(time.RFC3339, s)
	if err != nil || t.Unix() < firstTimestamp || t.Unix() > lastTimestamp || strings.IndexAny(fraction, "Z+-") > nanoDigits {
		d.reject("format", func() string {
			return d.broken(`be written like "2027-01-02T15:04:05Z", in the years 1 to 9999, with at most 9 decimals and no leap second`)
		})
		return
	}
	setSecondsAndNanos(v, t.Unix(), int64(t.Nanosecond()))
}

// WriteProtoTimestamp writes a google.protobuf.Timestamp.
func WriteProtoTimestamp(e *Encoder, v any) {
	seconds, nanos := v.(secondsAndNanos).GetSeconds(), v.(secondsAndNanos).GetNanos()
	if seconds < firstTimestamp || seconds > lastTimestamp || nanos < 0 || nanos >= nanosPerSecond {
		e.Refuse("not a valid Timestamp")
	}
	e.Literal(`"`)
	e.out = time.Unix(seconds, 0).UTC().AppendFormat(e.out, time.RFC3339)
	e.out = e.out[:len(e.out)-len("Z")]
	e.fraction(nanos)
	e.Literal(`Z"`)
}

// fraction writes nanoseconds as 0, 3, 6 or 9 decimals.
func (e *Encoder) fraction(nanos int32) {
	if nanos == 0 {
		return
	}
	for nanos += nanosPerSecond; nanos%1000 == 0; { // the added 1 keeps the leading zeros, and becomes the point
		nanos /= 1000
	}
	point := len(e.out)
	e.out = strconv.AppendInt(e.out, int64(nanos), 10)
	e.out[point] = '.'
}

// ProtoDuration reads a google.protobuf.Duration.
func ProtoDuration(d *Decoder, v any) {
	s, ok := d.text()
	if !ok {
		return
	}
	s, isNegative := strings.CutPrefix(s, "-")
	s, hasUnit := strings.CutSuffix(s, "s")
	whole, fraction, _ := strings.Cut(s, ".")
	seconds, err := strconv.ParseUint(whole, 10, 63)
	nanos, errNanos := strconv.ParseUint((fraction + "000000000")[:nanoDigits], 10, 63)
	if err != nil || errNanos != nil || !hasUnit || seconds > longestDuration {
		d.reject("format", func() string { return d.broken(`be written like "90s", and be at most 10,000 years`) })
		return
	}
	sign := int64(1)
	if isNegative {
		sign = -1
	}
	setSecondsAndNanos(v, sign*int64(seconds), sign*int64(nanos))
}

// WriteProtoDuration writes a google.protobuf.Duration.
func WriteProtoDuration(e *Encoder, v any) {
	seconds, nanos := v.(secondsAndNanos).GetSeconds(), v.(secondsAndNanos).GetNanos()
	e.Literal(`"`)
	if seconds < 0 || nanos < 0 {
		e.Literal("-")
		seconds, nanos = -seconds, -nanos
	}
	if seconds < 0 || seconds > longestDuration || nanos < 0 || nanos >= nanosPerSecond {
		e.Refuse("not a valid Duration")
	}
	e.out = strconv.AppendInt(e.out, seconds, 10)
	e.fraction(nanos)
	e.Literal(`s"`)
}

// ProtoFieldMask reads a google.protobuf.FieldMask. The schema's pattern checks its syntax.
func ProtoFieldMask(d *Decoder, v any) {
	if d.repairs() && d.in.nextType() == jx.String {
		d.next()
		// Comments in .proto files name the fields as they are declared, and models follow them.
		d.got.text = []byte(camelCase(spacedComma().ReplaceAllString(string(d.got.text), ",")))
		d.got.owned, d.preset = true, true
	}
	s, ok := d.text()
	if !ok || s == "" {
		return
	}
	d.spend(2*len(s) + (strings.Count(s, ",")+1)*stringSize)
	var snake strings.Builder
	for _, c := range []byte(s) {
		if 'A' <= c && c <= 'Z' {
			snake.WriteByte('_')
			c += 'a' - 'A'
		}
		snake.WriteByte(c)
	}
	*address(target(v).FieldByName("Paths")).(*[]string) = strings.Split(snake.String(), ",")
}

var spacedComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` *, *`) })

// WriteProtoFieldMask writes a google.protobuf.FieldMask.
func WriteProtoFieldMask(e *Encoder, v any) {
	e.string(camelCase(strings.Join(v.(interface{ GetPaths() []string }).GetPaths(), ",")))
}

// camelCase turns each "_a" into "A".
func camelCase(s string) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '_' && i+1 < len(s) && 'a' <= s[i+1] && s[i+1] <= 'z' {
			i++
			c = s[i] - ('a' - 'A')
		}
		b.WriteByte(c)
	}
	return b.String()
}
