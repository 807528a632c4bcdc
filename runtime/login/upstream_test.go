package login

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/internal/logintest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

func TestUpstreamWorksInATaskAndInItsQuestion(t *testing.T) {
	f := newFixture(t)
	later := tool("later", "", f.callUpstream)
	later.Task = bind.TaskRequired
	later.Questions = []bind.Question{{Key: "confirm", Text: func(ctx context.Context, _ *bind.Request, _ any) (string, error) { return f.callUpstream(ctx) }}}
	srv := runtime.NewServer(testservice.TaskService(later), f.auth.Option())

	asked := "nothing"
	c, err := client.Dial(t.Context(), origin+"/mcp",
		client.WithHTTPTransport(logintest.Handlers(func(string) http.Handler { return srv.Handler() })),
		client.WithHeader("Authorization", "Bearer "+f.Tokens().Access),
		client.WithAnswers(func(_ context.Context, q client.Question) (any, error) {
			asked = q.Text
			return struct{}{}, nil
		}))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	result, err := c.Call(t.Context(), "later", nil)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, asked, "the provider accepts it")
	contains(t, result.Text(), "the provider accepts it")
}

func TestUpstreamTokensAreRefreshedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.provider.Change(func(b *logintest.Behavior) { b.Lifetime = 60 })
		tokens := f.Tokens()
		f.auth.provider.client.Transport = logintest.Handlers(func(string) http.Handler {
			time.Sleep(time.Second) // The calls must overlap.
			return f.provider
		})
		for refreshes := range 2 {
			var calls sync.WaitGroup
			for range 8 {
				calls.Go(func() { contains(t, f.Call(tokens.Access, "upstream").Body, "the provider accepts it") })
			}
			calls.Wait()
			if got := f.provider.Behavior().Refreshes; got != refreshes {
				t.Errorf("got %d refreshes, want %d", got, refreshes)
			}
			time.Sleep(time.Minute)
		}
		f.provider.Change(func(b *logintest.Behavior) { b.HasRemovedUser = true })
		contains(t, f.Call(tokens.Access, "upstream").Body, "the sign-in has ended; sign in again")
		f.refusesCall(t, tokens.Access, "the sign-in has ended")
	})
	if _, err := Upstream(t.Context()).Token(); err == nil || !strings.Contains(err.Error(), "needs a user who has signed in") {
		t.Errorf("outside a call: got %v", err)
	}
}

func TestUpstreamTokensAreNeitherStoredNorSentInTheClear(t *testing.T) {
	f := newFixture(t)
	code := f.Code()
	tokens := f.Exchange(code)
	texts := []string{code, tokens.Access, tokens.Refresh, tokens.Body}
	for _, r := range f.stored() {
		texts = append(texts, r.data)
	}
	for _, text := range texts {
		if decoded, _ := base64.RawURLEncoding.DecodeString(text); strings.Contains(text+string(decoded), logintest.TokenPrefix) {
			t.Errorf("%q holds a token of the provider", text)
		}
	}
}
