package replicas

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/pgtest"
)

const (
	host = "mcp.example.com"
	// waitTimeout is how long a test waits for what must happen. Only a failure takes that long.
	waitTimeout = 2 * time.Minute
)

// cluster is the replicas, nginx before them and the database behind.
type cluster struct {
	t                             *testing.T
	dir, program, database, pgCtl string
	replicas                      []*replica
	web                           *http.Client // through nginx
}

type replica struct {
	addr string
	*process
}

func startCluster(t *testing.T) *cluster {
	nginx := pgtest.Need(t, "MCPGEN_NGINX")
	c := &cluster{t: t, pgCtl: pgtest.Need(t, "MCPGEN_PG_CTL"), database: pgtest.NewDatabase(t), dir: t.TempDir()}
	c.program = filepath.Join(c.dir, "tasks")
	output(t, "go", "build", "-o", c.program, "../../../examples/tasks")
	for range 3 { // together, on an empty database
		r := &replica{addr: freeAddress(t)}
		c.replicas = append(c.replicas, r)
		c.launch(r)
	}
	c.startNginx(nginx)
	for _, r := range c.replicas {
		r.await(t, http.StatusOK)
	}
	return c
}

// launch names the replica to the database, which can then say who waits for a lock.
func (c *cluster) launch(r *replica) {
	r.process = c.start(r.addr, c.program, "--db", c.database+"&application_name="+r.addr,
		"--http", r.addr, "--host", host, "--rate", "1000000")
}

// await waits until the replica's health check gives status.
func (r *replica) await(t *testing.T, status int) {
	t.Helper()
	direct := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: waitTimeout}
	until(t, fmt.Sprint(r.addr, "/healthz gives ", status), func() bool {
		r.mustBeRunning(t)
		resp, err := direct.Get("http://" + r.addr + "/healthz")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == status
	})
}

// mainConfig stands for the nginx.conf that includes the documented part. It
// keeps files in the test's folder, and says in a header who answered.
const mainConfig = `daemon off; master_process off; user root; pid nginx.pid; error_log stderr;
events {}
http {
	access_log off; add_header Replica $upstream_addr always;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
	include mcp.conf;
}`

func (c *cluster) startNginx(program string) {
	page, err := os.ReadFile("../../../docs/guides/replicas.md")
	check(c.t, err)
	block := regexp.MustCompile("(?s)```nginx(.*?)```").FindSubmatch(page)
	if block == nil {
		c.t.Fatal("docs/guides/replicas.md has no nginx configuration")
	}
	config, addr := string(block[1]), freeAddress(c.t)
	for documented, ours := range map[string]string{
		"listen 443":    "listen " + addr,
		"10.0.0.1:8080": c.replicas[0].addr, "10.0.0.2:8080": c.replicas[1].addr, "10.0.0.3:8080": c.replicas[2].addr,
	} {
		if strings.Count(config, documented) != 1 {
			c.t.Fatalf("the documented configuration must have %q once", documented)
		}
		config = strings.Replace(config, documented, ours, 1)
	}

	lender := httptest.NewTLSServer(nil) // of a certificate for *.example.com
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(c.t, err)
	for name, data := range map[string][]byte{
		"nginx.conf": []byte(mainConfig), "mcp.conf": []byte(config),
		"mcp.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"mcp.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	} {
		check(c.t, os.WriteFile(filepath.Join(c.dir, name), data, 0o600))
	}
	nginx := c.start("nginx", program, "-p", c.dir, "-c", "nginx.conf", "-e", "stderr")

	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	c.web = &http.Client{Timeout: waitTimeout, Transport: &http.Transport{
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		MaxIdleConnsPerHost: 16,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, addr)
		},
	}}
	until(c.t, "nginx listens", func() bool {
		nginx.mustBeRunning(c.t)
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
}

// freeAddress picks a port below those that the system hands out, so that it
// stays free while its replica restarts.
func freeAddress(t *testing.T) (addr string) {
	until(t, "a port is free", func() bool {
		addr = fmt.Sprint("127.0.0.1:", 20000+rand.N(10000))
		listener, err := net.Listen("tcp", addr)
		return err == nil && listener.Close() == nil
	})
	return addr
}

type process struct {
	*exec.Cmd
	exited chan struct{}
}

// start runs a program until the test ends. A failed test shows the end of its log.
func (c *cluster) start(name, program string, args ...string) *process {
	log, err := os.CreateTemp(c.dir, "log")
	check(c.t, err)
	defer log.Close()
	p := &process{exec.Command(program, args...), make(chan struct{})}
	p.Stderr = log
	check(c.t, p.Start())
	go func() {
		_ = p.Wait() // ProcessState has the outcome
		close(p.exited)
	}()
	c.t.Cleanup(func() {
		p.end(syscall.SIGKILL)
		if data, err := os.ReadFile(log.Name()); c.t.Failed() && err == nil {
			data = regexp.MustCompile(`.*"msg":"audit".*\n`).ReplaceAll(data, nil)
			c.t.Logf("the log of %s ends:\n%s", name, data[max(0, len(data)-2000):])
		}
	})
	return p
}

// end returns when the process has exited.
func (p *process) end(signal os.Signal) {
	_ = p.Process.Signal(signal) // it may have exited already
	<-p.exited
}

func (p *process) mustBeRunning(t *testing.T) {
	t.Helper()
	select {
	case <-p.exited:
		t.Fatalf("%s ended: %v", p.Path, p.ProcessState)
	default:
	}
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return strings.TrimSpace(string(out))
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitTimeout); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
