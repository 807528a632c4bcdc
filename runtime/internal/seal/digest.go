package seal

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"github.com/go-faster/jx"
)

// Digest returns a hash of a JSON value that does not depend on its spacing, its
// escapes or the order of its keys.
func Digest(value []byte) string {
	sum := digest(jx.DecodeBytes(value))
	return string(sum[:])
}

// digest ignores syntax errors, since the message that held the value has been checked.
func digest(d *jx.Decoder) (sum [sha256.Size]byte) {
	kind := d.Next()
	hash := sha256.New()
	hash.Write([]byte{byte(kind)})
	switch kind {
	case jx.Object:
		var members [][sha256.Size]byte
		_ = d.Obj(func(d *jx.Decoder, key string) error {
			value := digest(d)
			members = append(members, sha256.Sum256(append(value[:], key...)))
			return nil
		})
		slices.SortFunc(members, func(a, b [sha256.Size]byte) int { return bytes.Compare(a[:], b[:]) })
		for _, member := range members {
			hash.Write(member[:])
		}
	case jx.Array:
		_ = d.Arr(func(d *jx.Decoder) error {
			item := digest(d)
			hash.Write(item[:])
			return nil
		})
	case jx.String:
		text, _ := d.StrBytes()
		hash.Write(text)
	default:
		raw, _ := d.Raw()
		hash.Write(raw)
	}
	hash.Sum(sum[:0])
	return sum
}
