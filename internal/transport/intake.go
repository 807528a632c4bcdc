package transport

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// settle is how long stop waits for steps of the kernel and net/http that give no signal.
// They normally take microseconds.
const settle = 25 * time.Millisecond

// intake lets an HTTP server stop listening without dropping an accepted connection.
// Shutdown alone drops those whose first request it has not read. A proxy can retry
// a refused connection on another replica, but not a request that it has already sent.
type intake struct {
	listener *net.TCPListener
	open     atomic.Int64 // connections, other than those that were hijacked
	unread   sync.Map     // connections whose first request is still to come
	count    atomic.Int64 // the number of connections in unread
}

func listen(addr *net.TCPAddr) (*intake, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // ignoreNewcomers cannot attach its filter to a multipath socket
	listener, err := config.Listen(context.Background(), "tcp", addr.String())
	if err != nil {
		return nil, err
	}
	return &intake{listener: listener.(*net.TCPListener)}, nil
}

// track is the server's ConnState.
func (in *intake) track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		in.open.Add(1)
	case http.StateClosed, http.StateHijacked:
		in.open.Add(-1)
	}
	if state == http.StateNew {
		in.unread.Store(conn, nil)
		in.count.Add(1)
	} else if in.waiting() {
		if _, found := in.unread.LoadAndDelete(conn); found {
			in.count.Add(-1)
		}
	}
}

// closeWhenCrowded has connections close after their reply while more than limit
// are open. An idle one takes memory that no caller is charged for.
func (in *intake) closeWhenCrowded(next http.Handler, limit int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if in.open.Load() > int64(limit) {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// stop closes the listener, and waits for first requests, at most for timeout.
func (in *intake) stop(timeout time.Duration) {
	ignoreNewcomers(in.listener)
	time.Sleep(settle) // for the queue to be accepted
	in.listener.Close()
	for deadline := time.Now().Add(timeout); in.waiting() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(settle) // for what was read to reach the handler
}

func (in *intake) waiting() bool { return in.count.Load() > 0 }
