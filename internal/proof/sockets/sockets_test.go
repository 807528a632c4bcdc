// Package sockets runs x/net's suite for a net.Conn on those of package deadline.
// As a test of that package, it would add x/net to every user's go.sum.
package sockets

import (
	"net"
	"testing"

	"golang.org/x/net/nettest"

	"github.com/mcpgen/mcpgen/internal/deadline"
)

func TestAnAcceptedConnectionKeepsTheContractOfNetConn(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	nettest.TestConn(t, func() (accepted, peer net.Conn, stop func(), err error) {
		if peer, err = net.Dial("tcp", listener.Addr().String()); err == nil {
			accepted, err = deadline.Listener{TCPListener: listener}.Accept()
		}
		return accepted, peer, func() {
			accepted.Close()
			peer.Close()
		}, err
	})
}
