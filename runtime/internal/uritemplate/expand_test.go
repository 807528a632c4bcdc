package uritemplate

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	const values = `{"word":"a b/é","empty":"","n":9007199254740993,"none":null,"list":["x,y","z"],"path":"a/b?c#d%25","keys":{"k":1,"j":"&"}}`
	for _, c := range [][2]string{
		{"s://{word}", "s://a%20b%2F%C3%A9"},
		{"s://{word:5}/{n}", "s://a%20b%2F%C3%A9/9007199254740993"},
		{"s://{word:1}{.n}{#path}", "s://a.9007199254740993#a/b%3Fc%23d%2525"},
		{"s:///{+path}", "s:///a/b%3Fc%23d%2525"},
		{"s://r{/path*}", "s://r/a/b%3Fc%23d%2525"},
		{"s://r{/list*,none}", "s://r/x%2Cy/z"},
		{"s://r{?none}", "s://r"},
		{"s://r{?none,empty,list}{&list*}", "s://r?empty=&list=x%2Cy,z&list=x%2Cy&list=z"},
		{"s://r{;empty,keys}{?keys*}", "s://r;empty;keys=j,%26,k,1?j=%26&k=1"},
	} {
		var all map[string]any
		decoder := json.NewDecoder(strings.NewReader(values))
		decoder.UseNumber()
		if err := decoder.Decode(&all); err != nil {
			t.Fatal(err)
		}
		const others = "{word,empty,n,none,list,path,keys}"
		tail, _ := Expand(others, all)
		if got, err := Expand(c[0]+others, all); err != nil || got != c[1]+tail {
			t.Errorf("%s: got %s, %v; want %s before %s", c[0], got, err, c[1], tail)
		}
	}
	if _, err := Expand("s://{isbn}", map[string]any{"ISBN": "1"}); err == nil || err.Error() != `s://{isbn} has no variable "ISBN"` {
		t.Errorf("got %v", err)
	}
}
