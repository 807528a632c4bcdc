package rest_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/rest"
)

var get = rest.Operation{Method: "GET", Path: "/"}

func TestResponses(t *testing.T) {
	for _, c := range []struct {
		status             int
		header, body, want string
	}{
		{200, "", `{"a": 1}`, `{"a": 1}`},
		{204, "", "", "204 No Content"},
		{201, "Location: /pets/7", "", "201 Created\nLocation: /pets/7"},
		{200, "Content-Type: text/plain; charset=ISO-8859-1", "caf\xe9", "café"},
		{200, "Content-Type: image/png", "\x89PNG", "(4 bytes of image/png, which cannot be shown as text)"},
		{200, "", strings.Repeat("a", 100), strings.Repeat("a", 100)},
		{200, "", strings.Repeat("a", 101), "error: the request succeeded with 200 OK, but its response is over the limit of 100 bytes; if it can be repeated, ask for less"},
		{404, "", "no such pet\n", "error: the API answered 404 Not Found: no such pet"},
		{429, "Retry-After: 30", "", "error: the API answered 429 Too Many Requests (Retry-After: 30)"},
		{422, "", "a" + strings.Repeat("é", 9000), "error: the API answered 422 Unprocessable Entity: a" + strings.Repeat("é", 999) + "… (cut short)"},
	} {
		client := newClient(t, rest.Config{MaxResponseSize: 100}, func(w http.ResponseWriter, _ *http.Request) {
			if name, value, ok := strings.Cut(c.header, ": "); ok {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		if got := send(t, client, get, "null"); got != c.want {
			t.Errorf("got %q, not %q", got, c.want)
		}
	}
}

func TestTheLimitCountsDecompressedBytes(t *testing.T) {
	client := newClient(t, rest.Config{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(w)
		_, _ = compressed.Write(make([]byte, rest.DefaultMaxResponseSize+1))
		compressed.Close()
	})
	if got := send(t, client, get, "null"); !strings.Contains(got, "over the limit of 1048576 bytes") {
		t.Errorf("got %.100q", got)
	}
}

func TestRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server got the request") }))
	defer other.Close()
	for _, c := range []struct {
		method   string
		status   int
		to, want string
	}{
		{"GET", 301, "/moved", "GET /moved"},
		{"POST", 307, "/moved", "POST /moved"},
		{"POST", 303, "/moved", "GET /moved"},
		{"POST", 301, "/moved", "error: the API answered 301 Moved Permanently, and that redirect is not followed"},
		{"GET", 302, other.URL, "error: the API answered 302 Found, and that redirect is not followed"},
		{"GET", 302, "/v1/", "error: the API answered 302 Found, and that redirect is not followed"},
	} {
		client := newClient(t, rest.Config{}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/moved" {
				http.Redirect(w, r, c.to, c.status)
				return
			}
			fmt.Fprint(w, r.Method, " ", r.URL.Path)
		})
		if got := send(t, client, rest.Operation{Method: c.method, Path: "/"}, "null"); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

const secret = "s3cr3t/t0k+en=="

type addToken struct{}

func (addToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+secret)
	return http.DefaultTransport.RoundTrip(r)
}

// inPlace changes the request that it is given, as many transports do although they should not.
type inPlace struct{ header, value string }

func (p inPlace) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set(p.header, p.value)
	return http.DefaultTransport.RoundTrip(r)
}

func TestCredentialsAreSentAndNeverReturned(t *testing.T) {
	key := rest.Secret(secret + "\n")
	bearer := func(r *http.Request) string { return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") }
	for name, c := range map[string]struct {
		scheme rest.Scheme
		client *http.Client
		read   func(*http.Request) string
	}{
		"bearer":    {rest.Bearer(key), nil, bearer},
		"transport": {rest.Bearer(nil), &http.Client{Transport: addToken{}}, bearer},
		"in place":  {rest.Bearer(nil), &http.Client{Transport: inPlace{"Authorization", "Bearer " + secret}}, bearer},
		"session": {rest.Bearer(nil), &http.Client{Transport: inPlace{"Cookie", "lang=e; sid=" + secret + "-and-more"}}, func(r *http.Request) string {
			return r.CookiesNamed("sid")[0].Value
		}},
		"header": {rest.HeaderKey("X-Pass", key), nil, func(r *http.Request) string { return r.Header.Get("X-Pass") }},
		"query":  {rest.QueryKey("k", key), nil, func(r *http.Request) string { return r.URL.Query().Get("k") }},
		"cookie": {rest.CookieKey("k", key), nil, func(r *http.Request) string { return r.CookiesNamed("k")[0].Value }},
		"basic, as the user": {rest.Basic(rest.Secret(secret + "-and-more:api_token")), nil, func(r *http.Request) string {
			user, _, _ := r.BasicAuth()
			return user
		}},
		"basic": {rest.Basic(rest.Secret("ada:" + secret)), nil, func(r *http.Request) string {
			_, password, _ := r.BasicAuth()
			return password
		}},
	} {
		for _, status := range []int{200, 401, 500} {
			client := newClient(t, rest.Config{HTTPClient: c.client}, func(w http.ResponseWriter, r *http.Request) {
				sent := c.read(r)
				if strings.TrimSuffix(sent, "-and-more") != secret {
					t.Errorf("%s: the API got %q", name, sent)
				}
				quoted, _ := json.Marshal(sent)
				escaped := strings.NewReplacer("/", `\/`, "=", `\u003D`).Replace(string(quoted))
				w.WriteHeader(status)
				fmt.Fprint(w, r.Header, r.RequestURI, escaped, url.QueryEscape(sent), html.EscapeString(sent), strings.ReplaceAll(sent, "+", "&#43;"))
				fmt.Fprint(w, strings.Repeat(sent, 300)) // so that an excerpt ends among them
			})
			op := rest.Operation{Method: "GET", Path: "/", Security: [][]rest.Scheme{{rest.Bearer(key), rest.HeaderKey("Unset", nil)}, {c.scheme}}}
			if got := send(t, client, op, "null"); strings.Contains(got, "s3") || strings.Contains(got, "YWRh") || !strings.Contains(got, "[redacted]") {
				t.Errorf("%s, %d: got %.400s", name, status, got)
			}
		}
	}
}

type failingTransport struct{}

func (failingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, context.DeadlineExceeded
}

func TestAFailedRequestDoesNotQuoteItsURL(t *testing.T) {
	client := newClient(t, rest.Config{HTTPClient: &http.Client{Transport: failingTransport{}}}, echo)
	_, err := client.Do(t.Context(), rest.Operation{Method: "POST", Path: "/", Security: [][]rest.Scheme{{rest.QueryKey("k", rest.Secret(secret))}}}, nil)
	if !errors.Is(err, context.DeadlineExceeded) || err.Error() != "the API did not answer, and the request may have taken effect: context deadline exceeded" {
		t.Errorf("got %v", err)
	}
}

func TestAMalformedResponseLeavesNoCredentialInTheError(t *testing.T) {
	for _, response := range []string{
		"%s\r\n\r\n",
		"HTTP/1.1 302 Found\r\nLocation: /%%zz%s\r\n\r\n",
	} {
		client := newClient(t, rest.Config{}, func(w http.ResponseWriter, r *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprintf(conn, response, r.RequestURI)
		})
		op := rest.Operation{Method: "GET", Path: "/", Security: [][]rest.Scheme{{rest.QueryKey("k", rest.Secret(secret))}}}
		if got := send(t, client, op, "null"); strings.Contains(got, "s3") || !strings.Contains(got, "k=[redacted]") {
			t.Errorf("got %s", got)
		}
	}
}

func TestBadBaseURLs(t *testing.T) {
	for baseURL, want := range map[string]string{
		"":                         "rest: BaseURL must be a URL that starts with https:// or http://",
		"api.example:443":          "rest: BaseURL must be a URL that starts with https:// or http://",
		"https://a:b@api.example":  "rest: BaseURL must have no user name, query or fragment",
		"https://api.example/?k=v": "rest: BaseURL must have no user name, query or fragment",
	} {
		if _, err := rest.NewClient(rest.Config{BaseURL: baseURL}); err == nil || err.Error() != want {
			t.Errorf("%q gave %v", baseURL, err)
		}
	}
}
