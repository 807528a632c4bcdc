// Package paging takes one page from the result of a tool that has //mcp:page, and
// reads and writes the cursors that lead from one page to the next.
//
// The server keeps nothing between pages. Each call runs the function again and skips
// what has been sent, so a cursor works on any replica.
package paging

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"reflect"
	"strconv"
)

// Cursor says where a page begins. Apart from Tie, the zero value is the first page.
type Cursor struct {
	// Tie is a hash of the tool and of the arguments that the cursor belongs to.
	Tie uint32
	// After is the function's own cursor as text, or "" for its zero value.
	After string
	// Skip is how many of the items that the function returns have been sent.
	Skip int
	// Last is the digest of the last item sent, and Run is how many items in a row, up to and including
	// that one, were equal to it. Without Run, a list that has moved by one could go unnoticed
	// where two equal items meet, as blank lines do.
	Last digest
	Run  int
}

type digest [6]byte

func digestOf(item []byte) digest {
	sum := sha256.Sum256(item)
	return digest(sum[:])
}

// The errors of [Parse] complete the sentence "the cursor…".
var (
	errGarbled        = errors.New("is not one that this tool returned; send it exactly as it came, or leave it out to start from the first page")
	errOtherArguments = errors.New("belongs to a call with other arguments; repeat the arguments of the call that returned it, or leave it out to start from the first page")
)

const (
	tieSize      = 4
	checksumSize = 4 // finds the mistakes of a model that copies a cursor
)

var encoding = base64.RawURLEncoding.Strict()

func (c Cursor) appendBytes(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, c.Tie)
	dst = binary.AppendUvarint(dst, uint64(c.Skip))
	if c.Skip > 0 {
		dst = append(binary.AppendUvarint(dst, uint64(c.Run)), c.Last[:]...)
	}
	return append(dst, c.After...)
}

func (c Cursor) String() string {
	data := c.appendBytes(make([]byte, 0, 32+len(c.After)))
	return encoding.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// size returns len(c.String()).
func (c Cursor) size() int {
	var buffer [32]byte
	after := len(c.After)
	c.After = ""
	return encoding.EncodedLen(len(c.appendBytes(buffer[:0])) + after + checksumSize)
}

// Parse reads a cursor that was sent with arguments whose hash is tie. The empty text is the first page.
func Parse(text string, tie uint32) (Cursor, error) {
	if text == "" {
		return Cursor{Tie: tie}, nil
	}
	data, err := encoding.DecodeString(text)
	end := len(data) - checksumSize
	if err != nil || end <= tieSize || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return Cursor{}, errGarbled
	}
	c := Cursor{Tie: binary.BigEndian.Uint32(data)}
	rest, ok := cutCount(data[tieSize:end], &c.Skip)
	if ok && c.Skip > 0 {
		rest, ok = cutCount(rest, &c.Run)
		ok = ok && 0 < c.Run && c.Run <= c.Skip && len(rest) >= len(c.Last)
		rest = rest[copy(c.Last[:], rest):]
	}
	c.After = string(rest)
	switch {
	case !ok:
		return Cursor{}, errGarbled
	case c.Tie != tie:
		return Cursor{}, errOtherArguments
	}
	return c, nil
}

func cutCount(data []byte, count *int) (rest []byte, ok bool) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n > math.MaxInt32 {
		return nil, false
	}
	*count = int(n)
	return data[size:], true
}

// AfterAs returns the function's own cursor as the string or integer type that like points to.
// A cursor is not signed, so the text may be anything.
func (c Cursor) AfterAs(like any) (any, error) {
	after := reflect.New(reflect.TypeOf(like).Elem()).Elem()
	switch {
	case c.After == "":
	case after.CanInt():
		n, err := strconv.ParseInt(c.After, 10, after.Type().Bits())
		if err != nil {
			return nil, errGarbled
		}
		after.SetInt(n)
	case after.CanUint():
		n, err := strconv.ParseUint(c.After, 10, after.Type().Bits())
		if err != nil {
			return nil, errGarbled
		}
		after.SetUint(n)
	default:
		after.SetString(c.After)
	}
	return after.Interface(), nil
}

// afterText is the inverse of [Cursor.AfterAs]. It takes a pointer, or nil.
func afterText(next any) string {
	switch v := reflect.Indirect(reflect.ValueOf(next)); {
	case !v.IsValid() || v.IsZero():
		return ""
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	default:
		return v.String()
	}
}
