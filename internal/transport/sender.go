package transport

import (
	"crypto/sha256"
	"net/http"
	"net/netip"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Sender is what is known of who sent a request.
type Sender struct {
	Token   *auth.TokenInfo
	Header  http.Header
	Address netip.Addr
	Local   bool // over the process's own standard input
}

// With returns s with what a transport says of one request.
func (s Sender) With(extra *mcp.RequestExtra) Sender {
	if extra != nil {
		s.Token, s.Header = extra.TokenInfo, extra.Header
	}
	return s
}

// Snapshot returns s with a token of its own. User code can reach the original through
// the SDK, and a verifier may keep it and change it.
func (s *Sender) Snapshot() *Sender {
	if s.Token == nil {
		return s
	}
	own := &struct {
		sender Sender
		token  auth.TokenInfo
	}{*s, *s.Token}
	own.sender.Token = &own.token
	return &own.sender
}

// Owner is who a session or stream belongs to. It is "" for all who have no token.
func (s Sender) Owner() string {
	switch {
	case s.Token == nil:
		return ""
	case s.Token.UserID != "":
		return "id " + s.Token.UserID
	}
	sum := sha256.Sum256([]byte(s.Header.Get("Authorization")))
	return "token " + string(sum[:])
}

// Account is who limits are counted for: the owner, or else the remote address.
// For all on this machine who have no token it is "", which is share.Everything.
func (s Sender) Account() string {
	switch {
	case s.Token != nil || !s.Address.IsValid() || s.Address.IsLoopback():
		return s.Owner()
	case s.Address.Is4():
		return s.Address.String()
	}
	network, _ := s.Address.Prefix(64) // one host has the whole of it
	return network.String()
}

// size returns about how much memory the sender's headers take.
func (s Sender) size() (bytes int) {
	const entrySize = 64
	for name, values := range s.Header {
		for _, value := range values {
			bytes += len(name) + len(value) + entrySize
		}
	}
	return bytes
}

func (s *Server) senderOf(r *http.Request) Sender {
	return Sender{Token: auth.TokenInfoFromContext(r.Context()), Header: r.Header, Address: s.Address(r)}
}
