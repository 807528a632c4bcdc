package deadline

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// Listener accepts connections whose deadlines cost little to move.
//
// An HTTP server with timeouts moves a connection's deadlines ten times in each request, and
// every move changes a timer. These connections move the socket's deadline only if it is later than
// the one that is wanted. If an earlier one passes, they move it then, and go on reading or writing.
type Listener struct{ *net.TCPListener }

// Accept implements [net.Listener].
func (l Listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: tcp, reading: direction{move: tcp.SetReadDeadline}, writing: direction{move: tcp.SetWriteDeadline}}, nil
}

// conn leaves out a TCP connection's ReadFrom and WriteTo, which would bypass the deadlines below.
type conn struct {
	net.Conn
	reading, writing direction
	writer           sync.Mutex // keeps a write whole, even if it takes several tries
}

func (c *conn) SetReadDeadline(t time.Time) error  { return c.reading.set(t) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.writing.set(t) }
func (c *conn) SetDeadline(t time.Time) error      { return errors.Join(c.reading.set(t), c.writing.set(t)) }

// CloseWrite lets an HTTP server finish a response to a client that is still sending.
func (c *conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (c *conn) Read(p []byte) (n int, err error) {
	err = c.reading.run(func() error {
		n, err = c.Conn.Read(p)
		return err
	})
	return n, err
}

func (c *conn) Write(p []byte) (written int, err error) {
	c.writer.Lock()
	defer c.writer.Unlock()
	err = c.writing.run(func() error {
		n, err := c.Conn.Write(p[written:])
		written += n
		return err
	})
	return written, err
}

// direction holds the deadline for reading or for writing. A zero time is none.
type direction struct {
	move func(time.Time) error // the socket's deadline

	mu        sync.Mutex
	wanted    time.Time
	onSocket  time.Time // no later than wanted, while there are transfers
	transfers int
}

func (d *direction) set(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.wanted = t
	if d.transfers > 0 && d.socketIsLate() {
		return d.catchUp()
	}
	return nil
}

// net/http stops a read in each request, with a deadline of one second into 1970. A transfer
// whose deadline is before longAgo fails at once, which saves moving the socket's there and back.
var longAgo = time.Unix(2, 0)

// run calls transfer until it ends for another reason than a deadline that no longer holds.
func (d *direction) run(transfer func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hasPassedBy(longAgo) {
		return os.ErrDeadlineExceeded
	}
	for mustMove := d.socketIsLate(); ; mustMove = true {
		if mustMove {
			_ = d.catchUp() // it fails only on a closed socket, and then so does the transfer
		}
		d.transfers++
		d.mu.Unlock()
		err := transfer()
		d.mu.Lock()
		d.transfers--
		if !errors.Is(err, os.ErrDeadlineExceeded) || d.hasPassedBy(time.Now()) {
			return err
		}
	}
}

// The methods below are called with the lock held.

func (d *direction) hasPassedBy(t time.Time) bool { return !d.wanted.IsZero() && !d.wanted.After(t) }

func (d *direction) socketIsLate() bool {
	return !d.wanted.IsZero() && (d.onSocket.IsZero() || d.wanted.Before(d.onSocket))
}

func (d *direction) catchUp() error {
	d.onSocket = d.wanted
	return d.move(d.wanted)
}
