package transport

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"testing"
	"time"
)

func TestARequestThatIsLateOnItsConnectionIsAnswered(t *testing.T) {
	in, err := listen(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	accepted := make(chan struct{})
	server := &http.Server{Handler: http.NotFoundHandler(), ConnState: func(conn net.Conn, state http.ConnState) {
		in.track(conn, state)
		if state == http.StateNew {
			close(accepted)
		}
	}}
	defer server.Close()
	conn, err := net.Dial("tcp", in.listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	go func() {
		<-accepted
		in.stop(time.Minute)
		_ = server.Shutdown(context.Background()) // the reply shows how it went
	}()
	_ = server.Serve(in.listener) // until stop closes the listener
	time.Sleep(4 * settle)        // the client is late: a stop that did not wait for it would have ended by now
	fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
}
