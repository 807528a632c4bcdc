package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

// timeoutSlack is how long after its timeout a busy machine may take to disconnect a client.
const timeoutSlack = 5 * time.Second

// slowClients checks that clients that are slow in each way are disconnected, and
// that another client is served meanwhile.
func slowClients(ctx context.Context, cfg config, s *server) (string, error) {
	const eachWay = 2
	ways := []struct {
		name string
		hold func(*client, context.Context) (time.Duration, error)
	}{
		{"sending headers", func(c *client, ctx context.Context) (time.Duration, error) { return c.sendSlowly(ctx, false) }},
		{"sending a body", func(c *client, ctx context.Context) (time.Duration, error) { return c.sendSlowly(ctx, true) }},
		{"sending a body without a key", func(c *client, ctx context.Context) (time.Duration, error) {
			c.key = "unknown"
			return c.sendSlowly(ctx, true)
		}},
		{"reading", (*client).stopReading},
	}
	clients, err := s.newClients(ctx, len(ways)*eachWay+1)
	if err != nil {
		return "", err
	}
	before, err := s.usage(ctx)
	if err != nil {
		return "", err
	}
	held := make([]time.Duration, len(ways)*eachWay)
	err = inParallel(ctx, len(clients), func(ctx context.Context, i int) (err error) {
		if i == len(held) {
			return clients[i].keepCalling(ctx, cfg.clientTimeout)
		}
		if held[i], err = ways[i/eachWay].hold(clients[i], ctx); err != nil {
			return fmt.Errorf("slow at %s: %w", ways[i/eachWay].name, err)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	var report strings.Builder
	for i, way := range ways {
		fmt.Fprintf(&report, "slow at %s: cut off within %.1fs\n", way.name, slices.Max(held[i*eachWay:][:eachWay]).Seconds())
	}
	after, err := s.awaitIdle(ctx, before, clients)
	return fmt.Sprintf("%safter: %v", &report, after), err
}

func (c *client) keepCalling(ctx context.Context, d time.Duration) error {
	for until := time.Now().Add(d); time.Now().Before(until); time.Sleep(d / 20) {
		if _, err := call[page](ctx, c, "list_tasks", nil); err != nil {
			return fmt.Errorf("a prompt client: %w", err)
		}
	}
	return nil
}

// sendSlowly sends a request's headers or body one byte at a time without ever
// finishing, and returns how long the server took to disconnect.
func (c *client) sendSlowly(ctx context.Context, body bool) (time.Duration, error) {
	data, bodyAt := serialize(c.request(ctx, "create_task", c.message("create_task", object{"title": strings.Repeat("x", 200)})))
	conn, closeConn, err := c.dial(ctx)
	if err != nil {
		return 0, err
	}
	defer closeConn()
	began, timeout := time.Now(), c.server.clientTimeout
	go func() {
		next := 1
		if body {
			next = bodyAt
		}
		for sent := 0; next < len(data); sent, next = next, next+1 {
			if _, err := conn.Write(data[sent:next]); err != nil || sleep(ctx, timeout/10) != nil {
				return
			}
		}
	}()
	if err := conn.SetReadDeadline(began.Add(timeout + timeoutSlack)); err != nil {
		return 0, err
	}
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		return 0, fmt.Errorf("still connected after %v", timeout+timeoutSlack)
	}
	return time.Since(began), ctx.Err()
}

// stopReading asks for a reply that no socket buffer can hold and stops reading it.
// When it resumes reading, the reply must have been cut short.
func (c *client) stopReading(ctx context.Context) (time.Duration, error) {
	t, err := call[task](ctx, c, "create_task", object{"title": "A long discussion"})
	for i := 0; i < 70 && err == nil; i++ { // Escaped and sent twice, these make about 9 MB.
		_, err = call[comment](ctx, c, "add_task_comment", object{"task_id": t.ID, "comment": strings.Repeat("\x01", 10000)})
	}
	if err != nil {
		return 0, err
	}
	conn, closeConn, err := c.dial(ctx)
	if err != nil {
		return 0, err
	}
	defer closeConn()
	req := c.request(ctx, "get_task", c.message("get_task", object{"task_id": t.ID}))
	if err := errors.Join(conn.(*net.TCPConn).SetReadBuffer(256<<10), req.Write(conn)); err != nil {
		return 0, err
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if _, err := io.CopyN(io.Discard, resp.Body, 64<<10); err != nil {
		return 0, fmt.Errorf("the large reply did not begin (%s): %w", resp.Status, err)
	}
	pause := c.server.clientTimeout + time.Second/2
	if err := sleep(ctx, pause); err != nil {
		return 0, err
	}
	if _, err := io.Copy(io.Discard, resp.Body); err == nil {
		return 0, fmt.Errorf("the server still had the whole reply after %v", pause)
	}
	return pause, ctx.Err()
}
