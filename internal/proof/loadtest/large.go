package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
)

// memoryBudget is the runtime's default for all messages in flight, plus room for the rest of the process.
const memoryBudget = 256*mib + residentSlack

// largeCalls sends forty calls of 15 MiB at once. That is within the limit on a
// message, so each is read and decoded in full before its description is rejected as too long.
func largeCalls(ctx context.Context, cfg config, s *server) (string, error) {
	clients, err := s.newClients(ctx, 40)
	if err != nil {
		return "", err
	}
	before, err := s.usage(ctx)
	if err != nil {
		return "", err
	}
	filler := strings.Repeat("x", 15*mib)
	var answered, busy atomic.Int64
	err = inParallel(ctx, len(clients), func(ctx context.Context, i int) error {
		c := clients[i]
		for range cfg.largeTries {
			mark := c.unique()
			r, err := c.sendAndReadConcurrently(c.largeRequest(ctx, mark, filler))
			if err != nil {
				return err
			}
			if !r.isBusy() {
				answered.Add(1)
				text, err := c.text(r, true)
				if err == nil && (!strings.Contains(text, "at most 10") || !strings.Contains(text, `"`+mark+`"`)) {
					err = fmt.Errorf("want problems with the description's length and with %q; got %q", mark, text)
				}
				return err
			}
			busy.Add(1)
			if err := sleep(ctx, r.retryAfter+rand.N(r.retryAfter)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	after, err := s.awaitIdle(ctx, before, clients)
	report := fmt.Sprintf("%d of %d calls answered, %d busy replies; peak %d MiB resident, of a budget of %d MiB\nafter: %v",
		answered.Load(), len(clients), busy.Load(), after.peak/mib, memoryBudget/mib, after)
	if after.peak > memoryBudget || answered.Load() < int64(min(cfg.largeTries, len(clients))) {
		err = errors.Join(err, errors.New("too much memory, or too few answers: "+report))
	}
	return report, err
}

// largeRequest returns a request whose description is filler, which it does not copy.
func (c *client) largeRequest(ctx context.Context, mark, filler string) *http.Request {
	const placeholder = "FILLER"
	head, tail, _ := strings.Cut(string(c.message("create_task", object{"title": "Large", "due_date": mark, "description": placeholder})), placeholder)
	req := c.request(ctx, "create_task", nil)
	req.Body = io.NopCloser(io.MultiReader(strings.NewReader(head), strings.NewReader(filler), strings.NewReader(tail)))
	req.ContentLength = int64(len(head) + len(filler) + len(tail))
	return req
}
