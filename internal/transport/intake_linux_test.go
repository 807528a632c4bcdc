package transport

import (
	"errors"
	"net"
	"testing"
	"time"
)

func TestNewcomersDoNotJoinTheQueue(t *testing.T) {
	in, err := listen(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer in.listener.Close()
	ignoreNewcomers(in.listener)
	_, err = net.DialTimeout("tcp", in.listener.Addr().String(), 100*time.Millisecond)
	if e, ok := errors.AsType[net.Error](err); !ok || !e.Timeout() {
		t.Errorf("connecting: got %v, want no answer", err)
	}
}
