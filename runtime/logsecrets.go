package runtime

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

const (
	shortestSecret = 3    // hiding a shorter value would leave little of any text
	mostSecrets    = 1000 // with more to seek, the whole text is withheld
)

// withoutSecrets prepares the text of an error for the log. A service that a tool calls may quote its
// request in an error, so this hides the values of the arguments that an audit record would withhold.
func (k *call) withoutSecrets(e *entry, text string) string {
	secrets := map[string]bool{}
	var collect func(d *jx.Decoder) error
	collect = func(d *jx.Decoder) (err error) {
		var value string
		switch d.Next() {
		case jx.Object:
			return d.ObjBytes(func(d *jx.Decoder, _ []byte) error { return collect(d) })
		case jx.Array:
			return d.Arr(collect)
		case jx.String:
			value, err = d.Str()
		case jx.Number:
			var number jx.Num
			number, err = d.Num()
			value = number.String()
		default:
			return d.Skip()
		}
		if value = strings.TrimSpace(value); len(value) >= shortestSecret && len(secrets) <= mostSecrets {
			secrets[value] = true
		}
		return err
	}
	if e.Kind == KindTool {
		_ = jx.DecodeBytes(k.json).Obj(func(d *jx.Decoder, key string) error { // the arguments are valid, or absent
			if e.loggable.Has(key) {
				return d.Skip()
			}
			return collect(d)
		})
	}
	if len(secrets) > mostSecrets {
		return withheld
	}
	var spellings, pairs []string
	for secret := range secrets {
		quoted := strconv.Quote(secret)
		spellings = append(spellings, secret, quoted[1:len(quoted)-1], url.QueryEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"))
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may begin another
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, withheld)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
