package login

import "time"

// credential is the content of a code or a token. It is signed for one of the purposes below.
type credential struct {
	Grant      string   `json:"g"`
	Generation int      `json:"n,omitempty"`
	Scopes     []string `json:"s,omitempty"` // of an access token
	Expires    int64    `json:"e,omitempty"` // of an access token, in Unix milliseconds
}

const (
	authorizationCode = "authorization code"
	accessToken       = "access token"
	refreshToken      = "refresh token"
)

const (
	codeTime = 2 * time.Minute
	// idleTime is how long a grant lasts without a refresh.
	idleTime = 30 * 24 * time.Hour
)
