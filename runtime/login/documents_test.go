package login

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These tests replace both the resolver and the dialer, so none of their addresses is ever contacted.

func resolveTo(addresses ...string) func(context.Context, string, string) ([]netip.Addr, error) {
	return func(context.Context, string, string) (found []netip.Addr, _ error) {
		for _, address := range addresses {
			found = append(found, netip.MustParseAddr(address))
		}
		return found, nil
	}
}

const (
	documentURL   = "https://example.com/client.json" // httptest's certificate is for this host
	document      = `{"client_id": "` + documentURL + `", "client_name": "Notes", "redirect_uris": ["https://app.test/done"]}`
	publicAddress = "93.184.216.34"
)

// serveDocument makes f's client one whose document comes from a server on loopback.
func (f *fixture) serveDocument(t *testing.T, handle http.HandlerFunc) {
	server := httptest.NewTLSServer(handle)
	t.Cleanup(server.Close)
	f.ID = documentURL
	f.auth.documents.transport.TLSClientConfig = &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	f.auth.documents.dialer = publicDialer{lookup: resolveTo(publicAddress), dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}}
}

func TestAClientWithADocumentSignsIn(t *testing.T) {
	for cacheControl, want := range map[string]int32{"": 1, "public, max-age=60": 1, "no-store": 3} {
		f := newFixture(t)
		var fetches atomic.Int32
		f.serveDocument(t, func(w http.ResponseWriter, _ *http.Request) {
			fetches.Add(1)
			w.Header().Set("Cache-Control", cacheControl)
			fmt.Fprint(w, document)
		})
		contains(t, f.Get(f.Request()).Body, "This name is published by example.com")
		contains(t, f.Call(f.Refresh(f.Tokens().Refresh).Access, "who").Body, "ada")
		refusesPage(t, f.Get(f.Request("redirect_uri", "https://other.test/done")), http.StatusBadRequest, "not one that it has registered")
		if fetches.Load() != want {
			t.Errorf("with %q: got %d fetches, want %d", cacheControl, fetches.Load(), want)
		}
	}
}

func TestDocumentsCanBeTurnedOff(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.NoClientDocuments = true })
	f.serveDocument(t, func(http.ResponseWriter, *http.Request) { t.Error("the document was fetched") })
	contains(t, f.Get(origin+metadataPath).Body, `"client_id_metadata_document_supported":false`)
	refusesPage(t, f.Get(f.Request()), http.StatusBadRequest, "does not know the application")
}

func TestBadDocuments(t *testing.T) {
	f := newFixture(t)
	for want, body := range map[string]string{
		"larger than 10 KiB":         document + strings.Repeat(" ", maxDocumentSize),
		"not a JSON object":          "<html>",
		"not its own URL":            strings.Replace(document, "client.json", "other.json", 1),
		"lacks client_name":          strings.Replace(document, "Notes", "", 1),
		"must have no client_secret": strings.Replace(document, "{", `{"client_secret": "s",`, 1),
		"auth_method none":           strings.Replace(document, "{", `{"token_endpoint_auth_method": "private_key_jwt",`, 1),
	} {
		f.serveDocument(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		refusesPage(t, f.Get(f.Request()), http.StatusBadRequest, want)
	}
	f.serveDocument(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			t.Error("a redirect was followed")
		}
		http.Redirect(w, r, "/moved", http.StatusFound)
	})
	refusesPage(t, f.Get(f.Request()), http.StatusBadRequest, "answered with status 302")
	for _, id := range []string{
		"http://example.com/c", "https://example.com/", "https://u@example.com/c", "https://example.com/a/../c", "https://example.com/c#",
		"https://еxample.com/c", documentURL + strings.Repeat("c", maxClientIDSize),
	} {
		refusesPage(t, f.Get(f.Request("client_id", id)), http.StatusBadRequest, "does not know the application")
	}
}

func TestASlowDocumentIsGivenUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.serveDocument(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, document) // The body never ends.
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	refusesPage(t, f.Get(f.Request()), http.StatusBadRequest, "within 5 seconds")
}

func TestOnlyPublicAddressesAreDialled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		var dialled []string
		f.auth.documents.dialer = publicDialer{
			lookup: resolveTo(
				"127.0.0.1", "0.0.0.0", "0.1.2.3", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "198.18.0.1", "224.0.0.1", "255.255.255.255",
				"::", "::1", "fe80::1%eth0", "fd00::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1",
				publicAddress, "2606:2800::1",
			),
			dial: func(_ context.Context, _, address string) (net.Conn, error) {
				dialled = append(dialled, address)
				return nil, errors.New("an inner detail")
			},
		}
		page := f.Get(f.Request("client_id", documentURL))
		refusesPage(t, page, http.StatusBadRequest, "could not be fetched from a public address")
		if want := []string{publicAddress + ":443", "[2606:2800::1]:443"}; !slices.Equal(dialled, want) || strings.Contains(page.Body, "inner") {
			t.Errorf("dialled %q, want %q; the page is %s", dialled, want, page.Body)
		}
	})
}

func TestFetchesAndTheirCacheAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		var waiting atomic.Int32
		f.auth.documents.dialer.lookup = func(ctx context.Context, _, _ string) ([]netip.Addr, error) {
			waiting.Add(1)
			<-ctx.Done()
			return nil, ctx.Err()
		}
		for range maxOutgoing + 1 {
			go f.Get(f.Request("client_id", documentURL))
		}
		synctest.Wait()
		refusesPage(t, f.Get(f.Request("client_id", documentURL)), http.StatusBadRequest, "The server is busy")
		if waiting.Load() >= maxOutgoing {
			t.Errorf("one address has %d fetches, which leaves none for others", waiting.Load())
		}
		time.Sleep(2 * documentTimeout)
	})
	d := newDocuments()
	for i := range 2 * maxCachedDocuments {
		d.remember(fmt.Sprint(i), cachedDocument{})
	}
	if len(d.cache) != maxCachedDocuments {
		t.Errorf("%d documents are cached", len(d.cache))
	}
}
