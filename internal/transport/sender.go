package transport

import (
	"context"
	"crypto/sha256"
	"net/http"
	"net/netip"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Sender is what is known of who sent a request.
type Sender struct {
	Token   *auth.TokenInfo // a copy that user code never has, so it stays as it was verified
	Header  http.Header
	Address netip.Addr
	Local   bool // over the process's own standard input
}

// With returns s with what a transport says of one request.
func (s Sender) With(extra *mcp.RequestExtra) Sender {
	if extra != nil {
		s.Token, s.Header = copyOf(extra.TokenInfo), extra.Header
	}
	return s
}

// Extra returns the sender as the SDK describes one, or nil if nothing is known.
func (s Sender) Extra() *mcp.RequestExtra {
	if s.Header == nil && s.Token == nil {
		return nil
	}
	// Streams cannot be resumed, so closing one would only lose the reply.
	return &mcp.RequestExtra{TokenInfo: copyOf(s.Token), Header: s.Header, CloseSSEStream: func(mcp.CloseSSEStreamArgs) {}}
}

// InContext adds the sender's token to ctx, where auth.TokenInfoFromContext finds it.
func (s Sender) InContext(ctx context.Context) context.Context {
	if s.Token == nil {
		return ctx
	}
	return context.WithValue(ctx, tokenKey, copyOf(s.Token))
}

func copyOf(token *auth.TokenInfo) *auth.TokenInfo {
	if token == nil {
		return nil
	}
	return new(*token)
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
	return Sender{Token: copyOf(auth.TokenInfoFromContext(r.Context())), Header: r.Header, Address: s.Address(r)}
}
