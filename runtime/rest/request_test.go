package rest_test

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpgen/mcpgen/runtime/rest"
)

func TestMain(m *testing.M) {
	// Flags on the command line are read later, and win.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// newClient returns a client of a handler, whose base URL ends in /v1.
func newClient(t *testing.T, cfg rest.Config, handler http.HandlerFunc) *rest.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	cfg.BaseURL = server.URL + "/v1/"
	client, err := rest.NewClient(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// echo answers with the request's target, its header named color, and its body.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	parts := []string{r.RequestURI, r.Header.Get("Color"), r.Header.Get("Content-Type"), string(body)}
	_, _ = io.WriteString(w, strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
}

// send returns the result, or else "error: " and the error.
func send(t *testing.T, client *rest.Client, op rest.Operation, args string) string {
	t.Helper()
	text, err := client.Do(t.Context(), op, json.RawMessage(args))
	if err != nil {
		return "error: " + err.Error()
	}
	return text
}

func withParam(p rest.Param) rest.Operation {
	p.Name = "color"
	op := rest.Operation{Method: "GET", Path: "/paint", Params: []rest.Param{p}}
	if p.In == rest.Path {
		op.Path += "/{color}"
	}
	return op
}

func withBody(mediaType string, fields ...rest.Param) rest.Operation {
	return rest.Operation{Method: "POST", Path: "/paint", Body: rest.Body{Type: mediaType, Arg: "color", Fields: fields}}
}

func TestStyles(t *testing.T) {
	client := newClient(t, rest.Config{}, echo)
	values := []string{`"a b"`, `["red","tan"]`, `{"R":1,"G":true}`}
	for _, c := range []struct {
		param rest.Param
		want  []string // for each of the values
	}{
		{rest.Param{In: rest.Path}, []string{"/a%20b", "/red,tan", "/R,1,G,true"}},
		{rest.Param{In: rest.Path, Explode: true}, []string{"/a%20b", "/red,tan", "/R=1,G=true"}},
		{rest.Param{In: rest.Path, Style: rest.Label}, []string{"/.a%20b", "/.red,tan", "/.R,1,G,true"}},
		{rest.Param{In: rest.Path, Style: rest.Label, Explode: true}, []string{"/.a%20b", "/.red.tan", "/.R=1.G=true"}},
		{rest.Param{In: rest.Path, Style: rest.Matrix}, []string{"/;color=a%20b", "/;color=red,tan", "/;color=R,1,G,true"}},
		{rest.Param{In: rest.Path, Style: rest.Matrix, Explode: true}, []string{"/;color=a%20b", "/;color=red;color=tan", "/;R=1;G=true"}},
		{rest.Param{In: rest.Query}, []string{"?color=a%20b", "?color=red,tan", "?color=R,1,G,true"}},
		{rest.Param{In: rest.Query, Explode: true}, []string{"?color=a%20b", "?color=red&color=tan", "?R=1&G=true"}},
		{rest.Param{In: rest.Query, Style: rest.SpaceDelimited}, []string{"?color=a%20b", "?color=red%20tan", "?color=R%201%20G%20true"}},
		{rest.Param{In: rest.Query, Style: rest.PipeDelimited}, []string{"?color=a%20b", "?color=red%7Ctan", "?color=R%7C1%7CG%7Ctrue"}},
		{rest.Param{In: rest.Query, Style: rest.DeepObject}, []string{"?color=a%20b", "?color%5B0%5D=red&color%5B1%5D=tan", "?color%5BR%5D=1&color%5BG%5D=true"}},
		{rest.Param{In: rest.Query, Style: rest.JSON}, []string{"?color=%22a%20b%22", "?color=%5B%22red%22%2C%22tan%22%5D", "?color=%7B%22R%22%3A1%2C%22G%22%3Atrue%7D"}},
		{rest.Param{In: rest.Header}, []string{" a b", " red,tan", " R,1,G,true"}},
		{rest.Param{In: rest.Header, Explode: true}, []string{" a b", " red,tan", " R=1,G=true"}},
	} {
		for i, value := range values {
			if got, want := send(t, client, withParam(c.param), `{"color":`+value+`}`), "/v1/paint"+c.want[i]; got != want {
				t.Errorf("%+v with %s sent %s, not %s", c.param, value, got, want)
			}
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	client := newClient(t, rest.Config{}, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was sent", r.RequestURI) })
	path, slashes := withParam(rest.Param{In: rest.Path}), withParam(rest.Param{In: rest.Path, Slashes: true})
	path.Except = []string{"/paint/mine", "/paint/{color}:mix", "/paint/all/"}
	exploded := withParam(rest.Param{In: rest.Query, Explode: true})
	exploded.Params = append(exploded.Params, rest.Param{In: rest.Query, Name: "limit"})
	exploded.Security = [][]rest.Scheme{{rest.QueryKey("key", nil)}}
	for _, c := range []struct {
		op          rest.Operation
		value, want string
	}{
		{path, `".."`, `color: must not be blank, "." or ".."`},
		{path, `"."`, "must not be blank"},
		{path, `" "`, "must not be blank"},
		{path, `"..;x"`, "must not be blank"},
		{path, `""`, "must not be empty"},
		{path, `[]`, "must not be empty"},
		{path, `[""]`, "must not be blank"},
		{path, `null`, "must not be blank"},
		{path, `"a/b"`, "must not contain a slash"},
		{path, `["a","b/c"]`, "must not contain a slash"},
		{path, `"a\\b"`, "must not contain a slash"},
		{path, `"a\u0000"`, "control character"},
		{path, `"Mine"`, "/paint/Mine, which belongs to another operation"},
		{path, `"red:mix"`, "belongs to another operation"},
		{path, `"mine;x"`, "belongs to another operation"},
		{path, `"mine "`, "belongs to another operation"},
		{path, `"all"`, "belongs to another operation"},
		{slashes, `"a/../b"`, "must not be blank"},
		{slashes, `"a//b"`, "must not be blank"},
		{withParam(rest.Param{In: rest.Path, Style: rest.Label}), `"."`, "must not be blank"},
		{withParam(rest.Param{In: rest.Header}), `"red\r\nX-Admin: 1"`, "color: must not contain a line break"},
		{withParam(rest.Param{In: rest.Header}), `["a,b"]`, `must not contain ","`},
		{withParam(rest.Param{In: rest.Query, Style: rest.PipeDelimited}), `["a|b"]`, `must not contain "|"`},
		{withParam(rest.Param{In: rest.Query, Style: rest.DeepObject}), `{"a][b":1}`, "contain brackets"},
		{exploded, `[]`, "an empty list cannot be sent"},
		{exploded, `[[1]]`, "cannot hold lists or objects"},
		{exploded, `{"limit":9}`, `must not have the key "limit"`},
		{exploded, `{"key":"k"}`, `must not have the key "key"`},
		{exploded, `{"_method":"DELETE"}`, `must not have the key "_method"`},
		{exploded, `{"KEY":"k"}`, `must not have the key "KEY"`},
		{exploded, `{"limit[]":9}`, `must not have the key "limit[]"`},
		{exploded, `{".Method":"DELETE"}`, `must not have the key ".Method"`},
		{withBody("application/json"), `{"_method":"DELETE"}`, `color: must not have the key "_method"`},
		{withBody("application/x-www-form-urlencoded"), `{"_METHOD":"DELETE"}`, `_METHOD: cannot be sent`},
		{withBody("multipart/form-data", rest.Param{Name: "files", Style: rest.File}), `{"files":[]}`, "an empty list cannot be sent"},
		{rest.Operation{Method: "GET", Path: "/paint"}, `1`, `no place for the argument "color"`},
		{rest.Operation{Method: "GET", Path: "/paint", Server: "https://uploads.example"}, `1`, `set Config.Servers["https://uploads.example"]`},
	} {
		if got := send(t, client, c.op, `{"color":`+c.value+`}`); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, c.want) {
			t.Errorf("%s gave %q, not an error with %q", c.value, got, c.want)
		}
	}
}

func TestAnyTextArrivesWholeOrIsRefused(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/dépôts/{id}/items", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode([]string{r.PathValue("id"), r.URL.Query().Encode()})
	})
	client := newClient(t, rest.Config{}, mux.ServeHTTP)
	op := rest.Operation{Method: "GET", Path: "/dépôts/{id}/items", Params: []rest.Param{{In: rest.Path, Name: "id"}, {In: rest.Query, Name: "q"}}}
	pieces := rapid.SampledFrom([]string{".", "/", "%", "2e", "%2F", "?", "#", "&", "=", "@", ":", ";", "+", " ", "é", "a", "{id}", "\n"})
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces"), "")
		got, err := client.Do(ctx, op, map[string]string{"id": text, "q": text})
		if err != nil && strings.HasPrefix(err.Error(), "id: must not") {
			return
		}
		if want, _ := json.Marshal([]string{text, url.Values{"q": {text}}.Encode()}); strings.TrimSpace(got) != string(want) {
			t.Fatalf("%q arrived as %s (%v)", text, got, err)
		}
	})
}

func TestBodies(t *testing.T) {
	client := newClient(t, rest.Config{}, echo)
	const jsonType, formType = "application/merge-patch+json", "application/x-www-form-urlencoded"
	fields := []rest.Param{{Name: "meta", Style: rest.DeepObject}, {Name: "spec", Style: rest.JSON}}
	for _, c := range []struct {
		body       rest.Body
		args, want string
	}{
		{rest.Body{Type: jsonType}, `{"id":1,"due":null,"n":12345678901234567890}`, "/v1/notes?id=1 " + jsonType + ` {"due":null,"n":12345678901234567890}`},
		{rest.Body{Type: jsonType}, `{}`, "/v1/notes " + jsonType + ` {}`},
		{rest.Body{Type: jsonType, Optional: true}, `{"id":1}`, "/v1/notes?id=1"},
		{rest.Body{Type: jsonType, Arg: "body"}, `{"body":[{"id":2}]}`, "/v1/notes " + jsonType + ` [{"id":2}]`},
		{rest.Body{Type: jsonType, Arg: "body"}, `{"body":null}`, "/v1/notes " + jsonType + ` null`},
		{rest.Body{Type: jsonType, Arg: "body"}, `{}`, "/v1/notes"},
		{rest.Body{Type: formType}, `{"a":"x&y=z","b":[1,2],"c":null}`, "/v1/notes " + formType + " a=x%26y%3Dz&b=1&b=2&c="},
		{rest.Body{Type: formType, Fields: fields}, `{"meta":{"a":[{"b":1}]},"spec":{}}`, "/v1/notes " + formType + " meta%5Ba%5D%5B0%5D%5Bb%5D=1&spec=%7B%7D"},
		{rest.Body{Type: formType}, `{"_method":"DELETE"}`, "error: _method: cannot be sent"},
		{rest.Body{Type: "multipart/form-data"}, `{"a\r\nb":1}`, "error: a\r\nb: a field's name must not contain a line break or another control character"},
		{rest.Body{Type: "text/csv", Arg: "body"}, `{"body":"a,\"b\""}`, `/v1/notes text/csv a,"b"`},
		{rest.Body{Type: "image/png", Arg: "body"}, `{"body":"UE5H"}`, `/v1/notes image/png PNG`},
	} {
		op := rest.Operation{Method: "PATCH", Path: "/notes", Params: []rest.Param{{In: rest.Query, Name: "id"}}, Body: c.body}
		if got := send(t, client, op, c.args); got != c.want {
			t.Errorf("%s sent\n%s\nnot\n%s", c.args, got, c.want)
		}
	}
}
