package transport

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

func TestBearerTokenIsReadAsPeopleWriteIt(t *testing.T) {
	for _, value := range []string{"Bearer abc", "bearer abc", "BEARER   abc ", " Bearer\tabc\t"} {
		if token, ok := bearerToken([]string{value}); !ok || token != "abc" {
			t.Errorf("%q: got %q, %v; want abc", value, token, ok)
		}
	}
	for _, values := range [][]string{nil, {""}, {"abc"}, {"Bearer"}, {"Bearer "}, {"Bearerabc"}, {"Basic abc"}, {"Bearer a b"}, {"Bearer a\tb"}, {"Bearer a", "Bearer a"}} {
		if token, ok := bearerToken(values); ok {
			t.Errorf("%q: got the token %q; want none", values, token)
		}
	}
}

func TestTheSDKFindsATokenUnderTokenKey(t *testing.T) {
	token := &auth.TokenInfo{UserID: "reader"}
	if got := auth.TokenInfoFromContext(context.WithValue(t.Context(), tokenKey, token)); got != token {
		t.Errorf("got %v; want %v", got, token)
	}
}
