package wire

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// envelope is the members of a message and of its params, as JSON.
type envelope struct {
	version, id, method, result, failure            []byte
	meta, name, uri, arguments, revision, requestID []byte

	repeated, repeatedParam string // a member that is there twice; readers differ on which counts
	unusual                 bool   // it has other members too, or params that are not an object
}

var (
	messageMembers = []string{"jsonrpc", "id", "method", "result", "error"}
	paramsMembers  = []string{"_meta", "name", "uri", "arguments", "protocolVersion", "requestId"}
)

// read takes a message apart and checks that it is JSON, in one pass.
func (e *envelope) read(object []byte) error {
	d, hasParams := jx.DecodeBytes(object), false
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if string(key) != "params" {
			return e.keep(d, key, &e.repeated, messageMembers, &e.version, &e.id, &e.method, &e.result, &e.failure)
		}
		if hasParams {
			e.repeated = "params"
		}
		if hasParams = true; d.Next() != jx.Object {
			e.unusual = true
			return d.Skip()
		}
		return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
			return e.keep(d, key, &e.repeatedParam, paramsMembers, &e.meta, &e.name, &e.uri, &e.arguments, &e.revision, &e.requestID)
		})
	})
	if err != nil {
		return err
	}
	return expectEnd(d)
}

// keep reads a member into the one of values that has its name.
func (e *envelope) keep(d *jx.Decoder, key []byte, repeated *string, names []string, values ...*[]byte) error {
	raw, err := d.Raw()
	i := slices.IndexFunc(names, func(name string) bool { return name == string(key) })
	if i < 0 {
		e.unusual = true
		return err
	}
	if *values[i] != nil {
		*repeated = names[i]
	}
	*values[i] = bytes.TrimSpace(raw)
	return err
}

func (e *envelope) isPlain() bool {
	return !e.unusual && e.result == nil && e.failure == nil && e.revision == nil && e.requestID == nil && (e.meta == nil || e.meta[0] == '{')
}

func expectEnd(d *jx.Decoder) error {
	if err := d.Skip(); err != io.EOF { //nolint:errorlint // a wrapped one is from within a further value
		return errTrailing
	}
	return nil
}

// Members calls visit with each member of a valid JSON value, if it is an object.
func Members(object []byte, visit func(key, value []byte)) {
	if len(object) == 0 || object[0] != '{' {
		return
	}
	_ = jx.DecodeBytes(object).ObjBytes(func(d *jx.Decoder, key []byte) error {
		raw, err := d.Raw()
		visit(key, bytes.TrimSpace(raw))
		return err
	})
}

// Strings decodes a valid JSON value, or none. It reports false unless that is
// an object of strings that every reader takes the same way.
func Strings(object []byte) (members map[string]string, ok bool) {
	members, ok = map[string]string{}, object == nil || object[0] == '{'
	Members(object, func(key, value []byte) {
		name, s := string(key), Text(value)
		members[name], ok = s, ok && value[0] == '"' && isIntact(name) && isIntact(s)
	})
	return members, ok
}

// isIntact reports false for what may have been bad UTF-8 or half a surrogate
// pair, which readers mend in different ways.
func isIntact(s string) bool { return !strings.ContainsRune(s, utf8.RuneError) }

// Member returns the last member of that name, or nil.
func Member(object []byte, name string) (found []byte) {
	Members(object, func(key, value []byte) {
		if string(key) == name {
			found = value
		}
	})
	return found
}
