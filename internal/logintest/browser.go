package logintest

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

// Handlers is an [http.RoundTripper] that answers in process, by host. It opens no connection.
type Handlers func(host string) http.Handler

// RoundTrip implements [http.RoundTripper].
func (h Handlers) RoundTrip(req *http.Request) (*http.Response, error) {
	received := httptest.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), req.Body)
	received.Header, received.ContentLength = req.Header.Clone(), req.ContentLength
	w := httptest.NewRecorder()
	h(req.URL.Host).ServeHTTP(w, received)
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

// Page is a response that has been read.
type Page struct {
	URL    *url.URL
	Status int
	Header http.Header
	Body   string
}

// Location returns where the page redirects to, or "".
func (p Page) Location() string { return p.Header.Get("Location") }

// Browser keeps cookies, and follows no redirect by itself.
type Browser struct {
	t      testing.TB
	client *http.Client
}

// NewBrowser returns a browser without cookies. transport may be nil.
func NewBrowser(t testing.TB, transport http.RoundTripper) *Browser {
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Browser{t, &http.Client{Transport: transport, Jar: jar, CheckRedirect: stay}}
}

// Send makes a request. header holds names and values in turn.
func (b *Browser) Send(method, address, body string, header ...string) Page {
	b.t.Helper()
	req, err := http.NewRequest(method, address, strings.NewReader(body))
	if err != nil {
		b.t.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	resp, err := b.client.Do(req)
	if err != nil {
		b.t.Fatal(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		b.t.Fatal(err)
	}
	return Page{req.URL, resp.StatusCode, resp.Header, string(text)}
}

// Get fetches one page.
func (b *Browser) Get(address string) Page {
	b.t.Helper()
	return b.Send(http.MethodGet, address, "")
}

// Post submits a form.
func (b *Browser) Post(address string, form url.Values, header ...string) Page {
	b.t.Helper()
	return b.Send(http.MethodPost, address, form.Encode(), append(header, "Content-Type", "application/x-www-form-urlencoded")...)
}

var consentField = regexp.MustCompile(`name="request" value="([^"]*)"`)

// Decide presses a button of the consent page: "allow" or "deny".
func (b *Browser) Decide(consent Page, decision string, header ...string) Page {
	b.t.Helper()
	field := consentField.FindStringSubmatch(consent.Body)
	if field == nil {
		b.t.Fatalf("got status %d and no consent form: %s", consent.Status, consent.Body)
	}
	action := consent.URL.ResolveReference(&url.URL{Path: "/oauth/consent"})
	return b.Post(action.String(), url.Values{"request": {html.UnescapeString(field[1])}, "decision": {decision}}, header...)
}

// Approve consents to an authorization request, and returns the URL by which the provider sends the user back.
func (b *Browser) Approve(request string) (callback string) {
	b.t.Helper()
	return b.Get(b.Decide(b.Get(request), "allow").Location()).Location()
}

// SignIn takes every step of an authorization request, and returns the server's last answer.
func (b *Browser) SignIn(request string) Page {
	b.t.Helper()
	return b.Get(b.Approve(request))
}
