package codec

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// randomJSON writes a value whose strings are full of what could mislead a scanner.
func randomJSON(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	text := func() (s string) {
		for range r.IntN(12) {
			s += pick(`\\`, `\"`, `\u005d`, `\n`, "[", "]", "{", "}", ",", ":", "é", "贈", "xyz_^|~", " ")
		}
		return s
	}
	kind := r.IntN(4)
	if depth == 0 || kind > 1 {
		return pick(`"`+text()+`"`, `"`+text()+`"`, "true", "false", "null", "0", "-12", "89", "1.5E+9", "2e-3")
	}
	members := make([]string, r.IntN(6))
	for i := range members {
		members[i] = pick("", " ", "\n\t") + randomJSON(r, depth-1) + pick("", "\r ")
		if kind == 1 {
			members[i] = pick("", " ") + `"` + string(rune('a'+i)) + text() + `"` + pick("", " ") + ":" + members[i]
		}
	}
	return "[{"[kind:kind+1] + strings.Join(members, ",") + pick("", " ") + "]}"[kind:kind+1]
}

func TestTheScannerAgreesWithEncodingJSON(t *testing.T) {
	r, schema := rand.New(rand.NewPCG(1, 2)), NewSchema(`{}`)
	for round := range 5000 {
		data := []byte("[" + randomJSON(r, 5) + "]")
		if round%2 == 1 {
			const damage = "\"\\,[]{}: 0x\x00\n"
			if i := r.IntN(len(data)); data[i] < 0x80 {
				data[i] = damage[r.IntN(len(damage))]
			}
		}
		var got, want any
		problems := Decode(schema, data, Options{}, func(d *Decoder) { Any(d, &got) })
		if !json.Valid(data) {
			if problems == nil {
				t.Fatalf("accepted %q", data)
			}
			continue
		}
		reference := json.NewDecoder(strings.NewReader(string(data)))
		reference.UseNumber()
		if err := reference.Decode(&want); err != nil {
			t.Fatal(err)
		}
		repeatsKey := problems != nil && problems.List[0].Code == "duplicate"
		if !repeatsKey && (problems != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("%q\ngot  %v, %v\nwant %v", data, got, problems, want)
		}
	}
}

func TestLookingAheadReadsLittleTwice(t *testing.T) {
	const depth = 95
	padding := strings.Repeat(`"text",`, 20)
	data := strings.Repeat(`{"a":[`+padding, depth/2) + strings.Repeat(`{},`, 10_000) + "0" + strings.Repeat(`],"tag":1}`, depth/2)
	Decode(NewSchema(`{}`), []byte(data), Options{}, func(d *Decoder) {
		d.measure(0, 0)
		for i := 1; i < strings.Index(data, "{}"); i++ {
			if data[i] != '[' && data[i] != '{' {
				continue
			}
			if _, cost := d.measure(i, 0); cost > maxRescan {
				t.Fatalf("measuring the container at %d reads %d bytes again", i, cost)
			}
		}
		if notes := len(d.in.extents); notes > len(data)/maxRescan {
			t.Errorf("kept %d notes on %d bytes", notes, len(data))
		}
		d.skip()
	})
}
