package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

func TestATokenSourceIsAskedForEachRequest(t *testing.T) {
	var sent, accepted atomic.Int32
	handler := runtime.NewServer(testservice.Tools()).Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != fmt.Sprint("Bearer secret-", accepted.Load()) {
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
			http.Error(w, "refused "+got, http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	errEnded := errors.New("the sign-in has ended")
	c, err := client.Dial(t.Context(), server.URL, client.WithTokenSource(tokenFunc(func() (*oauth2.Token, error) {
		if sent.Load() < 0 {
			return nil, errEnded
		}
		return &oauth2.Token{AccessToken: fmt.Sprint("secret-", sent.Load())}, nil
	})))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()

	accepted.Store(1)
	_, err = c.Call(t.Context(), "echo", nil)
	if refusal, ok := errors.AsType[*client.StatusError](err); !ok || refusal.Challenge != `Bearer error="invalid_token"` || strings.Contains(err.Error(), "secret") {
		t.Errorf("with an old token: got %v", err)
	}
	sent.Store(1)
	if _, err := c.Call(t.Context(), "echo", nil); err != nil {
		t.Errorf("with a new token: got %v", err)
	}
	sent.Store(-1)
	if _, err := c.Call(t.Context(), "echo", nil); !errors.Is(err, errEnded) || errors.Is(err, client.ErrMayHaveRun) {
		t.Errorf("without a token: got %v", err)
	}
}

func TestTheNeedForATokenIsNotHiddenByTheTryOfAnOlderRevision(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	defer server.Close()
	_, err := client.Dial(t.Context(), server.URL)
	if refusal, ok := errors.AsType[*client.StatusError](err); !ok || refusal.Status != http.StatusUnauthorized {
		t.Errorf("got %v", err)
	}
}
