package login

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// clientInfo is what a client says about itself.
//
// For a registered client it is also the client ID, in base64. Anyone may register
// anything, so it needs no signature: a forged ID is just another registration. In this
// way strangers can make the server store nothing, and registrations outlive a restart.
type clientInfo struct {
	Name         string   `json:"n,omitempty"`
	RedirectURIs []string `json:"r"`
	SecretDigest string   `json:"s,omitempty"`
	Nonce        string   `json:"x,omitempty"`
}

const (
	maxClientIDSize    = 2000
	maxRedirectURISize = 500
	maxNameLength      = 80
)

var (
	grantTypes  = []string{"authorization_code", "refresh_token"}
	authMethods = []string{"none", "client_secret_basic", "client_secret_post"}
)

var errUnknownClient = errors.New("this server does not know the application; remove the server from it and add it again")

func encodeID(client clientInfo) string {
	data, _ := json.Marshal(client) // It holds only strings.
	return base64.RawURLEncoding.EncodeToString(data)
}

func registeredClient(id string) (client clientInfo, err error) {
	data, err := base64.RawURLEncoding.DecodeString(id)
	if err != nil || len(id) > maxClientIDSize || json.Unmarshal(data, &client) != nil || len(client.RedirectURIs) == 0 {
		return clientInfo{}, errUnknownClient
	}
	return client, nil
}

// register follows RFC 7591.
func (e *endpoints) register(w http.ResponseWriter, r *http.Request) {
	refuse := func(code, description string) {
		writeJSON(w, http.StatusBadRequest, map[string]string{"error": code, "error_description": description})
	}
	var asked struct {
		Name         string   `json:"client_name"`
		RedirectURIs []string `json:"redirect_uris"`
		AuthMethod   string   `json:"token_endpoint_auth_method"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil {
		refuse("invalid_client_metadata", "the body must be a JSON object of at most 16 KiB")
		return
	}
	asked.AuthMethod = cmp.Or(asked.AuthMethod, "client_secret_basic")
	if !slices.Contains(authMethods, asked.AuthMethod) {
		refuse("invalid_client_metadata", "token_endpoint_auth_method must be one of "+strings.Join(authMethods, ", "))
		return
	}
	// A host may list several redirect URIs and use only one, so those that are not allowed are left out.
	client := clientInfo{Name: plainName(asked.Name), Nonce: rand.Text()}
	client.RedirectURIs = slices.DeleteFunc(asked.RedirectURIs, func(uri string) bool { return !e.isSafeRedirect(uri) })
	if len(client.RedirectURIs) == 0 {
		refuse("invalid_redirect_uri", redirectRule)
		return
	}
	registered := map[string]any{
		"client_id_issued_at":        time.Now().Unix(),
		"client_name":                client.Name,
		"redirect_uris":              client.RedirectURIs,
		"token_endpoint_auth_method": asked.AuthMethod,
		"grant_types":                grantTypes,
		"response_types":             []string{"code"},
	}
	if asked.AuthMethod != "none" {
		secret := rand.Text()
		client.SecretDigest, registered["client_secret"], registered["client_secret_expires_at"] = digest(secret), secret, 0
	}
	id := encodeID(client)
	if len(id) > maxClientIDSize {
		refuse("invalid_redirect_uri", "the redirect URIs are too long together; register fewer")
		return
	}
	registered["client_id"] = id
	writeJSON(w, http.StatusCreated, registered)
}

const redirectRule = "a redirect URI must be an https URL or an http one on localhost, in at most 500 ASCII characters, " +
	"without a user or a fragment; the server's owner can allow another scheme with RedirectSchemes"

// isSafeRedirect allows only ASCII, so that the host on the consent page cannot pass for another.
func (a *Auth) isSafeRedirect(uri string) bool {
	u, err := url.Parse(uri)
	isUnusual := func(c rune) bool { return c <= ' ' || c > '~' || c == '\\' || c == '#' }
	if err != nil || len(uri) > maxRedirectURISize || strings.ContainsFunc(uri+u.Host, isUnusual) {
		return false
	}
	return isSecureURL(uri) || slices.Contains(a.config.RedirectSchemes, u.Scheme)
}

// hasRedirect compares exactly, except for the port on the user's own machine, which a program there chooses as it runs.
func (c clientInfo) hasRedirect(uri string) bool {
	return slices.ContainsFunc(c.RedirectURIs, func(listed string) bool { return withoutLoopbackPort(listed) == withoutLoopbackPort(uri) })
}

func withoutLoopbackPort(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || !isLoopbackURL(u) || u.Port() == "" {
		return uri
	}
	return strings.Replace(uri, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
}

// plainName shortens a client's name, and drops characters that are invisible or reorder text.
func plainName(name string) string {
	visible := slices.DeleteFunc([]rune(strings.Join(strings.Fields(name), " ")), func(c rune) bool { return !unicode.IsGraphic(c) })
	return string(visible[:min(len(visible), maxNameLength)])
}
