package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// acknowledgedTasks records the tasks whose creation the server has acknowledged.
type acknowledgedTasks struct {
	mu     sync.Mutex
	titles map[int64]string
}

// record notes the reply to a call that creates a task of that title.
func (l *acknowledgedTasks) record(c *client, r *reply, title string) error {
	t, err := resultOf[task](c, r)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if other, taken := l.titles[t.ID]; taken {
		return fmt.Errorf("%q got the id %d, which was acknowledged for %q", title, t.ID, other)
	}
	l.titles[t.ID] = title
	return checkEqual(t.Title, title)
}

func (l *acknowledgedTasks) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.titles)
}

// compare fails if an acknowledged task is not stored, and counts the stored
// tasks that were never acknowledged.
func (l *acknowledgedTasks) compare(ctx context.Context, clients []*client) (unacknowledged int, err error) {
	stored, seen := map[int64]string{}, map[string]bool{}
	for _, c := range clients {
		for arguments := (object{"limit": 200}); !seen[c.team]; {
			p, err := call[page](ctx, c, "list_tasks", arguments)
			if err != nil {
				return 0, err
			}
			for _, t := range p.Tasks {
				stored[t.ID] = t.Title
			}
			arguments["cursor"], seen[c.team] = p.NextCursor, p.NextCursor == ""
		}
	}
	for id, title := range l.titles {
		if stored[id] != title {
			return 0, fmt.Errorf("task %d was acknowledged as %q, and is now %q", id, title, stored[id])
		}
	}
	return len(stored) - len(l.titles), nil
}

// writeAndStop has clients create tasks without pause, calls stop while they
// do, and starts the server again.
func (l *acknowledgedTasks) writeAndStop(ctx context.Context, s *server, clients []*client, stop func(context.Context) error) error {
	var stopping atomic.Bool
	enough := l.size() + 2*len(clients) + rand.N(200)
	err := inParallel(ctx, len(clients)+1, func(ctx context.Context, i int) error {
		if i == len(clients) {
			for l.size() < enough {
				if err := sleep(ctx, time.Millisecond); err != nil {
					return err
				}
			}
			stopping.Store(true)
			return stop(ctx)
		}
		for c := clients[i]; ; {
			title := c.unique()
			r, err := c.send(ctx, "create_task", object{"title": title})
			if stopping.Load() && (errors.Is(err, errNoReply) || err == nil && r.status == http.StatusServiceUnavailable) {
				return nil
			}
			if err == nil {
				err = l.record(c, r, title)
			}
			if err != nil {
				return err
			}
		}
	})
	if err != nil {
		return err
	}
	return s.start(ctx)
}

// killDuringWrites checks that every acknowledged task survives kill -9.
func killDuringWrites(ctx context.Context, cfg config, s *server) (string, error) {
	clients, err := s.newClients(ctx, cfg.clients)
	l := &acknowledgedTasks{titles: map[int64]string{}}
	for i := 0; i < cfg.stops && err == nil; i++ {
		err = l.writeAndStop(ctx, s, clients, func(context.Context) error { s.kill(); return nil })
	}
	if err != nil {
		return "", err
	}
	unacknowledged, err := l.compare(ctx, clients)
	return fmt.Sprintf("kill -9 × %d under %d writers: all %d acknowledged tasks are there, and %d whose reply was lost",
		cfg.stops, len(clients), l.size(), unacknowledged), err
}

// terminateDuringWrites checks that after SIGTERM each call either has its reply
// or did not run, and that every call known to be accepted has its reply.
func terminateDuringWrites(ctx context.Context, cfg config, s *server) (string, error) {
	const held = 4
	clients, err := s.newClients(ctx, held+cfg.clients)
	l := &acknowledgedTasks{titles: map[int64]string{}}
	var longest time.Duration
	for i := 0; i < cfg.stops && err == nil; i++ {
		err = l.writeAndStop(ctx, s, clients[held:], func(ctx context.Context) error {
			took, err := l.terminate(ctx, s, clients[:held])
			longest = max(longest, took)
			return err
		})
	}
	if err != nil {
		return "", err
	}
	unacknowledged, err := l.compare(ctx, clients)
	if unacknowledged > 0 {
		err = fmt.Errorf("%d calls ran and got no reply", unacknowledged)
	}
	return fmt.Sprintf("SIGTERM × %d under %d writers: all %d calls that ran were answered; exit status 0 within %.1fs",
		cfg.stops, cfg.clients, l.size(), longest.Seconds()), err
}

// terminate sends SIGTERM while each of clients has a call that is accepted and
// cannot yet finish, and returns how long the server took to exit.
func (l *acknowledgedTasks) terminate(ctx context.Context, s *server, clients []*client) (time.Duration, error) {
	var finishers []func() error
	for _, c := range clients {
		finish, err := l.sendHeaders(ctx, c)
		if err != nil {
			return 0, err
		}
		finishers = append(finishers, finish)
	}
	began := time.Now()
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return 0, err
	}
	for { // Wait until the server has stopped listening.
		_, closeConn, err := clients[0].dial(ctx)
		if err != nil {
			break
		}
		closeConn()
		time.Sleep(5 * time.Millisecond)
	}
	for _, finish := range finishers {
		if err := finish(); err != nil {
			return 0, fmt.Errorf("a call accepted before SIGTERM: %w", err)
		}
	}
	<-s.exited
	if !s.cmd.ProcessState.Success() {
		return 0, fmt.Errorf("after SIGTERM: %v", s.cmd.ProcessState)
	}
	return time.Since(began), nil
}

// sendHeaders sends a call's headers, and returns once the server asks for the body.
func (l *acknowledgedTasks) sendHeaders(ctx context.Context, c *client) (finish func() error, err error) {
	title := c.unique()
	req := c.request(ctx, "create_task", c.message("create_task", object{"title": title}))
	req.Header.Set("Expect", "100-continue")
	data, bodyAt := serialize(req)
	conn, closeConn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	responses := bufio.NewReader(conn)
	exchange := func(part []byte) (*reply, error) {
		if _, err := conn.Write(part); err != nil {
			return nil, err
		}
		return readReply(http.ReadResponse(responses, req))
	}
	if r, err := exchange(data[:bodyAt]); err != nil || r.status != http.StatusContinue {
		return nil, errors.Join(fmt.Errorf("want 100 Continue; got %v", r), err)
	}
	return func() error {
		defer closeConn()
		r, err := exchange(data[bodyAt:])
		if err != nil {
			return err
		}
		return l.record(c, r, title)
	}, nil
}
