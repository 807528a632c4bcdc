package uritemplate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	rfc6570 "github.com/yosida95/uritemplate/v3"
)

func mustParse(t *testing.T, text string) *Template {
	t.Helper()
	template, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func TestMatch(t *testing.T) {
	for _, test := range [][3]string{
		{"a://{x}", "a://%E2%82%AC+é", "x=€+é"},
		{"a://{x}", "a://", "no match"},
		{"a://{x}", "a://b/c", "no match"},
		{"a://{x}", "xa://b", "no match"},
		{"a://{x}", "a://a..b", "x=a..b"},
		{"a://{x}", "a://%2e.", `x: must not have a ".." segment`},
		{"a://{x}", "a://b%5Cc", "x: must not hold a backslash"},
		{"a://{x}", "a://b%00", "x: must not hold NUL"},
		{"a://{x}", "a://%FF", "x: must be valid UTF-8"},
		{"a://{x}", "a://50%", "x: has a % that two hexadecimal digits do not follow"},
		{"a://{x}{.y}", "a://b.c.d", "x=b.c y=d"},
		{"a://{x}.{y}", "a://b.c.d", "x=b.c y=d"},
		{"a://{x,y}", "a://b,c", "x=b y=c"},
		{"a://h{/x,y}", "a://h/b", "x=b"},
		{"a://h{/x*}", "a://h/b/c", "x=b/c"},
		{"a://h{/x*}", "a://h/b%2Fc", "x: must not hold a slash"},
		{"a://h{/x*}", "a://h//etc", "x: must not begin with a slash"},
		{"a://h{;x,y}", "a://h;y=1", "y=1"},
		{"a://h{#x}", "a://h#b", "x=b"},
		{"a://h{?x}{&y}", "a://h?y=2&x=1", "y=2 x=1"},
		{"a://h?k=v{&x}", "a://h?k=v&x=1", "x=1"},
		{"a://h{?x}", "a://h?x=TCP%2FIP", "x=TCP/IP"},
		{"a://h{?x}", "a://h?x=/../%5C", `x=/../\`},
		{"a://h{?x}", "a://h?x=%00", "x: must not hold NUL"},
		{"a://h{?x}", "a://h?%78=1&é=2", "x=1 é: unknown query parameter"},
		{"a:///café/{x}", "a:///caf%C3%A9/b", "x=b"},
		{"a:///café/{x}", "A:///%63af%c3%a9/B", "x=B"},
		{"A:///caf%c3%a9/{x}/%7E", "a:///café/b c/~", "x=b c"},
		{"a:///b/{x}", "a:///b%2Fc", "no match"},
		{"a://{x}", "a://%252E", "x=%2E"},
		{"a://{x}", "a://%%32E%%32E", "x: has a % that two hexadecimal digits do not follow"},
		{"a://{x}", "a://b%4", "x: has a % that two hexadecimal digits do not follow"},
		{"a://{x}{?y}", "a://b?x=c", "x=b x: unknown query parameter"},
		{"file://{+x}", "file:///etc/hosts", "x=/etc/hosts"},
		{"file:///{+x}", "file:////etc/hosts", "x: must not begin with a slash"},
		{"file:///{+x}", "file:///b%2F..%2Fc", `x: must not have a ".." segment`},
		{"file:///{+x}/meta{?y}", "file:///b/c/meta?y=1", "x=b/c y=1"},
	} {
		values, ok := mustParse(t, test[0]).Match(Normalize(test[1]))
		var got []string
		for _, v := range values {
			if v.Err != nil {
				got = append(got, fmt.Sprintf("%s: %v", v.Name, v.Err))
			} else {
				got = append(got, v.Name+"="+v.Text)
			}
		}
		if !ok {
			got = []string{"no match"}
		}
		if strings.Join(got, " ") != test[2] {
			t.Errorf("%s against %s: got %q; want %q", test[1], test[0], got, test[2])
		}
	}
}

// Match returns the value that an independent library expanded, and refuses it
// exactly when it is outside the query and could escape a folder.
func TestMatchUndoesExpansion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", ".", "..", "/", `\`, "%", "%2F", "?", "#", "&", "=", ",", ";", " ", "+"}
	for _, text := range []string{"a://{x}", "a://h/{x}/z", "a://h{/x}", "a://h{;x}", "a://h{?x}"} {
		template := mustParse(t, text)
		for range 500 {
			var value string
			for range 1 + random.IntN(3) {
				value += pieces[random.IntN(len(pieces))]
			}
			uri, _ := rfc6570.MustNew(text).Expand(rfc6570.Values{"x": rfc6570.String(value)})
			values, _ := template.Match(Normalize(uri))
			unsafe := (strings.ContainsAny(value, `/\`) || value == "..") && !template.Variables[0].isQuery()
			if len(values) != 1 || (values[0].Err != nil) != unsafe || !unsafe && !slices.Equal(values[0].Items, []string{value}) {
				t.Fatalf("%q as %s: got %+v", value, uri, values)
			}
		}
	}
}

func TestAPatternAllowsOnlyTheSlash(t *testing.T) {
	template := mustParse(t, "a://{x}")
	template.Variables[0].HasPattern = true
	for raw, isAllowed := range map[string]bool{"feature%2Fx": true, "a%2F..%2F..%2Fb": false, "%2Fetc": false, "a%5Cb": false} {
		if values, _ := template.Match("a://" + raw); (values[0].Err == nil) != isAllowed {
			t.Errorf("%s: got %+v", raw, values)
		}
	}
}
