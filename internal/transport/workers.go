package transport

import (
	"context"
	"time"
)

// workerLifetime is how long after its first job a goroutine takes others. It is fixed,
// so that no job pays for setting a timer.
const workerLifetime = 100 * time.Millisecond

// A Job is the work of answering a request. It is not a func, which each request would have to allocate.
type Job interface{ Run() }

// Go runs job on another goroutine: if it can, on one that has just done a job.
// Growing the stack of a new one takes a quarter of a small call's time.
func (r *Request) Go(job Job) {
	if r.group.jobs == nil {
		go job.Run()
		return
	}
	select {
	case r.group.jobs <- job:
	default:
		go r.group.work(job)
	}
}

func (g *group) work(job Job) {
	job.Run()
	// When a worker's time is up, a nil job ends whichever is idle. A select would cost every job more.
	working, cancel := context.WithTimeout(g.alive, workerLifetime)
	context.AfterFunc(working, func() {
		cancel()
		g.jobs <- nil
	})
	for job = <-g.jobs; job != nil; job = <-g.jobs {
		job.Run()
	}
}
