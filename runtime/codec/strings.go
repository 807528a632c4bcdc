package codec

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/go-faster/jx"
)

const stringSize = int(unsafe.Sizeof(""))

// String reads a string.
func String(d *Decoder, v any) {
	s, ok := d.text()
	if !ok {
		return
	}
	if p, ok := v.(*string); ok {
		*p = s
	} else {
		target(v).SetString(s)
	}
}

// Bytes reads a base64 string.
func Bytes(d *Decoder, v any) {
	d.base64(v, func(string) *base64.Encoding { return base64.StdEncoding })
}

func (d *Decoder) base64(v any, encodingOf func(text string) *base64.Encoding) {
	level := d.spent()
	s, ok := d.text()
	if !ok {
		return
	}
	d.refund(level)
	d.spend(base64.StdEncoding.DecodedLen(len(s)))
	b, err := encodingOf(s).DecodeString(s)
	if err != nil {
		d.reject("contentEncoding", func() string { return d.broken("be standard base64 with padding") })
		return
	}
	d.remember(b)
	target(v).SetBytes(b)
}

// Bool reads a boolean.
func Bool(d *Decoder, v any) {
	d.next()
	text := d.got.text
	if d.got.typ == jx.Bool || d.got.typ == jx.String && d.unquotes() {
		for _, word := range [...]string{"true", "false"} {
			if len(text) == len(word) && bytes.EqualFold(text, []byte(word)) {
				target(v).SetBool(word == "true")
				d.hashText(jx.Bool, []byte(word))
				if d.node.zero != nil && word == *d.node.zero {
					d.excluded()
				}
				return
			}
		}
	}
	d.mistyped()
}

// text reads a string and reports whether it keeps the rules.
func (d *Decoder) text() (string, bool) {
	d.next()
	text := d.got.text
	if d.got.typ != jx.String && (d.got.typ != jx.Number || !d.repairs() || !isExactDigits(text)) {
		d.mistyped()
		return "", false
	}
	n := d.node
	var s string
	switch {
	case n.enum != nil:
		var ok bool
		if s, ok = n.enum.find(text, d.repairs()); !ok {
			d.notInEnum()
			return "", false
		}
	case d.got.owned:
		s = view(text)
	default:
		d.spend(len(text))
		s = string(text)
	}
	if n.format != nil && d.repairs() {
		s = n.repairDateTime(s)
	}
	text = unsafe.Slice(unsafe.StringData(s), len(s))
	if n.zero != nil && s == *n.zero {
		d.excluded()
		return "", false
	}
	if d.hashing > 0 {
		d.hashText(jx.String, text)
	}
	return s, d.checkText(s, text)
}

// isExactDigits reports whether a number is plain digits that no JavaScript
// host can have rounded on their way here.
func isExactDigits(number []byte) bool {
	n, err := strconv.ParseUint(head(number), 10, 64)
	return err == nil && n < 1<<53
}

// view returns text as a string without copying it. The string is valid until text changes.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func (n *node) repairDateTime(s string) string {
	const t = len("2027-01-02")
	if len(s) > t && s[t] == ' ' && n.format.Name == "date-time" && n.enum == nil {
		return s[:t] + "T" + s[t+1:]
	}
	return s
}

// checkText makes one problem of all the rules that a string breaks.
func (d *Decoder) checkText(s string, text []byte) bool {
	n := d.node
	length := len(s)
	// A character takes one to four bytes, which settles most lengths uncounted.
	if !n.count.holds(length) || !n.count.holds(length/utf8.UTFMax) {
		length = utf8.RuneCountInString(s)
	}
	badLength := !n.count.holds(length)
	badFormat := n.format != nil && !n.format.Valid(s)
	badPattern := n.matches != nil && length <= n.count.max && !n.matches(text)

	var code string
	switch {
	case badLength && length < n.count.min:
		code = "minLength"
	case badLength:
		code = "maxLength"
	case badFormat:
		code = "format"
	case badPattern:
		code = "pattern"
	default:
		return true
	}
	d.badText(code, length, badFormat, badPattern)
	return false
}

func (d *Decoder) badText(code string, length int, badFormat, badPattern bool) {
	n := d.node
	badLength := !n.count.holds(length)
	d.reject(code, func() string {
		var rules []string
		if badLength {
			_, rule := n.count.rule(length, "character")
			rules = append(rules, rule)
		}
		if badFormat {
			rules = append(rules, "be "+n.format.Want)
		}
		if badPattern {
			rules = append(rules, n.patternRule())
		}
		if badLength && length > 0 && !d.mayHoldSecret() {
			return d.broken(rules...) + " (" + counted(length, "character") + ")"
		}
		return d.broken(rules...)
	})
}
