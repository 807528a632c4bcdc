package settings

import (
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// one describes a struct whose only variable is V.
func one(schema string, read codec.Reader) Struct {
	return Struct{
		Schema: `{"type":"object","properties":{"V":` + schema + `},"required":["V"],"additionalProperties":false}`,
		Read: func(d *codec.Decoder, v any) {
			for d.Object(); d.Next(); {
				read(d, v)
			}
		},
	}
}

func TestLists(t *testing.T) {
	list := one(`{"type":"array","items":{"type":"string"}}`, func(d *codec.Decoder, v any) { codec.Slice(d, v, codec.String) })
	for text, want := range map[string][]string{
		"a":                 {"a"},
		" a , b,\r":         {"a", "b"},
		`["a,b", " c"]`:     {"a,b", " c"},
		"[]":                {},
		"[::1]:80,[::1]:81": {"[::1]:80", "[::1]:81"},
		`C:\x,"y"`:          {`C:\x`, `"y"`},
	} {
		t.Setenv("V", text)
		if got, err := Read[[]string](list); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
	t.Setenv("V", `["a", "b"`)
	_, err := Read[[]string](list)
	wantProblem(t, err, "V: must be an array of strings")
}

func TestBooleans(t *testing.T) {
	boolean := one(`{"type":"boolean"}`, codec.Bool)
	for want, texts := range map[bool][]string{true: {"true", "TRUE\r", "1", "Yes", "on"}, false: {"False", "0", "no", "OFF"}} {
		for _, text := range texts {
			t.Setenv("V", text)
			if got, err := Read[bool](boolean); err != nil || got != want {
				t.Errorf("%q gave %v, %v", text, got, err)
			}
		}
	}
	t.Setenv("V", "1, no")
	list := one(`{"type":"array","items":{"type":"boolean"}}`, func(d *codec.Decoder, v any) { codec.Slice(d, v, codec.Bool) })
	if got, err := Read[[]bool](list); !slices.Equal(got, []bool{true, false}) {
		t.Errorf("a list gave %v, %v", got, err)
	}
	t.Setenv("V", "maybe")
	_, err := Read[bool](boolean)
	wantProblem(t, err, `V: must be true or false; got "maybe"`)
}

func TestNumbers(t *testing.T) {
	number := one(`{"type":"number"}`, codec.Float)
	for text, want := range map[string]float64{".5": 0.5, "-.5": -0.5, "+2": 2, "10.": 10, "100": 100, "1e3": 1000} {
		t.Setenv("V", text)
		if got, err := Read[float64](number); err != nil || got != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{".", "-", "0644", "1,5"} { // the last two could mean several things
		t.Setenv("V", text)
		_, err := Read[float64](number)
		wantProblem(t, err, `V: must be a number; got "`+text+`"`)
	}
}

func TestWhatCountsAsUnset(t *testing.T) {
	secret := one(`{"type":"string","writeOnly":true}`, codec.String)
	for _, text := range []string{"", " \r", "${V}", "${env:V}", "${V:-}", "${user_config.V}"} {
		t.Setenv("V", text)
		_, err := Read[string](secret)
		wantProblem(t, err, "V: missing")
	}
	for _, text := range []string{"null", "pa${ss}", "$V", "007", `{"a":1}`} {
		t.Setenv("V", text)
		if got, err := Read[string](secret); err != nil || got != text {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	const secret = "s3cret"
	t.Setenv("V", secret)
	_, number := Read[int](one(`{"type":"integer","writeOnly":true}`, codec.Int))
	_, pattern := Read[string](one(`{"type":"string","pattern":"^sk-","writeOnly":true}`, codec.String))
	_, item := Read[[]int](one(`{"type":"array","items":{"type":"integer"},"writeOnly":true}`, func(d *codec.Decoder, v any) { codec.Slice(d, v, codec.Int) }))
	for _, err := range []error{number, pattern, item} {
		wantProblem(t, err, "(not shown)")
		if strings.Contains(err.Error(), secret) {
			t.Errorf("the secret is in: %v", err)
		}
	}
}

func TestValidateCannotShowASecretURL(t *testing.T) {
	t.Setenv("V", "postgres://ada:s3c!ret%21@db/shop")
	_, err := Read[string](one(`{"type":"string","writeOnly":true}`, func(d *codec.Decoder, v any) {
		mark := d.Mark()
		if codec.String(d, v); d.Passed(mark) {
			u, _ := url.Parse(*v.(*string))
			password, _ := u.User.Password()
			codec.Validated(d, mark, v, fmt.Errorf("cannot use %v as %v with %s", u, u.User, password))
		}
	}))
	wantProblem(t, err, "V: cannot use [hidden] as ada:[hidden] with [hidden]")
}

func TestBytesThatAreNotText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the environment there holds UTF-16")
	}
	t.Setenv("V", "caf\xe9")
	_, err := Read[string](one(`{"type":"string"}`, codec.String))
	wantProblem(t, err, "V: must be UTF-8 text")
}

func TestEveryVariableIsReported(t *testing.T) {
	const count = 60
	var properties, names []string
	for i := range count {
		names = append(names, fmt.Sprintf(`"MCPGEN_TEST_%d"`, i))
		properties = append(properties, names[i]+`:{"type":"string"}`)
	}
	schema := fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s]}`, strings.Join(properties, ","), strings.Join(names, ","))
	_, err := Read[struct{}](Struct{Schema: schema, Read: codec.NoArguments})
	if got := strings.Count(fmt.Sprint(err), ": missing"); got != count {
		t.Errorf("%d variables are reported, want %d: %v", got, count, err)
	}
}

// wantProblem expects an error with just one problem.
func wantProblem(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "\n") != 1 {
		t.Fatalf("got %v, want only %q", err, want)
	}
}
