package fairness

import (
	"fmt"
	"sync"
	"time"
)

// visit connects by a route, makes a small call and, if it can, runs a small task.
func visit(c *caller, r route) error {
	l, err := c.open(r)
	if err != nil {
		return fmt.Errorf("connecting: %w", err)
	}
	res, err := l.call(toolCall("measure", text(100)))
	if err != nil || res.text() != `{"result":100}` {
		return fmt.Errorf("a small call got %+v, %v", res, err) //nolint:errorlint // it may be nil
	}
	if !hasTasks(r) {
		return nil
	}
	task, err := l.call(toolCall("report_task", order(3)))
	if err != nil {
		return fmt.Errorf("starting a task: %w", err)
	}
	task, err = l.await(task)
	if err != nil || task.Result.text() != `{"text":"xxx"}` {
		return fmt.Errorf("a small task ended as %+v, %v", task, err) //nolint:errorlint // it may be nil
	}
	return nil
}

func getTask(task *result) message {
	return message{method: "tasks/get", name: task.TaskID, params: fmt.Appendf(nil, `"taskId":%q,`, task.TaskID)}
}

// await polls a task until it has ended.
func (l *link) await(task *result) (_ *result, err error) {
	get := getTask(task)
	eventually(func() bool {
		task, err = l.call(get)
		return err != nil || task.Status != "working"
	})
	return task, err
}

// serveHonestCaller fails the test unless a modest caller is served by each route,
// each time at the first attempt. It returns the time of the slowest visit.
func (s *server) serveHonestCaller(routes []route) (slowest time.Duration) {
	s.t.Helper()
	for _, r := range routes {
		c, began := s.caller("honest"), time.Now()
		timeout := time.AfterFunc(hung, c.end)
		err := visit(c, r)
		timeout.Stop()
		slowest = max(slowest, time.Since(began))
		c.leave()
		if u := s.control("/usage"); err != nil {
			s.t.Fatalf("the honest caller failed over %v: %v\nthe server holds %+v", r, err, u)
		}
	}
	return slowest
}

// endure runs the greedy functions at once, and has the honest caller served again
// and again: while they send, when the server has taken all in, and when the late reports finish.
func (s *server) endure(routes []route, greedy ...func()) {
	s.t.Helper()
	var senders sync.WaitGroup
	for _, do := range greedy {
		senders.Go(do)
	}
	sent := make(chan struct{})
	go func() {
		senders.Wait()
		close(sent)
	}()
	// The server makes some senders wait, so a phase has a limit.
	limit := 2 * time.Second
	if *long {
		limit *= 2
	}
	rounds, slowest, tick := 0, time.Duration(0), time.Tick(100*time.Millisecond)
	for _, control := range []string{"/usage", "/due"} {
		allocated := s.control(control).Allocated
		for began, isQuiet := time.Now(), false; !isQuiet && time.Since(began) < limit; rounds++ {
			select {
			case <-sent:
				isQuiet = true
			default:
			}
			slowest = max(slowest, s.serveHonestCaller(routes))
			<-tick
			before := allocated
			allocated = s.control("/usage").Allocated
			isQuiet = isQuiet && allocated-before < quietRound
		}
		s.control("/churn")
	}
	s.t.Logf("the honest caller made %d visits; the slowest took %v", rounds*len(routes), slowest.Round(time.Millisecond))
}

// quietRound is more than the server allocates for the honest caller's visits alone.
const quietRound = 4 * miB
