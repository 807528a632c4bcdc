//go:build unix

package login

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

// BenchmarkVerifying compares the CPU time of a small call over loopback, with and without
// login. The two take turns, so that a busy machine slows both alike.
func BenchmarkVerifying(b *testing.B) {
	f := newFixture(b)
	const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"hello"}}}`
	connect := func(header string, opts ...runtime.Option) (call func()) {
		server := httptest.NewServer(runtime.NewServer(testservice.Tools(), append(opts, runtime.WithoutSessions())...).Handler())
		b.Cleanup(server.Close)
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			b.Fatal(err)
		}
		replies := bufio.NewReader(conn)
		request := fmt.Appendf(nil, "POST /mcp HTTP/1.1\r\nHost: localhost\r\n%sContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"+
			"Mcp-Protocol-Version: 2025-11-25\r\nContent-Length: %d\r\n\r\n%s", header, len(body), body)
		return func() {
			_, _ = conn.Write(request) // If it fails, so does reading.
			resp, err := http.ReadResponse(replies, nil)
			if err != nil || resp.StatusCode != http.StatusOK {
				b.Fatal(resp, err)
			}
			_, _ = io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
		}
	}
	calls := []func(){connect(""), connect("Authorization: Bearer "+f.Tokens().Access+"\r\n", f.auth.Option())}

	const batch = 200
	var spent [2]time.Duration
	for b.Loop() {
		for i, call := range calls {
			start := cpuTime()
			for range batch {
				call()
			}
			spent[i] += cpuTime() - start
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spent[0])/float64(b.N*batch), "ns/open-call")
	b.ReportMetric(float64(spent[1])/float64(b.N*batch), "ns/signed-in-call")
	b.ReportMetric(100*float64(spent[1]-spent[0])/float64(spent[0]), "%added")
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
