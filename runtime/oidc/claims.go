package oidc

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
)

// Strings returns the value of a claim that is a string or a list of strings, such as "roles".
func Strings(claim any) (list []string) {
	switch claim := claim.(type) {
	case string:
		return []string{claim}
	case []any:
		for _, item := range claim {
			list = append(list, Strings(item)...)
		}
	}
	return list
}

// readClaims returns a token's claims as encoding/json has them, except that an
// integer too large for a float64 is a [json.Number]. Rounded, a tenant's ID
// could be another tenant's.
func readClaims(token *oidc.IDToken) (claims map[string]any, err error) {
	var payload json.RawMessage
	if err := token.Claims(&payload); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	err = decoder.Decode(&claims)
	withFloats(claims)
	return claims, err
}

func withFloats(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = withFloats(member)
		}
	case []any:
		for i, item := range value {
			value[i] = withFloats(item)
		}
	case json.Number:
		if f, err := value.Float64(); err == nil && (math.Abs(f) < 1<<53 || strings.ContainsAny(value.String(), ".eE")) {
			return f
		}
	}
	return value
}
