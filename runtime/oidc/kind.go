package oidc

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
)

// isAccessToken tells an access token from the other JWTs that an issuer signs with
// the same key. An ID token's audience is a client ID, so it passes every other check
// of a server whose Audience is one. Few issuers follow RFC 9068, so this also goes by claims.
func isAccessToken(raw string, claims map[string]any, audience string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return claims[name] != nil })
	}
	keycloakType, _ := claims["typ"].(string)
	switch {
	case has("token_use"): // Cognito
		return claims["token_use"] == "access"
	case has("at_hash", "c_hash") || slices.Contains([]string{"ID", "Refresh", "Offline", "Logout"}, keycloakType):
		return false
	case keycloakType == "Bearer" || has("scope", "scp") || headerType(raw) == "at+jwt":
		return true
	case has("nonce", "events"): // An ID token or a logout token.
		return false
	}
	// A token without scopes names its client in a way that ID tokens do not: Okta with
	// cid, Entra with appid or azpacr, and Auth0 with gty. An audience that is a URI is no client ID.
	return has("client_id", "cid", "appid", "azpacr", "gty") || strings.Contains(audience, ":")
}

// headerType returns the "typ" in the header of a verified token.
func headerType(raw string) string {
	encoded, _, _ := strings.Cut(raw, ".")
	data, _ := base64.RawURLEncoding.DecodeString(encoded)
	var header struct{ Typ string }
	_ = json.Unmarshal(data, &header) // If it fails, the token has no type.
	return strings.TrimPrefix(strings.ToLower(header.Typ), "application/")
}
