package codec

import (
	"cmp"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxOwnMessage is how many characters of a type's own message are shown.
const maxOwnMessage = 300

// Mark is the start of a value that has a Validate method.
type Mark struct{ tolerated, secrets int }

// Mark starts such a value. [Decoder.Passed] must follow it.
//
//go:noinline
func (d *Decoder) Mark() Mark {
	m := Mark{d.tolerated, len(d.secrets)}
	d.tolerated = d.found.total
	d.validating++
	return m
}

// Passed ends the value that began at m, and reports whether to call its
// Validate method: it was read, and has no problems so far.
func (d *Decoder) Passed(m Mark) bool {
	passed := d.found.total == d.tolerated && !d.filling && d.stored() && d.expose()
	d.tolerated = m.tolerated
	d.validating--
	return passed
}

// expose reports whether user code may run. If so, it notes that the value at
// hand must never be reused, since that code may keep its address.
func (d *Decoder) expose() bool {
	if d.trying || d.isOutsideProbe() {
		return false
	}
	d.exposures++
	return true
}

// Validated records the outcome of the Validate method of v, which was read
// since m. Joined errors are a problem each.
func Validated(d *Decoder, m Mark, v any, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && strings.Contains(err.Error(), "\n") {
		for _, err := range joined.Unwrap() {
			Validated(d, m, v, err)
		}
	} else if err != nil {
		text, secrets := err.Error(), d.secrets[m.secrets:]
		d.invalid(v, func() string { return d.ownMessage(redact(text, secrets)) })
	}
}

// goNames matches text such as big.Int, ParseAddr("x") and "into Go value".
var goNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b[a-z]\w*\.[A-Z]|\b[A-Z]\w+\(| Go `)
})

// unmarshaled records the outcome of v's unmarshaler, whose message is
// withheld if it could hold a secret or names Go types.
func (d *Decoder) unmarshaled(v any, err error) {
	if err == nil {
		return
	}
	text := err.Error()
	d.invalid(v, func() string {
		own := d.ownMessage(text)
		if d.mayHoldSecret() || goNames().MatchString(own) || strings.Contains(own, reflect.TypeOf(v).Elem().String()) {
			return "is not valid; got " + d.echo() + d.node.exampleClause()
		}
		return "is not valid: " + own + "; got " + d.echo()
	})
}

func (d *Decoder) invalid(v any, message func() string) {
	d.reject("invalid", message)
	if d.absent {
		target(v).SetZero()
	}
}

// remember notes the text of the value at hand, if it is write-only and a
// Validate method could quote it.
func (d *Decoder) remember(text []byte) {
	if d.validating > 0 && d.rules.hasSecrets {
		d.rememberSecret(text)
	}
}

func (d *Decoder) rememberSecret(text []byte) {
	if d.secret() && d.Keeping() {
		d.spendForGood(len(text) + 2*stringSize) // the list keeps room to spare
		d.secrets = append(d.secrets, string(text))
	}
}

// hidden stands for a write-only value.
const hidden = "[hidden]"

const (
	minRedacted = 3    // a shorter secret is hidden only as a whole word, or no "a" would be left
	maxRedacted = 1000 // with more secrets to seek, the whole message is withheld
)

// redact hides the secrets in as much of text as can be shown. It marks them
// all before it replaces any, since they may overlap.
func redact(text string, secrets []string) string {
	if len(secrets) == 0 {
		return text
	} else if len(secrets) > maxRedacted {
		return "is not valid"
	}
	covered := make([]bool, len(cutAt(text, maxOwnMessage)))
	for _, secret := range secrets {
		for _, spelling := range spellings(secret) {
			spelling = strings.TrimSpace(spelling[:min(len(spelling), len(covered))])
			quoted := strconv.Quote(spelling)
			cover(covered, text, spelling)
			cover(covered, text, quoted[1:len(quoted)-1])
		}
	}
	var b strings.Builder
	for i, r := range text {
		switch {
		case i >= len(covered):
			return b.String() + "…"
		case !covered[i]:
			b.WriteRune(r)
		case i == 0 || !covered[i-1]:
			b.WriteString(hidden)
		}
	}
	return b.String()
}

// spellings returns a secret and, if it is a URL, what net/url prints of it, which is escaped afresh.
func spellings(secret string) []string {
	u, err := url.Parse(secret)
	if err != nil || u.Scheme == "" {
		return []string{secret}
	}
	password, _ := u.User.Password()
	_, escaped, _ := strings.Cut(u.User.String(), ":")
	return []string{secret, u.String(), password, escaped}
}

// cover marks the bytes of text that are part of secret, in any letter case.
func cover(covered []bool, text, secret string) {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for start := range min(len(covered), len(text)-len(secret)+1) {
		end := start + len(secret)
		if !strings.EqualFold(text[start:end], secret) ||
			len(secret) < minRedacted && (inWord(utf8.DecodeLastRuneInString(text[:start])) || inWord(utf8.DecodeRuneInString(text[end:]))) {
			continue
		}
		for i := start; i < min(end, len(covered)); i++ {
			covered[i] = true
		}
	}
}

// ownMessage shortens a type's own error text to one line, like ours.
func (d *Decoder) ownMessage(text string) string {
	if sent := string(d.got.text); len(sent) > maxEcho {
		text = strings.ReplaceAll(text, sent, cut(sent))
	}
	return cmp.Or(oneLine(strings.ToValidUTF8(cutAt(text, maxOwnMessage), "\uFFFD")), "is not valid")
}
