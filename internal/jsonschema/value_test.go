package jsonschema

import (
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) Value {
	t.Helper()
	v, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%.80s: %v", text, err)
	}
	return v
}

func TestParseKeepsOrderAndDigits(t *testing.T) {
	const doc = `{"z":[1.50,-0,1e999,18446744073709551615],"a":{"":null,"<\"\n":true},"none":[],"empty":{}}`
	v := mustParse(t, " "+doc+"\r\n")
	if v.JSON() != doc {
		t.Errorf("got %s, want %s", v.JSON(), doc)
	}
	if v.Get("a").Get("").Type != Null || !v.Get("z").Get("deeper").Missing() {
		t.Error("null and missing are not told apart")
	}
}

func TestParseRefusesBadJSON(t *testing.T) {
	for doc, want := range map[string]string{
		"":                          "unexpected end",
		"1 2":                       "after top-level value",
		strings.Repeat("[", 100000): "exceeded max depth",
	} {
		if _, err := Parse([]byte(doc)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10q: got %v, want %q", doc, err, want)
		}
	}
}

func TestOffsets(t *testing.T) {
	const doc = ` {"a" : 1, "a/b": [ true ,` + "\n" + ` {"c": 2}], "a": 3}`
	v := mustParse(t, doc)
	for pointer, want := range map[string]string{"": `{"a"`, "/a": `"a": 3`, "/a~1b/0": "true", "/a~1b/1": `{"c"`, "/a~1b/1/c": `"c"`} {
		if rest := doc[v.Find(pointer).Offset:]; !strings.HasPrefix(rest, want) {
			t.Errorf("%q starts at %q, want %q", pointer, rest, want)
		}
	}
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`{"a":1,"b":[10]}`, `{"b":[1e1],"a":1.0}`}: true,
		{`0`, `-0.0`}:                            true,
		{`1e9999999`, `10e9999998`}:              true,
		{`1e9999999`, `1e9999998`}:               false,
		{`[1,2]`, `[2,1]`}:                       false,
		{`["true"]`, `[true]`}:                   false,
		{`{"a":[]}`, `{"a":{}}`}:                 false,
		{`9007199254740993`, `9007199254740992`}: false,
	} {
		if got := Equal(mustParse(t, pair[0]), mustParse(t, pair[1])); got != want {
			t.Errorf("Equal(%s, %s) = %v", pair[0], pair[1], got)
		}
	}
}

func TestDecimalAgreesWithBigRat(t *testing.T) {
	numbers := strings.Fields("0 -0 1 -1 0.1 0.10 0.3 2.5 25e-1 -2.5 10 1E2 99 100.5 9007199254740993 3e-20")
	for _, a := range numbers {
		x, exactX := ParseDecimal(a), mustParse(t, a).Rat()
		if x.IsInteger() != exactX.IsInt() {
			t.Errorf("IsInteger(%s) = %v", a, x.IsInteger())
		}
		for _, b := range numbers {
			y, exactY := ParseDecimal(b), mustParse(t, b).Rat()
			if x.Compare(y) != exactX.Cmp(exactY) {
				t.Errorf("Compare(%s, %s) = %d", a, b, x.Compare(y))
			}
			if exactX.Sign() > 0 && exactY.Sign() > 0 && x.IsMultipleOf(y) != exactY.Quo(exactX, exactY).IsInt() {
				t.Errorf("IsMultipleOf(%s, %s) = %v", a, b, x.IsMultipleOf(y))
			}
		}
	}
	if r := mustParse(t, "1e9999999").Rat(); r != nil {
		t.Error("a huge number was written out")
	}
}
