package arguments

import (
	"strings"
	"testing"
)

func TestValuesAreTypedBySchema(t *testing.T) {
	const (
		text    = `{"type":"string"}`
		integer = `{"type":"integer"}`
		texts   = `{"type":"array","items":{"type":"string"}}`
		auto    = `{"anyOf":[{"const":"auto"},{"type":"integer"}]}`
	)
	for _, c := range []struct{ schema, values, want string }{
		{text, `007`, `"007"`},
		{text, `true`, `"true"`},
		{text, `"quoted"`, `"\"quoted\""`},
		{text, ` a=b `, `" a=b "`},
		{text, ``, `""`},
		{text, `a|b`, `["a","b"]`},
		{integer, `18446744073709551615`, `18446744073709551615`},
		{integer, " +5\r", `5`},
		{integer, `+-5`, `"+-5"`},
		{integer, `1.5`, `1.5`},
		{integer, `many`, `"many"`},
		{`{"type":"boolean"}`, `True`, `true`},
		{`{"type":"boolean"}`, `yes`, `"yes"`},
		{`{"type":["null","integer"]}`, `null`, `null`},
		{`{"type":["null","string"]}`, `null`, `null`},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `null`, `null`},
		{`{"anyOf":[` + texts + `,{"type":"null"}]}`, `null`, `null`},
		{`{"type":["null","string"]}`, `Null`, `"Null"`},
		{text, `null`, `"null"`},
		{`{"type":"string","enum":["1","2"]}`, `3`, `"3"`},
		{`{"enum":[1,2]}`, `2`, `2`},
		{auto, `auto`, `"auto"`},
		{auto, `5`, `5`},
		{texts, `1`, `["1"]`},
		{texts, `"a"`, `["\"a\""]`},
		{texts, `a,b|2`, `["a,b","2"]`},
		{texts, `["a", "b"]`, `["a","b"]`},
		{texts, `[a,b]`, `"[a,b]"`},
		{`{"type":"array","items":{"$ref":"#/$defs/a~1b"}}`, `{"z":1,"a":2}`, `[{"z":1,"a":2}]`},
		{`{"anyOf":[{"type":"null"},{"$ref":"#/$defs/code"}]}`, `12`, `"12"`},
		{`{"$ref":"#/$defs/loop"}`, `12`, `12`},
		{`{"$ref":"other.json#/$defs/code"}`, `12`, `12`},
		{`{}`, `{"a":1}`, `{"a":1}`},
		{`true`, `words`, `"words"`},
	} {
		schema := NewSchema([]byte(`{"properties":{"k":` + c.schema +
			`},"$defs":{"code":{"type":"string"},"a/b":{"type":"object"},"loop":{"anyOf":[{"$ref":"#/$defs/loop"}]}}}`))
		var pairs []string
		for value := range strings.SplitSeq(c.values, "|") {
			pairs = append(pairs, "k="+value)
		}
		args, err := Parse("", pairs)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := string(args.JSON(schema)), `{"k":`+c.want+`}`; got != want {
			t.Errorf("%q for %s: got %s, want %s", pairs, c.schema, got, want)
		}
	}
}

func TestPairsAddToObject(t *testing.T) {
	args, err := Parse("\ufeff"+`{"keep": 9007199254740993, "replace": 1}`, []string{"replace=2", "add=3"})
	if err != nil {
		t.Fatal(err)
	}
	got := string(args.JSON(NewSchema([]byte(`{"additionalProperties":{"type":"string"}}`))))
	if want := `{"keep":9007199254740993,"replace":"2","add":"3"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ object, pair, want string }{
		{"{", "a=1", "--args is not JSON"},
		{"[]", "a=1", "must be a JSON object; got array"},
		{"", "word", `"word" is not key=value`},
		{"", "=1", `"=1" is not key=value`},
		{"", "a=\xff", "not UTF-8"},
	} {
		if _, err := Parse(c.object, []string{c.pair}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q, %q: got %v, want %q", c.object, c.pair, err, c.want)
		}
	}
}
