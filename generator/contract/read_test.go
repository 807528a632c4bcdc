package contract

import (
	"errors"
	"strings"
	"testing"
)

const sample = `{"format":1,"server":{"name":"shop"},"tools":[{"name":"order","inputSchema":{"type":"object"}}]}`

func TestIdentify(t *testing.T) {
	empty, err := New(Server{Name: "shop"}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string]error{
		"\ufeff" + sample:                       nil,
		string(empty):                           nil,
		sample[:40]:                             ErrSyntax,
		`[]`:                                    ErrForeign,
		`{"tools":[]}`:                          ErrForeign,
		`{"format":1,"server":"x","tools":[]}`:  ErrForeign,
		`{"format":2,"server":"x","tools":"y"}`: ErrNewer,
	} {
		if got := Identify([]byte(data)); !errors.Is(got, want) {
			t.Errorf("%.40s: got %v, want %v", data, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	const (
		schema = `{"z":9007199254740993,"a":1.0}`
		first  = `{"name":"b","inputSchema":` + schema + `}`
		both   = `[` + first + `,{"name":"a"}]`
		reply  = `{"jsonrpc":"2.0","id":1,"result":{"tools":` + both + `}}`
	)
	for name, text := range map[string]string{
		"result":   "\ufeff{\r\n\"tools\":" + both + "}\r\n",
		"array":    both,
		"reply":    reply,
		"events":   "event: message\r\ndata: " + reply + "\r\n\r\n",
		"UTF-16":   "\xff\xfe" + strings.Join(strings.Split(reply, ""), "\x00") + "\x00",
		"UTF-16BE": "\xfe\xff\x00" + strings.Join(strings.Split(reply, ""), "\x00"),
		"pages":    `{"result":{"tools":[` + first + `],"nextCursor":"2"}}` + "\n" + `{"result":{"tools":[{"name":"a"}]}}`,
		"contract": `{"format":1,"server":{"name":"s"},"tools":` + both + `}`,
	} {
		c, isContract := mustParse(t, text), name == "contract"
		if len(c.Tools) != 2 || string(c.Tools[0].InputSchema) != schema || c.FromLists == isContract || (c.Prompts != nil) != isContract {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		``:                                      `it has no "tools"`,
		`{"name":"x"}`:                          `it has no "tools"`,
		"[\n{\"name\":\"caf\xe9\"}]":            `line 2 is not UTF-8 text`,
		"[\x00]\x00":                            `line 1 is not UTF-8 text`,
		`7`:                                     `found a JSON number`,
		"{\n\"tools\":[,]}":                     `not valid JSON near line 2`,
		sample[:40]:                             `cut short`,
		`{"tools":[{"name":1}]}`:                `"tools.name" cannot be a JSON number`,
		`{"tools":[null]}`:                      `tool 1 has no "name"`,
		`[{"name":"a"},{"name":"a"}]`:           `tool "a" is listed twice`,
		`[{"name":"a","input_schema":{}}]`:      `tool "a" has "input_schema" where MCP has "inputSchema"`,
		`{"tools":[{"parameters":{}}]}`:         `has "parameters" where`,
		`{"tools":[],"nextCursor":"2"}`:         `entries are missing`,
		`{"error":{"code":1,"message":"No."}}`:  `the saved reply is an error: "No."`,
		`{"format":2,"server":"x","tools":"y"}`: `upgrade mcpgen`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
