package openapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/gorillamux"
)

const (
	basePath   = "/v1"
	secret     = "s3cr3t" // every credential of testdata/main.go
	stackTrace = "goroutine 1 [running]"
)

// newMock returns an API that fails the test if a request breaks the document. It answers with the
// request, under the status that a path such as /books/status-404 asks for.
func newMock(t *testing.T, document []byte) *httptest.Server {
	doc := must(openapi3.NewLoader().LoadFromData(document))
	doc.Servers = openapi3.Servers{{URL: basePath}}
	router := must(gorillamux.NewRouter(doc))
	options := &openapi3filter.Options{AuthenticationFunc: authenticate, SkipSettingDefaults: true}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		route, params, err := router.FindRoute(r)
		if err == nil {
			err = openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route, Options: options})
		}
		if err != nil {
			t.Errorf("%s breaks the document: %v", describe(r, body), err)
		}
		status := http.StatusOK
		if _, code, ok := strings.Cut(r.URL.Path, "/status-"); ok {
			must(fmt.Sscan(code, &status))
		}
		w.WriteHeader(status)
		if status >= 500 {
			fmt.Fprintln(w, stackTrace)
		}
		fmt.Fprint(w, describe(r, body))
	}))
	t.Cleanup(server.Close)
	return server
}

func authenticate(_ context.Context, in *openapi3filter.AuthenticationInput) error {
	r, scheme := in.RequestValidationInput.Request, in.SecurityScheme
	sent := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch scheme.In {
	case "header":
		sent = r.Header.Get(scheme.Name)
	case "query":
		sent = r.URL.Query().Get(scheme.Name)
	}
	if sent != secret {
		return errors.New("no credential for " + in.SecuritySchemeName)
	}
	return nil
}

// describe returns a request on one line, without the usual headers, and with the keys of its JSON sorted.
func describe(r *http.Request, body []byte) string {
	var parts []string
	for name, values := range r.Header {
		if !slices.Contains([]string{"Accept", "Accept-Encoding", "Content-Length", "Content-Type", "User-Agent"}, name) {
			parts = append(parts, name+": "+strings.Join(values, ", "))
		}
	}
	slices.Sort(parts)
	if strings.Contains(r.Header.Get("Content-Type"), "json") {
		var value any
		dec := json.NewDecoder(bytes.NewReader(body))
		dec.UseNumber()
		if dec.Decode(&value) == nil {
			body = must(json.Marshal(value))
		}
	}
	if _, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); params["boundary"] != "" {
		body = describeParts(multipart.NewReader(bytes.NewReader(body), params["boundary"]))
	}
	if len(body) > 0 {
		parts = append(parts, string(body))
	}
	return strings.Join(append([]string{r.Method + " " + strings.TrimPrefix(r.RequestURI, basePath)}, parts...), " | ")
}

// describeParts returns each part as name=content, or as name(filename)=content.
func describeParts(r *multipart.Reader) (text []byte) {
	for part, err := r.NextPart(); err == nil; part, err = r.NextPart() {
		name := strings.TrimSuffix(part.FormName()+"("+part.FileName()+")", "()")
		text = fmt.Appendf(text, " %s=%s", name, must(io.ReadAll(part)))
	}
	return bytes.TrimSpace(text)
}
