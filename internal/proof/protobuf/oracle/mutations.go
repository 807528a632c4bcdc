package oracle

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// oddValues are near the edge of what protojson accepts for some type, on one side or the other.
var oddValues = strings.Split(`null true "true" 0 -0 1 -1 1.0 1.5 1e2 1E+2 100e-2 99 2147483648 -2147483649 4294967296 3.5e38 1e400 1e-400 `+
	`9007199254740993 "" "0" "-0" "1" "-1" "01" "+1" "1.0" "1e2" "9223372036854775808" "-9223372036854775809" "18446744073709551616" "NaN" "Infinity" `+
	`"AA==" "AA" "AA=" "-_8=" "-_8" "+/8=" "+_8=" "AAA=\n" "AA\r\n==" "A" "\ud800" "a\udc00b" "\ud83c\udf81" `+
	`"1s" "-1.5s" "-0.5s" "+1s" "01s" ".5s" "1.s" "1.0000000001s" "315576000001s" "1m" "1h30m" `+
	`"2027-01-02T15:04:05Z" "2027-01-02t15:04:05z" "2027-01-02T15:04:05.1234567891Z" "2027-01-02T15:04:05.5+05:30" "2016-12-31T23:59:60Z" `+
	`"0000-01-01T00:00:00Z" "0001-01-01T00:00:00+01:00" "9999-12-31T23:59:59-01:00" "2027-02-30T00:00:00Z" "2027-01-02T15:04:05,5Z" "2027-01-02" `+
	`"a,b" "aB.cD" "a_b" "a,,b" "a." "*" "A" "a.1" "NULL_VALUE" "null" [] [null] [[]] [1] ["a"] [{}] {} {"a":1} {"1":1} {"a":null} {"a":1,"a":1} {"a":1e400} `+
	`{"@type":"x"} {"@type":7} {"@type":"type.googleapis.com/google.protobuf.Duration"} {"@type":"type.googleapis.com/google.protobuf.Duration","value":"x"}`, " ")

func parse(data []byte) (tree any) {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return *must(&tree, d.Decode(&tree))
}

// mutate changes one place in a message's JSON. other is the JSON of another message of the same type.
func mutate(r *rand.Rand, data, other []byte) []byte {
	tree := parse(data)
	var edits []func()
	var visit func(node, twin any, replace func(any))
	visit = func(node, twin any, replace func(any)) {
		odd := func() { replace(json.RawMessage(pick(r, oddValues...))) }
		edits = append(edits, odd, odd, odd)
		switch node := node.(type) {
		case string:
			edits = append(edits, func() { replace(strings.ToLower(node)) })
		case []any:
			for i := range node {
				visit(node[i], nil, func(v any) { node[i] = v })
			}
		case map[string]any:
			twin, _ := twin.(map[string]any)
			// This can set two fields of a oneof, or one field by both its names.
			edits = append(edits, func() { maps.Copy(node, twin) })
			for _, key := range slices.Sorted(maps.Keys(node)) {
				edits = append(edits, func() {
					value := node[key]
					delete(node, key)
					if r.IntN(2) == 0 {
						node[pick(r, "0"+key, "+"+key, "-"+key, strings.ToUpper(key), "4294967296")] = value
					}
				})
				visit(node[key], twin[key], func(v any) { node[key] = v })
			}
		}
	}
	visit(tree, parse(other), func(any) {}) // the arguments as a whole are an object by the protocol
	pick(r, edits...)()
	return must(json.Marshal(tree))
}
