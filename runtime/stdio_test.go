package runtime_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

func TestEndOfInputDrains(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{newer, older} {
		p := start(t, "stdio", revision, "endless drain")
		id, body := p.request("tools/call", object{"name": "wait", "arguments": object{"n": 100}})
		_, _ = io.WriteString(p.stdin, "\n \r\n"+body) // and no newline at the end
		p.stdin.Close()
		equal(t, p.reply(id).text(), "waited")
		p.awaitSuccess()
	}
}

func TestEndOfInputEndsListening(t *testing.T) {
	t.Parallel()
	p := start(t, "stdio", newer, "endless drain")
	_, body := p.request("subscriptions/listen", object{"notifications": object{"toolsListChanged": true}})
	p.send(body)
	p.stdin.Close()
	p.awaitSuccess()
}

func TestStandardStreamsAreReserved(t *testing.T) {
	t.Parallel()
	p := start(t, "stdio", newer)
	equal(t, p.call("print", object{"list": []string{os.Args[0], "child"}}).text(), "Done.")
	p.awaitLog("from Println\nfrom a saved file\nfrom a child that read 0 bytes\n", 1)
}

func TestPipelinedRequestsAreAllAnswered(t *testing.T) {
	t.Parallel()
	const calls = 2000
	p := start(t, "stdio", newer, "2 requests")
	for i := range calls {
		p.begin("echo", object{"n": i + 1})
	}
	p.stdin.Close()
	for range calls {
		m := p.next()
		equal(t, m.text(), fmt.Sprintf(`{"text":"","n":%s}`, []byte(m.ID)))
	}
	p.awaitSuccess()
}

func TestAnswerGetsPastWaitingRequests(t *testing.T) {
	t.Parallel()
	p := start(t, "stdio", older, "everything", "1 request")
	asking := p.begin("delete", nil)
	question := p.next()
	behind := p.begin("echo", nil)
	p.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"action":"accept","content":{"confirm":true}}}`, []byte(question.ID)))
	contains(t, p.reply(behind).text(), "busy")
	equal(t, p.reply(asking).text(), "run 1")
}

func TestAnswersAreNeverAnswered(t *testing.T) {
	t.Parallel()
	p := start(t, "stdio", newer)
	p.send(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no"}}`)
	p.send(`{"jsonrpc":"2.0","id":99,"result":{}}`)
	contains(t, p.call("echo", nil).text(), `"n":1`)
}

func TestBatches(t *testing.T) {
	t.Parallel()
	batch := func(p *process, bodies ...string) (texts []string) {
		p.send("[" + strings.Join(bodies, ",") + "]")
		m := p.next()
		replies := []message{m}
		if m.Error == nil {
			if err := json.Unmarshal([]byte(m.raw), &replies); err != nil {
				t.Fatalf("%v: %.200s", err, m.raw)
			}
		}
		for _, reply := range replies {
			texts = append(texts, fmt.Sprintf("%.100s", reply.text()))
		}
		return texts
	}
	repeat := func(p *process, n int) string {
		_, body := p.request("tools/call", object{"name": "repeat", "arguments": object{"text": "x", "n": n}})
		return body
	}

	p := start(t, "stdio", oldest, "2 requests", "64 KiB")
	contains(t, fmt.Sprint(batch(p, repeat(p, 1), "7")), `{"text":"x","n":0}`, "must be a JSON object")
	contains(t, fmt.Sprint(batch(p, repeat(p, 20<<10), repeat(p, 20<<10))), `{"text":"xxx`, "its reply is larger than the limit")
	equal(t, fmt.Sprint(batch(p, repeat(p, 1), repeat(p, 1), repeat(p, 1))), "[error -32600: a batch may hold at most 2 messages]")

	p = start(t, "stdio", older)
	contains(t, fmt.Sprint(batch(p, repeat(p, 1))), "have no batches")
}

// A client that hears nothing of its probe for a while falls back to initialize.
func TestOneStreamCarriesBothKindsOfRevision(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"server/discover", "tools/list", "prompts/list"} {
		p := start(t, "stdio", newer, "everything")
		useNewer := func() {
			p.revision = newer
			contains(t, p.ask(method, object{}).raw, `"resultType":"complete"`)
			p.revision = older
		}
		useNewer()
		contains(t, p.shakeHands().raw, `"protocolVersion":"2025-11-25"`)
		useNewer()

		asking := p.begin("tip", nil)
		question := p.next()
		equal(t, question.Method, "elicitation/create")
		p.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"action":"accept","content":{"text":"a"}}}`, []byte(question.ID)))
		reply := p.reply(asking)
		equal(t, reply.text(), "run 1 note=a")
		lacks(t, reply.raw, "resultType")
		contains(t, p.shakeHands().text(), `duplicate "initialize"`)
		p.stdin.Close()
		p.awaitSuccess()
	}
}
