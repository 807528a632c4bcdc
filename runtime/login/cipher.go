package login

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
)

// jsonCipher encrypts values with AES-256-GCM.
type jsonCipher struct{ aead cipher.AEAD }

func newJSONCipher(key []byte) jsonCipher {
	block, _ := aes.NewCipher(key) // The key has the right size.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return jsonCipher{aead}
}

// encrypt returns text that decrypt accepts only with the same label.
func (c jsonCipher) encrypt(label string, value any) string {
	data, _ := json.Marshal(value) // Our own types always marshal.
	return base64.RawURLEncoding.EncodeToString(c.aead.Seal(nil, nil, data, []byte(label)))
}

func (c jsonCipher) decrypt(label, text string, value any) (ok bool) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		data, err = c.aead.Open(nil, nil, data, []byte(label))
	}
	return err == nil && decodeJSON(data, value) == nil
}

// decodeJSON keeps numbers exact, since a rounded ID could be another user's.
func decodeJSON(data []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(value)
}
