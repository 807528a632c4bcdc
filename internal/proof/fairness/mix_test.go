package fairness

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/pgtest"
)

var long = flag.Bool("long", false, "try each greed alone and many more mixes, and give each more time")

// storedTasks is the most heap that the default task store takes. The four connections
// to PostgreSQL can take about as much, since each keeps the largest row that it has read.
const storedTasks = 64 * miB

// An act is a greed by a route, with the seed of its sizes.
type act struct {
	greed
	route route
	seed  uint64
}

// draw returns one of the greeds by a route that suits it.
func draw(r *rand.Rand, greeds []greed, routes []route) act {
	for {
		if a := (act{pick(r, greeds...), pick(r, routes...), r.Uint64()}); a.suits == nil || a.suits(a.route) {
			return a
		}
	}
}

func (a act) on(l *link) { a.do(l, rand.New(rand.NewPCG(a.seed, 0))) }

// runMix has each caller do its acts, all at once.
func runMix(t *testing.T, database string, callers [][]act) {
	s := start(t, true, database)
	var greedy []func()
	var all []*caller
	stored := 0
	for i, acts := range callers {
		c := s.caller(fmt.Sprint("greedy-", i))
		all = append(all, c)
		for _, a := range acts {
			t.Logf("%s: %s over %v", c.token, a.name, a.route)
			if strings.Contains(a.name, "task") {
				stored = storedTasks
			}
			greedy = append(greedy, func() {
				if l, err := c.open(a.route); err == nil { // its other acts may have used up its share
					a.on(l)
				}
			})
		}
	}
	s.endure(routes, greedy...)
	for _, c := range all {
		c.end()
	}
	for _, c := range all {
		c.leave()
	}
	s.checkRecovers(stored)
	s.checkPeak(2 * budget)
}

// onEachStore runs a test with tasks in memory and, if there is a server, in PostgreSQL.
func onEachStore(t *testing.T, name string, test func(t *testing.T, database string)) {
	t.Run(name+"/memory", func(t *testing.T) { test(t, "") })
	if pgtest.Available() {
		t.Run(name+"/postgres", func(t *testing.T) { test(t, pgtest.NewDatabase(t)) })
	}
}

func TestMixes(t *testing.T) {
	seeds := uint64(1)
	if *long {
		seeds = 12
	}
	for seed := range seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		callers := make([][]act, 12-seed*5%12) // every number from 12 to 1
		for i := range callers {
			for range 1 + r.IntN(3) {
				callers[i] = append(callers[i], draw(r, greeds, routes))
			}
		}
		onEachStore(t, fmt.Sprint("seed-", seed), func(t *testing.T, database string) { runMix(t, database, callers) })
	}
}

// The default task store has a budget of its own. Here a dozen callers fill it, and
// then take the streams and the memory for requests as well.
func TestTasksAndRequestsTogether(t *testing.T) {
	s := start(t, true, "")
	links := make([]*link, 12)
	for i := range links {
		links[i] = s.open(fmt.Sprint("greedy-", i), overWebSocket)
	}
	all := func(do func(*link)) (greedy []func()) {
		for _, l := range links {
			greedy = append(greedy, func() { do(l) })
		}
		return greedy
	}
	s.endure(routes[:1], all(func(l *link) { l.send(40, toolCall("report_task", order(1*mB))) })...)
	if stored := s.control("/collect").Heap - s.idle.Heap; stored < storedTasks/2 {
		t.Errorf("the tasks take only %d MiB", stored/miB)
	}
	s.endure(routes[:1], all(func(l *link) {
		l = &link{caller: l.caller, route: overHTTP, path: "/mcp"}
		l.send(200, subscription(newer, 0, 1))
		l.send(50, toolCall("keep", text(200*kB)))
		l.send(50, toolCall("report", order(2*mB)))
	})...)
	s.checkPeak(2 * budget)
}

// On stdio there is one user, who can starve nobody else.
func TestStdio(t *testing.T) {
	t.Parallel() // it mostly waits for the drain timeout
	seeds := uint64(1)
	if *long {
		seeds = 8
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 2))
			s := start(t, false, "")
			l, err := s.caller("").open(route{transport: "stdio", revision: pick(r, newer, oldest)})
			if err != nil {
				t.Fatal(err)
			}
			acts := make([]act, 4)
			for i := range acts {
				acts[i] = draw(r, greeds, []route{l.route})
				t.Logf("%s over %v", acts[i].name, l.route)
			}
			s.endure(nil, func() {
				for _, a := range acts {
					a.on(l)
				}
			})
			s.checkPeak(2 * budget)
			s.checkExits()
		})
	}
}

// A mix spreads its callers over many limits. Here all twelve push against the same one.
func TestDozenAlike(t *testing.T) {
	for i, g := range greeds {
		if !*long && g.name != "late-replies" {
			continue
		}
		r := rand.New(rand.NewPCG(uint64(i), 1))
		callers := make([][]act, 12)
		for i := range callers {
			callers[i] = []act{draw(r, []greed{g}, routes)}
		}
		onEachStore(t, g.name, func(t *testing.T, database string) { runMix(t, database, callers) })
	}
}
