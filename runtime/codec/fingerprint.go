package codec

import (
	"bytes"

	"github.com/go-faster/jx"
)

// Fingerprint returns a hash of valid arguments that is the same in every process.
// It leaves out the top-level keys for which omit returns true.
//
// A model seldom repeats a call byte for byte, so the hash ignores the order of keys,
// the quotes around a number, the keys that hosts add, and whether a field is blank,
// left out or sent with its default. It is made from the JSON because the Go values may
// differ between equal calls, as when a Validate method fills in the current time.
// It guards against mistakes only: a collision is easy to arrange.
func Fingerprint(s *Schema, args []byte, opts Options, omit func(key string) bool) uint64 {
	in, root, hosts := jx.DecodeBytes(args), s.rules().root, Decoder{opts: opts}
	if in.Next() != jx.Object {
		return 0 // a blank, which stands for an empty object
	}
	return sumOfMembers(in, root, func(key string) bool {
		_, isDeclared := root.byName[key]
		return omit(key) || !isDeclared && hosts.isHostKey(key, true)
	})
}

// fingerprint consumes one value. The JSON has been checked, so there are no errors to handle.
func fingerprint(in *jx.Decoder, n *node) (hash uint64, isBlank bool) {
	switch in.Next() {
	case jx.Object:
		return fold(uint64(jx.Object)+sumOfMembers(in, n, nil), nil), false
	case jx.Array:
		hash = uint64(jx.Array)
		_ = in.Arr(func(in *jx.Decoder) error {
			item, _ := fingerprint(in, n.memberRules())
			hash = fold(fold(hash, nil)+item, nil)
			return nil
		})
		return hash, false
	case jx.String:
		text, _ := in.StrBytes()
		return fold(0, text), len(text) == 0 && n.fallback == nil
	default:
		text, _ := in.Raw()
		text = bytes.TrimSpace(text)
		return fold(0, text), string(text) == "null" && !n.nullable
	}
}

// sumOfMembers consumes an object. A sum does not depend on the order of its terms.
func sumOfMembers(in *jx.Decoder, n *node, omit func(key string) bool) (sum uint64) {
	_ = in.ObjBytes(func(in *jx.Decoder, key []byte) error {
		if omit != nil && omit(string(key)) {
			return in.Skip()
		}
		keyHash := fold(0, key)
		i, isField := n.byName[string(key)]
		rules := n.memberRules()
		if isField {
			rules = n.fields[i].node
		}
		hash, isBlank := fingerprint(in, rules)
		if !isField || !isBlank && !rules.hasDefault(hash) {
			sum += fold(fold(keyHash, nil)+hash, nil)
		}
		return nil
	})
	return sum
}

// memberRules returns the rules for an array's items or a map's values.
func (n *node) memberRules() *node {
	if n.items == nil {
		return anyValue
	}
	return n.items
}

func (n *node) hasDefault(hash uint64) bool {
	if n.fallback == nil {
		return false
	}
	fallback, _ := fingerprint(jx.DecodeBytes(n.fallback), n)
	return hash == fallback
}

// fold adds text to a hash as FNV-1a does, and then mixes the high bits into the low ones.
func fold(hash uint64, text []byte) uint64 {
	const offset, prime, mixer = 0xcbf29ce484222325, 0x100000001b3, 0x9e3779b97f4a7c15
	hash ^= offset
	for _, b := range text {
		hash = (hash ^ uint64(b)) * prime
	}
	hash = (hash ^ hash>>32) * mixer
	return hash ^ hash>>29
}
