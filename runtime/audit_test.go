package runtime_test

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

func (o *office) lastRecord() string {
	records := strings.Split(strings.TrimSpace(o.audit.String()), "\n")
	return records[len(records)-1]
}

func TestEachCallHasOneAuditRecord(t *testing.T) {
	const value = "hunter2"
	call := func(name string, args object) request {
		return request{"tools/call", object{"name": name, "arguments": args}}
	}
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.as("ada+" + value)
		p.lists()
		for i, test := range []struct {
			request
			want string
		}{
			{call("echo", object{"text": value}), "name=echo outcome=ok"},
			{call("echo", object{"n": value}), "name=echo outcome=invalid"},
			{call("fail", object{"text": "public"}), "name=fail outcome=failed"},
			{call("ehco", nil), "requested=ehco outcome=unknown"},
			{call("refund", nil), "name=refund outcome=forbidden"},
			{call("search", nil), "name=search outcome=ok"},
			{call("find", nil), "name=search requested=find outcome=ok"},
			{call("search", nil), "name=search outcome=rate_limited"},
			{request{"resources/read", object{"uri": "desk://" + value}}, "name=desk://{text} outcome=failed"},
			{request{"resources/read", object{"uri": "nowhere://" + value}}, "outcome=unknown"},
			{request{"prompts/get", object{"name": "review", "arguments": object{"text": value}}}, "name=review outcome=invalid"},
			{request{"completion/complete", completion("prompt", "name", "review")}, "name=review outcome=ok"},
			{call("fail", object{"text": "panic"}), "name=fail outcome=internal"},
		} {
			p.ask(test.method, test.params)
			contains(t, o.lastRecord(), "msg=audit caller=ada address=127.0.0.1 method="+test.method+" "+test.want+" duration=")
			equal(t, strings.Count(o.audit.String(), "\n"), i+1)
		}
		reference := regexp.MustCompile(`reference (\w+)`).FindStringSubmatch(p.call("fail", nil).text())[1]
		contains(t, o.lastRecord(), "reference="+reference)
		contains(t, o.log.String(), "reference="+reference)
		lacks(t, o.audit.String(), value)
	})
}

func TestAToolThatListsNoLoggableArgumentsHasNoneLogged(t *testing.T) {
	var log strings.Builder
	service := serviceOfTools(testservice.Tool("work", 0, func(context.Context, *bind.Request, *testservice.Args) (bind.Result, error) { return nil, nil }))
	c := runtimetest.New(t, service, runtime.WithAudit(slog.New(slog.NewTextHandler(&log, nil))), runtime.WithAuditArguments())
	c.Call("work", `{"text":"hunter2"}`)
	contains(t, log.String(), "arguments.text=[withheld]")
}

func TestAuditedArgumentsHoldNoSecret(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.as("ada")
		p.call("login", object{"text": "hunter2", "list": []string{"a"}, "n": 3})
		contains(t, o.lastRecord(), `arguments.list="[\"a\"]" arguments.n=3 arguments.text=[withheld]`)
		p.call("login", object{"txet": "hunter2"})
		p.ask("resources/read", object{"uri": "desk://ada"})
		contains(t, o.lastRecord(), "arguments.text=ada")
		p.call("echo", object{"text": strings.Repeat("x", 5000)})
		equal(t, strings.Count(o.lastRecord(), "xxxxx"), 200)
		lacks(t, o.audit.String(), "hunter2")
	}, runtime.WithAuditArguments())
}
