package transport_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// duplex takes a message from each line of a POST's body, and replies in events.
type duplex struct {
	request *transport.Request
	lines   *bufio.Reader
}

func (d duplex) Next() (io.Reader, error) {
	line, err := d.lines.ReadBytes('\n')
	return bytes.NewReader(line), err
}

func (d duplex) Write(_ context.Context, message []byte) error {
	return d.request.WriteEvent([]byte("data: "), message, []byte("\n\n"))
}

func (d duplex) Close() error { return d.request.Body.Close() }

type deadlineRecorder struct {
	*httptest.ResponseRecorder
	readDeadline time.Time
}

func (r *deadlineRecorder) SetReadDeadline(deadline time.Time) error {
	r.readDeadline = deadline
	return nil
}

// servePing sends a ping through a duplex. It returns the request as the transport saw it.
func servePing(t *testing.T) (request *transport.Request, response *deadlineRecorder) {
	handler := transport.Handler(runtime.NewServer(testservice.Tools()), func(_ http.ResponseWriter, r *transport.Request) {
		request = r
		r.OpenStream(func() (transport.Link, error) { return duplex{r, bufio.NewReader(r.Body)}, nil }).Serve()
	})
	post := httptest.NewRequest(http.MethodPost, "http://localhost/", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n"))
	post.RemoteAddr = "127.0.0.1:1"
	response = &deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}
	handler.ServeHTTP(response, post)
	if got := response.Body.String(); got != `data: {"jsonrpc":"2.0","id":1,"result":{}}`+"\n\n" {
		t.Fatalf("the reply is %q", got)
	}
	return request, response
}

func TestAStreamInABodyOutlastsTheTransferTimeout(t *testing.T) {
	if _, response := servePing(t); !response.readDeadline.IsZero() {
		t.Errorf("reading would fail in %v", time.Until(response.readDeadline))
	}
}

func TestNoEventIsWrittenOnceTheHandlerHasReturned(t *testing.T) {
	request, response := servePing(t)
	if err := request.WriteEvent([]byte("late")); err == nil || strings.Contains(response.Body.String(), "late") {
		t.Errorf("the error is %v, and the response is %q", err, response.Body)
	}
}
