package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"
)

// The slack allows for what a server keeps after load: schemas parsed on first use, SQLite's page
// caches, the program's own pages, and the Go runtime's records.
const (
	heapSlack     = 8 * mib
	residentSlack = 64 * mib
)

// usage is what a server process holds. Sizes are bytes.
type usage struct {
	goroutines, files int
	heap              int // live, after a collection
	resident, peak    int
	unreleased        int // the part of resident that Go has freed and not yet given back
}

func (u usage) String() string {
	return fmt.Sprintf("%d goroutines, %d open files, %.1f MiB of live heap, %d MiB resident of which %d free",
		u.goroutines, u.files, float64(u.heap)/mib, u.resident/mib, u.unreleased/mib)
}

func (s *server) usage(ctx context.Context) (u usage, err error) {
	var text []byte
	// The second collection empties what the first left in each sync.Pool.
	for _, profile := range []string{"/heap?gc=1", "/heap?gc=1&debug=1", "/goroutine?debug=1"} {
		page, err := get(ctx, s.pprofURL+profile)
		if err != nil {
			return u, err
		}
		text = append(text, page...)
	}
	proc := fmt.Sprint("/proc/", s.cmd.Process.Pid)
	status, err := os.ReadFile(proc + "/status")
	if err != nil {
		return u, err
	}
	files, err := os.ReadDir(proc + "/fd")
	text = append(text, status...)
	number := func(label string) int {
		match := regexp.MustCompile(label + `\s+(\d+)`).FindSubmatch(text)
		if match == nil {
			err = fmt.Errorf("the profiles and the process's status lack %q", label)
			return 0
		}
		n, _ := strconv.Atoi(string(match[1])) // The pattern matched only digits.
		return n
	}
	u = usage{
		goroutines: number("goroutine profile: total"),
		files:      len(files),
		heap:       number("# HeapAlloc ="),
		resident:   number("VmRSS:") << 10,
		peak:       number("VmHWM:") << 10,
		unreleased: number("# HeapIdle =") - number("# HeapReleased ="),
	}
	return u, err
}

// profiler keeps one connection to a server, so that measuring always adds the same to the counts.
var profiler = &http.Transport{MaxConnsPerHost: 1}

func get(ctx context.Context, url string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := profiler.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

// awaitIdle closes the clients' connections, and waits for the server to hold no more than it did before.
func (s *server) awaitIdle(ctx context.Context, before usage, clients []*client) (usage, error) {
	for _, c := range clients {
		c.transport.CloseIdleConnections()
	}
	const databaseFiles = 2*5 + 1 // the file and its log for each of five connections, and the log's index
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(200 * time.Millisecond) {
		now, err := s.usage(ctx)
		if err != nil || now.goroutines <= before.goroutines && now.files <= before.files+databaseFiles &&
			now.heap <= before.heap+heapSlack && now.resident-now.unreleased <= before.resident+residentSlack {
			return now, err
		}
		if time.Now().After(deadline) {
			stacks, _ := get(ctx, s.pprofURL+"/goroutine?debug=1") // The stacks only add detail to the error.
			return now, fmt.Errorf("the server began with %v,\nand still has %v:\n%.3000s", before, now, stacks)
		}
	}
}
