package oracle

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// samples are on and around the edges of the rules that random types have.
var samples = func() (all []any) {
	const text = `[null, true, false, [], {}, [1, 1.0], ["a", "b"], [[]], {"a": 1}, {"a": {"b": [null]}, "c": 2, "d": ""},
		0, -0, 1, -1, 2, 3, 5, 7, 9, 10, 15, 99, 100, 101, -100, 127, 128, -128, -129, 255, 256, 32767, 32768, 65535, 65536,
		2147483647, 2147483648, -2147483649, 4294967295, 4294967296, 9007199254740993, 9223372036854775807, 9223372036854775808,
		-9223372036854775808, -9223372036854775809, 18446744073709551615, 18446744073709551616,
		0.0, 1.0, 5.0, 1e1, 1E+2, 150e-1, 0.1, 0.5, 0.50, 5e-1, 0.25, 1.5, -1.5, -1.51, 4.5, 19.99, 19.999, 9.75, 1e30, 1e39, -1e39, 1e-7,
		"", "a", "A", "b", "ab", "abc", "abcd", "cab", "é", "📚📚📚", "東京都の", "\u0000\t<&>", "a\"\\/", "null", "red", "RED", "Green", "green", "GREEN",
		"0", "-0", "1", "7", "-1", "10", "007", "200", "300", "0.5", "0.1", "1e2", "9223372036854775807", "99999999999999999999", "true", "false", "True",
		"\"a\"", "\"\"", "\"\\u00e9\\n\"", "\"a", "[1]", "{}", "YQ==", "YWJj", "YWJjZA==", "YQ", "-_-_",
		"2027-01-02", "2027-02-30", "2027-01-02T09:00:00Z", "2027-01-02T09:00:00.5+05:30", "2027-01-02 09:00:00Z", "2027-01-02T09:00:00",
		"09:00:00Z", "P1D", "1h30m0s", "-1.5s", "1d", "ada@example.com", "https://example.com/a?b=c", "192.0.2.1", "2001:db8::1",
		"3f2b8c1e-7d4a-4e69-9b05-c6a1d2e8f470"]`
	if err := unmarshal([]byte(text), &all); err != nil {
		panic(err)
	}
	return all
}()

// instances makes random JSON values that are valid, or nearly so.
type instances struct {
	*rand.Rand
	valid  map[*jsonschema.Schema][]any // the samples that each schema accepts
	faults int                          // one choice in so many is careless; none if 0
}

func (g *instances) next(root *jsonschema.Schema) any {
	g.faults = []int{0, 0, 30, 10, 3}[g.IntN(5)]
	return g.object(root, 0)
}

func (g *instances) careless() bool { return g.faults > 0 && g.IntN(g.faults) == 0 }

func (g *instances) oneOf(values []any) any { return values[g.IntN(len(values))] }

// anySample leaves out large integers in quotes, which the server takes where the
// contract asks for an integer. checkArgumentsFromHost tests those.
func (g *instances) anySample() any {
	for {
		v := g.oneOf(samples)
		if text, _ := v.(string); !isLarge(text) {
			return v
		}
	}
}

// maxDepth is where recursive types stop growing.
const maxDepth = 6

func (g *instances) value(s *jsonschema.Schema, depth int) any {
	switch {
	case g.careless() || depth > 2*maxDepth:
		return g.anySample()
	case s.Ref != nil:
		return g.value(s.Ref, depth)
	case s.AnyOf != nil:
		return g.value(s.AnyOf[g.IntN(len(s.AnyOf))], depth+1)
	case slices.Contains(s.Types, "object"):
		return g.object(s, depth)
	case slices.Contains(s.Types, "array"):
		items := make([]any, g.length(s.MinItems, s.MaxItems, depth))
		for i := range items {
			if items[i] = g.value(s.Items2020, depth+1); i > 0 && g.careless() {
				items[i] = respelt(items[0])
			}
		}
		return items
	}
	return g.scalar(s)
}

// respelt returns an equal value, written otherwise if it is a plain number.
func respelt(v any) any {
	if n, ok := v.(json.Number); ok && !strings.ContainsAny(string(n), "eE") {
		return n + "e0"
	}
	return v
}

func (g *instances) scalar(s *jsonschema.Schema) any {
	if g.valid[s] == nil {
		g.valid[s] = slices.DeleteFunc(slices.Concat(samples, s.Enum), func(v any) bool { return s.Validate(v) != nil })
	}
	// Short ones are more often in the range of the Go type.
	a, b := g.oneOf(g.valid[s]), g.oneOf(g.valid[s])
	if len(g.marshal(b)) < len(g.marshal(a)) {
		return b
	}
	return a
}

// length takes bounds that are -1 if there are none.
func (g *instances) length(least, most, depth int) int {
	n := g.IntN(4)
	if g.careless() {
		return n
	} else if depth > maxDepth {
		n = 0
	}
	if most >= 0 {
		n = min(n, most)
	}
	return max(n, least)
}

func (g *instances) object(s *jsonschema.Schema, depth int) any {
	object := map[string]any{}
	if values, isMap := s.AdditionalProperties.(*jsonschema.Schema); isMap {
		for range g.length(s.MinProperties, s.MaxProperties, depth) {
			key := g.oneOf(samples)
			if s.PropertyNames != nil {
				key = g.value(s.PropertyNames, depth)
			}
			text, ok := key.(string)
			if !ok {
				text = string(g.marshal(key))
			}
			object[text] = g.value(values, depth+1)
		}
		return object
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		wanted := slices.Contains(s.Required, name) || depth <= maxDepth && g.IntN(4) > 0
		if wanted && !g.careless() {
			object[name] = g.value(s.Properties[name], depth+1)
		} else if g.careless() {
			object[strings.ToLower(name)] = g.value(s.Properties[name], depth+1)
		}
	}
	return object
}

// marshal writes v with its keys in random order, and random spaces.
func (g *instances) marshal(v any) []byte {
	var parts []string
	join := func(open, end string) []byte {
		space := []string{"", "", " ", "\r\n\t"}[g.IntN(4)]
		return []byte(open + space + strings.Join(parts, space+","+space) + space + end)
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, string(g.marshal(item)))
		}
		return join("[", "]")
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, string(g.marshal(key))+": "+string(g.marshal(v[key])))
		}
		g.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return join("{", "}")
	}
	text, _ := json.Marshal(v) // it came from JSON
	return text
}
