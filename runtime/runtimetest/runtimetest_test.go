package runtimetest_test

import (
	"fmt"
	"math"
	"net/http"
	goruntime "runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

func check(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v; want %s", got, want)
	}
}

func TestArgumentsAndTypedResults(t *testing.T) {
	c := runtimetest.New(t, testservice.Tools())
	for _, args := range []any{`{"text":"a"}`, []byte(`{"text":"a"}`), map[string]any{"text": "a"}, testservice.Args{Text: "a", N: 1}} {
		check(t, runtimetest.Call[testservice.Args](c, "echo", args), "{a 1 []}")
	}
	check(t, runtimetest.Call[[]int64](c, "wrapped", nil), fmt.Sprint([]int64{math.MaxInt64}))
	check(t, runtimetest.Call[map[string][]int64](c, "wrapped", nil), "map[result:[9223372036854775807]]")
	check(t, runtimetest.Call[string](c, "wait", nil), "waited")

	problem := c.Call("echo", `{"n":-1}`).Problems[0]
	check(t, problem.Path+" "+problem.Code, "/n minimum")
}

func TestCallers(t *testing.T) {
	c := runtimetest.New(t, testservice.Tools())
	check(t, c.As(runtime.Caller{ID: "ada", Header: http.Header{"Team": {"red"}}}).Call("caller", nil).Text, "id=ada local=false team=red")
	check(t, c.As(runtime.Caller{}).Call("caller", nil).Text, "id= local=false team=")
	check(t, c.Call("caller", nil).Text, "id= local=true team=")
}

func TestQuestions(t *testing.T) {
	c := runtimetest.New(t, testservice.Everything())
	confirmed := c.Confirming().Call("delete", `{"text":"it"}`)
	check(t, fmt.Sprint(confirmed.Questions, " ", confirmed.Text), "[Delete it?] run 1")
	check(t, c.Call("delete", nil).IsError, "true")
	check(t, c.Answering("tone", testservice.Args{Text: "calm"}).Prompt("toned", nil).Text, "Review 1 of calm")
}

func TestStructuredResultHasSortedKeysAndExactNumbers(t *testing.T) {
	res := runtimetest.New(t, testservice.Tools()).Call("echo", `{"text":"a","n":9007199254740993}`)
	check(t, string(res.JSON), `{"n":9007199254740993,"text":"a"}`)
}

// The bubble also fails the test if a goroutine of either connection outlives it.
func TestSessionIsTheSameCallerWithoutTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := runtimetest.New(t, testservice.Tasks()).As(runtime.Caller{ID: "ada"})
		res := c.Call("caller", nil)
		check(t, fmt.Sprint(res.Task, " ", res.Text), "true id=ada local=false team=")
		direct, err := c.Session().CallTool(t.Context(), &mcp.CallToolParams{Name: "caller"})
		if err != nil {
			t.Fatal(err)
		}
		check(t, direct.Content[0].(*mcp.TextContent).Text, res.Text)
	})
}

type recorder struct {
	testing.TB
	failure chan string
}

func (r recorder) Fatalf(format string, args ...any) {
	r.failure <- fmt.Sprintf(format, args...)
	goruntime.Goexit()
}

func TestTypedCallFailsTheTest(t *testing.T) {
	r := recorder{t, make(chan string, 1)}
	c := runtimetest.New(r, testservice.Tools())
	go func() {
		defer close(r.failure)
		runtimetest.Call[string](c, "fail", `{"text":"public"}`)
	}()
	check(t, strings.TrimSpace(<-r.failure), "fail failed: sold out")
}
