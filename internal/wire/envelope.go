package wire

import (
	"cmp"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// envelope is the members of a message and of its params, as JSON.
type envelope struct {
	version, id, method, result, failure []byte
	meta, name, uri, arguments           []byte
	params, revision, requestID          []byte // only to see whether they are there, or there twice

	repeated, repeatedParam string // a member that is there twice; readers differ on which counts
	unusual                 bool   // it has other members too, or params that are not an object
}

// read takes a message apart and checks that it is JSON, in one pass.
func (e *envelope) read(object []byte) error {
	d := decoderOf(object)
	defer release(d)
	if err := e.readMembers(d, false); err != nil {
		return err
	}
	return expectEnd(d)
}

// decoders is not jx's own pool, which would keep a message as a buffer for the next user to write in.
var decoders = sync.Pool{New: func() any { return new(jx.Decoder) }}

func decoderOf(data []byte) *jx.Decoder {
	d := decoders.Get().(*jx.Decoder)
	d.ResetBytes(data)
	return d
}

func release(d *jx.Decoder) {
	d.ResetBytes(nil)
	decoders.Put(d)
}

func (e *envelope) readMembers(d *jx.Decoder, ofParams bool) error {
	members, err := d.ObjIter()
	for err == nil && members.Next() {
		key := members.Key()
		place, repeated := e.messageMember(key), &e.repeated
		if ofParams {
			place, repeated = e.paramsMember(key), &e.repeatedParam
		}
		if place != nil && *place != nil {
			*repeated = string(key)
		}
		isObject := d.Next() == jx.Object // which also skips any space
		switch {
		case place == &e.params && isObject:
			e.params, err = []byte{}, e.readMembers(d, true)
		case place == nil:
			e.unusual, err = true, d.Skip()
		default:
			e.unusual = e.unusual || place == &e.params
			*place, err = d.Raw()
		}
	}
	return cmp.Or(err, members.Err())
}

func (e *envelope) messageMember(key []byte) *[]byte {
	switch string(key) {
	case "jsonrpc":
		return &e.version
	case "id":
		return &e.id
	case "method":
		return &e.method
	case "params":
		return &e.params
	case "result":
		return &e.result
	case "error":
		return &e.failure
	}
	return nil
}

func (e *envelope) paramsMember(key []byte) *[]byte {
	switch string(key) {
	case "_meta":
		return &e.meta
	case "name":
		return &e.name
	case "uri":
		return &e.uri
	case "arguments":
		return &e.arguments
	case "protocolVersion":
		return &e.revision
	case "requestId":
		return &e.requestID
	}
	return nil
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
	d := decoderOf(object)
	defer release(d)
	for members, _ := d.ObjIter(); members.Next(); {
		d.Next() // Raw would keep leading space
		raw, _ := d.Raw()
		visit(members.Key(), raw)
	}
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
// pair, which readers repair in different ways.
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
