package signin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const requestTimeout = 30 * time.Second

// checkURL checks a URL that the server has named. A remote server must name https URLs,
// so it cannot direct requests at the user's own machine, or at anything without a certificate.
//
// This replaces the SDK's refusal of private addresses, which would shut out a company's own servers.
func (s *Server) checkURL(u *url.URL) error {
	if !isSecure(u) || s.url.Scheme == "https" && u.Scheme != "https" {
		return fmt.Errorf("the server points to %s://%s, but signing in needs https", u.Scheme, u.Host)
	}
	return nil
}

// issuerTransport sends the requests of signing in.
type issuerTransport struct {
	server *Server
	// metadata is the last document that was fetched. The SDK does not return the issuer's
	// metadata, but fetches it last, and goes on only if it is valid or there is none.
	metadata oauthex.AuthServerMeta
	// resource is the URL that the server's own metadata gives it.
	resource string
}

func (t *issuerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.server.checkURL(req.URL); err != nil {
		return nil, err
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if req.Method != http.MethodGet || err != nil {
		return resp, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	if err != nil {
		return nil, err
	}
	var document struct {
		oauthex.AuthServerMeta
		Resource string `json:"resource"`
	}
	if resp.StatusCode == http.StatusOK {
		_ = json.Unmarshal(body, &document) // The SDK reports what is wrong with it.
	}
	t.metadata, t.resource = document.AuthServerMeta, cmp.Or(t.resource, document.Resource)
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// tokenClient follows no redirect, which could take a token elsewhere.
func (s *Server) tokenClient() *http.Client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: &issuerTransport{server: s}, Timeout: requestTimeout, CheckRedirect: stay}
}
