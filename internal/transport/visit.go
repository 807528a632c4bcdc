package transport

import (
	"context"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Visit is an HTTP request that passed the rules of access. It is a
// ResponseWriter that cuts off a client that does not read.
type Visit struct {
	http.ResponseWriter
	door    *Door
	request *http.Request
	control http.ResponseController
	group   *group
	sender  Sender
	paid    load
	over    chan struct{} // closed at its end; nil until something waits for that
}

// Guard serves r with serve, unless it is refused. Every transport over HTTP
// begins here.
func (d *Door) Guard(w http.ResponseWriter, r *http.Request, serve func(*Visit, *http.Request)) {
	v := &Visit{ResponseWriter: w, door: d, request: r, control: *http.NewResponseController(w), group: d.groupFor(r), sender: senderOf(r)}
	if r.ContentLength != 0 {
		_ = v.control.SetReadDeadline(time.Now().Add(d.TransferTimeout)) // not every ResponseWriter has deadlines
	}
	if d.shareWithOrigin(w.Header(), r) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if err := d.checkAccess(r); err != nil {
		v.Refuse(http.StatusForbidden, err.Error())
		return
	}
	if !v.group.join() {
		v.fail(http.StatusServiceUnavailable, nil, errClosing)
		return
	}
	defer v.group.leave()
	if !v.authenticate() {
		return
	}
	v.paid.account = v.sender.Account()
	defer v.end()
	serve(v, v.request)
}

func (v *Visit) end() {
	v.door.budget.give(v.paid)
	if v.over != nil {
		close(v.over)
	}
}

// Owner is who the visit's sessions belong to.
func (v *Visit) Owner() string { return v.sender.Owner() }

// Closing reports whether the HTTP server that r came to is shutting down.
func (d *Door) Closing(r *http.Request) bool { return d.groupFor(r).closing.Err() != nil }

func (d *Door) groupFor(r *http.Request) *group {
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	return d.groupOf(server)
}

// groupOf returns the group that drains when server shuts down, which would
// otherwise wait for open streams for ever.
func (d *Door) groupOf(server *http.Server) *group {
	g, known := d.servers.Load(server)
	if !known {
		if g, known = d.servers.LoadOrStore(server, newGroup(server != nil)); !known && server != nil {
			server.RegisterOnShutdown(func() { g.(*group).drain(d.DrainTimeout) })
		}
	}
	return g.(*group)
}

// Write writes p to the client within the transfer timeout.
func (v *Visit) Write(p []byte) (int, error) {
	defer v.door.budget.owe(len(p))()
	defer v.limitWriting()()
	return v.ResponseWriter.Write(p)
}

// FlushError sends what is buffered within the transfer timeout.
func (v *Visit) FlushError() error {
	defer v.limitWriting()()
	return v.control.Flush()
}

// writeAndFlush ends a response within the transfer timeout.
func (v *Visit) writeAndFlush(p []byte) error {
	defer v.door.budget.owe(len(p))()
	defer v.limitWriting()()
	_, err := v.ResponseWriter.Write(p)
	_ = v.control.Flush() // not every ResponseWriter can
	return err
}

// limitWriting sets a deadline, and returns what lifts it: a stream may be
// quiet for as long as it likes.
func (v *Visit) limitWriting() func() {
	_ = v.control.SetWriteDeadline(time.Now().Add(v.door.TransferTimeout))
	return func() { _ = v.control.SetWriteDeadline(time.Time{}) }
}

// OpenStream counts the visit as an open stream, or refuses it. The context
// ends when the server begins to shut down, or the token is no longer good.
func (v *Visit) OpenStream() (closing context.Context, ok bool) {
	if ok, _ = v.door.budget.take(load{streams: 1, account: v.paid.account}); !ok {
		v.fail(http.StatusTooManyRequests, nil, errBusy)
		return nil, false
	}
	v.paid.streams++
	return v.whileValid(v.group.closing), true
}

// KeepAlive calls send now and then until stop, so that proxies leave a quiet
// stream open.
func KeepAlive(send func()) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for {
			select {
			case <-time.After(mcp.DefaultStreamKeepAlive):
				send()
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}
