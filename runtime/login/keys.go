package login

import (
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/seal"
)

// keys are derived from Config.Key, one for each use.
type keys struct {
	signing         seal.Key
	grants, cookies jsonCipher
}

func deriveKeys(secret []byte, server string) keys {
	derive := func(use string) []byte {
		key, _ := hkdf.Key(sha256.New, secret, nil, use+" "+server, 32) // It fails only for a huge length.
		return key
	}
	return keys{signing: derive("signing"), grants: newJSONCipher(derive("grants")), cookies: newJSONCipher(derive("cookies"))}
}

// sign returns value in a form that can be read but not changed. It is good for one purpose.
func sign[T any](k keys, purpose string, value T, expires time.Time) string {
	data, _ := json.Marshal(value) // Our own types always marshal.
	return k.signing.Seal(data, expires, purpose)
}

func openSigned[T any](k keys, purpose, signed string) (value T, err error) {
	data, err := k.signing.Open(signed, time.Now(), purpose)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// digest stands in for text that is long or secret.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
