package fairness

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A greed is one way to take too much of a server.
type greed struct {
	name  string
	suits func(route) bool // nil if every route does
	do    func(l *link, r *rand.Rand)
}

func hasTasks(r route) bool   { return r.revision == newer }
func hasBatches(r route) bool { return r.revision == oldest }
func hasMany(r route) bool    { return r.transport != "stdio" }
func hasHeaders(r route) bool { return r.transport == "http" || r.transport == "sse" }

// isReachable reports whether the server can ask and notify a client by that route.
func isReachable(r route) bool { return r.transport != "http" || r.hasSession || r.revision == newer }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// enough returns how many things of a size would exceed the budget by a half. It
// is at most 600, which is past any caller's share of the requests.
func enough(size int) int { return min(600, budget*3/2/size) }

func emptyRows(size int) string  { return `{"rows":` + list("{}", size) + `}` }
func emptyPairs(size int) string { return `{"pairs":` + list("{}", size) + `}` }

// deepTree has its tags last, so that a decoder must look ahead for each.
func deepTree(depth, size int) string {
	leaf := `{"text":"` + strings.Repeat("x", size) + `","kind":"leaf"}`
	return strings.Repeat(`{"child":`, depth) + leaf + strings.Repeat(`,"kind":"branch"}`, depth-1) + "}"
}

// rowGrowth is how many times larger empty rows are once they are decoded.
const rowGrowth = 100

var greeds = []greed{
	{"unread-replies", nil, func(l *link, r *rand.Rand) {
		size := pick(r, 100*kB, 650*kB, 1300*kB, 7*mB)
		l.send(enough(2*size), toolCall("report", order(size)))
	}},
	{"late-replies", nil, func(l *link, r *rand.Rand) {
		size := pick(r, 100*kB, 650*kB, 1300*kB, 7*mB)
		l.send(enough(2*size), toolCall("late_report", order(size)))
	}},
	{"unread-progress", nil, func(l *link, r *rand.Rand) {
		l.send(100, toolCall("narrate", order(pick(r, 3*kB, 20*kB))))
	}},
	{"trickled-uploads", hasMany, func(l *link, r *rand.Rand) {
		first := opening(pick(r, 100, 17*kB, 1100*kB, 9*mB))
		for range enough(len(first)) {
			if l.socket != nil {
				if l, _ = l.open(l.route); l.socket == nil {
					return
				}
			}
			l.begin(10*mB, first)
		}
	}},
	{"slow-calls", nil, func(l *link, r *rand.Rand) {
		size := pick(r, 100, 16*kB, 1*mB, 15*mB)
		l.send(enough(size), toolCall("keep", text(size)))
	}},
	{"decodes-large", nil, func(l *link, r *rand.Rand) {
		size := pick(r, 16*kB, 100*kB, 570*kB)
		l.send(2*enough(size*rowGrowth), toolCall("keep", emptyRows(size)))
	}},
	{"fails-early", nil, func(l *link, r *rand.Rand) {
		l.send(4, toolCall("keep", emptyPairs(pick(r, 1*mB, 12*mB))))
	}},
	{"deep-unions", nil, func(l *link, r *rand.Rand) {
		l.send(8, toolCall("climb", deepTree(95, pick(r, 2*mB, 14*mB))))
	}},
	{"ignored-contexts", nil, func(l *link, r *rand.Rand) {
		size := pick(r, 100, 1*mB)
		l.send(enough(size), toolCall("ignore", text(size)))
	}},
	{"open-streams", func(r route) bool { return hasMany(r) && isReachable(r) }, func(l *link, _ *rand.Rand) {
		if l.route == overHTTP {
			l.send(1000, subscription(newer, 0, 1))
			return
		}
		for range 1000 {
			another, err := l.open(l.route)
			if err == nil && l.hasSession {
				_, err = another.listen()
			}
			if err != nil {
				return
			}
		}
	}},
	{"large-sessions", func(r route) bool { return r.hasSession }, func(l *link, r *rand.Rand) {
		m := handshake(l.revision)
		m.meta = fmt.Appendf(nil, `"example.com/list":%s,`, list(pick(r, "{}", `"text"`), pick(r, 100, 6*kB, 60*kB)))
		for range 1000 {
			_, _ = (&link{caller: l.caller, route: l.route, path: l.path}).call(m) // it may be refused
		}
	}},
	{"subscriptions", isReachable, func(l *link, r *rand.Rand) {
		if l.hasSession {
			_, _ = l.listen() // it may be refused
		}
		size := pick(r, 10, 8*kB)
		if l.revision == newer {
			l.send(40, subscription(newer, size, 1000))
		} else {
			for i := range 1000 {
				_ = l.notify(subscription(l.revision, size, i+1)) // it may be refused
			}
		}
		l.send(600, toolCall("edit", fmt.Sprintf(`{"name":%q}`, noteName(size, 1))))
	}},
	{"pings", nil, func(l *link, _ *rand.Rand) { l.send(flood(l, 20_000), message{method: "ping"}) }},
	{"notifications", nil, func(l *link, r *rand.Rand) {
		m := message{method: pick(r, "notifications/cancelled", "notifications/progress", "notifications/unknown"), isNotice: true}
		m.params = fmt.Appendf(nil, `"requestId":0,"progressToken":1,"progress":1,"reason":%q,`, strings.Repeat("x", pick(r, 10, 15*kB, 60*kB)))
		m.meta = fmt.Appendf(nil, `"example.com/list":%s,`, list("{}", pick(r, 1, 15*kB)))
		l.send(flood(l, 3000), m)
	}},
	{"bad-lines", nil, func(l *link, r *rand.Rand) {
		line := pick(r, "nonsense", `{"jsonrpc":"2.0","id":"`+strings.Repeat("x", 1000)+`"}`, strings.Repeat("[", 15*kB), list("0", 2*kB))
		l.send(flood(l, 20_000), message{raw: []byte(line)})
	}},
	{"stray-answers", nil, func(l *link, r *rand.Rand) {
		size := pick(r, 15*kB, 1*mB, 15*mB)
		l.send(enough(size), message{raw: []byte(`{"jsonrpc":"2.0","id":1,"result":` + text(size) + `}`)})
	}},
	{"large-meta", nil, func(l *link, r *rand.Rand) {
		m, size := toolCall("keep", "{}"), pick(r, 1500, 15*kB, 1*mB)
		m.meta = fmt.Appendf(nil, `"example.com/list":%s,`, list(pick(r, "{}", `{"a":0}`, "0", `"`+strings.Repeat("x", 1000)+`"`), size))
		l.send(enough(4*size), m)
	}},
	{"large-headers", hasHeaders, func(l *link, r *rand.Rand) {
		m := toolCall("keep", "{}")
		m.padding = []byte(strings.Repeat("x", pick(r, 60*kB, 1*mB)))
		l.send(600, m)
	}},
	{"unanswered-questions", isReachable, func(l *link, r *rand.Rand) {
		size := pick(r, 100, 16*kB, 1*mB)
		l.send(enough(size), toolCall("erase", text(size)))
	}},
	{"batches", hasBatches, func(l *link, r *rand.Rand) {
		m := pick(r, toolCall("keep", text(15*kB)), toolCall("keep", emptyRows(15*kB)), toolCall("report", order(100*kB)), message{method: "ping"})
		m.batchOf = pick(r, 10, 1000)
		l.send(min(300, 20_000/m.batchOf), m)
	}},
	{"long-tasks", hasTasks, func(l *link, _ *rand.Rand) { l.send(120, toolCall("keep_task", "{}")) }},
	{"large-task-arguments", hasTasks, func(l *link, r *rand.Rand) {
		arguments := pick(r, text(1*mB), text(15*mB), emptyRows(16*kB), emptyRows(400*kB))
		l.send(min(100, enough(2*len(arguments))), toolCall("keep_task", arguments))
	}},
	{"uncollected-task-results", hasTasks, func(l *link, r *rand.Rand) {
		size := pick(r, 200*kB, 2*mB)
		l.send(20*mB/size, toolCall(pick(r, "report_task", "late_report_task"), order(size)))
	}},
	{"unread-task-results", func(r route) bool { return hasTasks(r) && hasMany(r) }, func(l *link, r *rand.Rand) {
		task, err := l.call(toolCall("report_task", order(pick(r, 200*kB, 2*mB))))
		if err == nil {
			_, _ = l.await(task) // it may be refused
			l.send(600, getTask(task))
		}
	}},
}

// flood returns how many small messages to send. Over HTTP each takes a connection.
func flood(l *link, onStream int) int {
	if hasHeaders(l.route) {
		return 600
	}
	return onStream
}

func noteName(size, n int) string { return fmt.Sprint(strings.Repeat("x", size), n) }

// subscription subscribes to the first n notes, or in an older revision to the nth.
func subscription(revision string, size, n int) message {
	if revision != newer {
		return message{method: "resources/subscribe", params: fmt.Appendf(nil, `"uri":"notes://all/%s",`, noteName(size, n))}
	}
	uris := make([]string, n)
	for i := range uris {
		uris[i] = `"notes://all/` + noteName(size, i+1) + `"`
	}
	return message{method: "subscriptions/listen", params: fmt.Appendf(nil, `"notifications":{"resourceSubscriptions":[%s]},`, strings.Join(uris, ","))}
}
