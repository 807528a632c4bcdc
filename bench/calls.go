package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// caller makes one call again and again, and checks every reply.
type caller struct {
	*connection
	call      call
	frame     []byte
	verified  []byte // a reply that passed; comparing with it is cheaper than checking anew
	latencies []time.Duration
}

func (c *caller) once() error {
	began := time.Now()
	reply, err := c.exchange(c.frame, true)
	c.latencies = append(c.latencies, time.Since(began))
	if err != nil || c.verified != nil && bytes.Equal(reply, c.verified) {
		return err
	}
	c.verified = append(c.verified[:0], reply...)
	return c.call.verify(reply)
}

// entrant is one server under one call, and what it has scored in each turn.
type entrant struct {
	*process
	callers   []*caller
	cpu       []time.Duration // per call
	rate      []float64       // calls a second
	latencies []time.Duration
	memory    int64
}

// enter connects to a server, and makes sure that it enforces the schemas.
func (e *entrant) enter(server string, c call, revision string) error {
	for i := range c.via.clients() {
		conn, err := connect(e.process, c.via, revision)
		if err != nil {
			return err
		}
		e.callers = append(e.callers, &caller{connection: conn, call: c, frame: conn.request(1, c)})
		if i > 0 || server == floor {
			continue
		}
		for _, bad := range violations() {
			if err := (&caller{connection: conn, call: bad, frame: conn.request(1, bad)}).once(); err != nil {
				return err
			}
		}
	}
	return nil
}

// turn calls for about so long.
func (e *entrant) turn(length time.Duration) error {
	errs := make([]error, len(e.callers))
	var callers sync.WaitGroup
	began, spent := time.Now(), cpuTime(e.cmd.Process.Pid)
	for i, c := range e.callers {
		c.latencies = c.latencies[:0]
		callers.Go(func() {
			for errs[i] == nil && (len(c.latencies) == 0 || time.Since(began) < length) {
				errs[i] = c.once()
			}
		})
	}
	callers.Wait()
	elapsed, calls := time.Since(began), 0
	for _, c := range e.callers {
		calls += len(c.latencies)
		e.latencies = append(e.latencies, c.latencies...)
	}
	e.cpu = append(e.cpu, (cpuTime(e.cmd.Process.Pid)-spent)/time.Duration(calls))
	e.rate = append(e.rate, float64(calls)/elapsed.Seconds())
	e.memory = peakMemory(e.cmd.Process.Pid)
	return errors.Join(errs...)
}

func withOneCaller(server *process, conn *connection, c call) *entrant {
	return &entrant{process: server, callers: []*caller{{connection: conn, call: c, frame: conn.request(1, c)}}}
}

// takeTurns warms the entrants up, and then gives each its turns in rotation.
func (b *bench) takeTurns(entrants []*entrant) error {
	for round := range 1 + b.rounds {
		for _, e := range entrants {
			if err := e.turn(b.turn); err != nil {
				return err
			}
			if round == 0 {
				e.cpu = nil
			}
		}
	}
	return nil
}

// scores has an entrant for every contestant. One that took no part is empty.
type scores map[string]*entrant

func (s scores) cpu(server string) time.Duration { return median(s[server].cpu) }

func (s scores) cheaperPeer() time.Duration { return min(s.cpu(goSDK), s.cpu(mcpGo)) }

// each returns a cell for each of the servers.
func (s scores) each(servers []string, cell func(*entrant) string) (cells []string) {
	for _, server := range servers {
		cells = append(cells, cell(s[server]))
	}
	return cells
}

func cpuCell(e *entrant) string { return micros(median(e.cpu)) }

// contest starts the servers afresh and has them take turns, so that whatever
// else the machine does falls on all alike. It returns nil for a call that is not wanted.
func (b *bench) contest(c call, revision string, servers []string, turn time.Duration) (scores, error) {
	label := fmt.Sprintf("%s, %s, %s", c.name, c.via, revision)
	if !b.only.MatchString(label) {
		return nil, nil
	}
	s := scores{}
	for _, server := range contestants {
		s[server] = new(entrant)
	}
	servers = slices.DeleteFunc(slices.Clone(servers), func(server string) bool {
		return !slices.Contains(b.servers, server) || c.mcpgenOnly && server != mcpgen
	})
	for _, server := range servers {
		e, binary := s[server], server
		if c.via == webSocket {
			binary = withWebSocket
		}
		var err error
		if e.process, err = start(b.path(binary), shopContract, c.via); err != nil {
			return nil, err
		}
		defer e.stop()
		if err = e.enter(server, c, revision); err == nil {
			err = e.turn(turn) // to warm up
		}
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", server, label, err)
		}
		e.cpu, e.rate, e.latencies = nil, nil, nil
	}
	for range b.rounds {
		for _, server := range servers {
			if err := s[server].turn(turn); err != nil {
				return nil, fmt.Errorf("%s, %s: %w", server, label, err)
			}
		}
	}
	return s, nil
}

func (b *bench) commonCalls() error {
	table("Server CPU per call, µs", 3, slices.Concat([]string{"Call", "Transport", "Revision"}, contestants,
		[]string{"Cheaper peer ÷ mcpgen", "Target", "mcpgen ÷ floor"})...)
	var speed, memory [][]string
	for _, c := range common() {
		for _, via := range []transport{stdio, plainHTTP} {
			for _, revision := range []string{newer, older} {
				s, err := b.contest(c.over(via), revision, contestants, b.turn)
				if err != nil {
					return err
				} else if s == nil {
					continue
				}
				target := c.goal
				if via == plainHTTP && revision == newer {
					target = c.statelessGoal
				}
				ours, theirs, label := s.cpu(mcpgen), s.cheaperPeer(), []string{c.name, string(via)}
				row(slices.Concat(label, []string{revision}, s.each(contestants, cpuCell),
					[]string{ratio(theirs, ours), verdict(target, float64(theirs) >= target*float64(ours)), ratio(ours, s.cpu(floor))})...)
				if revision == newer {
					speed = append(speed, slices.Concat(label, s.each(contestants, func(e *entrant) string {
						return figure(median(e.rate)) + " (" + micros(median(e.latencies)) + " / " + micros(percentile(e.latencies, 99)) + ")"
					})))
					memory = append(memory, slices.Concat(label, s.each(contestants, func(e *entrant) string { return megabytes(e.memory) })))
				}
			}
		}
	}
	show := func(title string, rows [][]string) {
		table(title, 2, append([]string{"Call", "Transport"}, contestants...)...)
		for _, cells := range rows {
			row(cells...)
		}
	}
	show("Calls a second (p50 / p99 in µs), "+newer, speed)
	show("Peak memory, MB, "+newer, memory)
	return nil
}

func (b *bench) otherCalls() error {
	table("Other calls: server CPU per call, µs, "+newer, 2, slices.Concat([]string{"Call", "Transport"}, libraries, []string{"Cheaper peer ÷ mcpgen", "Target"})...)
	for _, c := range others() {
		s, err := b.contest(c, newer, libraries, b.turn*2/3)
		if err != nil {
			return err
		} else if s != nil {
			ours, theirs := s.cpu(mcpgen), s.cheaperPeer()
			row(slices.Concat([]string{c.name, string(c.via)}, s.each(libraries, cpuCell),
				[]string{ratio(theirs, ours), verdict(c.goal, float64(theirs) >= c.goal*float64(ours))})...)
		}
	}
	return nil
}
