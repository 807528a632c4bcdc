package taskstore

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"time"
)

// storedCaller is a Caller as JSON. JSON alone would turn every number among the
// claims into a float64, which changes a large one, so their Go types go with them.
type storedCaller struct {
	plainCaller
	ClaimTypes map[string]string `json:"claimTypes,omitempty"` // by path
}

type plainCaller Caller

// maxExactInteger is where float64 begins to confuse one integer with the next.
const maxExactInteger = 1 << 53

// claimTypes holds the types that a claim keeps, by name.
var claimTypes = func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, value := range []any{
		false, "", []string{}, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), float64(0), json.Number(""), time.Time{}, time.Duration(0),
	} {
		t := reflect.TypeOf(value)
		for _, t := range []reflect.Type{t, reflect.SliceOf(t), reflect.MapOf(reflect.TypeFor[string](), t)} {
			types[t.String()] = t
		}
	}
	return types
}()

// MarshalJSON writes the caller, with the Go types of its claims.
func (c Caller) MarshalJSON() ([]byte, error) {
	types := map[string]string{}
	noteTypes(types, "", c.Claims)
	return json.Marshal(storedCaller{plainCaller(c), types})
}

func keyPath(path, key string) string    { return path + "/" + strconv.Quote(key) }
func itemPath(path string, i int) string { return path + "/" + strconv.Itoa(i) }

func noteTypes(types map[string]string, path string, claim any) {
	switch claim := claim.(type) {
	case nil, bool, string: // JSON gives these back as they are
	case float64:
		if math.Abs(claim) >= maxExactInteger {
			types[path] = "float64"
		}
	case map[string]any:
		for key, value := range claim {
			noteTypes(types, keyPath(path, key), value)
		}
	case []any:
		for i, value := range claim {
			noteTypes(types, itemPath(path, i), value)
		}
	default:
		if t := reflect.TypeOf(claim); claimTypes[t.String()] == t {
			types[path] = t.String()
		}
	}
}

// UnmarshalJSON reads a caller. Claims that are Go's basic types or times, or
// slices or maps of them, get their types back. Others become JSON's types, except
// that a number from 2^53 up becomes an int64 or a [json.Number].
func (c *Caller) UnmarshalJSON(data []byte) error {
	var stored storedCaller
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		return err
	}
	restoreTypes(stored.ClaimTypes, "", stored.Claims)
	*c = Caller(stored.plainCaller)
	return nil
}

// restoreTypes changes maps and slices in place.
func restoreTypes(types map[string]string, path string, claim any) any {
	if t := claimTypes[types[path]]; t != nil {
		typed := reflect.New(t)
		if data, err := json.Marshal(claim); err == nil && json.Unmarshal(data, typed.Interface()) == nil {
			return typed.Elem().Interface()
		}
	}
	switch claim := claim.(type) {
	case map[string]any:
		for key, value := range claim {
			claim[key] = restoreTypes(types, keyPath(path, key), value)
		}
	case []any:
		for i, value := range claim {
			claim[i] = restoreTypes(types, itemPath(path, i), value)
		}
	case json.Number:
		return exactNumber(claim)
	}
	return claim
}

func exactNumber(n json.Number) any {
	if f, err := n.Float64(); err == nil && math.Abs(f) < maxExactInteger {
		return f
	}
	if i, err := n.Int64(); err == nil {
		return i
	}
	return n
}
