package logintest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"golang.org/x/oauth2"
)

// RedirectURI is where a Client is sent back to. Nothing connects to it.
const RedirectURI = "https://app.test/done"

// Client is an OAuth client of a server that has package login, with its user's browser.
type Client struct {
	*Browser
	Origin, ID, Secret, Verifier string
}

// NewClient registers a client without a secret at the server of this origin.
func NewClient(t testing.TB, transport http.RoundTripper, origin string) *Client {
	t.Helper()
	c := &Client{Browser: NewBrowser(t, transport), Origin: origin, Verifier: oauth2.GenerateVerifier()}
	if page := c.Register(`{"client_name": "Notes", "token_endpoint_auth_method": "none", "redirect_uris": ["` + RedirectURI + `"]}`); c.ID == "" {
		t.Fatalf("registering: %d %s", page.Status, page.Body)
	}
	return c
}

// Register replaces the client's registration.
func (c *Client) Register(metadata string) Page {
	c.t.Helper()
	page := c.Send(http.MethodPost, c.Origin+"/oauth/register", metadata)
	var registered struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	_ = json.Unmarshal([]byte(page.Body), &registered)
	c.ID, c.Secret = registered.ID, registered.Secret
	return page
}

// with applies changes, which are names and values in turn. An empty value removes a parameter.
func with(form url.Values, changes []string) url.Values {
	for i := 0; i < len(changes); i += 2 {
		if form.Set(changes[i], changes[i+1]); changes[i+1] == "" {
			form.Del(changes[i])
		}
	}
	return form
}

// Request returns the URL of a good authorization request, with changes to its parameters.
func (c *Client) Request(changes ...string) string {
	return c.Origin + "/oauth/authorize?" + with(url.Values{
		"client_id": {c.ID}, "redirect_uri": {RedirectURI}, "response_type": {"code"}, "state": {"a state"}, "resource": {c.Origin + "/mcp"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(c.Verifier)}, "code_challenge_method": {"S256"},
	}, changes).Encode()
}

// Code signs in, and returns the authorization code.
func (c *Client) Code(changes ...string) string {
	c.t.Helper()
	page := c.SignIn(c.Request(changes...))
	response, err := url.Parse(page.Location())
	if err != nil || !response.Query().Has("code") {
		c.t.Fatalf("got no code: %d %s %s", page.Status, page.Location(), page.Body)
	}
	return response.Query().Get("code")
}

// Tokens is an answer of the token or revocation endpoint.
type Tokens struct {
	Page    `json:"-"`
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	Seconds int    `json:"expires_in"`
	Scope   string `json:"scope"`
	Error   string `json:"error"`
}

func (c *Client) post(path string, form url.Values, changes []string) Tokens {
	c.t.Helper()
	tokens := Tokens{Page: c.Post(c.Origin+path, with(form, append([]string{"client_id", c.ID, "client_secret", c.Secret}, changes...)))}
	if err := json.Unmarshal([]byte(tokens.Body), &tokens); err != nil {
		c.t.Errorf("%s answered %d %s", path, tokens.Status, tokens.Body)
	}
	return tokens
}

// Exchange redeems a code.
func (c *Client) Exchange(code string, changes ...string) Tokens {
	c.t.Helper()
	return c.post("/oauth/token", url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {c.Verifier}, "redirect_uri": {RedirectURI}, "resource": {c.Origin + "/mcp"},
	}, changes)
}

// Tokens signs in, and redeems the code.
func (c *Client) Tokens(changes ...string) Tokens {
	c.t.Helper()
	tokens := c.Exchange(c.Code(changes...))
	if tokens.Access == "" {
		c.t.Fatalf("got no token: %d %s", tokens.Status, tokens.Body)
	}
	return tokens
}

// Refresh redeems a refresh token.
func (c *Client) Refresh(token string, changes ...string) Tokens {
	c.t.Helper()
	return c.post("/oauth/token", url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}}, changes)
}

// Revoke asks the server to end a token.
func (c *Client) Revoke(token string) Tokens {
	c.t.Helper()
	return c.post("/oauth/revoke", url.Values{"token": {token}}, nil)
}

// MCP sends a request to the server with a bearer token.
func (c *Client) MCP(token, method, params string) Page {
	c.t.Helper()
	return c.Send(http.MethodPost, c.Origin+"/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "`+method+`", "params": `+params+`}`,
		"Authorization", "Bearer "+token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Mcp-Protocol-Version", "2025-11-25")
}

// Call calls a tool without arguments.
func (c *Client) Call(token, tool string) Page {
	c.t.Helper()
	return c.MCP(token, "tools/call", `{"name": "`+tool+`", "arguments": {}}`)
}
