package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxDocumentSize    = 10 << 10
	documentTimeout    = 5 * time.Second
	maxCachedDocuments = 500
	defaultDocumentAge = 5 * time.Minute
	maxDocumentAge     = time.Hour
)

// documents fetches the Client ID Metadata Documents of clients whose ID is a URL.
// A stranger chooses that URL, so a fetch is strictly limited.
type documents struct {
	transport *http.Transport
	dialer    publicDialer

	mu    sync.Mutex
	cache map[string]cachedDocument
}

type cachedDocument struct {
	client  clientInfo
	expires time.Time
}

func newDocuments() *documents {
	d := &documents{
		dialer: publicDialer{lookup: net.DefaultResolver.LookupNetIP, dial: (&net.Dialer{Timeout: documentTimeout}).DialContext},
		cache:  map[string]cachedDocument{},
	}
	// It uses no proxy, which would resolve the name out of our sight.
	d.transport = &http.Transport{
		DialContext:            d.dialer.DialContext,
		TLSHandshakeTimeout:    documentTimeout,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: 16 << 10,
	}
	return d
}

// isDocumentURL reports whether a client ID has the form that the draft for such documents requires.
func isDocumentURL(id string) bool {
	u, err := url.Parse(id)
	if err != nil || u.Scheme != "https" || !isSecureURL(id) || len(id) > maxClientIDSize || strings.Trim(u.Path, "/") == "" {
		return false
	}
	isDots := func(segment string) bool { return segment == "." || segment == ".." }
	return !slices.ContainsFunc(strings.Split(u.Path, "/"), isDots) && !strings.ContainsFunc(u.Host, func(c rune) bool { return c > '~' })
}

func (d *documents) cached(id string) (_ clientInfo, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	document := d.cache[id]
	return document.client, time.Now().Before(document.expires)
}

// errNoDocument is all that a stranger learns of a failure to connect, which could reveal the names of an inner network.
var errNoDocument = errors.New("it could not be fetched from a public address within 5 seconds")

func (d *documents) fetch(ctx context.Context, id string) (clientInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return clientInfo{}, errNoDocument
	}
	req.Header.Set("Accept", "application/json")
	resp, err := d.transport.RoundTrip(req) // Unlike a Client, it follows no redirect.
	if err != nil {
		return clientInfo{}, errNoDocument
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return clientInfo{}, fmt.Errorf("its server answered with status %d", resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxDocumentSize+1))
	if err != nil || ctx.Err() != nil { // The body may end just as its connection is being closed.
		return clientInfo{}, errNoDocument
	}
	client, err := parseDocument(id, body)
	if err == nil {
		d.remember(id, cachedDocument{client, time.Now().Add(freshness(resp.Header))})
	}
	return client, err
}

func parseDocument(id string, body []byte) (clientInfo, error) {
	var document struct {
		ID           string   `json:"client_id"`
		Name         string   `json:"client_name"`
		RedirectURIs []string `json:"redirect_uris"`
		Secret       string   `json:"client_secret"`
		AuthMethod   string   `json:"token_endpoint_auth_method"`
		// A client that prefers a signature may list "none" here.
		OtherAuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	switch {
	case len(body) > maxDocumentSize:
		return clientInfo{}, errors.New("it is larger than 10 KiB")
	case json.Unmarshal(body, &document) != nil:
		return clientInfo{}, errors.New("it is not a JSON object of client metadata")
	case document.ID != id:
		return clientInfo{}, errors.New("its client_id is not its own URL")
	case document.Name == "" || len(document.RedirectURIs) == 0:
		return clientInfo{}, errors.New("it lacks client_name or redirect_uris")
	case document.Secret != "" || document.AuthMethod != "" && document.AuthMethod != "none" && !slices.Contains(document.OtherAuthMethods, "none"):
		return clientInfo{}, errors.New("it must have no client_secret, and allow the token_endpoint_auth_method none")
	}
	return clientInfo{Name: document.Name, RedirectURIs: document.RedirectURIs}, nil
}

func (d *documents) remember(id string, document cachedDocument) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for other := range d.cache { // Iteration starts at a random entry.
		if len(d.cache) < maxCachedDocuments {
			break
		}
		delete(d.cache, other)
	}
	d.cache[id] = document
}

// freshness returns how long a response may be cached.
func freshness(header http.Header) time.Duration {
	age := defaultDocumentAge
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(header.Values("Cache-Control"), ",")), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			seconds, _ := strconv.ParseUint(value, 10, 31)
			age = time.Duration(seconds) * time.Second
		}
	}
	return min(age, maxDocumentAge)
}
