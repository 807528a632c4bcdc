package annotations

import (
	"go/token"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

func parseTag(tag string) (Tag, []diag.Diagnostic) {
	var diags diag.List
	return ParseTag(tag, token.Position{}, &diags), diags.Sorted()
}

// keywordCases maps the text of a jsonschema tag to its keywords, joined by " | ".
var keywordCases = map[string]string{
	"":                                     "",
	"the city to look up":                  "description=the city to look up",
	"Name, or nickname, required":          "description=Name, or nickname, required",
	"required, and case matters":           "description=required, and case matters",
	"page size, default=10":                "description=page size, default=10",
	"format: one of these":                 "description=format: one of these",
	"title":                                "description=title",
	"The password, writeOnly":              "description=The password | writeOnly",
	"The name,required":                    "description=The name | required",
	"required":                             "required",
	"-":                                    "-",
	"minimum=1, maximum = 5,":              "minimum=1 | maximum=5",
	"required,description=One, two,title=": "required | description=One, two | title=",
	"description=A key, writeOnly":         "description=A key | writeOnly",
	"pattern=^a{1,3}$,minLength=01":        "pattern=^a{1,3}$ | minLength=1",
	"enum=a b,enum=c,default=c":            "enum=a b | enum=c | default=c",
	`default=a\,required`:                  "default=a,required",
	`default=[1,2],uniqueItems`:            "default=[1,2] | uniqueItems",
	"example=https://a.example/?title=b":   "example=https://a.example/?title=b",
}

func TestKeywords(t *testing.T) {
	for text, want := range keywordCases {
		tag, diags := parseTag("jsonschema:" + strconv.Quote(text))
		var got []string
		for _, k := range tag.Keywords {
			got = append(got, k.String())
		}
		if strings.Join(got, " | ") != want || diags != nil {
			t.Errorf("%q gives %q and %v, want %q", text, got, diags, want)
		}
	}
}

func TestKeywordMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"minimun=1":              `did you mean "minimum"?`,
		"writeonly":              `did you mean "writeOnly"?`,
		"default=a,requierd":     `did you mean "required"?`,
		"writeOnly,The password": `unknown keyword "The password"`,
		"required,The name":      `unknown keyword "The name"`,
		"minimum:1":              "write minimum=1",
		"required,minimum":       "minimum needs a value",
		"minimum=1,minimum=2":    "given twice",
		"minimum=one":            "a number as JSON writes it",
		"minimum=1e9999999":      "a number as JSON writes it",
		"minLength=-1":           "a whole number",
		"required=yes":           "no value, true or false",
		"type=int":               "string, integer",
		"enum=a enum=b":          "put a comma before it",
		"pattern=^a$;example=a":  "put a comma before it",
	} {
		if _, diags := parseTag("jsonschema:" + strconv.Quote(text)); len(diags) != 1 || !strings.Contains(diags[0].Message, want) {
			t.Errorf("%q gives %v, want %q", text, diags, want)
		}
	}
}

func TestParseTag(t *testing.T) {
	tag, diags := parseTag(`db:"\d" json:"a,omitempty,inline" jsonschema:"old" jsonschema_description:"new" validate:"min=1" binding:"-"`)
	if diags != nil || tag.Name != "a" || !tag.Has("omitempty") || tag.Keywords.Text("description") != "new" || !reflect.DeepEqual(tag.Validate, []string{"min=1"}) {
		t.Errorf("got %+v and %v", tag, diags)
	}
	if tag, _ := parseTag(`json:"-,"`); tag.Skip || tag.Name != "-" {
		t.Errorf(`json:"-," gives %+v, want the name "-"`, tag)
	}
}

// A tag that is accepted reads as it does to reflect, and its keywords can be written back.
func FuzzParseTag(f *testing.F) {
	for text := range keywordCases {
		f.Add(`json:"a,string" jsonschema:` + strconv.Quote(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		tag, diags := parseTag(text)
		if diags != nil {
			return
		}
		name, options, _ := strings.Cut(reflect.StructTag(text).Get("json"), ",")
		if isJSONName(name) && tag.Name != name || strings.Join(tag.Options, ",") != options {
			t.Fatalf("got %q and %q, but reflect reads %q and %q", tag.Name, tag.Options, name, options)
		}
		for _, k := range tag.Keywords {
			if again, err := parseKeyword(k.Name+"="+k.Text, inTag); err != nil || again.Text != strings.TrimSpace(k.Text) {
				t.Fatalf("%s reads back as %s, %v", k, again, err)
			}
		}
	})
}
