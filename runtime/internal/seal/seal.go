// Package seal signs state that a client holds and sends back.
package seal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"time"
)

// Open returns these errors. Their text continues a sentence about the token.
var (
	ErrInvalid = errors.New("was changed, or belongs to another caller, other arguments or another server")
	ErrExpired = errors.New("has expired")
)

var encoding = base64.RawURLEncoding.Strict()

// Key is a secret that signs tokens.
type Key []byte

// Seal returns a token that holds payload, signed but not encrypted. Open accepts
// it until expiry, and only with the same subject.
func (k Key) Seal(payload []byte, expiry time.Time, subject ...string) string {
	body := append(binary.BigEndian.AppendUint64(nil, uint64(expiry.UnixMilli())), payload...)
	return encoding.EncodeToString(append(k.sign(body, subject), body...))
}

// Open verifies a token and returns its payload.
func (k Key) Open(token string, now time.Time, subject ...string) ([]byte, error) {
	data, err := encoding.DecodeString(token)
	if err != nil || len(data) < sha256.Size+8 || !hmac.Equal(data[:sha256.Size], k.sign(data[sha256.Size:], subject)) {
		return nil, ErrInvalid
	}
	body := data[sha256.Size:]
	if now.UnixMilli() > int64(binary.BigEndian.Uint64(body)) {
		return nil, ErrExpired
	}
	return body[8:], nil
}

func (k Key) sign(body []byte, subject []string) []byte {
	mac := hmac.New(sha256.New, k)
	for _, part := range subject {
		sum := sha256.Sum256([]byte(part)) // Hashing keeps ("ab", "c") distinct from ("a", "bc").
		mac.Write(sum[:])
	}
	mac.Write(body)
	return mac.Sum(nil)
}
