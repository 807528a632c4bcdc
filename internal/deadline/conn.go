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
// every move changes a timer. These connections leave the socket's deadline alone unless it is
// too late. If it turns out to be too early, they move it then, and go on reading or writing.
type Listener struct{ *net.TCPListener }

// Accept implements [net.Listener].
func (l Listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: tcp, reading: limit{move: tcp.SetReadDeadline}, writing: limit{move: tcp.SetWriteDeadline}}, nil
}

// conn leaves out a TCP connection's ReadFrom and WriteTo, which would go past its deadlines.
type conn struct {
	net.Conn
	reading, writing limit
	writer           sync.Mutex // keeps a write whole, even if it takes several tries
}

func (c *conn) SetReadDeadline(t time.Time) error  { return c.reading.set(t) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.writing.set(t) }
func (c *conn) SetDeadline(t time.Time) error      { return errors.Join(c.reading.set(t), c.writing.set(t)) }

// CloseWrite lets an HTTP server finish a response to a client that is still sending.
func (c *conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (c *conn) Read(p []byte) (n int, err error) {
	err = c.reading.apply(func() error {
		n, err = c.Conn.Read(p)
		return err
	})
	return n, err
}

func (c *conn) Write(p []byte) (written int, err error) {
	c.writer.Lock()
	defer c.writer.Unlock()
	err = c.writing.apply(func() error {
		n, err := c.Conn.Write(p[written:])
		written += n
		return err
	})
	return written, err
}

// limit is the deadline of one direction. A zero time is none.
type limit struct {
	move func(time.Time) error // the socket's deadline

	mu        sync.Mutex
	wanted    time.Time
	onSocket  time.Time // no later than wanted, while there are transfers
	transfers int
}

func (l *limit) set(t time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wanted = t
	if l.transfers > 0 && l.isTooLate() {
		return l.catchUp()
	}
	return nil
}

// longAgo is after the deadline with which net/http stops a read, as it does in each request.
var longAgo = time.Unix(2, 0)

// apply calls transfer until it ends for another reason than a deadline that no longer holds.
func (l *limit) apply(transfer func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hasPassedBy(longAgo) {
		return os.ErrDeadlineExceeded
	}
	for mustMove := l.isTooLate(); ; mustMove = true {
		if mustMove {
			_ = l.catchUp() // it fails only on a closed socket, and then so does the transfer
		}
		l.transfers++
		l.mu.Unlock()
		err := transfer()
		l.mu.Lock()
		l.transfers--
		if !errors.Is(err, os.ErrDeadlineExceeded) || l.hasPassedBy(time.Now()) {
			return err
		}
	}
}

// The methods below are called with the lock held.

func (l *limit) hasPassedBy(t time.Time) bool { return !l.wanted.IsZero() && !l.wanted.After(t) }

func (l *limit) isTooLate() bool {
	return !l.wanted.IsZero() && (l.onSocket.IsZero() || l.wanted.Before(l.onSocket))
}

func (l *limit) catchUp() error {
	l.onSocket = l.wanted
	return l.move(l.wanted)
}
