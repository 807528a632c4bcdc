package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

type kind string

const (
	good      kind = "good"
	bad       kind = "bad"
	oversized kind = "oversized"
	abandoned kind = "abandoned"
)

// actions lists what the clients of mixedCalls do. Each action makes one call and checks its reply.
var actions = []struct {
	name   string
	kind   kind
	weight int // of 10,000
	do     func(*actor, context.Context) error
}{
	{"create", good, 1500, (*actor).create},
	{"get", good, 3000, (*actor).get},
	{"list", good, 1000, (*actor).list},
	{"update", good, 1000, (*actor).update},
	{"comment", good, 500, (*actor).comment},
	{"timer", good, 500, (*actor).switchTimer},
	{"bad arguments", bad, 800, (*actor).badArguments},
	{"another team's task", bad, 500, (*actor).useOtherTeamsTask},
	{"bad JSON", bad, 200, (*actor).badJSON},
	{"bad key", bad, 200, (*actor).badKey},
	{"oversized, announced", oversized, 98, (*actor).oversizedAnnounced},
	{"oversized, in chunks", oversized, 2, (*actor).oversizedInChunks},
	{"abandoned while sent", abandoned, 200, (*actor).abandonSending},
	{"abandoned while running", abandoned, 500, (*actor).abandonWaiting},
}

// mixedCalls has every client call without pause, and then checks that the server
// releases its resources.
func mixedCalls(ctx context.Context, cfg config, s *server) (string, error) {
	clients, err := s.newClients(ctx, cfg.clients)
	if err != nil {
		return "", err
	}
	before, err := s.usage(ctx)
	if err != nil {
		return "", err
	}
	actors := make([]*actor, len(clients))
	for i, c := range clients {
		if actors[i], err = newActor(ctx, c, uint64(i)); err != nil {
			return "", err
		}
	}
	for _, a := range actors {
		otherTeam := slices.IndexFunc(actors, func(other *actor) bool { return other.team != a.team })
		a.otherTeamsTask = actors[otherTeam].tasks[0].ID
	}
	began := time.Now()
	err = inParallel(ctx, len(actors), func(ctx context.Context, i int) error {
		var first []int
		if i == 0 || i == len(actors)-1 { // Even a short run must include every action.
			first = actors[i].random.Perm(len(actions))
		}
		return actors[i].act(ctx, first, began.Add(cfg.duration))
	})
	if err != nil {
		return "", err
	}
	elapsed := time.Since(began)
	after, err := s.awaitIdle(ctx, before, clients)
	return fmt.Sprintf("%s\nbefore: %v\nafter:  %v\npeak:   %d MiB resident", summary(actors, elapsed), before, after, after.peak/mib), err
}

// act performs the actions whose indexes are in first, and then random ones.
func (a *actor) act(ctx context.Context, first []int, until time.Time) error {
	for len(first) > 0 || time.Now().Before(until) {
		i := pick(a.random)
		if len(first) > 0 {
			i, first = first[0], first[1:]
		}
		action, began := actions[i], time.Now()
		if err := action.do(a, ctx); err != nil {
			return fmt.Errorf("%s (%s), %s: %w", a.person, a.revision, action.name, err)
		}
		a.times[action.kind] = append(a.times[action.kind], time.Since(began))
	}
	return nil
}

func pick(random *rand.Rand) (i int) {
	for n := random.IntN(10000); n >= actions[i].weight; i++ {
		n -= actions[i].weight
	}
	return i
}

func summary(actors []*actor, elapsed time.Duration) string {
	times := map[kind][]time.Duration{}
	var calls, busy int
	for _, a := range actors {
		for kind, own := range a.times {
			times[kind] = append(times[kind], own...)
			calls += len(own)
		}
		busy += a.busy
	}
	var counts []string
	for _, kind := range []kind{good, bad, oversized, abandoned} {
		counts = append(counts, fmt.Sprint(len(times[kind]), " ", kind))
	}
	slices.Sort(times[good])
	percentile := func(p int) time.Duration {
		return times[good][(len(times[good])-1)*p/100].Round(100 * time.Microsecond)
	}
	return fmt.Sprintf("%d clients, %d calls in %.0fs, %.0f a second: %s; %d sent again after a busy reply\ngood calls: median %v, 99th percentile %v, longest %v",
		len(actors), calls, elapsed.Seconds(), float64(calls)/elapsed.Seconds(), strings.Join(counts, ", "), busy, percentile(50), percentile(99), percentile(100))
}
