package deadline

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"
)

// connect returns a connection that a Listener has accepted, and its peer.
func connect(t *testing.T) (accepted, peer net.Conn) {
	t.Helper()
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	if peer, err = net.Dial("tcp", tcp.Addr().String()); err == nil {
		accepted, err = Listener{tcp}.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		accepted.Close()
		peer.Close()
	})
	return accepted, peer
}

const moment = 20 * time.Millisecond

// leaveEarlyDeadline puts deadlines on the socket that are about to pass.
func leaveEarlyDeadline(t *testing.T, accepted, peer net.Conn) {
	t.Helper()
	one := []byte{0}
	_, err := peer.Write(one)
	err = errors.Join(err, accepted.SetDeadline(time.Now().Add(moment)))
	_, _ = accepted.Read(one) // on a busy machine the deadline may have passed already
	_, _ = accepted.Write(nil)
	err = errors.Join(err, accepted.SetDeadline(time.Time{}))
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReadEndsAtTheLatestDeadlineOnly(t *testing.T) {
	accepted, peer := connect(t)
	leaveEarlyDeadline(t, accepted, peer)
	deadline := time.Now().Add(5 * moment)
	if err := accepted.SetReadDeadline(deadline); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(accepted); !errors.Is(err, os.ErrDeadlineExceeded) || time.Now().Before(deadline) {
		t.Errorf("got %v, with %v left", err, time.Until(deadline))
	}
}

func TestAWriteThatOutlastsAnOldDeadlineArrivesWhole(t *testing.T) {
	accepted, peer := connect(t)
	sent := make([]byte, 32<<20) // more than the sockets' buffers take
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	leaveEarlyDeadline(t, accepted, peer)
	go func() {
		if n, err := accepted.Write(sent); n != len(sent) || err != nil {
			t.Errorf("wrote %d bytes: %v", n, err)
		}
		_ = accepted.(interface{ CloseWrite() error }).CloseWrite() // or the reading below does not end
	}()
	time.Sleep(5 * moment)
	if got, err := io.ReadAll(peer); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d bytes: %v", len(got), err)
	}
}

func TestTheDeadlinesOfHTTPRequestsLeaveTheSocketAlone(t *testing.T) {
	moves := 0
	d := direction{move: func(time.Time) error { moves++; return nil }}
	for range 100 {
		for _, deadline := range []time.Time{time.Now().Add(time.Minute), {}, time.Unix(1, 0), {}} {
			_ = d.set(deadline)
			_ = d.run(func() error { return nil })
		}
	}
	if moves != 1 {
		t.Errorf("the socket's deadline was moved %d times", moves)
	}
}
