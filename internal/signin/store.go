// Package signin signs the user of the command in to servers with OAuth, and keeps their tokens.
package signin

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/oauth2"
)

// Server is the user's sign-in to one server, which may not exist yet. It is kept in a file of its own.
type Server struct {
	url  *url.URL
	file string
}

// Find returns the server at address, with its sign-in kept in the user's configuration folder.
func Find(address string) (*Server, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	return FindIn(filepath.Join(dir, "mcpgen", "logins"), address)
}

// FindIn is like [Find], with the sign-in kept in dir. Two addresses are of the same server only if they
// differ in no more than the case of the host, a default port, a final slash, or ws for http.
func FindIn(dir, address string) (*Server, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err == nil && (u.Scheme == "ws" || u.Scheme == "wss") {
		u.Scheme = strings.Replace(u.Scheme, "ws", "http", 1)
	}
	if err != nil || !isSecure(u) {
		return nil, errors.New("signing in needs an https URL, or an http one on localhost")
	}
	u.Host, u.User, u.Fragment = hostOf(u), nil, ""
	name := sha256.Sum256([]byte(endpointOf(u) + "?" + u.RawQuery))
	return &Server{url: u, file: filepath.Join(dir, hex.EncodeToString(name[:16])+".json")}, nil
}

func hostOf(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

// endpointOf returns u without its query, in the same form for each way of spelling it.
func endpointOf(u *url.URL) string {
	return u.Scheme + "://" + hostOf(u) + strings.TrimSuffix(u.EscapedPath(), "/")
}

func isSecure(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	isLoopback := address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && isLoopback
}

// record is the content of a server's file.
type record struct {
	Resource      string           `json:"resource"`
	Issuer        string           `json:"issuer,omitempty"`
	TokenURL      string           `json:"tokenURL"`
	RevocationURL string           `json:"revocationURL,omitempty"`
	AuthStyle     oauth2.AuthStyle `json:"authStyle"`
	ClientID      string           `json:"clientID"`
	ClientSecret  string           `json:"clientSecret,omitempty"`
	// Named is the client that the user named, if any. The next sign-in uses it again.
	Named  Client   `json:"named,omitzero"`
	Scopes []string `json:"scopes,omitempty"` // that were asked for
	// Token is nil if there is no sign-in, or it has ended.
	Token *oauth2.Token `json:"token,omitempty"`
}

var errDamaged = errors.New("is damaged; run `mcpgen login` again to replace it")

// read returns the zero record if there is no file.
func (s *Server) read() (r record, err error) {
	data, err := os.ReadFile(s.file)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, nil
	} else if err != nil {
		return record{}, err
	}
	if json.Unmarshal(data, &r) != nil {
		return record{}, fmt.Errorf("the sign-in in %s %w", s.file, errDamaged)
	}
	return r, nil
}

// lock keeps other processes from changing the file. Two that redeemed the same refresh token would end the sign-in.
func (s *Server) lock() (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(s.file), 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(s.file + ".lock").Lock()
}

// write replaces the file in one step, so that reading needs no lock.
func (s *Server) write(r record) error {
	staged, err := os.CreateTemp(filepath.Dir(s.file), "new-") // Only the user can read it.
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	if err := errors.Join(json.NewEncoder(staged).Encode(r), staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), s.file)
}
