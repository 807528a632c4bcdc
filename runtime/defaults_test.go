package runtime_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

// These tests hold on every transport and in every revision.

func TestResultAndProblemsOnTheWire(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		good := p.call("echo", object{"text": "hi", "n": json.Number("9007199254740993")})
		equal(t, good.text(), `{"text":"hi","n":"9007199254740993"}`)
		contains(t, good.raw, `"structuredContent":{"text":"hi","n":"9007199254740993"}`)

		bad := p.call("echo", object{"txt": "hi", "n": -1})
		contains(t, bad.text(), "failed: Invalid arguments for echo: 2 problems.", `did you mean "text"?`, "n: must be at least 0; got -1")
		contains(t, bad.raw, `"mcpgen/problems":[{"path":"/txt","code":"unknown"`)
		lacks(t, bad.raw, "structuredContent")

		equal(t, p.call("ecko", nil).text(), `error -32602: unknown tool "ecko"; did you mean "echo"?`)
		equal(t, p.call("fail", object{"text": "protocol"}).text(), "error 4711: as it is")
	})
}

func TestPanicFailsOneCall(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		for _, how := range []string{"panic", "exit", "private"} {
			reply := p.call("fail", object{"text": how})
			reference := regexp.MustCompile(`^failed: internal error \(reference (\w+)\)$`).FindStringSubmatch(reply.text())
			if reference == nil {
				t.Fatalf("%s: got %s", how, reply.raw)
			}
			p.awaitLog("reference="+reference[1], 1)
		}
		p.awaitLog("runtime.Errorf", 1)
		contains(t, p.stderr.String(), testservice.Secret, "shop.(*Shop).Fail")
		contains(t, p.call("echo", nil).text(), `"n":1`)
	})
}

func TestSignalDrains(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		quick, endless := p.begin("wait", object{"n": 200}), p.begin("wait", object{"n": forever})
		p.awaitLog("wait started", 2)
		p.terminate()
		equal(t, p.reply(quick).text(), "waited")
		contains(t, p.reply(endless).text(), "shutting down. It may still have taken effect")
		p.awaitSuccess()
	}, "brief drain")
}

func TestShutdownEndsOpenStreams(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		switch {
		case p.revision == newer:
			id, body := p.request("subscriptions/listen", object{"notifications": object{"toolsListChanged": true}})
			p.send(body)
			equal(t, p.next().Method, "notifications/subscriptions/acknowledged")
			contains(t, p.call("echo", nil).text(), `"n":1`) // the stream has not taken the only slot
			p.terminate()
			contains(t, p.reply(id).raw, `"resultType":"complete"`)
		case p.url != "":
			response := p.do(t.Context(), http.MethodGet, "")
			defer response.Body.Close()
			equal(t, response.StatusCode, http.StatusOK)
			fallthrough
		default:
			p.terminate()
		}
		p.awaitSuccess()
	}, "sessions", "1 request", "endless drain")
}

func TestOpenQuestionDoesNotHoldUpShutdown(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		p := start(t, transport, older, "everything", "endless drain")
		id := p.begin("delete", nil)
		equal(t, p.next().Method, "elicitation/create")
		p.terminate()
		m := p.next()
		if m.Method == "notifications/cancelled" {
			m = p.reply(id)
		}
		equal(t, m.text(), "failed: delete did not go ahead: the server shut down while waiting for an answer.")
		p.awaitSuccess()
	}
}

func TestCancellationReachesTheFunction(t *testing.T) {
	test := func(t *testing.T, p *process) {
		id := p.begin("wait", object{"n": forever})
		p.awaitLog("wait started", 1)
		p.cancel(id)
		p.awaitLog("wait cancelled", 1)
		if p.url != "" && p.revision == older {
			contains(t, p.reply(id).text(), "wait was cancelled") // its response has to end somehow
		}
		contains(t, p.call("echo", nil).text(), `"n":1`)
		if p.url == "" {
			p.stdin.Close()
			p.awaitSuccess()
			equal(t, len(p.inbox), 0)
		}
	}
	t.Run("by default", func(t *testing.T) { everywhere(t, test) })
	t.Run("with sessions", func(t *testing.T) { everywhere(t, test, "sessions") })
}

func TestCallTimesOut(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		equal(t, p.call("wait", object{"n": forever}).text(),
			"failed: wait timed out after 50ms. It may still have taken effect, so check before you try again.")
		p.awaitLog("wait cancelled", 1)
	}, "brief calls")
}

func TestTimedOutCallHoldsItsSlot(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		args, release := holdStubborn(t)
		contains(t, p.call("stubborn", args).text(), "timed out after 50ms")
		contains(t, p.call("echo", nil).text(), "the server is busy and did not run the request")
		release()
		p.awaitLog("stubborn returned", 1)
		eventually(t, "a free slot", func() bool { return p.call("echo", nil).Error == nil })
	}, "1 request")
}

func TestFullServerStillHearsCancelNotices(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		p.begin("wait", object{"n": forever})
		second := p.begin("wait", object{"n": forever})
		hangUp := p.hangUp
		p.awaitLog("wait started", 2)
		for range 3 {
			refusal := p.call("echo", nil)
			contains(t, refusal.text(), "error 503: the server is busy")
			if p.url != "" {
				equal(t, refusal.status, http.StatusTooManyRequests)
			}
		}
		if p.revision == older {
			equal(t, string(p.ask("ping", object{}).Result), "{}")
		}
		p.hangUp = hangUp
		p.cancel(second)
		p.awaitLog("wait cancelled", 1)
	}, "2 requests")
}

func TestBytesInFlightAreLimited(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		large := strings.Repeat("x", 60<<10)
		for range 3 { // what was paid comes back
			eventually(t, "room", func() bool { return p.call("wait", object{"text": large}).text() == "waited" })
		}
		p.begin("wait", object{"text": large, "n": forever})
		p.awaitLog("wait started", 4)
		contains(t, p.call("wait", object{"text": large}).text(), "the server is busy")
		contains(t, p.call("echo", nil).text(), `"n":1`)
	}, "64 KiB", "100 KiB in all")
}

func TestMessageSizeIsLimitedBothWays(t *testing.T) {
	const limit = 64 << 10
	everywhere(t, func(t *testing.T, p *process) {
		refusal := p.call("echo", object{"text": strings.Repeat("x", 3*limit)})
		equal(t, refusal.text(), "error -32600: the message is larger than the limit of 65536 bytes")
		if p.url != "" {
			equal(t, refusal.status, http.StatusRequestEntityTooLarge)
		}
		contains(t, p.call("fail", object{"text": "huge", "n": limit}).text(), "its reply is larger than the limit of 65536 bytes")

		// Find the largest result that is sent, with and without escapes.
		for _, unit := range []string{"x", "<", `"`} {
			low, high, largest := 0, limit, 0
			for low+1 < high {
				n := (low + high) / 2
				reply := p.call("repeat", object{"text": unit, "n": n})
				if strings.HasPrefix(reply.text(), "{") {
					low, largest = n, len(strings.ReplaceAll(reply.raw, "<", `\u003c`)) // the limit goes by the SDK's spelling
					continue
				}
				high = n
				contains(t, reply.text(), "failed: repeat did run, but its result cannot be sent: the reply would be larger than the limit of 65536 bytes")
			}
			if largest > limit || largest < limit-256 {
				t.Errorf("the largest reply of %q has %d bytes; want just under %d", unit, largest, limit)
			}
		}
	}, "64 KiB")
}

func TestDefaultSizeLimit(t *testing.T) {
	t.Parallel()
	p := start(t, "stdio", newer)
	contains(t, p.call("repeat", object{"text": "x", "n": 9 << 20}).text(), "larger than the limit of 16777216 bytes")
	contains(t, p.call("echo", object{"text": strings.Repeat("x", 16<<20)}).text(), "larger than the limit of 16777216 bytes")
	contains(t, p.call("echo", nil).text(), `"n":1`)
}

func TestNestingAndDecodedSizeAreLimited(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		nested := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
		id, body := p.request("tools/call", object{"name": "echo", "arguments": object{"text": "@"}})
		p.send(strings.Replace(body, `"@"`, nested(100_000), 1))
		equal(t, p.reply(id).text(), "error -32600: the message is nested more than 100 levels deep")

		many := make([]string, 100_000)
		contains(t, p.call("echo", object{"list": many}).text(), "failed: Invalid arguments for echo", "at most 1048576 bytes once decoded")
		equal(t, p.ask("tools/call", object{"name": "echo", "_meta": object{"many": many}}).text(),
			"error -32600: the message holds too many values to decode")
	}, "1 MiB decoded")
}

func TestBadEnvelopes(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		for line, want := range map[string]string{
			`{"jsonrpc":"2.0","id":1,"method":`:          ` error -32700: the message is not valid JSON`,
			`{"jsonrpc":"2.0","id":1,"method":"ping"} x`: ` error -32700: the message is not valid JSON`,
			"\xff\xfe":                   ` error -32700: the message is not valid JSON`,
			`42`:                         ` error -32600: a message must be a JSON object`,
			`[]`:                         ` error -32600: the batch is empty`,
			`{"id":"a","method":"ping"}`: `"a" error -32600: the message must have "jsonrpc": "2.0"`,
			`{"jsonrpc":"2.0","id":7}`:   `7 error -32600: the message must have a "method" that is a string`,
			`{"jsonrpc":"2.0","id":7,"method":"ping","method":"x"}`: `7 error -32600: the message has "method" twice`,
			`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`:            ` error -32600: "id" must be an integer, or a string of at most 1024 bytes`,
			`{"jsonrpc":"2.0","id":null,"method":"ping"}`:           ` error -32600: "id" must be an integer, or a string of at most 1024 bytes`,
		} {
			p.send(line)
			m := p.next()
			equal(t, fmt.Sprintf("%s %s", []byte(m.ID), m.text()), want)
		}
		id, body := p.request("tools/call", object{"name": "echo"})
		p.header.Set("Mcp-Method", "tools/call")
		p.header.Set("Mcp-Name", "echo")
		p.send("\ufeff \t" + body + " \r")
		contains(t, p.reply(id).text(), `"n":1`)
	})
}

func TestIDInUseIsRefused(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		if p.url != "" && p.revision == newer {
			t.Skip("each POST has ids of its own")
		}
		for range 50 { // an id is free once it is answered
			p.lastID = 0
			contains(t, p.call("echo", nil).text(), `"n":1`)
		}
		p.lastID = 0
		p.begin("wait", object{"n": forever})
		p.awaitLog("wait started", 1)
		p.lastID = 0
		contains(t, p.call("echo", nil).text(), "an earlier request with this id is still running")
	})
}

func TestCaller(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		for _, team := range []string{"red", "blue"} {
			p.header.Set("Team", team)
			if p.url == "" {
				equal(t, p.call("caller", nil).text(), "id= local=true team=")
			} else {
				equal(t, p.call("caller", nil).text(), "id= local=false team="+team)
			}
		}
	}, "sessions")
}

func TestResourceReadsArePrivateUnlessDeclaredPublic(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		contains(t, p.ask("resources/read", object{"uri": "item://a"}).raw, `"ttlMs":0,"cacheScope":"private"`)
		contains(t, p.ask("resources/read", object{"uri": "shop://policy"}).raw, `"ttlMs":60000,"cacheScope":"public"`)
		contains(t, p.ask("resources/list", object{}).raw, `"example.com/rank":9007199254740993`, `"icons":[{"src":"https://example.com/p.png"}]`)
	}, "everything")
}

func TestProgressAndLogMessages(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		meta := object{"progressToken": "job"}
		if p.revision == newer {
			equal(t, p.call("count", nil).text(), "Done.") // nothing comes unasked
			meta["io.modelcontextprotocol/logLevel"] = "info"
		} else {
			p.ask("logging/setLevel", object{"level": "info"})
		}
		id, body := p.request("tools/call", object{"name": "count", "arguments": object{"text": "at it", "n": 2}, "_meta": meta})
		p.send(body)
		equal(t, string(p.next().Params), `{"progressToken":"job","message":"at it","progress":1,"total":2}`)
		equal(t, string(p.next().Params), `{"progressToken":"job","message":"at it","progress":2,"total":2}`)
		equal(t, string(p.next().Params), `{"data":{"msg":"counted","n":2},"level":"warning"}`)
		equal(t, p.reply(id).text(), "Done.")
	})
}
