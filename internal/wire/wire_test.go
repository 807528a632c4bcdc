package wire

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

var limits = Limits{Depth: 100, Decoded: 1 << 20, Batch: 10}

func TestParse(t *testing.T) {
	for data, want := range map[string]string{
		`{"jsonrpc":"2.0","id":9007199254740993,"method":"a"}`:                                                     "9007199254740993 a  <nil>",
		`{ "jsonrpc" : "2.0" , "\u0069d" : 2.0 , "method" : "\u0061" }`:                                            "2 a  <nil>",
		`{"jsonrpc":"2.0","id":"","method":"initialize","params":{"protocolVersion":"x"}}`:                         " initialize x <nil>",
		`{"jsonrpc":"2.0","id":1,"method":"a","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"y"}}}`: "1 a y <nil>",
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"7"}}`:                          "<nil> notifications/cancelled  7",
	} {
		m := Parse([]byte(data), limits).Messages[0]
		if got := fmt.Sprintln(m.ID.Raw(), m.Method, m.Handshake()+m.Revision, m.Cancels().Raw()); got != want+"\n" || m.Err != nil {
			t.Errorf("%s: got %q, %v; want %q", data, got, m.Err, want)
		}
	}
}

func TestSkimmerFindsOnlyTheOuterID(t *testing.T) {
	for data, want := range map[string]any{
		`{"id":1,"method":"a","params":{"id":2}}`:               int64(1),
		`{"params":{"id":2,"s":"\\\",\"id\":3}"},"id" : "a,}"}`: "a,}",
		`{"params":"` + strings.Repeat("x", 5000) + `","id":4}`: int64(4),
		`{"id":"` + strings.Repeat("x", 5000) + `"}`:            nil,
		`[{"id":1}]`: nil,
		`{"id":12`:   nil,
	} {
		var s Skimmer
		for i := range len(data) {
			_, _ = s.Write([]byte(data[i : i+1]))
		}
		if got := s.Refuse(nil).Messages[0].ID.Raw(); got != want {
			t.Errorf("%.80s: got %v; want %v", data, got, want)
		}
	}
}

// What Parse accepts, the SDK must read the same way.
func FuzzParseAgreesWithTheSDK(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{}}}`,
		`{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"a://b"}}`,
		`{"jsonrpc":"2.0","id":"a","result":{}}`, `[{"jsonrpc":"2.0","method":"a"}]`, `[1] ]`, `[1]x]`, `{} {}`, ``,
		`[{"jsonrpc":"2.0","method":"a"}]x]`, `{"jsonrpc":"2.0","method":"a"}-`, `{"jsonrpc":"2.0","method":"a"}"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = Trim(data)
		for _, m := range Parse(data, limits).Messages {
			if m.Err != nil || m.Response {
				continue
			}
			if !json.Valid(data) {
				t.Fatalf("admitted %q, which is not JSON", data)
			}
			decoded, _ := jsonrpc.DecodeMessage(m.Raw)
			if r, ok := decoded.(*jsonrpc.Request); ok && (r.ID != m.ID || string(r.Params) != string(m.Params()) || r.Method != m.Method && !strings.Contains(r.Method, "\ufffd")) {
				t.Fatalf("%q: the SDK reads %+v, Parse %+v", data, r, m)
			}
		}
	})
}
