package runtime_test

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/paging"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/paged"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

type rowPage struct {
	Items []paged.Row
	Total int
	Next  string `json:"next_cursor"`
}

const changedText = "has changed since the last page"

func numberedRows(n int) []paged.Row {
	rows := make([]paged.Row, n)
	for i := range rows {
		rows[i].ID = i
	}
	return rows
}

func parseRowPage(t *testing.T, res runtimetest.Result) (page rowPage) {
	t.Helper()
	if err := json.Unmarshal([]byte(res.Text), &page); err != nil || res.IsError {
		t.Fatalf("the result is not a page: %s", res.Text)
	}
	return page
}

func outputSchemas(t *testing.T, c *runtimetest.Client) map[string]*jsonschema.Resolved {
	schemas := map[string]*jsonschema.Resolved{}
	for tool, err := range c.Session().Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := json.Marshal(tool.OutputSchema); tool.OutputSchema != nil {
			var schema jsonschema.Schema // go-sdk's validator, since this package's test imports reach users' go.sum
			if err := json.Unmarshal(text, &schema); err != nil {
				t.Fatal(err)
			}
			if schemas[tool.Name], err = schema.Resolve(nil); err != nil {
				t.Fatal(err)
			}
		}
	}
	return schemas
}

// randomRows returns rows of many sizes, a few of them over the budget, with runs of equal ones.
func randomRows(r *rand.Rand, budget int) []paged.Row {
	rows := numberedRows(r.IntN(40))
	for i := range rows {
		switch r.IntN(10) {
		case 0:
			rows[i].Note = strings.Repeat("x", r.IntN(2*budget))
		case 1, 2, 3:
			rows[i] = rows[max(i-1, 0)]
		default:
			rows[i].Note = strings.Repeat("é\"<", r.IntN(8))
		}
	}
	return rows
}

// pageArguments returns the arguments for a page, with a random limit if the tool takes one.
func pageArguments(r *rand.Rand, tool, cursor string) (args map[string]any, limit int) {
	if tool == "remote" {
		return map[string]any{"cursor": cursor}, 1 << 30
	}
	limit = 1 + r.IntN(12)
	return map[string]any{"cursor": cursor, "limit": limit}, limit
}

var listTools = []string{"sliced", "reusing", "streamed", "remote", "limited"}

func TestPagesJoinedEqualTheWhole(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	source := new(paged.Source)
	schemas := outputSchemas(t, runtimetest.New(t, paged.MCPService(source)))
	for range 25 {
		budget := 40 + r.IntN(600)
		source.Rows, source.Batch = randomRows(r, budget), 1+r.IntN(20)
		options := []runtime.Option{runtime.WithResultBudget(budget), runtime.WithLogger(slog.New(slog.DiscardHandler))}
		replicas := []*runtimetest.Client{runtimetest.New(t, paged.MCPService(source), options...), runtimetest.New(t, paged.MCPService(source), options...)}
		for _, tool := range listTools {
			var joined []paged.Row
			for cursor, isFirst := "", true; isFirst || cursor != ""; isFirst = false {
				args, limit := pageArguments(r, tool, cursor)
				res := replicas[r.IntN(2)].Call(tool, args)
				page := parseRowPage(t, res)
				if len(page.Items) > limit || len(res.Text) > budget && len(page.Items) > 1 || len(page.Items) == 0 && len(source.Rows) > 0 {
					t.Fatalf("%s with limit %d and budget %d sent %d bytes: %s", tool, limit, budget, len(res.Text), res.Text)
				}
				var value any
				if schema := schemas[tool]; schema != nil && (json.Unmarshal(res.JSON, &value) != nil || schema.Validate(value) != nil) {
					t.Fatalf("a page of %s does not satisfy its schema: %s", tool, res.JSON)
				}
				joined, cursor = append(joined, page.Items...), page.Next
				if rest := source.Rows[min(len(joined), len(source.Rows)):]; tool != "remote" && len(rest) > 0 && len(page.Items) < limit {
					// The next row takes its JSON and a comma. The standard encoder's escapes are longer than ours.
					if next, _ := json.Marshal(rest[0]); len(res.Text)+1+len(next) <= budget {
						t.Fatalf("%s with budget %d had room for %s after %s", tool, budget, next, res.Text)
					}
				}
			}
			if !slices.Equal(joined, source.Rows) {
				t.Fatalf("the pages of %s with budget %d are\n%v\nwant\n%v", tool, budget, joined, source.Rows)
			}
		}
	}
}

func TestAnEarlierChangeIsNeverSilent(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	source := &paged.Source{Batch: 100}
	c := runtimetest.New(t, paged.MCPService(source), runtime.WithResultBudget(300), runtime.WithLogger(slog.New(slog.DiscardHandler)))
	told := 0
	for range 400 {
		tool := listTools[r.IntN(len(listTools))]
		source.Rows = randomRows(r, 300)
		args, _ := pageArguments(r, tool, "")
		first := parseRowPage(t, c.Call(tool, args))
		if first.Next == "" {
			continue
		}
		at := r.IntN(len(first.Items))
		if r.IntN(2) == 0 {
			source.Rows = slices.Delete(source.Rows, at, at+1)
		} else {
			source.Rows = slices.Insert(source.Rows, at, paged.Row{ID: -1})
		}
		args, _ = pageArguments(r, tool, first.Next)
		res := c.CallAll(tool, args)
		if res.IsError && strings.Contains(res.Text, changedText) {
			told++
			continue
		}
		// Removing one of several equal rows is the same as removing a later one.
		if got := slices.Concat(first.Items, parseRowPage(t, res).Items); !slices.Equal(got, source.Rows) {
			t.Fatalf("after a change at %d, %s went on in silence, and sent\n%v\nof\n%v", at, tool, got, source.Rows)
		}
	}
	if told < 200 {
		t.Errorf("only %d calls were told of the change", told)
	}
}

func TestALaterChangeDoesNotStopThePages(t *testing.T) {
	source := &paged.Source{Rows: numberedRows(4)}
	c := runtimetest.New(t, paged.MCPService(source))
	first := runtimetest.Call[rowPage](c, "sliced", `{"limit":2}`)
	source.Rows = []paged.Row{{ID: 0, Note: "edited"}, {ID: 1}, {ID: 7}}
	if got := c.Call("sliced", map[string]any{"cursor": first.Next}).Text; got != `{"items":[{"id":7}],"total":3}` {
		t.Error(got)
	}
}

func TestPagesOfText(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"\n", "\n", "}\n", "a line\r\n", "word ", strings.Repeat("世界🙂", 40), `{"items":[],"next_cursor":"x"}`}
	for range 30 {
		source, budget := new(paged.Source), 150+r.IntN(400)
		for range r.IntN(120) {
			source.Text += pieces[r.IntN(len(pieces))]
		}
		c := runtimetest.New(t, paged.MCPService(source), runtime.WithResultBudget(budget))
		joined, cursor := "", ""
		for {
			text := c.Call("document", map[string]any{"cursor": cursor}).Text
			if len(text) > budget || !utf8.ValidString(text) {
				t.Fatalf("with budget %d, a page has %d bytes: %q", budget, len(text), text)
			}
			text, last, hasMore := strings.Cut(text, "\n"+`[More follows. Call document again with the same arguments and "cursor": "`)
			joined += text
			if !hasMore {
				break
			}
			cursor = strings.TrimSuffix(last, `".]`)
			if line, _, _ := strings.Cut(source.Text[strings.LastIndexByte(joined, '\n')+1:], "\n"); !strings.HasSuffix(text, "\n") && len(line) < budget-120 {
				t.Fatalf("with budget %d, the short line %q was split", budget, line)
			}
		}
		if all := c.CallAll("document", nil).Text; joined != source.Text || all != source.Text {
			t.Fatalf("with budget %d, the pages are\n%q\nand CallAll gives\n%q\nwant\n%q", budget, joined, all, source.Text)
		}
		source.Text = "A new first line.\n" + source.Text
		if res := c.Call("document", map[string]any{"cursor": cursor}); cursor != "" && !strings.Contains(res.Text, changedText) {
			t.Fatalf("after a line was added, the last page is %q", res.Text)
		}
	}
}

func TestAPageOfTextThatIsNotUTF8KeepsToTheBudget(t *testing.T) {
	for _, latin1 := range []string{strings.Repeat("\xe9", 2000), strings.Repeat("d\xe9j\xe0 \xe9t\xe9\n", 200), strings.Repeat("世界\xff", 300)} {
		c := runtimetest.New(t, paged.MCPService(&paged.Source{Text: latin1}), runtime.WithResultBudget(400))
		if text := c.Call("document", nil).Text; len(text) > 400 {
			t.Errorf("a page has %d bytes: %s", len(text), text)
		}
		if all := c.CallAll("document", nil).Text; all != string([]rune(latin1)) {
			t.Errorf("the pages are %q", all)
		}
	}
}

func TestACursorThatDoesNotMoveIsReported(t *testing.T) {
	source := &paged.Source{Rows: numberedRows(2)}
	c := runtimetest.New(t, paged.MCPService(source), runtime.WithLogger(slog.New(slog.DiscardHandler)))
	args := map[string]any{"cursor": runtimetest.Call[rowPage](c, "stuck", nil).Next}
	if res := c.Call("stuck", args); !res.IsError || !strings.Contains(res.Text, "its next page would repeat them") {
		t.Errorf("got %s", res.Text)
	}
	source.Rows = nil // a feed may keep its cursor while it has nothing new
	if page := runtimetest.Call[rowPage](c, "stuck", args); page.Next != args["cursor"] {
		t.Errorf("got %+v", page)
	}
}

func TestACursorBelongsToItsArguments(t *testing.T) {
	c := runtimetest.New(t, paged.MCPService(&paged.Source{Rows: numberedRows(3)}))
	const own = `"year":2024,"tags":["a","b"],"flags":{"x":true,"y":false}`
	cursor := runtimetest.Call[rowPage](c, "sliced", `{"limit":1,`+own+`}`).Next
	if want := "vLLy8AEB8NncVa31pLirIA"; cursor != want { // every process must make the same one
		t.Errorf("the cursor is %q, want %q", cursor, want)
	}
	for args, isSame := range map[string]bool{
		own:                                true,
		own + `,"limit":2`:                 true,
		own + `,"status":"open"`:           true,
		own + `,"until":null`:              true,
		own + `,"task_progress":"- [x] 1"`: true,
		`"flags": {"y": false, "x": true}, "tags": ["\u0061", "b"], "year": "2024"`: true,

		own + `,"status":"closed"`:                    false,
		own + `,"status":""`:                          false,
		strings.Replace(own, "2024", "2025", 1):       false,
		strings.Replace(own, `"a","b"`, `"b","a"`, 1): false,
		strings.Replace(own, `,"y":false`, "", 1):     false,
		`"year":2024`: false,
		`"year":2024,"tags":["a","b"],"flags":{"x":false,"y":true}`: false,
	} {
		res := c.Call("sliced", fmt.Sprintf(`{"cursor":%q,%s}`, cursor, args))
		isRefused := len(res.Problems) == 1 && res.Problems[0].Path == "/cursor" && strings.Contains(res.Text, "cursor: belongs to a call with other arguments")
		if isSame && !strings.HasPrefix(res.Text, `{"items":[{"id":1}`) || !isSame && !isRefused {
			t.Errorf("with %s: %s", args, res.Text)
		}
	}

	other := runtimetest.Call[rowPage](c, "reusing", `{"limit":1}`).Next
	if res := c.Call("streamed", map[string]any{"cursor": other}); len(res.Problems) != 1 {
		t.Errorf("with another tool's cursor: %s", res.Text)
	}
	for _, blank := range []string{`""`, `null`, `"null"`} {
		if page := runtimetest.Call[rowPage](c, "reusing", `{"cursor":`+blank+`}`); len(page.Items) != 3 {
			t.Errorf("the cursor %s gives %v", blank, page)
		}
	}
	for _, garbled := range []string{"2", "abc", other[1:], other[:len(other)-1], other + "A"} {
		if res := c.Call("reusing", map[string]any{"cursor": garbled}); !strings.Contains(res.Text, "cursor: is not one that this tool returned") {
			t.Errorf("the cursor %q gives %s", garbled, res.Text)
		}
	}
}

// Another limit would make the same page number mean other rows.
func TestAFunctionsOwnCursorBelongsToItsLimit(t *testing.T) {
	c := runtimetest.New(t, paged.MCPService(&paged.Source{Rows: numberedRows(9)}))
	cursor := runtimetest.Call[rowPage](c, "numbered", `{"limit":2}`).Next
	if res := c.Call("numbered", map[string]any{"cursor": cursor, "limit": 4}); !strings.Contains(res.Text, "cursor: belongs to a call with other arguments") {
		t.Errorf("with another limit: %s", res.Text)
	}
	if rest := runtimetest.Items[paged.Row](c, "numbered", map[string]any{"cursor": cursor, "limit": 2}); !slices.Equal(rest, numberedRows(9)[2:]) {
		t.Errorf("with the same limit: %v", rest)
	}
}

// endless yields numbered rows and counts them. The row numbered failAt is an error.
func endless(drawn *int, failAt int, err error) func(context.Context) iter.Seq2[paged.Row, error] {
	return func(context.Context) iter.Seq2[paged.Row, error] {
		return func(yield func(paged.Row, error) bool) {
			for *drawn = 1; ; *drawn++ {
				if *drawn-1 == failAt {
					yield(paged.Row{}, err)
					return
				} else if !yield(paged.Row{ID: *drawn - 1}, nil) {
					return
				}
			}
		}
	}
}

func TestAnIteratorIsDrawnOneItemPastItsPage(t *testing.T) {
	var drawn int
	for _, budget := range []int{100, 24_000} { // the budget ends the page, and then the limit
		c := runtimetest.New(t, paged.MCPService(&paged.Source{Stream: endless(&drawn, -1, nil)}), runtime.WithResultBudget(budget))
		sent, cursor := 0, ""
		for range 3 {
			page := runtimetest.Call[rowPage](c, "streamed", map[string]any{"cursor": cursor})
			sent, cursor = sent+len(page.Items), page.Next
			if drawn != sent+1 || cursor == "" {
				t.Fatalf("%d items were drawn to send %d, and the cursor is %q", drawn, sent, cursor)
			}
		}
		if budget == 24_000 && sent != 150 {
			t.Errorf("three pages have %d items", sent)
		}
	}
}

func TestAnIteratorsErrorIsNotTheEnd(t *testing.T) {
	var drawn int
	var seen error
	source := new(paged.Source)
	c := runtimetest.New(t, paged.MCPService(source), runtime.WithMiddleware(func(ctx context.Context, _ runtime.Call, next func(context.Context) error) error {
		seen = next(ctx)
		return seen
	}))
	public := runtime.Errorf("the shelf fell")
	for failAt := range 7 { // first, within a page, just past one, and on a later one
		source.Stream = endless(&drawn, failAt, public)
		if res := c.CallAll("streamed", `{"limit":3}`); !res.IsError || res.Text != "the shelf fell" || !errors.Is(seen, public) {
			t.Errorf("an error at item %d gives %s, and middleware sees %v", failAt, res.Text, seen)
		}
	}

	source.Stream = endless(&drawn, -1, nil)
	cursor := runtimetest.Call[rowPage](c, "streamed", nil).Next
	source.Stream = endless(&drawn, 2, errors.New("password"))
	if res := c.Call("streamed", map[string]any{"cursor": cursor}); !res.IsError || !strings.HasPrefix(res.Text, "internal error") {
		t.Errorf("a private error among the skipped items gives %s", res.Text)
	}
}

func TestAnIteratorThatIsCancelledHasNotEnded(t *testing.T) {
	var cancel context.CancelFunc
	source := &paged.Source{Stream: func(ctx context.Context) iter.Seq2[paged.Row, error] {
		return func(yield func(paged.Row, error) bool) {
			for ctx.Err() == nil && yield(paged.Row{}, nil) {
				cancel()
			}
		}
	}}
	c := runtimetest.New(t, paged.MCPService(source), runtime.WithMiddleware(func(ctx context.Context, _ runtime.Call, next func(context.Context) error) error {
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		return next(ctx)
	}))
	if res := c.Call("streamed", nil); !res.IsError {
		t.Error(res.Text)
	}
}

// changeCursor returns a cursor of the tool's with other contents, as a caller could make one.
func changeCursor(t *testing.T, c *runtimetest.Client, tool string, change func(*paging.Cursor)) map[string]any {
	t.Helper()
	text := runtimetest.Call[rowPage](c, tool, nil).Next
	data, _ := base64.RawURLEncoding.DecodeString(text)
	cursor, err := paging.Parse(text, binary.BigEndian.Uint32(data))
	if err != nil {
		t.Fatal(err)
	}
	change(&cursor)
	return map[string]any{"cursor": cursor.String()}
}

func TestACursorIsTheCallersInput(t *testing.T) {
	var drawn int
	c := runtimetest.New(t, paged.MCPService(&paged.Source{Rows: numberedRows(60), Batch: 5, Stream: endless(&drawn, -1, nil)}))
	farAway := func(c *paging.Cursor) { c.Skip = paging.MaxSkip + 1 }
	args := changeCursor(t, c, "streamed", farAway)
	drawn = 0
	if res := c.Call("streamed", args); !strings.Contains(res.Text, "cannot go past the first 1000000 items") || drawn != 1 {
		t.Errorf("after drawing %d items, where one lets the iterator clean up: %s", drawn, res.Text)
	}
	args = changeCursor(t, c, "streamed", func(c *paging.Cursor) { c.Skip, c.Run = paging.MaxSkip, paging.MaxSkip })
	if res := c.Call("streamed", args); !strings.Contains(res.Text, changedText) || drawn != 2 {
		t.Errorf("a run of equal items that is not there took %d items to find out: %s", drawn, res.Text)
	}
	if res := c.Call("sliced", changeCursor(t, c, "sliced", farAway)); !strings.Contains(res.Text, changedText) {
		t.Error(res.Text)
	}
	for _, after := range []string{"65536", "-1", "five"} {
		if res := c.Call("remote", changeCursor(t, c, "remote", func(c *paging.Cursor) { c.After = after })); len(res.Problems) != 1 {
			t.Errorf("a uint16 of %s gives %s", after, res.Text)
		}
	}
}

func TestPagesFitInASmallMessage(t *testing.T) {
	rows := slices.Repeat([]paged.Row{{Note: strings.Repeat("<", 100)}}, 200)
	c := runtimetest.New(t, paged.MCPService(&paged.Source{Rows: rows}), runtime.WithMaxMessageSize(16<<10))
	if got := runtimetest.Items[paged.Row](c, "sliced", nil); !slices.Equal(got, rows) {
		t.Errorf("got %d rows of %d", len(got), len(rows))
	}
}

func TestTheFirstLargeResultOfEachToolIsLogged(t *testing.T) {
	var log logBuffer
	source := &paged.Source{Rows: numberedRows(3)}
	c := runtimetest.New(t, paged.MCPService(source), runtime.WithResultBudget(200), runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	c.Call("whole", nil)
	source.Rows = numberedRows(100)
	c.CallAll("sliced", nil)
	if log.String() != "" {
		t.Fatalf("results that fit were logged: %s", &log)
	}
	source.Rows[0].Note = strings.Repeat("x", 300)
	for range 2 {
		if got := runtimetest.Call[[]paged.Row](c, "whole", nil); len(got) != 100 {
			t.Fatalf("a result without pages was cut to %d rows", len(got))
		}
		c.Call("sliced", nil)
	}
	lines := slices.Collect(strings.Lines(log.String()))
	if len(lines) != 2 || !strings.Contains(lines[0], "tool=whole") || !strings.Contains(lines[0], "//mcp:page") || !strings.Contains(lines[1], "sent alone") {
		t.Errorf("the log is:\n%s", &log)
	}
}

func TestAPageAsTextHasNoStructuredContent(t *testing.T) {
	c := runtimetest.New(t, paged.MCPService(&paged.Source{Rows: numberedRows(4)}))
	if res := c.Call("limited", nil); res.JSON != nil || res.IsError {
		t.Errorf("got %+v", res)
	}
	if page := runtimetest.Call[rowPage](c, "limited", nil); len(page.Items) != 3 {
		t.Errorf("got %+v", page)
	}
}
