package fairness

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	kB  = 1000
	mB  = 1000 * kB
	miB = 1 << 20
	// budget is the default of runtime.WithMaxInFlightSize.
	budget = 256 * miB
	// hung is how long a test waits for what must happen.
	hung = time.Minute
)

// server is a child process, as the test sees it.
type server struct {
	t              *testing.T
	cmd            *exec.Cmd
	addr, controls string // addr is empty on stdio
	stdin          io.WriteCloser
	stdout         *bufio.Reader
	exited         chan struct{}
	idle, most     usage

	mu  sync.Mutex
	log []string
}

// start runs a server on loopback or on stdio. Without a database it keeps tasks in memory.
func start(t *testing.T, overHTTP bool, database string) *server {
	t.Helper()
	addr := ""
	if overHTTP {
		addr = "127.0.0.1:0"
	}
	s := &server{t: t, cmd: exec.Command(os.Args[0], "serve", addr, database), exited: make(chan struct{})}
	s.cmd.Env = append(os.Environ(), "GOGC=100", "GOMEMLIMIT=off")
	s.stdin = must(s.cmd.StdinPipe())
	s.stdout = bufio.NewReader(must(s.cmd.StdoutPipe()))
	lines := bufio.NewScanner(must(s.cmd.StderrPipe()))
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = s.cmd.Process.Kill() // it may have exited
		<-s.exited
		if log := s.logged(); t.Failed() || strings.Contains(log, "DATA RACE") {
			t.Errorf("the server logged:\n%.1500s", log)
		}
	})
	for (s.controls == "" || overHTTP && s.addr == "") && lines.Scan() {
		var record struct{ URL, Controls string }
		_ = json.Unmarshal(lines.Bytes(), &record) // other lines are only kept
		s.addr += strings.TrimSuffix(strings.TrimPrefix(record.URL, "http://"), "/mcp")
		s.controls += record.Controls
		s.log = append(s.log, lines.Text())
	}
	go func() {
		defer close(s.exited)
		for lines.Scan() {
			s.mu.Lock()
			s.log = append(s.log, lines.Text())
			s.mu.Unlock()
		}
		_ = s.cmd.Wait() // ProcessState has the outcome
	}()
	s.idle = s.control("/collect")
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *server) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.log, "\n")
}

func (s *server) get(url string) (status int, body []byte) {
	s.t.Helper()
	response, err := http.Get(url)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, must(io.ReadAll(response.Body))
}

// control uses one of the server's controls, and returns its usage afterwards.
func (s *server) control(path string) (u usage) {
	s.t.Helper()
	_, body := s.get(s.controls + path)
	if err := json.Unmarshal(body, &u); err != nil {
		s.t.Fatal(err)
	}
	m := &s.most
	m.Requests, m.Streams, m.Sessions = max(m.Requests, u.Requests), max(m.Streams, u.Streams), max(m.Sessions, u.Sessions)
	m.Memory, m.Goroutines, m.Heap = max(m.Memory, u.Memory), max(m.Goroutines, u.Goroutines), max(m.Heap, u.Heap)
	m.Stacks = max(m.Stacks, u.Stacks)
	return u
}

// eventually polls, since another process gives no signal.
func eventually(holds func() bool) bool {
	deadline := time.Now().Add(hung)
	for tick := time.Tick(20 * time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// checkPeak fails the test if the process has ever had more than limit in resident memory.
func (s *server) checkPeak(limit int) {
	s.t.Helper()
	m := s.most
	s.t.Logf("seen at most: %d MiB charged, %d MiB of heap, %d MiB of stacks, %d requests, %d streams, %d sessions, %d goroutines",
		m.Memory/miB, m.Heap/miB, m.Stacks/miB, m.Requests, m.Streams, m.Sessions, m.Goroutines)
	if goruntime.GOOS != "linux" || hasRaceDetector() {
		s.t.Log("resident memory is not checked: that needs Linux, and no race detector")
		return
	}
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))
	peak := must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))) << 10
	s.t.Logf("peak resident memory: %d MiB", peak/miB)
	if peak >= limit {
		s.t.Errorf("resident memory reached %d MiB; want under %d", peak/miB, limit/miB)
	}
}

// checkExits ends the server's input, with its output still unread.
func (s *server) checkExits() {
	s.t.Helper()
	s.stdin.Close()
	select {
	case <-s.exited:
		if !s.cmd.ProcessState.Success() {
			s.t.Errorf("the server ended with %v", s.cmd.ProcessState)
		}
	case <-time.After(hung):
		_, stacks := s.get(s.controls + "/profile/goroutine")
		s.t.Errorf("the server is still running %v after the end of its input\n%.20000s", hung, stacks)
	}
}

// checkRecovers fails the test unless the server, whose callers have left, comes
// to hold what it did at the start. stored is what its tasks may take.
func (s *server) checkRecovers(stored int) {
	s.t.Helper()
	const (
		// The service keeps its archive. Go never frees the descriptor of a goroutine, nor shrinks a map.
		heapSlack = 7*mB + 12*miB
		// These are of the task store, which may have started after the first count.
		goroutineSlack = 4
	)
	s.control("/due")
	s.control("/over")
	var u usage
	if !eventually(func() bool {
		if u = s.control("/usage"); u.Usage != s.idle.Usage || u.Goroutines > s.idle.Goroutines+goroutineSlack {
			return false
		}
		u = s.control("/collect")
		return u.Heap <= s.idle.Heap+heapSlack+stored
	}) {
		_, stacks := s.get(s.controls + "/profile/goroutine")
		s.t.Errorf("the server began with %+v, and is left with %+v\n%.20000s", s.idle, u, stacks)
	}
}

func hasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
