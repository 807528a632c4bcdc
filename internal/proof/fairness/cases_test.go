package fairness

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
)

func (s *server) open(token string, r route) *link {
	s.t.Helper()
	l, err := s.caller(token).open(r)
	if err != nil {
		s.t.Fatal(err)
	}
	return l
}

// await waits until the server's usage meets a condition, so that no case passes for lack of load.
func (s *server) await(what string, holds func(usage) bool) {
	s.t.Helper()
	var u usage
	if !eventually(func() bool { u = s.control("/usage"); return holds(u) }) {
		s.t.Fatalf("the server holds %+v; want %s", u, what)
	}
}

// In each case, one caller tries to lock the others out or to exceed the memory budget.
func TestOneGreedyCaller(t *testing.T) {
	unread := func(l *link) { l.send(210, toolCall("report", order(1300*kB/2))) } // a reply has its result twice
	isFull := func(u usage) bool { return u.Memory > budget/8 }
	for _, c := range []struct {
		name     string
		route    route
		do       func(*link)
		isLoaded func(usage) bool
	}{
		{"210 unread replies of 1.3 MB over HTTP", overHTTP, unread, isFull},
		{"210 unread replies of 1.3 MB over a WebSocket", overWebSocket, unread, isFull},
		{"17 kB of 10 MB and 270 slow calls", overHTTP, func(l *link) {
			l.begin(10*mB, opening(17*kB))
			l.send(270, toolCall("keep", text(15*kB)))
		}, func(u usage) bool { return u.Requests >= 270 }},
		{"500 slow calls of 16 kB of empty rows", overHTTP, func(l *link) { l.send(500, toolCall("keep", emptyRows(16*kB))) }, isFull},
		{"16 slow calls of 570 kB of empty rows", overHTTP, func(l *link) { l.send(16, toolCall("keep", emptyRows(570*kB))) }, isFull},
		{"400 slow calls with 60 kB of headers", overHTTP, func(l *link) {
			m := toolCall("keep", "{}")
			m.padding = []byte(strings.Repeat("x", 60*kB))
			l.send(400, m)
		}, func(u usage) bool { return u.Requests >= 50 && u.Memory > u.Requests*60*kB }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := start(t, true, "")
			l := s.open("greedy", c.route)
			go c.do(l)
			s.await("a load", c.isLoaded)
			s.endure(routes)
			l.leave()
			s.checkRecovers(0)
			s.checkPeak(budget)
		})
	}
}

func TestOneCallerGreedyForTasks(t *testing.T) {
	for name, m := range map[string]message{
		"100 long tasks":      toolCall("keep_task", "{}"),
		"100 results of 4 MB": toolCall("report_task", order(2*mB)),
	} {
		onEachStore(t, name, func(t *testing.T, database string) {
			s := start(t, true, database)
			l := s.open("greedy", overHTTP)
			for i := range 100 {
				if _, err := l.call(m); err != nil && i < 5 { // later ones may be past its share
					t.Fatal(err)
				}
			}
			s.endure(routes[:1])
			s.checkPeak(budget + storedTasks*2)
		})
	}
}

func TestCallerWithoutMemoryEndsNoSessionOfAnother(t *testing.T) {
	t.Parallel()
	s := start(t, true, "")
	withSession := route{"http", older, true}
	honest, greedy := s.open("honest", withSession), s.open("greedy", overHTTP)
	greedy.send(500, toolCall("keep", text(100*kB)))
	if !eventually(func() bool { _, err := greedy.open(withSession); return err != nil }) {
		t.Fatal("the greedy caller still has room for a session")
	}
	if _, err := honest.call(toolCall("measure", "{}")); err != nil {
		t.Error(err)
	}
}

// Unfinished uploads and idle connections take memory, though they are not requests in flight.
func TestUnfinishedUploadsAndIdleConnectionsAreBounded(t *testing.T) {
	const connections = 2500
	for name, do := range map[string]func(*link){
		"uploads": func(l *link) { l.begin(10*mB, opening(100)) },
		"idle":    func(l *link) { l.send(1, toolCall("measure", "{}")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, true, "")
			l := s.open("greedy", overHTTP)
			for range connections {
				do(l)
			}
			s.serveHonestCaller(routes[:1]) // its connection is accepted last, so the server has seen all the others
			s.await("under half of the connections", func(u usage) bool { return u.Goroutines < connections/2 })
			if u := s.control("/usage"); name == "uploads" && u.Goroutines < 100 {
				t.Errorf("the uploads were ended only by their timeout: the server holds %+v", u)
			}
		})
	}
}

func TestFailedCallStoresNothing(t *testing.T) {
	t.Parallel()
	s := start(t, true, "")
	arguments := emptyPairs(3 * 4_000_000)
	res, err := s.open("greedy", overHTTP).call(toolCall("measure", arguments))
	if err != nil || !res.IsError || !strings.Contains(res.text(), "pairs[0].key") {
		t.Fatalf("got %+v, %v; want the missing fields", res, err)
	}
	s.checkPeak(100 * miB) // the pairs alone would take 122 MiB
}

func TestDeepUnionsAreNotCopiedAtEachLevel(t *testing.T) {
	t.Parallel()
	s := start(t, true, "")
	l := s.open("greedy", overHTTP)
	for _, size := range []int{2 * mB, 14 * mB} {
		before := s.control("/usage").Allocated
		if res, err := l.call(toolCall("climb", deepTree(95, size))); err != nil || res.text() != `{"result":95}` {
			t.Fatalf("got %+v, %v; want a depth of 95", res, err)
		}
		if got := s.control("/usage").Allocated - before; got > 5*size {
			t.Errorf("the server allocated %d MiB for a message of %d MiB", got/miB, size/miB)
		}
	}
}

func TestStuckCallsMakeTheServerUnhealthy(t *testing.T) {
	t.Parallel()
	s := start(t, true, "")
	health := func(want int) {
		t.Helper()
		if !eventually(func() bool { status, _ := s.get("http://" + s.addr + "/healthz"); return status == want }) {
			t.Fatalf("/healthz does not answer %d; the server holds %+v", want, s.control("/usage"))
		}
	}
	l := s.open("greedy", overHTTP)
	l.send(1024, toolCall("ignore", "{}"))
	health(http.StatusServiceUnavailable)
	if !eventually(func() bool { return strings.Contains(s.logged(), "most of them to ignore") }) {
		t.Error("the log does not name the tool")
	}
	s.serveHonestCaller(routes)
	l.leave()
	s.checkRecovers(0)
	health(http.StatusOK)
}

func TestHonestHeavyUse(t *testing.T) {
	calls := 40
	if hasRaceDetector() {
		calls = 10 // it is so slow that the last of forty would wait past the server's limit
	}
	upload, download := toolCall("measure", text(15*miB)), toolCall("report", order(miB))
	for _, c := range []struct {
		name    string
		callers int
		call    message
		want    string
	}{
		{"15 MiB uploads by one caller", 1, upload, fmt.Sprintf(`{"result":%d}`, 15*miB)},
		{"15 MiB uploads by many callers", calls, upload, fmt.Sprintf(`{"result":%d}`, 15*miB)},
		{"2 MiB replies to one caller", 1, download, text(miB)},
		{"2 MiB replies to many callers", calls, download, text(miB)},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := start(t, true, "")
			var all sync.WaitGroup
			for i := range calls {
				l := s.open(fmt.Sprint("heavy-", i%c.callers), overHTTP)
				l.client = l.plain
				all.Go(func() {
					defer l.leave()
					if res, err := l.call(c.call); err != nil || res.text() != c.want {
						t.Errorf("got %.200s, %v", res.text(), err)
					}
				})
			}
			all.Wait()
			s.checkRecovers(0)
			s.checkPeak(2 * budget)
		})
	}
}

// checkBurst has large results become ready at once. All must arrive whole, within the memory limit.
func checkBurst(t *testing.T, s *server, l *link, calls, size int) {
	var all sync.WaitGroup
	for range calls {
		all.Go(func() {
			if res, err := l.call(toolCall("late_report", order(size))); err != nil || res.text() != text(size) {
				t.Errorf("got %.200s, %v", res.text(), err)
			}
		})
	}
	s.await("all the calls", func(u usage) bool { return u.Requests == calls })
	s.control("/due")
	all.Wait()
	l.leave()
	s.checkRecovers(0)
	s.checkPeak(2 * budget)
}

// The functions return together, so nothing could tell beforehand that their results would not fit.
func TestABurstOfLargeResultsLosesNone(t *testing.T) {
	const calls, size = 150, mB
	for name, r := range map[string]route{"fast path": overHTTP, "with a session": {"http", older, true}} {
		t.Run(name, func(t *testing.T) {
			s := start(t, true, "")
			l := s.open("heavy", r)
			l.client = l.plain
			checkBurst(t, s, l, calls, size)
		})
	}
}

// lateReader reads no response until all of them have begun.
type lateReader struct {
	next   http.RoundTripper
	accept string
	begun  sync.WaitGroup
}

func (r *lateReader) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Accept", r.accept)
	response, err := r.next.RoundTrip(request)
	r.begun.Done()
	r.begun.Wait()
	return response, err
}

// A caller may read its responses in any order, so none may wait for it to read another.
func TestUnreadRepliesDoNotHoldUpOthersOverHTTP(t *testing.T) {
	const calls, size = 20, 2 * mB
	for name, accept := range map[string]string{"JSON": "application/json", "events": "text/event-stream"} {
		t.Run(name, func(t *testing.T) {
			s := start(t, true, "")
			l := s.open("heavy", overHTTP)
			reader := &lateReader{next: l.client.Transport, accept: accept}
			reader.begun.Add(calls)
			l.client = &http.Client{Transport: reader}
			checkBurst(t, s, l, calls, size)
		})
	}
}
